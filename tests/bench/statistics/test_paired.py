"""Each claim of the gate's statistics, against SciPy or against a sum over every possible outcome."""

import functools
import itertools

import numpy as np
import pytest
from scipy import stats

from plymark.bench.statistics.paired import PairedTest, Verdict
from plymark.bench.statistics.power import positions_to_settle, rate_caught, smallest_drop
from plymark.bench.statistics.significance import mcnemar
from plymark.bench.statistics.time_ratio import positions_to_settle_time, time_ratio

verdict = functools.cache(PairedTest.verdict)
interval = functools.cache(PairedTest.interval)


def outcomes(positions, loss, gain):
    """Each (lost, gained) that is not all but impossible, with its chance."""
    lost, gained = np.meshgrid(*(np.arange(stats.binom.isf(1e-7, positions, p) + 1) for p in (loss, gain)))
    chance = stats.binom.pmf(gained, positions, gain)
    chance = chance * stats.binom.pmf(lost, positions - gained, min(1, loss / (1 - gain)))
    likely = chance > 1e-7
    return zip(
        lost[likely].astype(int).tolist(), gained[likely].astype(int).tolist(), chance[likely], strict=True
    )


def chance_of(wanted, test, positions, loss, gain):
    every = outcomes(positions, loss, gain)
    return sum(chance for lost, gained, chance in every if verdict(test, lost, gained, positions) == wanted)


@pytest.mark.parametrize(("lost", "gained"), [(0, 4), (1, 0), (6, 0), (9, 3), (40, 40), (700, 610)])
def test_mcnemars_test_is_the_exact_binomial_one(lost, gained):
    expected = stats.binomtest(lost, lost + gained, alternative="greater").pvalue
    assert mcnemar(lost, gained) == pytest.approx(expected)


@pytest.mark.parametrize("lost", [0, 1, 17, 299, 300])
def test_with_no_gains_the_bound_is_clopper_and_pearsons(lost):
    assert PairedTest().interval(lost, 0, 300)[1] == pytest.approx(
        stats.binomtest(lost, 300).proportion_ci().high
    )


@pytest.mark.parametrize("counts", [(3, 1, 296), (49, 2, 2949), (0, 9, 41), (400, 420, 2180), (900, 1, 99)])
def test_the_bound_is_the_quantile_that_random_draws_give(counts):
    lost, gained, rest = counts
    shares = np.random.default_rng(0).dirichlet([lost + 1, gained, rest], 200_000)
    bound = PairedTest().interval(lost, gained, sum(counts))[1]
    assert np.mean(shares[:, 0] - shares[:, 1] > bound) == pytest.approx(0.025, abs=0.0015)


def test_the_interval_and_the_verdict_never_disagree():
    test = PairedTest(0.05, agents=2)
    for lost, gained in itertools.product(range(1, 25), range(0, 25, 3)):
        low, high = test.interval(lost, gained, 200)
        expected = "pass" if high <= test.margin else "fail" if low > 0 else "inconclusive"
        assert test.verdict(lost, gained, 200) == expected
        assert low < (lost - gained) / 200 < high


@pytest.mark.parametrize("positions", [1, 5, 30])
def test_the_bound_holds_the_true_drop_whatever_it_is(positions):
    chances = [0, 0.002, 0.03, 0.1, 0.25, 0.5, 0.9]
    for loss, gain in itertools.product(chances, chances):
        if loss + gain <= 1:
            every = outcomes(positions, loss, gain)
            wrong = sum(p for b, c, p in every if interval(PairedTest(), b, c, positions)[1] < loss - gain)
            assert wrong <= 0.025


@pytest.mark.parametrize("positions", [1, 10, 300, 3000])
@pytest.mark.parametrize("margin", [0, 0.01])
def test_an_agent_that_lost_nothing_passes(positions, margin):
    assert PairedTest(margin, agents=50).verdict(0, 0, positions) == Verdict.PASS


@pytest.mark.parametrize(("positions", "churn"), [(30, 0.4), (300, 0.01), (300, 0.15), (3000, 0.005)])
@pytest.mark.parametrize("agents", [1, 4])
def test_false_alarms_stay_within_their_share(positions, churn, agents):
    assert agents * chance_of(Verdict.FAIL, PairedTest(agents=agents), positions, churn, churn) <= 0.025


