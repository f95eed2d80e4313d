from math import comb

import pytest

from plymark.bench.statistics.significance import binomial_tail, fisher


@pytest.mark.parametrize("chance", [0, 0.03, 0.5, 1])
@pytest.mark.parametrize("of", [0, 1, 7, 60])
def test_the_binomial_tail_is_the_sum_of_its_terms(of, chance):
    terms = [comb(of, count) * chance**count * (1 - chance) ** (of - count) for count in range(of + 1)]
    for count in range(of + 2):
        assert binomial_tail(count, of, chance) == pytest.approx(sum(terms[count:]), rel=1e-9, abs=1e-200)


@pytest.mark.parametrize(
    "counts", [(0, 0, 0, 0), (0, 4, 3, 9), (3, 4, 3, 9), (5, 5, 5, 5), (40, 60, 45, 900)]
)
def test_fishers_test_counts_the_ways_to_fill_the_group(counts):
    inside, group, marked, of = counts
    ways = sum(comb(group, count) * comb(of - group, marked - count) for count in range(inside, marked + 1))
    assert fisher(*counts) == pytest.approx(ways / comb(of, marked), rel=1e-9, abs=0)
