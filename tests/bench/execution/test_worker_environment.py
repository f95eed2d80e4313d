import os

from plymark.agents.registry import resolve_agents
from plymark.bench.execution.pool import open_pool
from plymark.bench.settings import Settings
from plymark.engine import load_game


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
