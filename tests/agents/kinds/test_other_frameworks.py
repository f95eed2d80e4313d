"""Agreement with the real packages, which `make test-frameworks` installs."""

import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from plymark.agents.protocol import Status
from plymark.bench import run
from plymark.engine import PlymarkError, load_game
from plymark.oracle import load_oracle

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "examples" / "bots"
FREE = "[c for c in range(7) if not obs.board[c]]"
SUBMISSIONS = {
    "all that it is told": f"""
import copy, json, pickle, zlib
calls = []
def agent(obs, config):
    calls.append(0)
    told = [pickle.loads(pickle.dumps(obs)), copy.deepcopy(config), calls]
    for key in ("__raw_path__", "maxLogLength"):
        told[1].pop(key, None)
    free = {FREE}
    return free[zlib.crc32(json.dumps(told, sort_keys=True).encode()) % len(free)]""",
    "none": "def agent(obs): return None",
    "no arguments": "def agent(): return 3",
    "a callable object": f"class A:\n    def __call__(self, obs, config): return {FREE}[-1]\na = A()",
    "helper last": "def agent(obs): return first(obs.board)\ndef first(board): return board[0]",
    "redefined": "def agent(obs): return 1\ndef other(obs): return 2\ndef agent(obs): return 3",
    "text": "def agent(obs): return '3'",
    "truth": "def agent(obs): return True",
    "negative": "def agent(obs): return -1",
    "too far": "def agent(obs): return 7",
    "numpy": "import numpy\ndef agent(obs): return numpy.int64(3)",
    "own path": "HERE = __file__\ndef agent(obs): return 3",
    "float": "def agent(obs): return 3.5",
    "byte order mark": "\ufeffdef agent(obs): return 3",
    "early import": "import early\ndef agent(obs): return 3",
    "late import": "def agent(obs):\n    import late\n    return 3",
    "path kept": "import sys\nsys.path.append('x')\ndef agent(obs):\n    import kept\n    return 3",
    "relative path": "def agent(obs): return int(open('early.py').read())",
    "raw path": "def agent(obs, c): return int(open(c['__raw_path__'][:-13] + 'early.py').read())",
    "raw path as an attribute": "def agent(obs, c): return len(c.__raw_path__) * 0",
    "its code": "import inspect\nopen(inspect.currentframe().f_code.co_filename)\ndef agent(o): return 3",
    "guarded path": "HERE = __file__ if '__file__' in globals() else ''\ndef agent(obs): return 3",
}


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(sys.prefix, "frameworks"))])
    return pytest.importorskip


def on_kaggle(kaggle, path, **configuration):
    """The columns that a submission plays against itself, whether it forfeits, and the last state."""
    steps = kaggle.make("connectx", configuration).run([str(path)] * 2)
    forfeits = any(side.reward is None for side in steps[-1])
    actions = [step[ply % 2].action for ply, step in enumerate(steps[1 : len(steps) - forfeits])]
    return "".join(str(action + 1) for action in actions), forfeits, steps


def here(bots, game):
    position, played = game.start(), ""
    while position.moves():
        reply = bots[position.player].choose(position, 0)
        if reply.status is not Status.OK:
            return played, True
        position, played = position.play(reply.move), played + reply.move
    return played, False


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_a_submission_plays_and_fails_as_on_kaggle(installed, start, write, four, name):
    for sibling in ("early", "late", "kept"):
        write(f"mine/{sibling}.py", "3")
    path = write("mine/submission.py", SUBMISSIONS[name])
    try:
        ours = here([start(path, kind="kaggle") for _ in range(2)], four)
    except PlymarkError:
        ours = "", True
    assert ours == on_kaggle(installed("kaggle_environments"), path)[:2]


def test_overage_time_falls_as_on_kaggle(installed, start, write, four):
    source = (
        "import time\ndef agent(obs):\n    time.sleep(1.5)\n    return round(60 - obs.remainingOverageTime)"
    )
    path = write("submission.py", source)
    played, _, _ = on_kaggle(installed("kaggle_environments"), path, actTimeout=0.5)
    assert (
        played == here([start(path, kind="kaggle", actTimeout=0.5) for _ in range(2)], four)[0] == "1122334"
    )


def test_the_pettingzoo_example_sees_and_plays_what_its_policy_would_there(installed, start, four):
    env = installed("pettingzoo.classic.connect_four.connect_four").env()
    example, rng = runpy.run_path(str(path := EXAMPLES / "pettingzoo_policy.py")), random.Random(0)
    bot = start(path)
    for _ in range(30):
        env.reset()
        position = four.start()
        while position.moves():
            observation = env.observe(env.agent_selection)
            assert env.observation_space(env.agent_selection).contains(example["observe"](position))
            np.testing.assert_equal(example["observe"](position), observation)
            assert bot.choose(position, 0).move == str(example["policy"](observation) + 1)
            position = position.play(move := rng.choice(position.moves()))
            env.step(int(move) - 1)
        assert all(env.terminations.values())


def test_the_boardgame_io_example_is_tic_tac_toe_and_its_bot_gains_by_searching(npm):
    npm("boardgame.io")
    adapter = str(EXAMPLES / "boardgame_io" / "adapter.cjs")
    game = load_game(adapter)
    assert len(game.table()) == 5478
    assert load_oracle(game).solve(game.start()).value.value == "draw"
    agents = {str(count): f"{adapter}:choose:iterations={count}" for count in (1, 100)}
    moves = run(adapter, agents, positions=60, jobs=1).moves
    assert set(moves["status"]) == {"ok"}
    rates = moves.groupby("agent")["optimal"].mean()
    assert rates["1"] < 0.85 < rates["100"]
