import math
import random
import threading
import time

import numpy as np
import pytest

from plymark.agents.protocol import Status
from plymark.agents.seeding import SeededGenerator, digest
from plymark.engine import PlymarkError, load_game


class Counting:
    """Tells, as its nodes, how many moves it has made since its reset."""

    def __init__(self, column="1"):
        self.column = column

    def reset(self):
        self.count = 0

    def choose(self, position, step=1):
        self.count += step
        return {"move": self.column, "nodes": self.count}


@pytest.mark.parametrize(
    ("name", "text"), [("shift-three", "d2 r1"), ("qubic", "111 234"), ("connect-four", "4453")]
)
def test_a_bot_gets_the_position_itself(start, name, text):
    game = load_game(name)
    position = game.parse(text)

    def choose(given):
        assert (given, type(given), str(given)) == (position, type(position), str(position))
        assert not given.board.flags.writeable
        return given.moves()[-1]

    assert not position.board.flags.writeable
    reply = start(choose, game=game).choose(position, 0)
    assert (reply.move, reply.detail) == (position.moves()[-1], "")


def test_a_class_is_built_with_its_options_and_reset_when_asked(start, four):
    bot = start(Counting, column="5", step=10)
    replies = [bot.choose(four.start(), 0), bot.choose(four.start(), 0)]
    bot.reset()
    replies.append(bot.choose(four.start(), 0))
    assert [(reply.move, reply.nodes) for reply in replies] == [("5", 10), ("5", 20), ("5", 10)]


def test_an_instance_is_a_bot(start, four):
    assert start(Counting("6")).choose(four.start(), 0).move == "6"


def test_a_functions_reset_stands_beside_it_and_is_not_timed(start, four, write):
    source = """
import time
def reset():
    global column
    column = 0
    time.sleep(0.3)
async def choose(position):
    global column
    column += 1
    return str(column)
"""
    bot = start(write("bot.py", source))
    replies = [bot.choose(four.start(), 0) for _ in range(2)]
    assert [reply.move for reply in replies] == ["1", "2"]
    assert replies[0].ms < 300


def test_a_reset_that_raises_fails_that_move(start, four):
    class Broken(Counting):
        def reset(self):
            self.count = 0
            raise OSError("no table")

    bot = start(Broken)
    assert bot.choose(four.start(), 0).detail.startswith("OSError: no table")
    assert bot.choose(four.start(), 0).nodes == 1


def test_a_file_imports_its_siblings_and_runs_in_the_specs_folder(start, four, write):
    write("column.txt", "3")
    write("bots/engine.py", "COLUMN = open('column.txt').read()")
    write("bots/late.py", "")
    source = "import argparse, engine, random\nargparse.ArgumentParser().parse_args()\n"
    source += "def pick(position):\n    import late\n    return random.choice([engine.COLUMN])"
    assert start(write("bots/random.py", source), "pick").choose(four.start(), 0).move == "3"


def test_a_module_is_found_from_the_specs_folder(start, four, write):
    write("mine/__init__.py", "")
    write("mine/column.py", "COLUMN = '2'")
    write(
        "mine/bot.py", "from .column import COLUMN\nclass Bot:\n    def choose(self, position): return COLUMN"
    )
    assert start("mine.bot", "Bot", "py").choose(four.start(), 0).move == "2"


def test_all_randomness_follows_the_seed(start, four):
    def choose(position, rng):
        draws = [rng.random(), random.random(), np.random.random(), hash("text") % 1000]
        return {"move": "1", "scores": dict(zip("1234", draws, strict=True))}

    one, other = start(choose), start(choose)
    first, second = (one.choose(four.start(), digest(n)).scores for n in (1, 2))
    assert other.choose(four.start(), digest(2)).scores == second
    assert len({scores[move] for scores in (first, second) for move in "123"}) == 6
    assert first["1"] == SeededGenerator().seeded(digest(1)).random()


def test_latency_is_the_bots_own_call(start, four):
    def choose(position):
        began = time.perf_counter()
        time.sleep(0.02)
        return {"move": "1", "scores": {"1": (time.perf_counter() - began) * 1000}}

    bot = start(choose)
    extra = min(reply.ms - reply.scores["1"] for reply in (bot.choose(four.start(), 0) for _ in range(5)))
    assert 0 < extra < 5


def test_numpy_values_and_infinities_are_understood(start, four):
    told = {
        "move": np.str_("2"),
        "scores": {"1": -math.inf, "2": np.float32(0.5)},
        "nodes": np.int64(9),
        "depth": 3,
    }
    reply = start(lambda position: told).choose(four.start(), 0)
    assert (reply.move, reply.scores, reply.nodes, reply.depth) == ("2", {"1": -1e18, "2": 0.5}, 9, 3)


def test_a_legal_move_stands_beside_unusable_extras_with_one_warning_each(start, four, caplog):
    bot = start(lambda position: {"move": "2", "scores": {"1": math.nan, "2": 1, "9": 2}, "nodes": "many"})
    for _ in range(2):
        reply = bot.choose(four.start(), 0)
        assert (reply.status, reply.scores, reply.nodes) == (Status.OK, {"2": 1}, None)
    assert ["scores" in message for message in caplog.messages] == [True, False]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("def chose(position): ...", {}, "Did you mean chose"),
        ("def choose(position, depth=1): ...", {"dept": 2}, "Unknown option 'dept'. Did you mean depth"),
        ("def choose(position, depth): ...", {}, "missing a required argument: 'depth'"),
        ("class choose: ...", {}, "a class with a `choose` method"),
        ("def choose(position)\n    ...", {}, r'(?s)SyntaxError.*bot\.py", line 1'),
        ("import sys; sys.exit('no GPU')", {}, "no GPU"),
    ],
)
def test_a_bot_that_could_never_move_is_refused_at_the_start(start, write, source, options, message):
    with pytest.raises(PlymarkError, match=message):
        start(write("bot.py", source), **options)


def test_a_closure_that_cannot_travel_is_refused(start):
    lock = threading.Lock()
    with pytest.raises(PlymarkError, match="cannot be pickled"):
        start(lambda position: lock)
