"""Every kind of bot that can take a line gets one. Each bot here writes down the lines that it gets."""

import contextlib
import shutil
import sys
from pathlib import Path

import pytest

from plymark.agents.registry import resolve_agents
from plymark.agents.start import start_agent
from plymark.bench.execution.worker import WorkerState
from plymark.bench.measure.game_loop import Fixture, play_game
from plymark.bench.measure.random_openings import random_line
from plymark.bench.settings import Settings
from plymark.engine import load_game
from plymark.engine.lines import line_to
from plymark.engine.position import identity

EXAMPLES = Path(__file__).parents[3] / "examples" / "games"
PYTHON = """
def choose(position, line):
    print(*line, file=open("told", "a"), flush=True)
    return position.moves()[-1]
"""
JAVASCRIPT = """
exports.choose = ({ line, moves }) => {
  require("node:fs").appendFileSync("told", line.join(" ") + "\\n");
  return moves.at(-1);
};
"""
UGI = """
import sys
from plymark.engine import load_game
for first, *words in map(str.split, sys.stdin):
    if first == "position":
        line = words[2:]
    if first == "go":
        print(*line, file=open("told", "a"), flush=True)
        print("bestmove", load_game("shift-three").replay(line).moves()[-1])
    print({"ugi": "ugiok", "isready": "readyok"}.get(first, ""), flush=True)
"""
BOTS = {
    "python": ("mine.py", PYTHON, "mine.py:choose"),
    "javascript": ("mine.cjs", JAVASCRIPT, "mine.cjs:choose"),
    "ugi": ("mine.py", UGI, {"command": [sys.executable, "mine.py"], "position": "moves"}),
}


@pytest.mark.parametrize("name", ["shift-three", "connect-four", "qubic", f"{EXAMPLES / 'nim.py'}"])
def test_a_line_reaches_the_position_that_a_text_names(name):
    game = load_game(name)
    for seed in range(5):
        for position in random_line(game, seed, 14)[:-1]:
            assert identity(game.replay(line_to(game, game.read(str(position))))) == identity(position)


@pytest.mark.parametrize("kind", BOTS)
def test_a_bot_gets_the_real_line_in_a_game_and_a_shortest_one_outside(kind, write, tmp_path, monkeypatch):
    if kind == "javascript" and not shutil.which("node"):
        pytest.skip("there is no Node")
    game, (file, source, entry) = load_game("shift-three"), BOTS[kind]
    write(file, source)
    monkeypatch.chdir(tmp_path)
    specs = resolve_agents({"mine": entry, "other": "negamax:depth=4"}, game)
    with contextlib.closing(WorkerState(game, Settings(), specs)) as state:
        played = play_game(state, Fixture((0, 1), str(game.replay(["d2", "d1"])), 0))
        last = played.turns[-1 - played.turns[-1].seat].position
        state.agent(0).choose(last, 0)
    *_, in_game, outside = map(str.split, (tmp_path / "told").read_text().splitlines())
    assert in_game == ["d2", "d1", *played.moves[: played.positions.index(last)]]
    assert identity(game.replay(outside)) == identity(last)


def test_an_option_named_line_is_the_bots_own(four):
    [spec] = resolve_agents(f"{__file__}:by_option:line=6", four)
    with contextlib.closing(start_agent(spec, four)) as bot:
        assert bot.choose(four.parse("44"), 0).move == "6"


def by_option(position, line):
    return str(line)
