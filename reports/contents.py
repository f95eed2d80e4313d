"""What a report holds on one result, in any output format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..bench.storage.manifest import Header, StoredSpec
from .boards import Board
from .charts.chart import Chart
from .figures import counted
from .tables import Block, Table, Verbatim

_MOST_LINES = 8


class Sentence(NamedTuple):
    text: str
    alarming: bool = False


class Move(NamedTuple):
    """A move in a sentence, shown in the colour of its mark on the board."""

    text: str
    mark: str


@dataclass(frozen=True)
class Card:
    """One position, or a game as a row of positions, with its text."""

    title: str
    boards: Sequence[Board]
    lead: Sequence[str | Move] = ()
    """The parts of its first paragraph."""
    blocks: Sequence[Block] = ()
    commands: Mapping[str, str] = field(default_factory=dict)
    badge: str = ""


@dataclass(frozen=True)
class Fold:
    """Cards that open and close together."""

    title: str
    aside: str
    cards: Sequence[Card]
    badge: str = ""
    note: str = ""
    is_open: bool = True


@dataclass(frozen=True)
class Gallery:
    title: str
    note: str
    folds: Sequence[Fold]
    key: Mapping[str, str] = field(default_factory=dict)
    """What each mark on its boards stands for."""
    in_markdown: bool = True

    @property
    def has_drawings(self) -> bool:
        return any(board.drawing for fold in self.folds for card in fold.cards for board in card.boards)


@dataclass(frozen=True)
class Section:
    name: str
    """The name of the result's folder, or of the two folders that it compares."""
    title: str
    findings: Sequence[Sentence]
    tables: Sequence[Block]
    charts: Sequence[Chart]
    sheets: Mapping[str, Iterable[Sequence[Any]]]
    """The rows of each CSV file, by its stem."""
    method: Mapping[str, str]
    more_tables: Sequence[Table] = ()
    """Tables of details, which the page collapses."""
    gallery: Gallery | None = None
    failures: Sequence[Block] = ()


def card_blocks(fold: Fold, card: Card) -> list[Block]:
    """Return a card's text and commands, without its boards."""
    lead = "".join(part if isinstance(part, str) else part.text for part in card.lead)
    commands = [Verbatim(command) for command in card.commands.values() if command]
    return [" ".join(filter(None, [f"{fold.title}:", card.title, lead])), *card.blocks, *commands]


def tables_and_remarks(blocks: Sequence[Block]) -> tuple[list[Table], list[str]]:
    """Split a command's output into tables and sentences. The first table's title is the section's."""
    first, *rest = (block for block in blocks if isinstance(block, Table))
    return [replace(first, title=""), *rest], [block for block in blocks if isinstance(block, str)]


def provenance(manifest: Header) -> dict[str, str]:
    """Describe when and on what a result was made, without the host's name: a report gets shared."""
    machine = manifest.machine
    rules = manifest.rules_version
    facts = {
        "Game": manifest.game + (f", rules version {rules}" if rules else ""),
        "Agents": ("\n" if len(manifest.specs) <= _MOST_LINES else "; ").join(
            map(_spec_text, manifest.specs)
        ),
        "Seed": str(manifest.seed),
        "Machine": ", ".join(
            filter(None, [machine.processor, counted(machine.cores, "core"), machine.system])
        ),
        "Versions": ", ".join(f"{name} {version}" for name, version in manifest.versions.items()),
        "Made": manifest.created.replace("T", " ").replace("+00:00", " UTC"),
    }
    return {name: text for name, text in facts.items() if text}


def _spec_text(spec: StoredSpec) -> str:
    text = spec.spec if spec.agent == spec.spec else f"{spec.agent} = {spec.spec}"
    return text + "".join(
        f" ({file.name}, SHA-256 {file.sha256[:12]}…)" for file in (*spec.files, *spec.inputs)
    )
