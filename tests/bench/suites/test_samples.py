"""Balanced samples, and the endgames of a game with no move table."""

import collections
from pathlib import Path
from typing import NamedTuple

import pytest

from plymark.bench import run, tune
from plymark.bench.settings import Settings
from plymark.bench.suites import endgames
from plymark.bench.suites.request import SuiteRequest
from plymark.bench.suites.samples import build_suite
from plymark.engine import PlymarkError, load_game
from plymark.oracle import load_oracle

EXAMPLES = Path(__file__).parents[3] / "examples" / "games"
HEX = "openspiel:hex(board_size=3)"


def values(suite):
    return collections.Counter(str(each.value) for each in suite.solutions)


@pytest.mark.parametrize("name", ["shift-three", "connect-four", "qubic"])
def test_a_balanced_sample_has_equal_shares_from_every_stage(name):
    game = load_game(name)
    suite = build_suite(game, Settings(jobs=1), SuiteRequest(300, "balanced"))
    assert values(suite) == {"win": 100, "draw": 100, "loss": 100}
    assert set(suite.stages) >= set(game.stages[1:]) and len(set(suite.texts)) == 300


@pytest.mark.parametrize(
    "name", ["connect-four", "qubic", pytest.param("openspiel:connect_four", marks=pytest.mark.slow)]
)
def test_a_shipped_balanced_sample_proves_nothing_and_no_stage_or_side_tells_a_value(name):
    if name.startswith("openspiel:"):
        pytest.importorskip("pyspiel")
    game = load_game(name)
    first, second = (
        build_suite(game, Settings(seed=seed, budget=1), SuiteRequest(240, "balanced")) for seed in (0, 1)
    )
    assert len(first) == 240 and set(first.texts) != set(second.texts)
    counts = collections.Counter(
        zip(first.stages, first.sides, (each.value for each in first.solutions), strict=True)
    )
    assert {stage for stage, _, _ in counts} == set(game.stages or [""])
    for (stage, side, _), count in counts.items():
        assert [counts[stage, side, value] for value in ("win", "draw", "loss")] == [count] * 3


def test_a_list_of_shipped_positions_needs_no_budget():
    game = load_game("connect-four")
    early = load_oracle(game).shipped_suite("balanced").solutions[:9]
    request = SuiteRequest([each.position for each in early])
    assert tuple(build_suite(game, Settings(jobs=1, budget=1), request).solutions) == early


def test_a_game_with_no_draws_is_balanced_over_wins_and_losses():
    suite = build_suite(load_game(f"{EXAMPLES}/nim.py:Nim"), Settings(jobs=1), SuiteRequest(40, "balanced"))
    assert values(suite) == {"win": 20, "loss": 20}


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A small game that passes for a large one, so that its table can tell the truth."""
    pytest.importorskip("pyspiel")
    monkeypatch.setattr("plymark.bench.storage.cached_journal.cache_folder", lambda name: tmp_path)
    return load_game(HEX, max_positions=5)


def drawn(game, count=40, sample=None, jobs=1):
    return build_suite(game, Settings(jobs=jobs, budget=640), SuiteRequest(count, sample))


def test_endgames_are_decisive_distinct_true_and_say_their_stretch(large):
    suite, truth = drawn(large), load_oracle(HEX)
    positions = [large.read(text) for text in suite.texts]
    assert len(set(positions)) == 40 and suite.decisive.all()
    assert [each.optimal for each in suite.solutions] == [truth.solve(each).optimal for each in positions]
    assert 3 <= suite.stretch.plies <= suite.stretch.of <= 9
    assert 0 < suite.covers <= suite.stretch.plies / suite.stretch.of
    assert 0 < sum((each.value, each.plies) == ("win", 1) for each in suite.solutions) <= 40 / 5
    assert 8 <= len(set(suite.games_at())) < 40
    assert len({len(each.moves()) for each in positions}) >= 3


@pytest.mark.slow
def test_endgames_are_the_same_at_any_jobs_and_from_any_part_of_the_cache(
    large, tmp_path, eager_workers, monkeypatch
):
    whole = drawn(large).texts
    [journal] = tmp_path.glob("*.csv")
    stored = journal.read_bytes()
    journal.write_bytes(stored[: len(stored) // 2])
    assert drawn(large, jobs=2).texts == whole and journal.read_bytes() == stored
    monkeypatch.setattr(endgames, "play_game", None)
    assert drawn(large, 10).texts == whole[:10] and journal.read_bytes() == stored
    assert set(values(drawn(large, 5, "won"))) == {"win"}


def test_a_large_game_with_no_mistake_to_make_is_refused_with_that_cause(tmp_path, monkeypatch):
    class Drawn(NamedTuple):
        bits: str = ""
        player = property(lambda self: len(self.bits) % 2)

        def moves(self):
            return ["0", "1"] * (len(self.bits) < 4)

        def play(self, move):
            return Drawn(self.bits + move)

        def outcome(self):
            return None if self.moves() else 0

    monkeypatch.setattr(endgames, "_MAX_GAMES_WITH_NOTHING_NEW", 2)
    game = load_game(Drawn, max_positions=5)
    with pytest.raises(PlymarkError, match=r"some move is a mistake\. .* too large .* --sample play"):
        drawn(game)
    assert len(drawn(game, 3, "play")) == 3


def test_a_game_that_timed_out_is_not_taken_for_a_short_one(large):
    with pytest.raises(PlymarkError, match="broken off"):
        build_suite(large, Settings(jobs=1, timeout=1e-6), SuiteRequest(40))


def test_a_run_and_a_tuning_of_a_large_game_store_their_stretch(large):
    options = {"positions": 20, "budget": 640, "jobs": 1}
    result = run(large, "perfect", **options).to_dict()
    assert result["agents"][0]["optimal"]["rate"] == 1 and result["suite"]["stretch"]["plies"] >= 3
    tuning = tune(large, {"fair": 0.7}, agents="negamax:depth=2", games=2, tolerance=0.1, **options)
    assert tuning.specs and tuning.to_dict()["positions"]["stretch"]["plies"] >= 3
