import numpy as np
import pytest

from plymark.agents.builtin import tss
from plymark.agents.protocol import WIN_SCORE
from plymark.agents.registry import resolve_agents
from plymark.engine import PlymarkError, load_game
from plymark.engine.errors import OutOfTimeError
from plymark.engine.games.qubic.chains import ChainFinder
from plymark.oracle.qubic.suite import SUITE

from reference import qubic as plain
from reference.qubic_samples import LONG_CHAIN, positions

GAME = load_game("qubic")
SAMPLE = [text for marks in (12, 21, 34) for text in positions(marks, 40)]


def preset(name):
    (spec,) = resolve_agents(name, GAME)
    return spec.options


def reply(position, seed=0, scored=False, **options):
    return tss.build(GAME, options, scored)(position, np.random.default_rng(seed), np.inf)


def chain_plies(position):
    chain = ChainFinder().shortest(position.mine, position.theirs)
    return chain and len(chain.line)


def of_kind(*kinds):
    return [solution for solution in SUITE.suite.solutions if solution.kind in kinds]


def is_safe(position, move):
    """Whether the opponent has no chain after a move, nor after the best that can follow a threat."""
    after = position.play(move)
    if chain_plies(after):
        return False
    blocks = plain.gaps(*plain.read(str(after))[::-1], 1)
    if len(blocks) != 1:
        return True
    after = after.play(*blocks)
    return any(is_safe(after, move) for move in after.moves())


@pytest.mark.parametrize("name", GAME.presets)
def test_every_preset_takes_a_win_in_one(name):
    position = GAME.parse("111 211 112 212 113 213")
    assert {reply(position, seed, **preset(name)).move for seed in range(30)} == {"114"}


@pytest.mark.parametrize(("name", "always"), [("easy", False), ("medium", True), ("hard", True)])
def test_only_easy_ever_fails_to_block(name, always):
    moves = [reply(GAME.parse("111 211 112 212 113"), seed, **preset(name)).move for seed in range(30)]
    assert moves.count("114") >= 8
    assert (set(moves) == {"114"}) == always


def test_it_plays_out_a_shortest_chain():
    position, plies = GAME.parse(LONG_CHAIN), 0
    while position.moves():
        position, plies = position.play(reply(position).move), plies + 1
    assert (plies, position.outcome()) == (37, -1)


def test_threats_limits_the_chains_that_it_sees():
    position = GAME.parse(LONG_CHAIN)
    assert reply(position, scored=True, threats=18).scores["424"] == WIN_SCORE - 37
    assert max(reply(position, scored=True, threats=17).scores.values()) < 1000


def test_it_picks_a_safe_move_wherever_there_is_one():
    by_a_threat = 0
    for solution in of_kind("defence", "quiet win")[::8]:
        position = GAME.parse(solution.position)
        move = reply(position).move
        assert is_safe(position, move)
        by_a_threat += bool(plain.gaps(*plain.read(str(position.play(move)))[::-1], 1))
    assert by_a_threat


def test_among_safe_quiet_moves_it_picks_by_evaluation():
    for solution in of_kind("defence")[::25]:
        position = GAME.parse(solution.position)
        scores = reply(position, scored=True).scores
        assert scores[reply(position).move] == max(scores.values())
        threats = plain.gaps(*plain.read(solution.position), 2)
        for move in set(position.moves()) - threats:
            after = position.play(move)
            plies = chain_plies(after)
            assert scores[move] == (1 + plies - WIN_SCORE if plies else -after.evaluate())


def test_asking_for_scores_does_not_change_the_move():
    for position in map(GAME.parse, SAMPLE):
        scored = reply(position, scored=True)
        assert scored.scores[reply(position).move] == scored.scores[scored.move]


def test_ties_are_broken_at_random():
    assert len({reply(GAME.start(), seed).move for seed in range(100)}) == 16


def test_the_presets_are_far_apart_in_strength():
    solutions, rates = SUITE.suite.solutions[::10], []
    for name in ("easy", "medium", "hard"):
        agent, rng = tss.build(GAME, preset(name), scored=False), np.random.default_rng(0)
        rates.append(
            np.mean([agent(GAME.parse(s.position), rng, np.inf).move in s.optimal for s in solutions])
        )
    assert min(np.diff(rates)) > 0.15


def test_it_meets_its_deadline():
    with pytest.raises(OutOfTimeError):
        tss.build(GAME, {}, scored=False)(GAME.start(), np.random.default_rng(0), 0)


def test_it_refuses_another_game():
    with pytest.raises(PlymarkError, match="only qubic"):
        tss.build(load_game("shift-three"), {}, scored=False)
