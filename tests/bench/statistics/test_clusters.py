"""Positions that come five from a game, and are right or wrong together."""

from dataclasses import replace

import numpy as np

from plymark.bench.commands.check.verdicts import compare
from plymark.bench.statistics.paired import PairedTest, Verdict
from plymark.bench.suites.suite import Suite
from plymark.oracle.protocol import Solution, Value

TEXTS = np.array([str(at) for at in range(300)])
PLAIN = Suite([Solution(text, Value.WIN, 1, {}) for text in TEXTS.tolist()], [], [], "deep")
CLUSTERED = replace(PLAIN, source_games={text: int(text) // 5 for text in PLAIN.texts})


def misses(rng, hard_games=0.15):
    return (rng.random(60) < hard_games).repeat(5) & (rng.random(300) < 0.8)


def test_a_rate_over_clustered_positions_covers_the_truth_where_wilsons_interval_does_not():
    rng = np.random.default_rng(0)
    samples = [~misses(rng) for _ in range(400)]
    plain, clustered = (
        np.mean([each.low <= 0.88 <= each.high for each in map(suite.rate, samples)])
        for suite in (PLAIN, CLUSTERED)
    )
    assert plain < 0.8 and 0.925 <= clustered <= 0.99


def test_a_check_keeps_its_false_alarms_and_still_fails_a_real_drop():
    rng = np.random.default_rng(0)

    def fails(suite, hard_games, runs):
        pairs = ((set(TEXTS[misses(rng)]), set(TEXTS[misses(rng, hard_games)])) for _ in range(runs))
        return np.mean([compare(PairedTest(0), *pair, suite).verdict == Verdict.FAIL for pair in pairs])

    assert fails(CLUSTERED, 0.15, 200) <= 0.04 < 0.08 <= fails(PLAIN, 0.15, 100)
    assert fails(CLUSTERED, 0.5, 30) >= 0.9
