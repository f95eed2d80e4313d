import os
import time

import pytest

from plymark.agents.registry import resolve_agents
from plymark.bench.execution.pool import open_pool
from plymark.bench.settings import Settings
from plymark.engine import load_game


@pytest.mark.slow
def test_a_bot_in_a_kept_worker_gets_the_environment_that_it_gets_here(monkeypatch):
    def tells(position):
        return {"move": "d1", "nodes": int(os.environ["LEVEL"]), "depth": int(os.environ["MKL_NUM_THREADS"])}

    def ask(state):
        reply = state.agent(0).choose(state.game.start(), 0)
        return reply.nodes, reply.depth

    game = load_game("shift-three")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with open_pool(game, Settings(jobs=2)) as earlier:
        list(earlier.map([lambda state: None]))
    monkeypatch.setenv("LEVEL", "7")
    with open_pool(game, Settings(jobs=2), resolve_agents(tells, game)) as pool:
        assert [ask(pool.here), *pool.map([ask])] == [(7, 3)] * 2


@pytest.mark.slow
def test_a_worker_that_grows_is_kept():
    def grow(state):
        # Loky measures a worker after its first task, and again each second.
        state.held = b"x" * 350_000_000 if hasattr(state, "held") else b""
        time.sleep(0.6)
        return os.getpid()

    with open_pool(load_game("shift-three"), Settings(jobs=2)) as pool:
        assert len(set(pool.map([grow] * 10))) <= 2
