"""The zoo against the gate: each bug is checked against a baseline of its sound twin."""

import functools

import pytest
from zoo import BUGGY, SOUND

from plymark.bench import check

QUICK = ("connect-four-js-no_top_row", "connect-four-js-no_distance", "connect-four-js-full_column")
SMALL = {"positions": 30, "probes": 200, "baseline_games": 3}


@pytest.fixture(scope="module")
def against(tmp_path_factory):
    @functools.cache
    def baseline(game, spec, **sizes):
        path = tmp_path_factory.mktemp("zoo") / "baseline.json"
        assert check(game, {"ai": spec}, baseline=path, update=True, jobs=1, **sizes)
        return path

    def checked(game, before, today, **sizes):
        return check(game, {"ai": today}, baseline=baseline(game, before, **sizes), jobs=1)

    return checked


def failed_on(result):
    (agent,) = result.to_dict()["agents"]
    verdicts = [{**agent["comparison"], "name": "positions"}, *agent["parts"], *agent["limits"]]
    return [each["name"] for each in verdicts if each["verdict"] == "fail"]


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.slow
def test_a_bug_fails_even_a_small_baseline(name, against):
    (entry,) = (each for each in BUGGY if each.name == name)
    assert not against(entry.game, entry.twin, entry.spec, **SMALL)


@pytest.mark.slow
def test_every_bug_that_plays_worse_fails_with_no_flag(against):
    worse, escaped = [entry for entry in BUGGY if entry.worse], []
    for entry in worse:
        result = against(entry.game, entry.twin, entry.spec)
        print(f"{entry.name}: {', '.join(failed_on(result)) or 'PASSED'}", flush=True)
        escaped += [entry.name] * result.passed
    print(f"Caught {len(worse) - len(escaped)} of {len(worse)}.")
    assert not escaped


@pytest.mark.slow
@pytest.mark.parametrize(
    "entry", [each for each in SOUND if "own_rng" not in each.spec], ids=lambda e: e.name
)
def test_an_unchanged_seeded_bot_passes(entry, against):
    result = against(entry.game, entry.spec, entry.spec, positions=300, baseline_games=20)
    assert result.to_dict()["agents"][0]["verdict"] == "pass"
