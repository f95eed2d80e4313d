"""The boards that users' games draw."""

import random
from pathlib import Path

import numpy as np
import pytest

from plymark.bench import verify
from plymark.engine import PlymarkError, load_game
from plymark.engine.adapters.sketches import sketch_of
from plymark.engine.drawing import Square
from plymark.reports.text_boards import text_board

EXAMPLES = Path(__file__).parents[3] / "examples" / "games"

PILE = """
from typing import NamedTuple
class Pile(NamedTuple):
    left: int = 5
    player: int = 0
    def moves(self): return ["1", "2"][: self.left]
    def play(self, move): return Pile(self.left - int(move), 1 - self.player)
    def outcome(self): return None if self.left else -1
    def __str__(self): return f"{self.left}/{self.player}"
"""


def test_a_grid_is_lined_up_and_keeps_only_legal_moves():
    board = sketch_of([[{"label": "a"}, ("x", 1), ["石", "2"]], [10, (None, None)], "o."], ["1"])
    assert board.text == " a x 石\n10\n o ."
    assert board.rows[0] == (Square("a", is_label=True), Square("x", "1"), Square("石"))
    assert {len(row) for row in board.rows} == {3}
    assert sketch_of(np.eye(2, dtype=int), []).text == "1 0\n0 1"


def test_a_board_holds_nothing_that_a_terminal_would_obey():
    assert sketch_of("\n \x1b[31mx\x1b[0m\x07\r\n\t<b>\ud800\n", []).text == " x\\x07\n        <b>\\ud800"
    assert sketch_of([["a\nb"]], []).text == "a b"


@pytest.mark.parametrize(
    "drawn", [None, True, " ", "x" * 10_001, [], [[]], [1], [["x" * 13]], ["x" * 65], [[{}]], [[(1, 2, 3)]]]
)
def test_what_is_no_board_is_refused(drawn):
    with pytest.raises(PlymarkError, match="must give"):
        sketch_of(drawn, [])


@pytest.mark.parametrize(
    ("draw", "boards", "cause"),
    [
        ("def draw(self): return '|' * (5 // (self.left - 3))", ["||", "3/1"], "pile.py, line 10"),
        (
            "def draw(self):\n        if self.left < 5: raise SystemExit\n        return '|'",
            ["|", "3/1"],
            "Exit",
        ),
    ],
)
def test_a_draw_that_fails_is_named_once_and_the_notation_stands_in(
    tmp_path, monkeypatch, draw, boards, cause
):
    monkeypatch.setattr("plymark.engine.adapters.sketches.log.warning", (warnings := []).append)
    (tmp_path / "pile.py").write_text(f"{PILE}    {draw}\n")
    game = load_game(f"{tmp_path}/pile.py")
    assert [text_board(game, game.replay(line)) for line in ([], ["2"]) * 2] == boards * 2
    assert len(warnings) == 1 and cause in warnings[0]


@pytest.mark.parametrize(
    ("draw", "cause"),
    [("def draw(self, screen): screen.fill()", "screen"), ("def draw(self): print(self)", "not None")],
)
def test_a_draw_that_gives_no_board_of_the_start_is_refused(tmp_path, draw, cause):
    (tmp_path / "pile.py").write_text(f"{PILE}    {draw}\n")
    with pytest.raises(PlymarkError, match=f"{cause}.*rename it"):
        load_game(f"{tmp_path}/pile.py").start()
    assert verify(f"{tmp_path}/pile.py").fault.kind == "draw"


def test_a_javascript_cell_names_its_move_as_the_game_does(tmp_path):
    (tmp_path / "pile.js").write_text(
        "export const start = () => ({ left: 2, player: 0 });\n"
        "export const moves = (state) => (state.left ? [[1, 0]] : []);\n"
        "export const play = (state) => ({ left: state.left - 1, player: 1 - state.player });\n"
        "export const outcome = (state) => (state.left ? null : -1);\n"
        "export const draw = (s) => [[['a', [1, 0]], [BigInt(s.left), undefined]], Int8Array.of(3)];\n"
    )
    game = load_game(f"{tmp_path}/pile.js")
    (move,) = game.start().moves()
    assert game.sketch(game.start()).rows == ((Square("a", move), Square("2")), (Square("3"), Square("")))


def test_kalah_is_drawn_as_it_lies_on_the_table():
    game = load_game(f"{EXAMPLES}/kalah.py")
    position = game.parse("1-0-5-2/4-3-0-7/b")
    assert text_board(game, position).splitlines() == [
        "b (3) (2) (1)",
        "7   0   3   4",
        "    1   0   5 2",
        "  (1) (2) (3) a",
    ]
    assert [cell.move for cell in game.sketch(position).rows[1]] == [None, None, "2", "1", None]


@pytest.mark.parametrize("name", ["othello.py", "super_tic_tac_toe.js"])
def test_a_cell_of_an_example_is_marked_by_the_move_that_it_plays(name):
    game, dice = load_game(f"{EXAMPLES}/{name}"), random.Random(0)
    position = game.start()
    while position.moves():
        before = [cell for row in game.sketch(position).rows for cell in row]
        assert {cell.move for cell in before} - {None} == set(position.moves()) - {"pass"}
        mark, position = "xo"[position.player], position.play(move := dice.choice(position.moves()))
        after = [cell for row in game.sketch(position).rows for cell in row]
        played = [
            (old.text, new.text.lower()) for old, new in zip(before, after, strict=True) if old.move == move
        ]
        assert len(move) != 2 or played == [(".", mark)]
