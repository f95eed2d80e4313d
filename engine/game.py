"""The `Game` class, which holds everything that is particular to one game."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from .bare_rules import BareRules, bare_positions
from .drawing import Drawing, Sketch
from .errors import PlymarkError
from .kernels.compiled_rules import CompiledRules
from .move_order import MoveOrder
from .notation import play_line, read_line
from .position import Position, identity
from .rules import Rules

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .move_table import MoveTable


Entries = Sequence[tuple[int, str]]
"""Texts, each with the number of its line in a file."""


@dataclass(frozen=True)
class Study:
    """What `plymark run GAME` does when it is told nothing else."""

    agents: tuple[str, ...] = ("random", "negamax:depth=2", "negamax:depth=4", "negamax:depth=6")
    positions: int = 300
    sample: str = "uniform"
    """A `--sample` kind; `standard` draws from the suite that the game's oracle ships."""
    players: tuple[str, ...] = ("negamax:depth=2,noise=0.25",)
    """The imperfect agents whose games `--sample play` draws from."""
    min_plies: int = 0
    """In a game with no move table, fresh samples start this late: earlier ones are too hard to prove."""
    breakdown: str | None = None
    """The second table that a run prints: `kind`, `stage` or `distance`."""
    play_out: int = 0
    """How many positions the default study plays to the end."""
    defender: str = "perfect"
    """The best available defender, against which positions are played out."""
    tunable: tuple[str, ...] = ("negamax:depth=1..12",)
    """The specs, with option ranges, that `plymark tune` searches."""


@dataclass(frozen=True)
class PublishedRow:
    depth: int
    optimal: int
    of: int
    median_ms: float
    worst_ms: float


@dataclass(frozen=True)
class Published:
    """Somebody else's depth study, for showing beside ours."""

    source: str
    rows: tuple[PublishedRow, ...]


