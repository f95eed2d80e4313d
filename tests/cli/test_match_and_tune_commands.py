import json

import pytest


@pytest.mark.slow
def test_a_saved_preset_scores_in_a_match_what_tune_said_it_would(plymark):
    tuning = plymark(
        *("tune", "shift-three", "--target", "easy=40%", "--target", "hard=1", "-a", "negamax:depth=1..2"),
        *("--metric", "score", "--versus", "negamax:depth=2", "--positions", 100, "--jobs", 1),
        *("--save", "plymark.toml", "--format", "json"),
        status=2,
    )
    easy, hard = json.loads(tuning.stdout)["presets"]
    assert hard["spec"] is None and "hard=1 is out of reach: the reachable range is" in tuning.stderr
    played = plymark("match", "shift-three", "easy", "negamax:depth=2", "--exact", "--format", "json")
    (pair,) = json.loads(played.stdout)["pairs"]
    assert pair["score"] == easy["achieved"] and abs(pair["score"] - 0.4) <= 0.005
