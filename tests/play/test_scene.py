import random
from pathlib import Path

import pytest

from plymark.engine import load_game
from plymark.engine.games.qubic.geometry import LINES, MOVES, cells
from plymark.play.scene import piece_owners, scene


def test_the_cubes_warnings_are_exactly_each_sides_open_threes():
    game, dice, seen = load_game("qubic"), random.Random(0), 0
    for _ in range(12):
        position = game.start()
        while position.moves():
            shown = scene(game, position)
            for name, marks in (("threats", position.theirs), ("wins", position.mine)):
                expected = {}
                for line in LINES:
                    if (line & marks).bit_count() == 3 and line & position.empty:
                        (gap,) = cells(line & position.empty)
                        expected.setdefault(MOVES[gap], set()).update(cells(line))
                assert {three["move"]: set(three["cells"]) for three in shown[name]} == expected
                seen += len(expected)
            position = position.play(dice.choice(position.moves()))
    assert seen > 50


@pytest.mark.parametrize(("name", "owners"), [("othello.py", {"X": 0, "O": 1}), ("kalah.py", {})])
def test_a_piece_belongs_to_the_side_that_places_it_and_a_count_to_nobody(name, owners):
    assert piece_owners(load_game(f"{Path(__file__).parents[2]}/examples/games/{name}")) == owners