class UserOracle(Protocol):
    """A user's own solver or tablebase. It is hashable, and travels with its game."""

    @property
    def name(self) -> str: ...

    @property
    def spec(self) -> str:
        """Return the text that `--oracle` takes for it, or "" if the solver was given as an object."""
        ...

    @property
    def version(self) -> str:
        """Return a text that changes whenever its code does."""
        ...

    @property
    def files(self) -> tuple[Path, ...]: ...

    def values(self, game: Game, positions: Sequence[Position]) -> list[int | None]:
        """Return +1, 0 or -1 for the side to move in each unfinished position, or None if unknown."""
        ...

    def moved(self, place: Callable[[Path], Path]) -> Self:
        """Return a copy with the paths that its files have on another machine."""
        ...


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Game:
    """A game's rules and its data. Get one from `load_game`; `name`, `start` and `parse` are public."""

    name: str
    """The spec as the user typed it."""
    title: str
    rules_version: str
    """Changes whenever the rules do, so that stored verdicts are never taken for another game's."""
    start: Callable[[], Position]
    read: Callable[[str], Position]
    """Reads a position from its notation. Raises PlymarkError with the cause."""
    board_text: Callable[[list[Any]], str] | None = None
    """Converts a board, given as nested lists, to text for `read`. Raises PlymarkError with the cause."""
    listed: Callable[[Entries, Sequence[str]], Entries] = lambda entries, lines: entries
    """Returns a file's positions, from its entries and lines. Public data sets have formats of their own."""
    address: str = ""
    """The spec that loads it from any folder, if `name` does not."""
    files: tuple[Path, ...] = ()
    """The user's source files that define it, the main one first."""
    sides: tuple[str, str] = ("x", "o")
    presets: Mapping[str, str] = field(default_factory=dict)
    """Agent specs by name."""
    usual_study: Study = Study()
    large_study: Study | None = None
    """Replaces the usual study if the game is too large for a move table."""
    published: Published | None = None
    oracle: str = "retrograde"
    """The module in `plymark.oracle` that solves it. Without a table, `search` replaces `retrograde`."""
    user_oracle: UserOracle | None = None
    rules: Rules | None = None
    """The rules that it was made from. It is None for a built-in game."""
    max_positions: int | None = None
    """The number of positions at which exploring stops, if that is not the default."""
    has_table: Callable[[], bool] = lambda: False
    """Returns whether it has a move table. The call may explore the game."""
    table: Callable[[], MoveTable] | None = None
    """Returns the move table, which is built once. It may raise TooLargeError."""
    compiled: Callable[[], CompiledRules] | None = None
    """Returns the rules for the compiled negamax. It may raise TooLargeError."""
    draw: Callable[[Any], Drawing] | None = None
    diagram: Callable[[Any], str] = str
    """Returns the position as text for people, perhaps in several lines. It is used if there is no `draw`."""
    sketch: Callable[[Any], Sketch | None] = lambda position: None
    """Returns the board that a user's game draws, if any. Its text is then the `diagram`."""
    own: Callable[[Any], Any] = lambda position: position
    """Returns the user's own position, without Plymark's wrapper. This is what a Python bot gets."""
    fields: Callable[[Any], Mapping[str, Any]] = lambda position: {}
    """Returns a position's own fields as JSON data, such as `board`, for JavaScript bots."""
    arrays: Callable[[Any], Mapping[str, Any]] | None = None
    """Returns a network's inputs for a position, such as `board`, if they differ from its `fields`."""
    move_order: MoveOrder | None = None
    canonical: Callable[[Any], Hashable] = identity
    """Returns a key that is equal for positions that differ only by a symmetry or in their clock."""
    stages: tuple[str, ...] = ()
    """The stages of the game, earliest first."""
    stage: Callable[[Any], str] = lambda position: ""
    start_clock: Callable[[Any], Position] = lambda position: position
    """Returns the position with its clock set for a whole game, if its notation has no clock."""

    @property
    def study(self) -> Study:
        """Return the default study. Choosing it may explore the game."""
        return self.large_study if self.large_study and not self.has_table() else self.usual_study

    @property
    def bare(self) -> BareRules:
        """The rules as plain functions, for a search in this process."""
        return (self.rules and self.rules.bare) or bare_positions(self.start())

    @property
    def credited_title(self) -> str:
        """Return the title for a result, which says if the values come from a user's solver."""
        if self.user_oracle is None:
            return self.title
        return f"{self.title} (values on the word of {self.user_oracle.name}, not proved)"

    def required_move_order(self) -> MoveOrder:
        """Return the order of all moves, or raise PlymarkError that says how to declare one."""
        if self.move_order is None:
            raise PlymarkError(
                f"{self.name} gives no order of all its moves, which an array over them needs. List each "
                "move once: in Python as texts in the class attribute `all_moves`, in JavaScript in the "
                "array `allMoves`."
            )
        return self.move_order

    def parse(self, text: str | Sequence[Any] | NDArray[Any]) -> Position:
        """Read `start`, the game's notation, a line of moves, or in a built-in game a board array."""
        if not isinstance(text, str):
            return self.read(self._array_text(text))
        if text.strip().lower() == "start":
            return self.start()
        try:
            return self.read(text)
        except PlymarkError:
            if (position := read_line(self.start(), text)) is None:
                raise
        return position

    def _array_text(self, given: Any) -> str:
        import numpy as np

        try:
            array = np.asarray(given)
        except ValueError:
            raise PlymarkError(f"The rows of the board {given!r:.90} differ in length.") from None
        if self.board_text and array.ndim and array.size and array.dtype.kind in "iufU":
            is_whole = array.dtype.kind == "f" and np.isin(array, range(-1, 8)).all()
            return self.board_text((array.astype(int) if is_whole else array).tolist())
        wanted = "text or a board array" if self.board_text else "text"
        raise PlymarkError(f"A position of {self.name} is {wanted}, not {given!r:.90}.")

    def replay(self, moves: Sequence[str]) -> Position:
        """Return the position after `moves` from the start."""
        return play_line(self.start(), moves)

    def __repr__(self) -> str:
        return f"<Game {self.name}>"
