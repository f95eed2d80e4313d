import pytest

from plymark.bench.statistics.rates import rate
from plymark.reports.figures import interval, percent


@pytest.mark.parametrize("places", [0, 1, 2])
@pytest.mark.parametrize("of", [1, 7, 1000, 100_000])
def test_a_rate_lies_inside_its_printed_interval(of, places):
    for count in {0, 1, of // 3, of * 994 // 1000, of - 1, of}:
        share = rate(count, of)
        low, high = map(float, interval(share, places).split("–"))
        assert low <= float(percent(share.rate, places + 1)[:-1]) <= high and low < high


def test_rounding_does_not_pull_an_end_in_from_0_or_100():
    assert [interval(rate(count, 50), 0) for count in (1, 49)] == ["0–10", "90–100"]
