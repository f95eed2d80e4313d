import json
import runpy
import shutil
from functools import partial
from pathlib import Path

import pytest
from msgspec.structs import replace

from plymark.bench import diagnose, load_run, load_tuning, run, tune
from plymark.bench.commands.run.trends import trends
from plymark.engine import PlymarkError, load_game
from plymark.reports import plot_curve, plot_quality
from plymark.reports.run.section import comparison_section, run_section
from plymark.reports.run.tables import run_blocks
from plymark.reports.tune.tables import tuning_blocks

TESTS = Path(__file__).parents[3]
RACE = TESTS / "games" / "race.py"
BOT = runpy.run_path(str(RACE))["greedy"]
LAZY = {"use": BOT, "lazy_plies": 7}
SMALL = {"positions": 10, "budget": 64, "jobs": 1, "in_process": True}


@pytest.fixture(scope="module")
def large():
    return partial(run, load_game(f"{RACE}:Race", max_positions=5), **SMALL)


@pytest.fixture(scope="module")
def twins(large, tmp_path_factory):
    agents = {"random": "random", "sound": BOT, "lazy": LAZY}
    return large(agents, by_stage=True, out=tmp_path_factory.mktemp("rated") / "run")


def text_of(result):
    return " ".join(block for block in run_blocks(result) if isinstance(block, str))


def test_a_bad_opening_shows_in_the_rating_and_its_stage_though_not_in_the_endgames(twins):
    zero, sound, lazy = twins.to_dict()["agents"]
    assert sound["optimal"] == lazy["optimal"]
    assert zero["rating"]["elo"] == 0 and lazy["rating"]["high"] < sound["rating"]["low"]
    assert list(lazy["rating_by_stage"]) == ["opening", "middle game", "end game"]
    assert "lazy is clearly weak in the opening." in text_of(twins)
    assert "sound is clearly weak" not in text_of(twins)


def test_a_large_game_leads_with_the_rating_and_says_what_its_suite_covers(twins):
    assert "rating in whole games" in run_blocks(twins)[0].title
    section = run_section(twins, "run")
    assert section.findings[0].text.startswith("In whole games sound rates")
    assert section.charts[0].name == "rating-by-agent" and "Elo" in plot_quality(twins).get_xlabel()
    assert 0 < twins.to_dict()["suite"]["covers"] < 0.5


def test_a_rated_run_is_read_back_and_resumes_to_the_same_ratings(large, twins, tmp_path):
    assert load_run(twins.folder).to_dict() == twins.to_dict()
    first = large("negamax:depth=1,noise=0.7", out=tmp_path)
    stored = json.loads((tmp_path / "run.json").read_text()) | {"complete": False, "ratings": {}}
    (tmp_path / "run.json").write_text(json.dumps(stored))
    games = (tmp_path / "rating-games.csv").read_bytes()
    (tmp_path / "rating-games.csv").write_bytes(games[:2000])
    again = large("negamax:depth=1,noise=0.7", out=tmp_path, resume=True)
    assert again.agents[0].rating == first.agents[0].rating
    assert (tmp_path / "rating-games.csv").read_bytes() == games


@pytest.mark.slow
def test_deeper_search_that_plays_worse_is_said_to(large):
    result = large({"bot": {"use": BOT, "depth": [1, 4]}})
    assert "Deeper search plays worse after depth 1" in text_of(result)
    assert "Elo" in plot_curve(result).get_ylabel()
    # Games that were lost by failed moves say nothing about the depth.
    deep = result.agents[1]
    result.manifest.summary[1] = replace(deep, rating=replace(deep.rating, forfeits=10))
    assert not list(trends(result))


@pytest.mark.slow
def test_a_fall_in_rating_leads_a_comparison_of_two_runs(large):
    before, after = (large({"bot": spec}) for spec in (BOT, LAZY))
    first = comparison_section(before, after, ["a", "b"]).findings[0]
    assert first.alarming and first.text.startswith("In whole games bot got worse")


def test_rating_is_the_default_only_for_a_sample_of_endgames(large):
    assert large("random", rate=False).agents[0].rating is None
    assert large("random", positions=["0/00000000000"]).agents[0].rating is None
    solved = partial(run, "connect-four", "negamax:depth=1", positions=10, jobs=1)
    assert solved().agents[0].rating is None
    result = solved(rate=True)
    assert result.agents[0].rating.low > 200 and "positions" in run_blocks(result)[0].title


def test_the_stored_sample_of_a_rated_run_opens_whole(tmp_path):
    folder = shutil.copytree(TESTS / "formats" / "run-1-rated", tmp_path / "run")
    stored, result = json.loads((folder / "run.json").read_text()), load_run(folder)
    for was, now in zip(stored["summary"], result.to_dict()["agents"], strict=True):
        assert (now["rating"], now["rating_by_stage"]) == (was["rating"], was["rating_by_stage"])
        assert now["optimal"] == pytest.approx(was["optimal"])
    assert result.rests_on_ratings and result.suite.source_games


@pytest.mark.slow
def test_a_large_game_is_tuned_by_rating_unless_the_targets_are_shares(tmp_path):
    options = {"agents": "negamax:depth=1", "games": 2, **SMALL}
    del options["in_process"]
    tuned = partial(tune, load_game(f"{RACE}:Race", max_positions=5), **options)
    result = tuned({"fair": 250}, tolerance=140, out=tmp_path)
    [preset] = load_tuning(tmp_path).manifest.presets
    assert result.manifest.metric == "rating" and "noise" in preset.spec and preset.on_target
    assert "250 Elo" in tuning_blocks(result)[0].rows[0]
    assert tuned({"fair": 0.7}, tolerance=0.2).manifest.metric == "optimal"
    with pytest.raises(PlymarkError, match="in Elo"):
        tuned({"fair": 0.7, "hard": 900})


@pytest.mark.slow
def test_a_diagnosis_reports_a_weak_stage_within_its_calls():
    game = load_game(f"{RACE}:Race", max_positions=5)
    sound, lazy = diagnose(game, [f"{RACE}:greedy", f"{RACE}:greedy:lazy_plies=7"], jobs=1).agents
    [weak] = [each for each in lazy.findings if each.kind == "weak_stage"]
    assert weak.where == "opening" and max(sound.calls, lazy.calls) <= 5000
    assert all(each.kind != "weak_stage" for each in sound.findings)
