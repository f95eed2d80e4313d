import random
import time

import pytest

from plymark.agents.registry import resolve_agents
from plymark.agents.tactics import sound_moves
from plymark.bench.checks.statefulness import CALLS, Memory, compare_with_own_games, find_memory
from plymark.bench.execution.pool import open_pool
from plymark.bench.settings import Settings
from plymark.bench.suites.probes import build_probes
from plymark.engine import load_game

GAME = load_game("connect-four")


class OwnBoard:
    """Takes each position for the next of its own game."""

    def reset(self):
        self.own = None

    def choose(self, position):
        own = self.own or type(position)()
        if position.played[-1:] in own.moves():
            own = own.play(position.played[-1])
        move = random.choice(
            [move for move in sound_moves(own) if move in position.moves()] or position.moves()
        )
        self.own = own.play(move) if move in own.moves() else own
        return move


class Echo:
    last = ""

    def choose(self, position):
        moves, self.last, before = sound_moves(position), str(position), self.last
        return random.Random(before).choice(moves)


class Lucky:
    def __init__(self, seed=None):
        self.rng = random.Random(seed)

    def choose(self, position):
        return self.rng.choice(position.moves() if self.rng.random() < 0.4 else sound_moves(position))


class Cached:
    """It moves otherwise in a position that it has met, though never worse."""

    def __init__(self):
        self.met = set()

    def choose(self, position):
        was_met = position in self.met
        self.met.add(position)
        return sound_moves(position)[-was_met]


def timed(position):
    moves = sound_moves(position)
    return moves[time.perf_counter_ns() // 1000 % len(moves)]


def memory_of(bot, seed=0):
    texts = [probe.position for probe in build_probes(GAME, count=40)]
    with open_pool(GAME, Settings(seed, jobs=1), resolve_agents(bot, GAME)) as pool:
        [compared] = compare_with_own_games(pool, [0])
        memory = Memory() if compared else find_memory(pool, 0, texts)
    assert memory.calls <= CALLS
    return compared or memory


@pytest.mark.parametrize(("bot", "sign"), [(OwnBoard, "needs_its_game"), (Echo, "follows_the_last")])
@pytest.mark.slow
def test_a_bot_that_goes_by_its_history_is_found(bot, sign):
    assert memory_of(bot).sign == sign


@pytest.mark.parametrize("bot", [Lucky(1), Cached, timed, "easy"])
@pytest.mark.slow
def test_luck_a_clock_and_a_sound_cache_are_no_memory(bot):
    assert not memory_of(bot)
