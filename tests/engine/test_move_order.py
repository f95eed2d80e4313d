"""The order of all a game's moves, from each source of rules."""

import shutil
from pathlib import Path

import pytest

from plymark.engine import PlymarkError, load_game

FROZEN = Path(__file__).parents[1] / "release" / "frozen"
PILE = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Pile:
    stones: int = 2
    player: int = 0
    DECLARATION

    def moves(self):
        return ["one", "two"][: self.stones]

    def play(self, move):
        return Pile(self.stones - 1 - (move == "two"), 1 - self.player)

    def outcome(self):
        return None if self.stones else -1
"""


def python_game(folder, declaration):
    (path := folder / "pile.py").write_text(PILE.replace("DECLARATION", declaration))
    return load_game(str(path))


def script_game(folder, declaration):
    if not shutil.which("node"):
        pytest.skip("needs Node")
    (path := folder / "pile.js").write_text((FROZEN / "pile.js").read_text() + declaration)
    return load_game(str(path))


def test_a_python_game_declares_its_order(tmp_path):
    game = python_game(tmp_path, "all_moves = ('three', 'two', 'one')")
    order = game.required_move_order()
    assert (order.size, order.names, order.places(game.start())) == (3, ("three", "two", "one"), [2, 1])


def test_a_javascript_game_declares_its_order_in_its_own_moves(tmp_path):
    game = script_game(tmp_path, "export const allMoves = [3, 2, 1, 'pass'];")
    order = game.required_move_order()
    assert (order.names, order.places(game.start())) == (("3", "2", "1", "pass"), [2, 1, 0])


def test_a_legal_move_that_the_order_lacks_is_named(tmp_path):
    game = python_game(tmp_path, "all_moves = ['one']")
    with pytest.raises(PlymarkError, match="lacks 'two', which is legal in"):
        game.required_move_order().places(game.start())


def test_a_game_with_no_order_loads_and_is_told_what_to_add(tmp_path):
    game = python_game(tmp_path, "")
    with pytest.raises(PlymarkError, match=r"no order of all its moves.*all_moves.*allMoves"):
        game.required_move_order()


@pytest.mark.parametrize(
    ("make", "declaration", "cause"),
    [
        (python_game, "all_moves = property(lambda self: 1 / 0)", "not a list"),
        (python_game, "all_moves = ('one', 'two', 'one')", "'one' more than once"),
        (python_game, "all_moves = (1, 2)", "1 is not text"),
        (script_game, "export const allMoves = (state) => { for (;;); };", "not a list"),
        (script_game, "export const allMoves = [];", "empty"),
    ],
)
def test_a_malformed_order_is_refused_with_its_cause(tmp_path, make, declaration, cause):
    with pytest.raises(PlymarkError, match=f"must list every move once, but .*{cause}"):
        make(tmp_path, declaration)


def test_an_openspiel_game_has_its_action_numbers():
    pytest.importorskip("pyspiel")
    game = load_game("openspiel:tic_tac_toe")
    order, position = game.required_move_order(), game.replay(["x(1,1)", "o(0,0)"])
    assert (order.size, order.places(position)) == (9, [1, 2, 3, 5, 6, 7, 8])
