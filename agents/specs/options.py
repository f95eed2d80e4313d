"""The options of Plymark and of its built-in agents: their names, and the values that they take."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ...engine.errors import PlymarkError, unknown

BOT_PREFIX = "bot."
PLYMARK_PREFIX = "plymark."


@dataclass(frozen=True)
class Number:
    """An option that takes a number in a range."""

    low: float
    high: float = math.inf
    whole: bool = True

    def check(self, name: str, value: Any) -> None:
        fits = type(value) is int or (type(value) is float and not self.whole and math.isfinite(value))
        if fits and self.low <= value <= self.high:
            return
        kind = "a whole number" if self.whole else "a number"
        span = f"of {self.low:g} or more" if self.high == math.inf else f"from {self.low:g} to {self.high:g}"
        raise PlymarkError(f"{name} must be {kind} {span}, not {value!r}.")


class Switch:
    """An option that is true or false."""

    def check(self, name: str, value: Any) -> None:
        if type(value) is not bool:
            raise PlymarkError(f"{name} must be true or false, not {value!r}.")


HARNESS_OPTIONS = {
    "noise": Number(0, 1, whole=False),
    "temperature": Number(0, whole=False),
    "guard": Switch(),
}


def check_options(agent: str, given: Mapping[str, Any], declared: Mapping[str, Number | Switch]) -> None:
    for name, value in given.items():
        if name not in declared:
            raise unknown(f"{agent} option", own_setting(name), [*declared, *HARNESS_OPTIONS])
        declared[name].check(name, value)


def setting_name(written: str) -> str:
    """Return the shortest name for an option: `noise` for `plymark.noise`, and `depth` for `bot.depth`.

    A bot's own `noise` stays `bot.noise`, so the options of both owners fit in one mapping.
    """
    if written.startswith(PLYMARK_PREFIX):
        if (name := written.removeprefix(PLYMARK_PREFIX)) not in HARNESS_OPTIONS:
            raise unknown("option", written, [PLYMARK_PREFIX + each for each in HARNESS_OPTIONS])
        return name
    return own_setting(written.removeprefix(BOT_PREFIX)) if written.startswith(BOT_PREFIX) else written


def own_setting(name: str) -> str:
    """Return the name that gives this option to the bot, and not to Plymark."""
    is_reserved = name in HARNESS_OPTIONS or name.startswith((BOT_PREFIX, PLYMARK_PREFIX))
    return BOT_PREFIX + name if is_reserved else name


def spelled(settings: Mapping[str, Any], prefixed: Collection[str]) -> dict[str, Any]:
    """Return the settings as a spec writes them, with `plymark.` before the names in `prefixed`."""
    return {PLYMARK_PREFIX + name if name in prefixed else name: value for name, value in settings.items()}
