"""The same seed gives the release's moves, or else an unchanged agent could fail its stored baseline."""

import pytest

from plymark.bench import run

WEAKENED = ["random", "negamax:depth=2", "negamax:depth=3,noise=0.5", "negamax:depth=2,temperature=5"]
BOTS = ["bot.py:choose", "bot.js:choose"]
AGENTS = {
    "shift-three": [*WEAKENED, *BOTS, "bot.py:choose:noise=0.5", "perfect", "easy", "medium", "hard"],
    "connect-four": WEAKENED,
    "qubic": [*WEAKENED, "tss"],
    "pile.py": [*WEAKENED, "perfect:noise=0.3", *BOTS],
    "pile.js": [*WEAKENED, *BOTS],
}


@pytest.mark.parametrize("game", AGENTS)
def test_the_same_seed_gives_the_same_moves(game, released):
    before = released(game, None)
    moves = run(game, AGENTS[game], positions=before.pop("positions"), seed=7, jobs=1).moves
    assert {agent: ", ".join(own["move"]) for agent, own in moves.groupby("agent")} == before
