"""The positions behind a verdict, drawn and listed."""

from collections.abc import Iterator, Sequence

from ...agents.protocol import Status
from ...bench.commands.check.results import Miss
from ...engine.game import Game
from ..tables import Block, Table, Verbatim
from ..text_boards import text_board

_BOARDS_SHOWN = 3
_MISSES_SHOWN = 20
_SETTINGS = {
    "win": "A won position",
    "draw": "A drawn position",
    "loss": "A lost position",
    "win_in_one": "A win in one",
    "block": "A forced block",
}
_FAILED = {"illegal": "an illegal move", "timeout": "a timeout", "crash": "a crash"}


def missed_blocks(
    game: Game, agent: str, what: str, missed: Sequence[Miss], briefly: bool = False
) -> Iterator[Block]:
    """Draw the first misses, and list the next. `what` is their heading, such as "Newly missed"."""
    boards, shown = (1, 5) if briefly else (_BOARDS_SHOWN, _MISSES_SHOWN)
    # A wrong move tells more than a failed one, whose cause is given above.
    misses = sorted(missed, key=lambda miss: miss.status != Status.OK)
    for miss in misses[:boards]:
        board = text_board(game, game.read(miss.position))
        played = f"played {miss.move}" if miss.status == Status.OK else _played(miss)
        setting = _SETTINGS.get(miss.value, "A probe")
        caption = f"{what}: {miss.position}\n{setting}: {played}; right: {_right(miss)}"
        lines = [] if board == miss.position else [f"    {line}" for line in board.split("\n")]
        yield Verbatim("\n".join([caption, *lines]))
    if rest := misses[boards:shown]:
        rows = [(miss.position, _played(miss), _right(miss)) for miss in rest]
        yield Table(f"Also {what.lower()} by {agent}", ["position", "played", "right"], rows, labels=3)
    if len(misses) > shown:
        yield f"And {len(misses) - shown:,} more, which --format json lists."


def _played(miss: Miss) -> str:
    return _FAILED.get(miss.status, miss.move)


def _right(miss: Miss) -> str:
    return ", ".join(miss.right)
