"""Recognising a game of dropping discs, which ConnectX agents and some engines have their own words for."""

from ...engine.game import Game


def board_shape(game: Game) -> tuple[int, int] | None:
    """Its rows and columns, if it has a `board` of rows and its moves are the columns from 1."""
    start = game.start()
    match game.fields(start).get("board"):
        case [[*top], *rest] if set(start.moves()) == {str(column + 1) for column in range(len(top))}:
            return 1 + len(rest), len(top)
    return None