@pytest.mark.parametrize("gain", [0, 0.003, 0.02])
def test_a_drop_as_large_as_the_margin_seldom_passes(gain):
    assert chance_of(Verdict.PASS, PairedTest(), 1000, 0.01 + gain, gain) <= 0.025


@pytest.mark.parametrize(
    ("test", "right", "positions"),
    [
        (PairedTest(), 2973, 3000),
        (PairedTest(), 297, 300),
        (PairedTest(), 300, 300),
        (PairedTest(agents=5), 230, 300),
        (PairedTest(0.1), 490, 500),
        (PairedTest(0), 40, 100),
    ],
)
def test_the_smallest_drop_is_caught_and_a_smaller_one_is_not(test, right, positions):
    def least_caught(drop):
        most = min(1 - right / positions, right / positions - drop)
        gains = (0, most / 10, most / 2, most)
        return min(chance_of(Verdict.FAIL, test, positions, drop + gain, gain) for gain in gains)

    drop = smallest_drop(test, right, positions)
    assert least_caught(drop) >= 0.9 > least_caught(0.9 * drop)
    plain = smallest_drop(test, right, positions, gains=False)
    caught = [chance_of(Verdict.FAIL, test, positions, each, 0) for each in (plain, 0.9 * plain)]
    assert caught[0] >= 0.9 > caught[1]


@pytest.mark.parametrize(("right", "positions"), [(5, 5), (0, 3000), (4, 300)])
def test_a_baseline_that_can_catch_nothing_says_so(right, positions):
    assert smallest_drop(PairedTest(), right, positions) is None


@pytest.mark.parametrize(("lost", "gained"), [(1, 0), (4, 1), (3, 3)])
def test_the_positions_asked_for_settle_it_whatever_the_true_drop(lost, gained):
    test = PairedTest(0.03)
    assert test.verdict(lost, gained, 100) == Verdict.INCONCLUSIVE
    size, changed = positions_to_settle(test, lost, gained, 100), (lost + gained) / 100
    for drop in (0, min(changed, 0.015), min(changed, 0.03)):
        assert chance_of(Verdict.INCONCLUSIVE, test, size, (changed + drop) / 2, (changed - drop) / 2) < 0.1
    assert positions_to_settle(PairedTest(0), lost, gained, 100) is None


@pytest.mark.parametrize(("floor", "positions", "needed"), [(0.95, 300, 285), (0.07, 100, 7), (1, 50, 50)])
def test_the_rate_that_a_floor_catches_fails_nine_times_in_ten(floor, positions, needed):
    assert stats.binom.cdf(needed - 1, positions, rate_caught(floor, positions)) == pytest.approx(0.9)
    assert rate_caught(0, positions) is None


def timings(rng, size, ratio):
    return rng.lognormal(0, 1, (size, 1)) * rng.lognormal(0, 0.5, (size, 2)) * [ratio, 1]


def test_the_interval_of_a_time_ratio_holds_the_truth():
    rng = np.random.default_rng(0)
    ratios = [time_ratio(timings(rng, 300, 1), 1, 0.025) for _ in range(2000)]
    assert 0.95 < np.mean([low <= 1 <= high for _, low, high in ratios]) < 1


@pytest.mark.parametrize("stall", [10, 1000, 1e6])
def test_one_stall_of_the_machine_cannot_fail_a_time_limit(stall):
    times = np.ones((300, 2))
    times[7, 0] += stall
    assert time_ratio(times, 1, 0.025).low < 1


@pytest.mark.parametrize("limit", [0.25, 1, 2, 10])
def test_stalls_that_fall_by_running_time_seldom_fail_or_pass_an_agent_at_its_limit(limit):
    rng = np.random.default_rng(0)
    samples = (timings(rng, 300, limit) for _ in range(1000))
    ratios = [time_ratio(times + 100 * rng.poisson(times / 300), limit, 0.025) for times in samples]
    assert np.mean([ratio.low > limit for ratio in ratios]) < 0.025
    assert np.mean([ratio.high < limit for ratio in ratios]) < 0.025


def test_the_positions_asked_for_settle_a_time_limit():
    rng = np.random.default_rng(0)
    ratio = time_ratio(timings(rng, 1000, 2), 2, 0.025)
    size = positions_to_settle_time(ratio, ratio.value / 1.04, 1000, 0.025)
    settled = [time_ratio(timings(rng, size, 2), 2, 0.025).low > 2 / 1.04 for _ in range(300)]
    assert np.mean(settled) >= 0.9
