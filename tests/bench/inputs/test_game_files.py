import json
import random
from pathlib import Path

import pytest

from plymark.bench.commands.review import collection
from plymark.engine import load_game
from plymark.engine.errors import PlymarkError

OTHELLO = str(Path(__file__).parents[3] / "examples" / "games" / "othello.py")
WON = list("4455667")


@pytest.fixture
def read(tmp_path):
    def collected(text, game="connect-four", encoding="utf-8"):
        (path := tmp_path / "games").write_bytes(text.encode(encoding))
        return collection.collect(load_game(game), [path])

    return collected


def episode(columns, **more):
    board, boards = [0] * 42, [[0] * 42]
    for ply, column in enumerate(columns):
        if column is not None:
            board[max(cell for cell in range(column, 42, 7) if not board[cell])] = 1 + ply % 2
        boards.append(list(board))
    return {"steps": [[{"observation": {"board": each}}, {"observation": {}}] for each in boards], **more}


@pytest.mark.parametrize(
    "line",
    [
        "4455667",
        "ddeeffg",
        "4 4 5 5 6 6 7",
        "4,4,5,5,6,6,7",
        "4;4;5;5;6;6;7",
        '"4455667"',
        "4455667  # quick",
        "1. 4 4 2. 5 5 3.6 6 4. 7 1-0",
        "[4, 4, 5, 5, 6, 6, 7]",
    ],
)
def test_a_line_is_a_game_however_it_is_typed(read, line):
    assert [each.record.moves for each in read(f"# games\n\n{line}\n").games] == [WON]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "first,second,moves\r\nZoë,Bo,4455667\r\n",
        "Club night\n\nMoves; Player 1; Player 2\n4 4 5 5 6 6 7;Zoë;Bo\n;;\n",
        'second\tfirst\tmoves\nBo\tZoë\t"4,4,5,5,6,6,7"\n',
        "first,second,moves\nZoë,Bo,4,4,5,5,6,6,7\n",
        '{"First": "Zoë", "second": "Bo", "moves": [4, 4, 5, 5, 6, 6, "7"], "result": null}\n',
        '{"players": ["Zoë", "Bo"], "moves": 4455667}',
        '[\n  {\n    "x": "Zoë",\n    "o": "Bo",\n    "moves": "4455667"\n  }\n]',
        '[White "Zoë"]\n[Black "Bo"]\n\n1. 4 {a\nb} 4 2. 5?! (2. 4 (2. 1) 4) 5 $2 ;\n3. 6 6 4. 7 1-0',
        json.dumps(episode([3, 3, 4, 4, 5, 5, 6], info={"TeamNames": ["Zoë", "Bo"]}), indent=1),
    ],
)
def test_every_form_gives_the_players_and_the_moves(read, text, encoding):
    found = read(text, encoding=encoding)
    assert [(*each.players, each.record.moves, each.ending) for each in found.games] == [
        ("Zoë", "Bo", WON, "first")
    ]
    assert not found.skipped


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("44\n4485\n55", 2, "Move 3, '8'"),
        ("44\n4.5\n55", 2, "Move 2, '.'"),
        ("44\n\n44556671\n55", 3, "Move 8, '1'"),
        ("moves,first\n44,a\n4 4 x,b\n55,c", 3, "Move 3, 'x'"),
        ('moves,first\n44,a\n"33,b\n55,c', 3, "quote"),
        ('{"moves": "44"}\n{"moves": [4,\n{"moves": "55"}', 2, "JSON"),
        ('{"moves": "44"}\n{"moves": [4, null]}\n{"moves": "55"}', 2, "Move 2"),
        ('[Event ""]\n1. 4 4\n[Event ""]\n1. 4 9\n\n[Event ""]\n1. 5 5 *', 3, "Move 2, '9'"),
    ],
)
def test_a_bad_game_is_named_and_the_rest_are_kept(read, text, line, cause):
    found = read(text)
    assert [each.record.moves for each in found.games] == [["4", "4"], ["5", "5"]]
    [skipped] = found.skipped
    assert skipped.source.endswith(f"line {line}")
    assert cause in skipped.cause


def test_names_that_look_the_same_are_one_player(read):
    [game] = read("first,second,moves\nZoe\u0308\xa0A,Zo\xeb A ,44").games
    assert game.players == ("Zoë A", "Zoë A")


def test_a_file_with_no_game_or_too_many_is_refused(read, monkeypatch):
    with pytest.raises(PlymarkError, match="holds no game"):
        read("name,line\nAl,44")
    monkeypatch.setattr(collection, "MAX_GAMES", 2)
    with pytest.raises(PlymarkError, match="limit of 2 games"):
        read("44\n55\n66")


def test_a_file_that_counts_from_zero_must_say_so(read):
    with pytest.raises(PlymarkError, match="columns count from 0"):
        read("3344556\n0011")
    found = read("# columns count from 0\n3344556\n0, 0, 1\n17")
    assert [each.record.moves for each in found.games] == [WON, ["1", "1", "2"]]
    assert "Move 2 is 7" in found.skipped[0].cause


def test_a_board_is_no_game_though_moves_can_be_found_for_it(read):
    board = "/".join(["......."] * 4 + ["...o...", "...x..."])
    assert str(load_game("connect-four").parse(board)) == "44"
    assert len(read(f"55\n{board}").skipped) == 1


def test_an_episodes_forfeit_is_no_move_and_another_game_is_refused(read):
    [game] = read(json.dumps(episode([3, 3, None], rewards=[None, 0]))).games
    assert (game.record.moves, game.record.result, game.ending) == (["4", "4"], "second", None)
    with pytest.raises(PlymarkError, match="5 in a row"):
        read(json.dumps(episode([3, 3], configuration={"inarow": 5})))


@pytest.mark.parametrize("gap", [" ", ""])
def test_passes_that_a_record_leaves_out_are_filled_in(read, gap):
    rng, lines = random.Random(1), []
    for _ in range(12):
        position, line = load_game(OTHELLO).start(), []
        while moves := position.moves():
            line.append(rng.choice(moves))
            position = position.play(line[-1])
        lines.append(line)
    found = read(
        "\n".join(gap.join(move.upper() for move in line if move != "pass") for line in lines), OTHELLO
    )
    assert [each.record.moves for each in found.games] == lines
    assert sum(each.filled for each in found.games) == sum(line.count("pass") for line in lines) > 0


def test_tournament_games_replay_to_their_recorded_winners(shared_data):
    """The WTHOR base of the French Othello Federation."""
    found = collection.collect(load_game(OTHELLO), [shared_data / "othello" / "games.pgn"])
    assert (len(found.games), found.skipped) == (60, [])
    assert all(each.ending == each.record.result for each in found.games)


def test_json_lines_may_end_in_commas(read):
    assert [each.record.moves for each in read('{"moves": "4455667"},\n' * 2).games] == [WON, WON]
