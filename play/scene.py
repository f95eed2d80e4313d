"""A position as the data that the page draws."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..engine.drawing import Drawing, Sketch
from ..engine.game import Game
from ..engine.position import Position, plies_left

_SAMPLE_GAMES = 6
_SAMPLE_PLIES = 100


def scene(game: Game, position: Position) -> dict[str, Any]:
    outcome, left, player = position.outcome(), plies_left(position), int(position.player)
    shown: dict[str, Any] = {
        "text": str(position),
        "player": player,
        "moves": list(position.moves()),
        "over": outcome is not None,
        "winner": (player if outcome > 0 else 1 - player) if outcome else None,
        "pliesLeft": None if left is None else int(left),
    }
    if game.draw is None:
        board = game.sketch(position) or Sketch(game.diagram(position))
        return {**shown, "view": "plain", "diagram": board.text, "cells": asdict(board)["rows"]}
    drawing = game.draw(position)
    # Lines through a cube are hard to see, so only that view warns of them.
    ends = {"wins": _wins, "threats": _threats}
    for name, find in ends.items():
        found = find(position) if drawing.view == "layers" else {}
        shown[name] = [{"move": move, "cells": _cells_in_line(game.draw(end))} for move, end in found.items()]
    return shown | asdict(drawing)


def piece_owners(game: Game) -> dict[str, int]:
    """Return the side that owns each piece on a user's grid, by the piece's text.

    In a few random games, a side's piece is a text that only its moves put into empty cells.
    """
    placed_by = defaultdict[str, set[int]](set)
    # The colours are optional, and a fault in the rules is reported when play reaches it.
    with contextlib.suppress(Exception):
        for seed in range(_SAMPLE_GAMES):
            for text, side in _placed_pieces(game, random.Random(seed)):
                placed_by[text].add(side)
    owners = {text: min(sides) for text, sides in placed_by.items() if len(sides) == 1}
    # A number that only one side placed is more likely a rare count than a piece, unless each side has one.
    is_one_each = sorted(owners.values()) == [0, 1] and len(placed_by) == 2
    return {text: side for text, side in owners.items() if is_one_each or not text.isdigit()}


def _placed_pieces(game: Game, rng: random.Random) -> Iterator[tuple[str, int]]:
    """Play a random game, and yield each text that a move puts into an empty cell, with the mover."""
    position = game.start()
    before = _cell_texts(game, position)
    for _ in range(_SAMPLE_PLIES):
        if not before or not (moves := position.moves()):
            return
        mover, position = int(position.player), position.play(rng.choice(moves))
        after = _cell_texts(game, position)
        for place, text in after.items():
            if before.get(place) == "." != text:
                yield text, mover
        before = after


def _cell_texts(game: Game, position: Position) -> dict[tuple[int, int], str]:
    """Return the text of each cell of a user's grid by row and column, with a dot for an empty cell."""
    rows = board.rows if game.draw is None and (board := game.sketch(position)) else ()
    return {
        (row, column): cell.text.strip() or "."
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if not cell.is_label
    }


def _wins(position: Position) -> dict[str, Position]:
    """Return the wins in one, each with the position that it makes.

    Nobody loses by their own move on a cube.
    """
    return {move: end for move in position.moves() if (end := position.play(move)).outcome()}


def _threats(position: Position) -> dict[str, Position]:
    """Return the opponent's wins in one, were it to move now.

    Where marks are only ever added, two waiting moves stand in for a pass: each hides at most its own cell.
    """
    waits = [after for after in map(position.play, position.moves()) if after.moves()][:2]
    return {move: end for after in waits for move, end in _wins(after).items()}


def _cells_in_line(drawing: Drawing) -> list[int]:
    cells = [cell for grid in drawing.grids for row in grid.rows for cell in row]
    return [index for index, cell in enumerate(cells) if cell.in_line]
