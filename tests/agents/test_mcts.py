import math
import random
import time

import numpy as np
import pytest

from plymark.agents.builtin import mcts
from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError


def ask(game, line, seed=0, deadline=math.inf, **options):
    game = load_game(game)
    return mcts.build(game, options, scored=True)(game.parse(line), np.random.default_rng(seed), deadline)


@pytest.mark.parametrize(
    ("game", "line", "move"),
    [
        ("connect-four", "121212", "1"),
        ("connect-four", "12121", "1"),
    ],
)
def test_it_takes_a_win_and_blocks_a_loss_for_either_side(game, line, move):
    reply = ask(game, line, simulations=150)
    assert reply.move == move == max(reply.scores, key=reply.scores.get)


def test_its_moves_come_from_the_seed_alone():
    moves = [ask("connect-four", "start", seed % 6, simulations=12).move for seed in range(12)]
    assert moves[:6] == moves[6:]
    assert len(set(moves)) > 1


def test_it_stops_at_the_deadline():
    with pytest.raises(OutOfTimeError):
        ask("connect-four", "start", deadline=time.perf_counter() + 0.02, simulations=10**9)


@pytest.mark.parametrize("name", ["tic_tac_toe", "mancala", "dots_and_boxes"])
def test_it_plays_as_openspiels_bot_does_with_the_same_random_numbers(name):
    openspiel_mcts = pytest.importorskip("open_spiel.python.algorithms.mcts")
    game = load_game(f"openspiel:{name}", max_positions=1)
    position, search = game.start(), mcts.build(game, {"simulations": 40, "rollouts": 2}, scored=False)
    while position.moves():
        numbers = random.Random(np.random.default_rng(len(str(position))).bytes(16))
        rollouts = openspiel_mcts.RandomRolloutEvaluator(2, numbers)
        bot = openspiel_mcts.MCTSBot(position.state.get_game(), 2, 40, rollouts, random_state=numbers)
        root = bot.mcts_search(position.state)
        reply = search(position, np.random.default_rng(len(str(position))), math.inf)
        assert (position.actions[reply.move], reply.nodes) == (root.best_child().action, root.explore_count)
        position = position.play(reply.move)
