import numpy as np
import pytest

from plymark.engine import PlymarkError, load_game
from plymark.engine.games.shift_three import boards
from plymark.engine.kernels.compiled_rules import LIVE

from reference import shift_three as naive

GAME = load_game("shift-three")


def test_the_settled_boards_are_the_naive_ones():
    ours = {tuple("".join(".xo"[cell] for cell in row) for row in cells) for cells in boards.CELLS}
    assert ours == set(naive.settled_boards())
    assert len(ours) == 3375
    assert len(GAME.table()) == 182_250


def test_all_20250_shifts_agree_with_the_naive_rules():
    rows_of = [tuple("".join(".xo"[cell] for cell in row) for row in cells) for cells in boards.CELLS]
    checked = 0
    for number, rows in enumerate(rows_of):
        for move, name in enumerate(boards.MOVES[3:], 3):
            assert rows_of[boards.NEXT_BOARD[number, 0, move]] == naive.shift(rows, name[0], 3 - int(name[1]))
            checked += 1
    assert checked == 20_250


@pytest.mark.slow
def test_every_position_agrees_with_the_naive_rules_move_for_move():
    table, live = GAME.table(), {"x": 0, "o": 0}
    for state in naive.all_states():
        position = GAME.read(naive.text(state))
        assert position.outcome() == naive.outcome(state)
        assert list(position.moves()) == naive.moves(state)
        if position.moves():
            live[state[2]] += 1
            after = [position.play(move) for move in position.moves()]
            assert [naive.read(str(each)) for each in after] == [
                naive.play(state, m) for m in position.moves()
            ]
            assert table.successors(table.index(position)) == [table.index(each) for each in after]
            assert position.evaluate() == table.evaluation[table.index(position)] == naive.evaluate(state)
    assert live == {"x": 34_371, "o": 34_371}


def test_reachable_counts():
    table = GAME.table()
    assert (table.ply >= 0).sum() == 107_610
    assert len(table.reachable_live) == 63_806
    assert (boards.OUTCOME[:, 0] == LIVE).sum() == 1273


def test_perft_to_depth_10():
    table = GAME.table()
    parent = np.repeat(np.arange(len(table)), np.diff(table.first))
    paths, counts = (np.arange(len(table)) == table.start).astype(float), []
    for _ in range(10):
        paths = np.bincount(table.successor, paths[parent], len(table))
        counts.append(int(paths.sum()))
    assert counts == [9, 75, 591, 4494, 33446, 242736, 1744224, 12286074, 86097886, 593922992]


@pytest.mark.parametrize(
    ("before", "move", "after", "winner"),
    [
        ("start", "d2", ".../.../.x. ccc o 1", None),
        ("o../x.o/x.x rcc x", "r1", ".../o../xxo rcr o", None),
        ("o.x/o.o/x.o lcc x", "l1", ".../o.x/ooo lcl o", "o"),
        (".xo/xox/xoo rlr o", "l3", "xo./xox/xoo clr x", "x"),
        ("xo./oxo/xoo lrr x", "l2", "xo./xo./xoo lcr o", "o"),
        ("o.o/oxx/xox lcl x", "d2", "oxo/oxx/xox lcl o", "draw"),
        (".../.../xx. ccc x 59", "d3", ".../.../xxx ccc o 60", "x"),
        (".../.../xx. ccc x 59", "d1", ".../x../xx. ccc o 60", "draw"),
    ],
)
def test_worked_examples(before, move, after, winner):
    position = GAME.parse(before).play(move)
    assert str(position) == after
    by_outcome = {None: None, 0: "draw", 1: "xo"[position.player], -1: "ox"[position.player]}
    assert by_outcome[position.outcome()] == winner


@pytest.mark.parametrize("text", ["d2 d1 r1", "D2,d1, R1", "  .../.../.OX  ccR o 3 "])
def test_moves_capitals_and_spaces_are_read(text):
    assert str(GAME.parse(text)) == ".../.../.ox ccr o 3"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "rows, their offsets and the side"),
        ("x../.../... ccc o", "floats"),
        (".../.../.... ccc x", "three rows of three"),
        (".../.../... cxc x", "offsets"),
        (".../.../... ccc y", "side to move"),
        (".../.../... ccc x 61", "0 to 60"),
        (".../.../xox ccc o 1", "more discs than plies"),
        ("d1 d1 d1 d1", "Move 4, 'd1', cannot be played"),
        ("d1 l3 d2 r3 d3 d1", "the game is over"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(text, cause):
    with pytest.raises(PlymarkError, match=cause):
        GAME.parse(text)


def test_board_and_offsets_come_top_first():
    position = GAME.parse("o../x.o/x.x rcl x")
    assert position.board.tolist() == [[2, 0, 0], [1, 0, 2], [1, 0, 1]]
    assert position.offsets == (1, 0, -1)


def test_an_unknown_clock_is_started_for_a_whole_game():
    assert str(GAME.start_clock(GAME.parse("o../x.o/x.x rcc x"))) == "o../x.o/x.x rcc x 6"
    assert GAME.start_clock(GAME.parse("d2")).plies_left == 59
