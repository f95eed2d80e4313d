"""The colours of the charts and of the page."""

from dataclasses import dataclass

from ...engine.errors import unknown


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    muted: str
    rule: str
    colours: tuple[str, ...]
    """Blue, vermilion, green, orange, purple and sky blue, after Okabe and Ito's colour-blind-safe set."""

    @property
    def main(self) -> str:
        return self.colours[0]

    @property
    def warm(self) -> str:
        return self.colours[1]


THEMES = {
    "light": Theme(
        paper="#ffffff",
        ink="#1b1f24",
        muted="#5f6772",
        rule="#e2e5e9",
        colours=("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"),
    ),
    "dark": Theme(
        paper="#14171c",
        ink="#eceff3",
        muted="#a0a8b4",
        rule="#2d333b",
        colours=("#3d9be0", "#e8702a", "#1fb58a", "#f2c14e", "#d98cb8", "#a5daf7"),
    ),
}

MARKERS = "os^DvP"
"""One for each colour, so that colour alone never tells two things apart."""


def theme_named(name: str) -> Theme:
    if name not in THEMES:
        raise unknown("theme", name, THEMES)
    return THEMES[name]
