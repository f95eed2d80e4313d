"""When the page's opponent warms up."""

import contextlib
import sys
from pathlib import Path

import oslex
import pytest

from plymark.agents.protocol import Status
from plymark.agents.registry import resolve_agents
from plymark.engine.registry import load_game
from plymark.play.opponent import Opponent, Turn

SLOW_AT_FIRST = """
import pathlib, time
is_cold = True

def choose(position):
    global is_cold
    with pathlib.Path(__file__).with_suffix(".log").open("a") as log:
        log.write("x")
    time.sleep(1.5 * is_cold)
    is_cold = False
    return position.moves()[0]
"""


@pytest.mark.slow
def test_a_bot_is_held_to_its_deadline_at_once_and_warms_up_only_when_tried_again(tmp_path):
    game, file = load_game("connect-four"), tmp_path / "mine.py"
    file.write_text(SLOW_AT_FIRST)
    [spec] = resolve_agents([f"{file}:choose"], game)
    with contextlib.closing(Opponent(spec, game, 1.0)) as opponent:

        def attempt(number):
            while not (answer := opponent.reply(game.start(), Turn(1, 1, number))):
                pass
            return answer["status"], len(file.with_suffix(".log").read_text())

        assert attempt(0) == (Status.TIMEOUT, 1)
        assert attempt(1) == (Status.OK, 3)


HANGS = """
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word == "position":
        played = line.split()[-1]
    if word == "go" and played == "44":
        with open("searches", "a") as log:
            log.write("x")
    elif word == "go":
        print("bestmove", min("1234567", key=played.count))
    print({"ugi": "ugiok", "isready": "readyok"}.get(word, ""), flush=True)
"""


def first_answer(timeout, *words):
    game = load_game("connect-four")
    [spec] = resolve_agents([f"ugi:{oslex.join([sys.executable, *map(str, words)])}"], game)
    with contextlib.closing(Opponent(spec, game, timeout)) as opponent:
        while not (answer := opponent.reply(game.read("44"), Turn(1, 1, 0))):
            pass
    return answer


def test_a_hung_engine_is_late_after_one_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("engine.py").write_text(HANGS)
    assert first_answer(0.3, "engine.py")["status"] == Status.TIMEOUT
    assert Path("searches").read_text() == "x"
