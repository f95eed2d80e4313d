"""Positions as people have them."""

import itertools
import json
import random

import numpy as np
import pytest

from plymark.bench import run
from plymark.bench.inputs.positions import listed_positions, read_positions
from plymark.engine import PlymarkError, load_game

GAME = load_game("connect-four")
LINES = ["4453", "12213", "7766554"]
POSITIONS = [GAME.parse(line) for line in LINES]


def grid(position, marks=".XO", between="", ends="\n"):
    return ends.join(between.join(marks[cell] for cell in row) for row in position.board)


def fen(position):
    runs = itertools.groupby(grid(position, ".ry", ends="/"), ".".__eq__)
    return (
        "".join(str(len(list(run))) if empty else "".join(run) for empty, run in runs)
        + f" {'ry'[position.player]}"
    )


FORMS = {
    "letters": lambda each: str(each).translate(str.maketrans("1234567", "ABCDEFG")),
    "list": lambda each: str([int(move) for move in str(each)]),
    "scored": lambda each: f"{each} -3 120345 88.1",
    "grid": grid,
    "spaced grid": lambda each: grid(each, "_xo", " "),
    "barred grid": lambda each: "|" + grid(each, ".xo", "|", "|\n|") + "|",
    "digit grid": lambda each: grid(each, "012"),
    "dotted digit grid": lambda each: grid(each, ".12", ends="/"),
    "signed grid": lambda each: grid(each, ["0", "1", "-1"], " "),
    "printed array": lambda each: str(each.board),
    "rows": lambda each: grid(each, ends="/"),
    "42 digits": lambda each: grid(each, "012", ends=""),
    "42 numbers": lambda each: str(each.board.ravel().tolist()),
    "nested": lambda each: str(each.board.tolist()),
    "fen": fen,
    "uci": lambda each: ",".join("bxo"[cell] for cell in each.board[::-1].T.ravel()) + ",win",
    "uci run together": lambda each: FORMS["uci"](each).replace(",", ""),
    "uci quoted": lambda each: '"' + FORMS["uci"](each).replace(",", '","') + '"',
}
FILES = {
    "underlined grid": lambda each: grid(each) + "\n-------",
    "dashed grid": lambda each: grid(each, "-xo"),
    "dotted digit lines": lambda each: grid(each, ".12", " "),
    "kaggle": lambda each: json.dumps(
        {"board": each.board.ravel().tolist(), "score": 0, "move score": [0] * 7}
    ),
    "floats": lambda each: json.dumps({"board": each.board.astype(float).tolist()}),
    "moves key": lambda each: json.dumps({"Moves": [int(move) for move in str(each)]}),
}


def read(tmp_path, text):
    (tmp_path / "positions.txt").write_text(text)
    return read_positions(tmp_path / "positions.txt", GAME)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_alone(form):
    assert [GAME.parse(FORMS[form](each)) for each in POSITIONS] == POSITIONS


@pytest.mark.parametrize("between", ["\n", "\n\n# Next.\n"])
@pytest.mark.parametrize("form", FORMS | FILES)
def test_each_form_is_read_in_a_file(tmp_path, form, between):
    assert read(tmp_path, between.join(map((FORMS | FILES)[form], POSITIONS))) == POSITIONS


def test_a_table_may_name_its_column_moves_or_board(tmp_path):
    assert read(tmp_path, "moves,score\n" + "".join(f"{line},0\n" for line in LINES)) == POSITIONS
    assert read(tmp_path, "id;Board\n" + "".join(f"1;{fen(each)}\n" for each in POSITIONS)) == POSITIONS
    with pytest.raises(PlymarkError):
        read(tmp_path, "opening,moves\n44,5 3\n")


@pytest.mark.parametrize("cell", ["#N/A", "#VALUE!", "4.4E+07"])
def test_a_cell_that_a_spreadsheet_ruined_is_named_and_the_header_is_not_blamed(tmp_path, cell):
    with pytest.raises(PlymarkError, match="line 2") as refusal:
        read(tmp_path, f"moves,score\n{cell},0\n4453,0\n")
    assert "header" not in str(refusal.value)


def test_a_ruler_under_a_grid_is_no_line_of_moves(tmp_path):
    assert read(tmp_path, f"{grid(POSITIONS[0], between=' ')}\n1 2 3 4 5 6 7\n") == POSITIONS[:1]


