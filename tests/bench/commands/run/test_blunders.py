import random
from pathlib import Path

import pytest

from plymark.agents import tactics
from plymark.bench import load_run, run
from plymark.bench.suites.samples import suite_of
from plymark.bench.suites.suite import sound_moves
from plymark.engine import load_game
from plymark.oracle import load_oracle

GAME = load_game("shift-three")


@pytest.fixture(scope="module")
def study():
    return run(GAME, ["random", "negamax:depth=1..2", "perfect"], positions=400, jobs=1)


@pytest.mark.parametrize(("name", "earliest"), [("shift-three", 0), ("connect-four", 22), ("qubic", 26)])
def test_the_oracles_distances_give_the_blunders_that_the_rules_do(name, earliest):
    game, rng, positions = load_game(name), random.Random(0), {}
    while len(positions) < 120:
        position, plies = game.start(), 0
        while position.outcome() is None:
            if plies >= earliest and rng.random() < 0.3:
                positions[str(position)] = game.read(str(position))
            position, plies = position.play(rng.choice(position.moves())), plies + 1
    solved = [each for each in map(load_oracle(game).solve, positions.values()) if each.proved]
    wins, blocks = [], []
    for at, solution in enumerate(solved):
        sound = tactics.sound_moves(position := positions[solution.position])
        assert sound_moves(solution) == sound
        if len(sound) < len(position.moves()):
            (wins if tactics.wins_at_once(position, sound[0]) else blocks).append(at)
    assert wins and blocks
    assert [places.tolist() for places in suite_of(game, solved, "file").tactics] == [wins, blocks]


def test_missed_wins_and_blocks_are_counted_by_the_rules(study):
    for agent, moves in zip(study.to_dict()["agents"], study.played, strict=True):
        missed = {"missed_wins": [], "missed_blocks": []}
        for position, move in zip(map(GAME.read, study.suite.texts), moves.move, strict=True):
            if len(sound := tactics.sound_moves(position)) < len(position.moves()):
                kind = "missed_wins" if tactics.wins_at_once(position, sound[0]) else "missed_blocks"
                missed[kind].append(move not in sound)
        for kind, flags in missed.items():
            assert (agent[kind]["count"], agent[kind]["of"]) == (sum(flags), len(flags))
    assert study.summary["missed_wins"].gt(0).tolist() == [True, False, False, False]
    assert study.summary["missed_blocks"].gt(0).tolist() == [True, True, False, False]


def test_a_failed_move_neither_wins_nor_blocks():
    [agent] = run(GAME, lambda position: "nowhere", positions=40, jobs=1).agents
    assert (agent.missed_wins.rate, agent.missed_blocks.rate, agent.failures) == (1, 1, 40)


def test_a_perfect_move_is_a_quickest_win_a_draw_or_a_slowest_loss(study):
    def score(verdict):
        return {"win": 1, "draw": 0, "loss": -1}[verdict.value] * (1000 - (verdict.plies or 0))

    for agent, moves in zip(study.agents, study.played, strict=True):
        pairs = zip(study.suite.solutions, moves.move, strict=True)
        count = sum(score(each.moves[move]) == max(map(score, each.moves.values())) for each, move in pairs)
        assert (agent.perfect_moves.count, agent.perfect_moves.of) == (count, 400)
    assert study.agents[0].perfect_moves.count < study.agents[0].optimal.count


def test_figures_that_a_suite_cannot_give_are_null():
    [agent] = run("qubic", "random", positions=30, jobs=1).to_dict()["agents"]
    assert (agent["perfect_moves"], agent["converted"], agent["missed_wins"]["rate"]) == (None, None, None)


def test_the_sides_share_out_the_decisive_positions(study):
    moves = study.moves.query("agent == 'random' and decisive == 1")
    sides = moves.groupby([GAME.sides[GAME.read(text).player] for text in moves["position"]])["optimal"]
    found = study.breakdown("side").query("agent == 'random'").set_index("side")
    assert found["count"].to_dict() == sides.sum().to_dict()
    assert found["of"].to_dict() == sides.size().to_dict()


def test_a_run_stored_without_them_gains_its_blunders_and_has_no_sides():
    stored = load_run(Path(__file__).parents[3] / "formats" / "run-1")
    assert stored.agents[0].missed_wins.of + stored.agents[0].missed_blocks.of > 0
    assert stored.breakdown("side").empty
