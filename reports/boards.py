"""A stored position with some of its moves marked, ready to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..bench.storage.manifest import Header
from ..engine.drawing import Drawing
from ..engine.game import Game
from ..engine.registry import BUILT_IN, load_game

# The marks of a wrong move, a right one, and one that is not judged.
PLAYED = "played"
OPTIMAL = "optimal"
MOVE = "move"


@dataclass(frozen=True)
class Board:
    position: str
    drawing: Drawing | None
    diagram: str = ""
    """The board as text, for a game that has no drawing."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """The mark of each move."""
    legal: Sequence[str] = ()
    caption: str = ""

    @property
    def is_mistake(self) -> bool:
        """Return whether it is the step of a game at which a player went wrong."""
        return bool(self.caption) and PLAYED in self.marks.values()


def built_in_game(manifest: Header) -> Game | None:
    """Return the result's game if it is built in. Loading any other would run code that the folder names."""
    game = load_game(manifest.game) if manifest.game in BUILT_IN else None
    return game if game and game.rules_version == manifest.rules_version else None


def board_of(
    game: Game | None, text: str, diagram: str, marks: Mapping[str, str], caption: str = ""
) -> Board:
    if game is None or game.draw is None:
        return Board(text, None, diagram or text, marks, caption=caption)
    position = game.read(text)
    return Board(text, game.draw(position), "", marks, position.moves(), caption)
