"""Every mock misbehaves in the position 7, and plays column 1 in any other."""

import sys
import time

import psutil
import pytest

from plymark.agents.protocol import Status
from plymark.engine import PlymarkError
from plymark.engine.hosting import pipes

DEADLINE = 0.7
SEGFAULT = "status" if sys.platform == "win32" else "SIGSEGV"

HOSTED = [
    ("raises.py", Status.CRASH, ["KeyError: 'no such line'\nthinking hard", 'raises.py", line 7']),
    ("exits.py", Status.CRASH, ["sys.exit(3)"]),
    ("vanishes.py", Status.CRASH, ["exited with status 3"]),
    ("segfaults.py", Status.CRASH, ["segfaults.py"]),
    ("spins.py", Status.TIMEOUT, ["within 0.7 s"]),
    ("sleeps.py", Status.TIMEOUT, []),
    ("illegal.py", Status.ILLEGAL, ["played '9'", "'1', '2'"]),
    ("wrong_type.py", Status.ILLEGAL, ["returned 1 (int)"]),
    ("unprintable.py", Status.ILLEGAL, []),
    ("floods.py", Status.TIMEOUT, ["xxx"]),
    ("prints.py", Status.OK, []),
    ("reads_input.py", Status.CRASH, ["EOFError", "Your move?"]),
    ("closes_output.py", Status.OK, []),
    ("throws.js", Status.CRASH, ["TypeError", "throws.js:3"]),
    ("rejects.js", Status.CRASH, ["threw 'tired'"]),
    ("exits.js", Status.CRASH, ["exited with status 3"]),
    ("spins.js", Status.TIMEOUT, []),
    ("never_settles.js", Status.TIMEOUT, []),
    ("wrong_type.js", Status.ILLEGAL, ["returned undefined"]),
    ("floods.js", Status.TIMEOUT, ["xxx"]),
    ("prints.js", Status.OK, []),
    ("reads_input.js", Status.TIMEOUT if sys.platform == "win32" else Status.ILLEGAL, []),
]
ENGINES = [
    ("segfault", Status.CRASH, [SEGFAULT, "about to fall"]),
    ("spin", Status.TIMEOUT, []),
    ("flood", Status.TIMEOUT, []),
    ("endless line", Status.TIMEOUT, ["\ufffd"]),
    ("illegal", Status.ILLEGAL, ["played '9'"]),
    ("chatter", Status.OK, []),
    ("twice", Status.OK, []),
]


def deadline_for(status):
    return DEADLINE if status is Status.TIMEOUT else 20


def assert_costs_one_move(bot, game, status, words):
    reply = bot.choose(game.parse("7"), 0)
    assert reply.status is status, reply
    assert [word for word in words if word not in reply.detail] == [], reply.detail
    assert len((reply.move + reply.detail).encode()) < 8000
    assert "\x1b" not in reply.move + reply.detail
    if status is Status.TIMEOUT:
        assert reply.ms == DEADLINE * 1000
    if status is Status.OK:
        assert reply.move == "1"
    after = bot.choose(game.parse("4"), 0)
    assert (after.status, after.move, after.detail) == (Status.OK, "1", "")


@pytest.mark.parametrize(("mock", "status", "words"), HOSTED, ids=[case[0] for case in HOSTED])
def test_a_bots_fault_costs_at_most_that_move(start, four, mock, status, words):
    assert_costs_one_move(start(mock, timeout=deadline_for(status)), four, status, words)


@pytest.mark.parametrize(("fault", "status", "words"), ENGINES, ids=[case[0] for case in ENGINES])
def test_an_engines_fault_costs_at_most_that_move(start, four, engine, fault, status, words):
    assert_costs_one_move(start((engine,), timeout=deadline_for(status), Fault=fault), four, status, words)


@pytest.mark.parametrize(("fault", "status", "words"), [ENGINES[0], ENGINES[2], ENGINES[5]])
def test_the_pipes_made_for_windows_do_the_same(start, four, engine, monkeypatch, fault, status, words):
    monkeypatch.setattr(pipes, "Pipes", pipes.ThreadedPipes)
    assert_costs_one_move(start((engine,), timeout=deadline_for(status), Fault=fault), four, status, words)


@pytest.mark.parametrize(
    ("mock", "word"), [("exits_later.py", "status 4"), ("throws_later.js", "TypeError"), (None, "status 4")]
)
def test_an_exit_between_moves_costs_the_next_move(start, four, request, mock, word):
    others = psutil.Process().children()
    bot = start(mock) if mock else start((request.getfixturevalue("engine"),), Fault="exit later")
    (process,) = set(psutil.Process().children()) - set(others)
    assert bot.choose(four.parse("7"), 0).status is Status.OK
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.02)
    first, second = (bot.choose(four.parse("4"), 0) for _ in range(2))
    assert (first.status, second.status) == (Status.CRASH, Status.OK)
    assert word in first.detail


def test_a_move_just_past_the_deadline_is_late(start, four):
    reply = start(lambda position: time.sleep(0.06) or "1", timeout=0.05).choose(four.start(), 0)
    assert (reply.status, reply.ms) == (Status.TIMEOUT, 50)


def test_a_bot_that_cannot_start_gives_its_own_error(start):
    with pytest.raises(
        PlymarkError, match=r"mine cannot start\. RuntimeError: the weights are missing"
    ) as error:
        start("cannot_start.py")
    assert 'cannot_start.py", line 3' in str(error.value)
    assert "importlib" not in str(error.value)


def test_start_up_has_its_own_allowance(start, monkeypatch):
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "0.3")
    with pytest.raises(PlymarkError, match=r"not ready within 0\.3 s"):
        start("never_starts.py")
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "soon")
    with pytest.raises(PlymarkError, match="number of seconds"):
        start("never_starts.py")


def test_a_slow_first_call_is_outside_latency_and_the_deadline(start, four):
    loaded = []

    def lazy(position):
        if not loaded:
            loaded.append(time.sleep(1))
        return "1"

    assert start(lazy, timeout=0.5).choose(four.start(), 0).status is Status.OK


@pytest.mark.slow
def test_a_bot_that_always_hangs_is_warmed_up_only_once(start, four, write, monkeypatch):
    monkeypatch.setattr("plymark.agents.bots.supervisor._WARM_UP_SECONDS", 0)
    calls = write("calls", "")

    def hangs(position):
        calls.write_text(calls.read_text() + "x")
        time.sleep(600)

    bot = start(hangs, timeout=DEADLINE)
    assert [bot.choose(four.start(), 0).status for _ in range(2)] == [Status.TIMEOUT] * 2
    assert calls.read_text() == "xxx"


def test_a_bot_that_cannot_start_again_fails_its_moves_until_it_can(start, four, write):
    source = "import os\ndef choose(position): return os._exit(1) if str(position) == '7' else '1'"
    bot = start(write("bot.py", source))
    write("bot.py", "def choose(:")
    assert bot.choose(four.parse("7"), 0).status is Status.CRASH
    assert "SyntaxError" in bot.choose(four.start(), 0).detail
    write("bot.py", source)
    assert bot.choose(four.start(), 0).status is Status.OK


@pytest.mark.parametrize("kind", [pipes.Pipes, pipes.ThreadedPipes])
def test_a_message_larger_than_a_pipe_gets_through(start, four, monkeypatch, kind):
    monkeypatch.setattr(pipes, "Pipes", kind)
    bot = start(lambda position, text: {"move": "1", "nodes": len(text)}, text="x" * 1_000_000)
    assert bot.choose(four.start(), 0).nodes == 1_000_000
