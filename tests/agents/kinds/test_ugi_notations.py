import sys
from pathlib import Path

import pytest

from plymark.agents.kinds.ugi import connection as ugi
from plymark.agents.kinds.ugi.notation import forced_positions
from plymark.agents.protocol import Status
from plymark.engine import PlymarkError, load_game

MOCK = str(Path(__file__).parents[2] / "bots" / "lettered.py")


@pytest.fixture
def lettered(start):
    return lambda *arguments, **options: start((sys.executable, "-S", MOCK, *arguments), **options)


@pytest.fixture
def told(tmp_path):
    return lambda: (tmp_path / "told").read_text().splitlines()


@pytest.mark.parametrize(
    ("engine", "options", "sent"),
    [
        ("1234567", {}, "fen 44571"),
        ("1234567 moves", {}, "startpos moves 4 4 5 7 1"),
        ("1234567", {"position": "moves"}, "startpos moves 4 4 5 7 1"),
        ("0123456", {}, "startpos moves 3 3 4 6 0"),
        ("0123456", {"columns": "from-0", "position": "text"}, "fen 33460"),
        ("abcdefg dies", {}, "startpos moves d d e g a"),
        ("ABCDEFG", {}, "startpos moves D D E G A"),
        ("0123456 board", {}, "fen 7/7/7/7/3y3/r2rr1y y"),
        ("abcdefg board", {"position": "Board"}, "fen 7/7/7/7/3y3/r2rr1y y"),
    ],
)
def test_an_engines_notation_is_found_and_used_for_positions_moves_and_scores(
    lettered, told, four, caplog, engine, options, sent
):
    reply = lettered(*engine.split(), **options).choose(four.parse("44571"), 0)
    assert told()[-1] == sent
    assert (reply.move, reply.nodes, reply.depth, reply.scores) == ("1", 9, 2, {"1": 7, "3": -999_998})
    assert "WARNING" not in caplog.text


def test_every_column_is_tested_in_a_position_where_it_is_the_only_move(four):
    assert [list(position.moves()) for position, _ in forced_positions(four)] == [
        [move] for move in "1234567"
    ]


def test_an_engine_that_hangs_on_another_notation_is_started_again(lettered, four, monkeypatch):
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "3")
    assert lettered("1234567", "moves", "hangs").choose(four.parse("111111"), 0).move == "2"


@pytest.mark.parametrize("engine", [["tuvwxyz"], ["2345678"], ["1234567", "always first"]])
def test_an_engine_that_fits_no_notation_is_refused_with_an_example(lettered, engine):
    with pytest.raises(PlymarkError, match=r"fits no notation.*the only move after `position .*It played"):
        lettered(*engine)


def test_a_declared_notation_is_refused_if_the_engine_fits_another(lettered):
    with pytest.raises(PlymarkError, match=r'declared notation is wrong.*correctly with .*"from-0"'):
        lettered("0123456", columns="from-1")


def test_a_declared_notation_lets_an_engine_with_a_bug_be_graded(lettered, four, caplog):
    bot = lettered("0123456", "always first", columns="from-0")
    assert [bot.choose(four.parse(line), 0).status for line in ("4", "111111")] == [Status.OK, Status.ILLEGAL]
    assert "fails a test" in caplog.text


def test_a_column_that_its_notation_lacks_is_illegal(lettered, four):
    assert lettered("712", columns="from-0").choose(four.start(), 0).status is Status.ILLEGAL


def test_an_option_that_the_engine_lists_goes_to_it(lettered, told, four):
    lettered("1234567", "own option", position="moves").choose(four.parse("44"), 0)
    assert (told()[0], told()[-1]) == ("name Position value moves", "fen 44")


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("connect-four", {"columns": 0}, "one of from-1, from-0"),
        ("shift-three", {"columns": "letters"}, "dropped into columns"),
    ],
)
def test_a_notation_that_cannot_be_used_is_refused(lettered, game, options, message):
    with pytest.raises(PlymarkError, match=message):
        lettered("123", game=load_game(game), **options)


def answering(replies):
    script = f"import sys\nfor line in sys.stdin: print({replies}.get(line.strip(), ''), flush=True)"
    return sys.executable, "-S", "-c", script


def test_an_engine_that_speaks_only_uci_is_not_told_to_flush(start, monkeypatch):
    monkeypatch.setattr(ugi, "_SILENT_SECONDS", 0)
    with pytest.raises(PlymarkError, match="speaks UCI"):
        start(answering({"uci": "uciok", "isready": "readyok"}))


def test_an_engine_that_is_ready_before_it_has_greeted_still_plays(start, four, monkeypatch):
    monkeypatch.setattr(ugi, "_SILENT_SECONDS", 0)
    replies = {"isready": "readyok", "uci": "ugiok", "go depth 1": "bestmove 3"}
    bot = start(answering(replies), go="depth 1", columns="from-1")
    assert bot.choose(four.start(), 0).move == "3"


def test_a_slow_starter_that_knows_uci_too_stays_with_ugi(start, four, engine, monkeypatch, tmp_path):
    monkeypatch.setattr(ugi, "_SILENT_SECONDS", 0)
    assert start((engine, "told")).choose(four.parse("111111"), 0).move == "2"
    assert "uci" not in (tmp_path / "told").read_text().split()
