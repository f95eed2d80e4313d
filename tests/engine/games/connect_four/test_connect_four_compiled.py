import random

import numpy as np

from plymark.engine import load_game
from plymark.engine.games.connect_four.compiled import RULES, candidates, evaluate, outcome, play
from plymark.engine.kernels.compiled_rules import LIVE
from plymark.engine.kernels.compiler import kernel

from reference import connect_four as reference

GAME = load_game("connect-four")


def _probe(data, mine, filled, move, depth, out):
    count = candidates(data, mine, filled, depth, out, 2)
    mine, filled, again = play(data, mine, filled, move)
    return count, mine, filled, again, outcome(data, mine, filled), evaluate(data, mine, filled)


probe = kernel(_probe)


def positions():
    rng = random.Random(5)
    games = [reference.long_game(rng, 41) for _ in range(12)]
    return [GAME.replay(game[:length]) for game in games for length in range(42)]


def test_the_compiled_rules_play_and_judge_as_the_position_does():
    for position in positions():
        mine, filled, numbers = RULES.encode(position)
        for move, number in zip(position.moves(), numbers, strict=True):
            after = position.play(move)
            result = LIVE if after.outcome() is None else after.outcome()
            found = probe(RULES.data, mine, filled, number, 1, np.zeros(9, np.int64))
            assert found[1:] == (after.mine, after.filled, False, result, after.evaluate())


def test_only_moves_that_cannot_matter_are_left_out():
    def winning(position):
        return {move for move in position.moves() if position.play(move).outcome() == -1}

    for position in positions():
        mine, filled, numbers = RULES.encode(position)
        legal, wins = set(position.moves()), winning(position)
        safe = {move for move in legal if not winning(position.play(move))}
        for depth in (1, 2, 5):
            out = np.zeros(9, np.int64)
            count = probe(RULES.data, mine, filled, numbers[0], depth, out)[0]
            listed = sorted(str(number + 1) for number in out[2 : 2 + count])
            if wins or (depth > 1 and not safe):
                assert len(listed) == 1
                assert listed[0] in (wins or legal)
            else:
                assert listed == sorted(legal if depth == 1 else safe)
