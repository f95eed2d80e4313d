"""What every kind of agent promises. Each plays Connect Four, unless it cannot."""

import contextlib
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from plymark.agents.builtin.agent import NAMES
from plymark.agents.capabilities import Capabilities, capabilities
from plymark.agents.kinds.registry import KINDS
from plymark.agents.protocol import Status
from plymark.agents.registry import resolve_agents
from plymark.agents.seeding import digest
from plymark.agents.specs.spec import AgentSpec
from plymark.agents.start import start_agent
from plymark.engine import load_game

MOCKS = Path(__file__).parents[1] / "bots"
ENGINE = Path(__file__).parents[2] / "examples" / "bots" / "ugi_engine.py"
FOUR = "connect-four"

AGENTS = {
    "random": (FOUR, "random"),
    "perfect": ("shift-three", "perfect"),
    "negamax": (FOUR, "negamax:depth=3"),
    "tss": ("qubic", "tss:threats=2"),
    "mcts": (FOUR, "mcts:simulations=5"),
    "weakened": (FOUR, "negamax:nodes=200,noise=0.3,temperature=2"),
    "python": (FOUR, f"{MOCKS / 'draws_lots.py'}:choose"),
    "weakened python": (FOUR, f"{MOCKS / 'draws_lots.py'}:choose:noise=0.3,temperature=0.5"),
    "module": (FOUR, "py:bots.draws_lots:choose"),
    "object": (FOUR, lambda position, rng: str(rng.choice(position.moves()))),
    "javascript": (FOUR, f"{MOCKS / 'draws_lots.js'}:choose"),
    "browser": (FOUR, f"{MOCKS / 'draws_lots.html'}:choose"),
    "kaggle": (FOUR, f"kaggle:{MOCKS / 'draws_lots.py'}"),
    "ugi": (FOUR, {"ugi": {"command": [sys.executable, str(ENGINE)], "go": "depth 1"}}),
}


def spec_of(name):
    return resolve_agents(AGENTS[name][1], load_game(AGENTS[name][0]))[0]


@pytest.fixture(scope="module", params=AGENTS)
def playing(request):
    """An agent, and 40 positions of random games with their seeds."""
    game, spec = load_game(AGENTS[request.param][0]), spec_of(request.param)
    if spec.kind == "javascript" and not shutil.which("node"):
        pytest.skip("there is no Node")
    asked, position = [], game.start()
    for seed in map(digest, range(40)):
        asked.append((position, seed))
        position = position.play(position.moves()[seed % len(position.moves())])
        position = position if position.moves() else game.start()
    with contextlib.closing(start_agent(spec, game)) as agent:
        yield agent, asked


def untimed(replies):
    return [replace(reply, ms=0, stalled_ms=0) for reply in replies]


def test_the_contract_covers_every_kind_and_every_built_in():
    specs = [spec_of(name) for name in AGENTS]
    assert {spec.kind for spec in specs} == {"built-in", *KINDS}
    assert {spec.target for spec in specs if spec.kind == "built-in"} == set(NAMES)


def test_each_reply_is_legal_and_timed(playing):
    agent, asked = playing
    for (position, _), reply in zip(asked, agent.choose_each(asked), strict=True):
        assert (reply.status, reply.detail) == (Status.OK, "")
        assert {reply.move, *(reply.scores or ())} <= set(position.moves())
        assert 0 <= reply.ms < 10_000


def test_a_batch_gives_the_replies_of_asking_one_by_one_in_any_order(playing):
    agent, asked = playing
    singly = [agent.reset() or agent.choose(*each) for each in reversed(asked)]
    assert untimed(agent.choose_each(asked)) == untimed(reversed(singly))


def test_a_batch_may_be_empty_or_left_unfinished(playing):
    agent, asked = playing
    assert list(agent.choose_each([])) == []
    unfinished = agent.choose_each(asked)
    first = [next(unfinished) for _ in range(3)]
    unfinished.close()
    assert untimed(agent.choose_each(asked[:3])) == untimed(first)


@pytest.mark.parametrize(
    ("target", "options", "expected"),
    [
        ("negamax", {}, (6, False, True)),
        ("negamax", {"nodes": 50}, (100, True, True)),
        ("negamax", {"depth": 3, "from_a_later_version": 1}, (3, False, True)),
        ("tss", {"threats": 3}, (None, False, False)),
        ("from_a_later_version", {"depth": 3}, (None, False, False)),
    ],
)
def test_a_stored_built_in_says_how_deep_it_sees(target, options, expected):
    found = capabilities(AgentSpec("mine", target, "built-in", target, options=options))
    assert (found.depth, found.budgeted, found.minimax) == expected


def test_a_bot_is_known_only_by_its_options_whatever_its_name():
    spec = AgentSpec("negamax", "negamax", "py", "negamax", options={"depth": 4}, noise=0.1)
    assert capabilities(spec) == Capabilities(depth=4, weakened=True)


def test_asking_what_an_agent_can_do_loads_no_compiler():
    script = f"""
import sys
from plymark.agents.capabilities import capabilities
from plymark.agents.specs.spec import AgentSpec
for name in {NAMES}:
    capabilities(AgentSpec(name, name, "built-in", name))
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
