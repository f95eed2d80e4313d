import sys
from pathlib import Path

import pytest

from plymark.agents.kinds.ugi import connection as ugi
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
    ("columns", "options", "sent"),
    [
        ("123", {}, "fen 44571"),
        ("123", {"position": "moves"}, "startpos moves 4 4 5 7 1"),
        ("012", {"columns": "from-0"}, "startpos moves 3 3 4 6 0"),
        ("012", {"columns": "from-0", "position": "text"}, "fen 33460"),
        ("abc", {}, "startpos moves d d e g a"),
        ("ABC", {}, "startpos moves D D E G A"),
        ("abc", {"position": "Board"}, "fen 7/7/7/7/3y3/r2rr1y y"),
    ],
)
def test_positions_moves_and_scores_are_in_the_engines_notation(lettered, told, four, columns, options, sent):
    reply = lettered(columns, **options).choose(four.parse("44571"), 0)
    assert told()[-1] == sent
    assert (reply.move, reply.nodes, reply.depth, reply.scores) == ("1", 9, 2, {"1": 7, "3": -999_998})


@pytest.mark.parametrize("manner", ["dies", "passes"])
def test_letters_are_found_even_if_the_engine_cannot_read_the_default(lettered, told, four, manner):
    reply = lettered("abc", manner).choose(four.parse("47"), 0)
    assert (reply.move, reply.detail, told()[-1]) == ("1", "", "startpos moves d g")


def test_counting_from_zero_is_never_guessed_but_is_suggested(lettered, four):
    reply = lettered("012").choose(four.start(), 0)
    assert reply.status is Status.ILLEGAL
    assert 'columns = "from-0"' in reply.detail


def test_a_column_that_its_notation_lacks_is_illegal(lettered, four):
    assert lettered("712", columns="from-0").choose(four.start(), 0).status is Status.ILLEGAL


def test_an_option_that_the_engine_lists_goes_to_it(lettered, told, four):
    lettered("123", "own option", position="moves").choose(four.parse("44"), 0)
    assert (told()[0], told()[-1]) == ("name Position value moves", "fen 44")


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("connect-four", {"columns": 0}, "one of from-1, from-0"),
        ("shift-three", {"columns": "letters"}, "dropped into columns"),
        ("shift-three", {"position": "moves"}, "does not keep the moves"),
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
    bot = start(answering({"isready": "readyok", "uci": "ugiok", "go depth 1": "bestmove 3"}), go="depth 1")
    assert bot.choose(four.start(), 0).move == "3"


def test_a_slow_starter_that_knows_uci_too_stays_with_ugi(start, four, engine, monkeypatch, tmp_path):
    monkeypatch.setattr(ugi, "_SILENT_SECONDS", 0)
    assert start((engine, "told")).choose(four.parse("111111"), 0).move == "2"
    assert "uci" not in (tmp_path / "told").read_text().split()
