"""Many positions at once: each fault, deadline and line of output stays with its own position."""

import time
from pathlib import Path

import pytest

import plymark.agents
import plymark.engine
from plymark.agents.protocol import Status
from plymark.agents.seeding import digest
from plymark.engine.hosting import pipes

PYTHON = """
import os, time
def reset():
    print("resetting")
def choose(position):
    text = str(position)
    print(f"<{text}>")
    if text == "71": raise KeyError
    if text == "72": return "9"
    if text == "73": return 1
    if text == "74": os._exit(3)
    if text == "75": time.sleep(600)
    return text[0]
"""
JAVASCRIPT = """
function reset() { console.log("resetting"); }
function choose({ text, moves }) {
  console.log(`<${text}>`);
  moves.splice(0, 7, "9");
  if (text === "71") throw new Error();
  if (text === "72") return "9";
  if (text === "73") return 1;
  if (text === "74") process.exit(3);
  while (text === "75");
  return text[0];
}
"""
FAULTS = {"71": "crash", "72": "illegal", "73": "illegal", "74": "crash", "75": "timeout"}


@pytest.mark.parametrize(("file", "source"), [("bot.py", PYTHON), ("bot.js", JAVASCRIPT)], ids=["py", "js"])
@pytest.mark.slow
def test_a_fault_amid_a_batch_costs_its_own_move_and_shows_no_later_output(start, write, four, file, source):
    lines = [line for fault in FAULTS for line in [*"123456" * 3, fault, "61", "62"]]
    replies = start(write(file, source), timeout=1).choose_each([(four.parse(line), 0) for line in lines])
    for line, reply in zip(lines, replies, strict=True):
        assert reply.status == FAULTS.get(line, "ok"), line
        if line in FAULTS:
            assert [each for each in reply.detail.splitlines() if each[:1] == "<"][-1] == f"<{line}>"
        else:
            assert (reply.move, reply.detail) == (line[0], "")


@pytest.mark.parametrize("kind", [pipes.Pipes, pipes.ThreadedPipes])
def test_a_batch_larger_than_the_pipes_comes_back_in_order(start, four, monkeypatch, kind):
    monkeypatch.setattr(pipes, "Pipes", kind)
    lines = "1234567" * 700
    replies = start(lambda position: str(position)).choose_each([(four.parse(line), 0) for line in lines])
    assert "".join(reply.move for reply in replies) == lines


@pytest.mark.slow
def test_each_move_has_its_own_deadline_and_a_waiting_caller_uses_up_none(start, four):
    def chatty(position):
        print("x" * 100_000)
        time.sleep({"6": 0.25, "7": 0.65}.get(str(position), 0))
        return "1"

    lines, statuses = "1111666711", []
    for reply in start(chatty, timeout=0.6).choose_each([(four.parse(line), 0) for line in lines]):
        statuses.append(reply.status)
        time.sleep(0.7 * (len(statuses) == 2))
    assert statuses == ["timeout" if line == "7" else "ok" for line in lines]


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("bot.py", "n = []\ndef reset(): n.append(0); 1 / (len(n) - 6)\ndef choose(position): return '1'"),
        ("bot.js", "let n = 0; function reset() { if (++n == 6) throw 0; }\nconst choose = () => '1';"),
    ],
    ids=["py", "js"],
)
def test_a_reset_that_fails_amid_a_batch_costs_one_move(start, write, four, file, source):
    replies = start(write(file, source)).choose_each([(four.start(), 0)] * 9)
    # The warm-up has the first reset.
    assert [reply.status for reply in replies] == ["ok"] * 4 + ["crash"] + ["ok"] * 4


@pytest.mark.parametrize(
    ("mock", "kind", "moves"),
    [
        ("draws_lots.py", None, "73514633311437442344"),
        ("draws_lots.js", None, "36441464665534576234"),
        ("draws_lots.py", "kaggle", "37734341533671561325"),
    ],
)
def test_the_seeds_give_the_moves_that_they_gave_in_the_first_release(start, four, mock, kind, moves):
    replies = start(mock, kind=kind).choose_each([(four.start(), digest(n)) for n in range(20)])
    assert "".join(reply.move for reply in replies) == moves


@pytest.mark.parametrize(
    ("file", "kind", "source"),
    [
        ("bot.py", None, "def choose(position): position.play('9')"),
        ("bot.py", "kaggle", "def act(observation): 1 / 0"),
        ("bot.js", None, "function choose(position) { position.nothing.here; }"),
        ("bot.mjs", None, "export async function choose(position) { await 0; position.nothing.here; }"),
    ],
    ids=["py", "kaggle", "js", "mjs"],
)
def test_a_traceback_shows_the_bots_frames_and_none_of_ours(start, write, four, file, kind, source):
    reply = start(write(file, source), kind=kind).choose(four.start(), 0)
    assert reply.status is Status.CRASH
    assert file in reply.detail
    for package in (plymark.agents, plymark.engine):
        assert str(Path(package.__file__).parent) not in reply.detail