def test_every_board_of_a_game_gives_a_line_that_reaches_it():
    rng = random.Random(0)
    for _ in range(25):
        position = GAME.start()
        while moves := position.moves():
            longer = [move for move in moves if position.play(move).moves() and rng.random() < 0.97]
            position = position.play(rng.choice(longer or moves))
            read = GAME.parse(position.board)
            assert read == position == GAME.parse(str(read))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7/7/7/7/3r3/7 y", "floats in column 4"),
        ("7/7/7/7/7/xx5", "has 2 discs, but o has 0"),
        ("7/7/7/7/x6/o6", "no game reaches it"),
        ("7/7/7/7/ooo4/xxxx2o", "four in a line already"),
        ("7/7/7/o1o4/ooo1ooo/xxxxxxxx", "its rows have"),
        ("7/7/x5x/xo3ox/xo3ox/xo1o1ox", "four in a line already|stopping at four|has 8 discs"),
        ("7/7/7/7/7/ry5", "add the side to move"),
        ("7/7/7/7/7/r6 r", "y's turn"),
        ("7/7/7/7/7/xr5", "r and x"),
        ("0" * 41, "41 cells"),
        ("3342 0516", "count from 1"),
        ("4453 1", "no known form"),
        ("[[4, 4], [5, 3]]", "several lists"),
        pytest.param("/" * 90_000, "too long", id="endless"),
    ],
)
def test_what_no_game_reaches_or_is_ambiguous_is_refused_with_the_cause(text, cause):
    with pytest.raises(PlymarkError, match=cause):
        GAME.parse(text)


def test_a_lone_1_among_dots_is_a_disc():
    assert GAME.parse("......./" * 5 + "...1...") == GAME.parse("4")


def test_lists_of_moves_of_one_length_are_not_run_together():
    assert list(map(str, listed_positions([[4, 4, 5], [1, 2, 3]], GAME))) == ["445", "123"]


@pytest.mark.parametrize(
    "text", ["4 4 5 3 -2", "4,4,-2", "4 4 5 8", "3;0;2", "3 0\n3 3 4", "44 -1\n4 4 5 18"]
)
def test_spaced_moves_are_never_cut_down_to_the_first(tmp_path, text):
    with pytest.raises(PlymarkError):
        read(tmp_path, text)


def test_a_file_that_counts_from_0_does_so_in_every_line(tmp_path):
    for text, lines in [("3 0\n3 3", ["41", "44"]), ('"3342",-2', ["4453"])]:
        assert list(map(str, read(tmp_path, f"# columns count from 0\n{text}"))) == lines


def test_yellow_may_open_where_the_side_to_move_says_so():
    assert GAME.parse("7/7/7/7/7/yr5 y") == GAME.parse("12") == GAME.parse("7/7/7/7/7/ry5 r")


def test_scores_are_dropped_only_in_a_file_that_plainly_has_them(tmp_path):
    found = read(tmp_path, "4453 1\n6146\t18 \n7 2\n32 -12 # lost\n445\n4 4 5\nstart")
    assert list(map(str, found)) == ["4453", "6146", "7", "32", "445", "445", "start"]
    assert list(map(str, read(tmp_path, "7 2\n4 4 5"))) == ["72", "445"]


@pytest.mark.parametrize(
    "lines", ["3342\n01102\n6655443", "3342 0\n01102 -2\n6655443 5", "moves\n3342\n01102\n6655443"]
)
def test_one_zero_makes_the_file_suspect_until_it_is_declared(tmp_path, lines):
    with pytest.raises(PlymarkError, match=r"line \d: .*count from 0.*`# columns count from 0`"):
        read(tmp_path, lines)
    assert read(tmp_path, f"# Columns count from 0\n{lines}") == POSITIONS


@pytest.mark.parametrize(
    ("name", "line"), [("shift-three", "d2 d1 d2"), ("qubic", "111 234 444"), ("connect-four", "445")]
)
def test_every_built_in_game_takes_a_board_array(name, line, tmp_path):
    game = load_game(name)
    board = game.parse(line).board
    for given in (board, board.tolist(), board.ravel(), board.astype(float)):
        assert np.array_equal((read := game.parse(given)).board, board) and read.player == 1
    for wrong in (None, 3.5, {}, [], [[0], [0, 1]], board * 5, board[:-1], object(), b"44"):
        with pytest.raises(PlymarkError):
            game.parse(wrong)
    (tmp_path / "boards.jsonl").write_text(json.dumps({"board": board.tolist()}))
    assert np.array_equal(read_positions(tmp_path / "boards.jsonl", game)[0].board, board)


def test_positions_takes_one_board_or_several():
    game = load_game("shift-three")
    boards = np.array([game.parse(line).board for line in ("d1", "d2 d2")])
    assert [len(run(game, "random", positions=given, jobs=1).moves) for given in (boards[0], boards)] == [
        1,
        2,
    ]
    with pytest.raises(PlymarkError, match="--positions takes"):
        run(game, "random", positions=2.5)
