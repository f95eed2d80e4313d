import random
from statistics import fmean, median
from types import SimpleNamespace

import pytest
from scipy.optimize import brentq

from plymark.agents.registry import resolve_agents
from plymark.bench.execution.pool import open_pool
from plymark.bench.measure import ladder as ladders
from plymark.bench.measure.games import GameRow
from plymark.bench.measure.ladder import Ladder, LadderRating, Rung, StageRatings, rung_specs
from plymark.bench.settings import Settings
from plymark.bench.statistics.ratings import Elo
from plymark.bench.storage.journal import JournalOfRounds
from plymark.engine import load_game

GAME = load_game("connect-four")
RUNGS = rung_specs(GAME)
GAP = 200


def chance(lead):
    return 1 / (1 + 10 ** (-lead / 400))


class Simulated(Ladder):
    """The rungs are GAP apart on paper. `errors` is how much stronger each one really is."""

    def __init__(self, elo, rng, errors, draws=0.0, decided=0.0):
        self._pool = SimpleNamespace(specs=[SimpleNamespace(text="bot")], settings=Settings())
        self._specs, self._first = RUNGS, 0
        self.elo, self.rng, self.errors, self.draws, self.decided = elo, rng, errors, draws, decided

    def _step(self, rung):
        return SimpleNamespace(gain=GAP)

    def expected(self, rung):
        return chance(self.elo - GAP * rung - self.errors[rung])

    def _meet(self, agent, opponent, numbers, *_):
        score, rows = self.expected(opponent), []
        even = 2 * min(score, 1 - score)
        for _ in numbers:
            # An opening that is won for the first seat splits the pair. The mean score stays as it is.
            split, drawn = self.decided * even, self.draws * even
            is_split = self.rng.random() < split
            wins = (score - split / 2) / (1 - split) - drawn / 2
            for own, other in (("first", "second"), ("second", "first")):
                [result] = self.rng.choices([own, "draw", other], [wins, drawn, 1 - wins - drawn])
                rows.append(GameRow("", "", 0, "", "first" if is_split else result, "played", 0, ""))
        return rows

    def truth(self):
        """Return the rating that endless games against the two rungs around it would give."""

        def excess(rating):
            lower = min(max(int(rating // GAP), 0), len(RUNGS) - 2)
            share = min(max(rating / GAP - lower, 0), 1)
            gaps = [self.expected(rung) - chance(rating - GAP * rung) for rung in (lower, lower + 1)]
            return (1 - share) * gaps[0] + share * gaps[1]

        return brentq(excess, -1000, 4000)


def simulated(runs, error=0, **play):
    rng, covered, widths, games = random.Random(1), [], [], []
    for _ in range(runs):
        errors = [0.0]
        for _ in RUNGS:
            errors.append(errors[-1] + rng.gauss(0, error))
        ladder = Simulated(rng.uniform(-100, GAP * len(RUNGS) - 100), rng, errors, **play)
        found = ladder.rate(0)
        covered.append(found.low <= ladder.truth() <= found.high)
        widths.append((found.high - found.low) / 2)
        games.append(found.games)
    return fmean(covered), median(widths), median(games)


@pytest.mark.parametrize(
    ("runs", "least", "play"),
    [
        (150, 0.9, {"error": 45, "draws": 0.2}),
        *(
            pytest.param(2000, 0.935, play, marks=pytest.mark.slow)
            for play in ({}, {"draws": 0.6}, {"decided": 0.6}, {"error": 45})
        ),
    ],
)
@pytest.mark.slow
def test_the_interval_covers_the_true_rating_95_times_in_100(runs, least, play):
    coverage, half_width, _ = simulated(runs, **play)
    assert least <= coverage <= 0.99
    assert 60 <= half_width <= 72


@pytest.mark.parametrize(("elo", "side"), [(4000, "upper_rung"), (-2000, "lower_rung")])
def test_an_agent_off_the_ladder_has_no_rung_on_that_side_and_plays_few_games(elo, side):
    found = Simulated(elo, random.Random(0), [0] * len(RUNGS)).rate(0)
    assert getattr(found, side) is None
    assert found.low < found.elo < found.high and found.games < 80


def test_a_lead_is_clear_only_beyond_both_intervals_together():
    one = Elo(0, -70, 70)
    assert Elo(101, 31, 171).beats(one)
    assert not Elo(97, 27, 167).beats(one) and not Elo(101, 31, 171).beats(one, among=3)


def test_a_stage_with_no_other_to_compare_with_is_not_weak():
    assert not StageRatings(Rung("random", 0), None, {"all": LadderRating(-90, -160, -20)}).weak_stages()


@pytest.fixture
def cold(tmp_path, monkeypatch):
    (folder := tmp_path / "ladders").mkdir()
    monkeypatch.setattr("plymark.bench.storage.cached_journal.cache_folder", lambda name: folder)


def rated(spec, path=None, **settings):
    with open_pool(GAME, Settings(jobs=1, **settings), [*resolve_agents(spec, GAME), *RUNGS]) as pool:
        return Ladder(pool).rate(0, path and JournalOfRounds(path, GameRow)), pool.calls


def test_the_ladder_is_played_once_and_a_rating_resumes_from_its_journal(cold, tmp_path, monkeypatch):
    path = tmp_path / "games.csv"
    first, calls = rated("negamax:depth=2", path)
    assert first.lower_rung.elo <= first.elo < first.upper_rung.elo and first.calls == calls[0]
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    monkeypatch.setattr(ladders.Ladder, "_play_step", None)
    assert rated("negamax:depth=2", path)[0] == first
    assert path.read_bytes() == whole


def test_a_rung_has_a_deadline_of_its_own(cold):
    with open_pool(GAME, Settings(jobs=1, timeout=0.2), RUNGS) as pool:
        assert pool.here.agent(len(RUNGS) - 1)._timeout > 60


def test_random_is_at_zero_and_deeper_search_rates_higher():
    zero, shallow, deep = (rated(each)[0] for each in ("random", "negamax:depth=1", "negamax:depth=4"))
    assert (zero.elo, zero.games) == (0, 0)
    assert deep.beats(shallow) and shallow.beats(zero)


def test_a_game_with_no_evaluation_has_a_ladder_of_mcts():
    assert {spec.target for spec in rung_specs(load_game("examples/games/nim.py"))} == {"random", "mcts"}
    assert {spec.target for spec in RUNGS} == {"random", "negamax"}
