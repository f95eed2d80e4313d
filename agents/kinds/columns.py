"""Recognises a game of dropping discs. ConnectX agents and some engines have their own notation for it."""

from ...engine.game import Game


def board_shape(game: Game) -> tuple[int, int] | None:
    """Return the rows and columns, if the game has a `board` of rows and its moves are the columns from 1."""
    start = game.start()
    match game.fields(start).get("board"):
        case [[*top], *rest] if set(start.moves()) == {str(column + 1) for column in range(len(top))}:
            return 1 + len(rest), len(top)
    return None
