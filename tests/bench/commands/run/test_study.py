import collections
import csv
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from plymark.bench import load_run, run
from plymark.bench.settings import Settings
from plymark.bench.statistics.rates import rate
from plymark.bench.storage.manifest import to_data
from plymark.bench.suites.request import SuiteRequest
from plymark.bench.suites.samples import build_suite
from plymark.engine import PlymarkError, load_game
from plymark.oracle import load_oracle

GAME = load_game("shift-three")
AGENTS = ["random", "easy", "negamax:depth=2..3", "perfect"]
SAMPLE_V1 = Path(__file__).parents[3] / "formats" / "run-1"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return run(GAME, AGENTS, positions=400, jobs=1, out=tmp_path_factory.mktemp("run"))


def test_the_same_seed_gives_the_same_moves_at_any_jobs_and_in_any_company(study, eager_workers):
    columns = ["agent", "position", "move", "nodes"]
    assert run(GAME, AGENTS, positions=400, jobs=2).moves[columns].equals(study.moves[columns])
    alone = run(GAME, "easy", positions=50, jobs=1).moves
    assert alone["move"].tolist() == study.moves.query("agent == 'easy'")["move"].tolist()[:50]
    assert (
        run(GAME, "easy", positions=50, jobs=1, seed=1).moves["position"].tolist()
        != alone["position"].tolist()
    )


def test_every_figure_follows_from_the_stored_rows_and_the_oracle(study):
    with (study.folder / "moves.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] == "easy"]
    tallies = collections.defaultdict(list)
    for row in rows:
        truth = load_oracle(GAME).solve(GAME.parse(row["position"]))
        played = truth.moves[row["move"]]
        assert row["optimal"] == str(int(played.value == truth.value))
        tallies["optimal"].append(played.value == truth.value)
        if any(verdict.value != truth.value for verdict in truth.moves.values()):
            tallies["decisive"].append(played.value == truth.value)
        if truth.value == "win":
            tallies["wins_held"].append(played.value == "win")
            tallies["fastest"].append(played == ("win", truth.plies))
    easy = json.loads((study.folder / "run.json").read_text())["summary"][1]
    assert {name: easy[name] for name in tallies} == {
        name: to_data(rate(sum(f), len(f))) for name, f in tallies.items()
    }
    assert sum(easy["mistakes"].values()) == tallies["optimal"].count(False)
    assert sum(share["count"] for share in easy["by_distance"].values()) == sum(tallies["decisive"])
    ms = pd.Series([float(row["ms"]) for row in rows])
    assert easy["ms"] == pytest.approx(
        {"median": ms.median(), "mean": ms.mean(), "p95": ms.quantile(0.95), "max": ms.max()}
    )


def first_move(position):
    return position.moves()[0]


@pytest.mark.slow
def test_a_bot_from_a_module_that_workers_cannot_import_travels_with_its_code(eager_workers):
    moves = run(GAME, first_move, positions=20, jobs=2).moves
    assert moves["move"].tolist() == [first_move(GAME.parse(text)) for text in moves["position"]]


def test_the_frames(study):
    assert study.summary.loc["perfect", ["optimal", "fastest"]].tolist() == [1, 1]
    assert (
        study.breakdown("distance").query("agent == 'negamax:depth=2' and distance == '1'")["rate"].item()
        == 1
    )
    assert load_run(study.folder).summary.equals(study.summary)


@pytest.mark.parametrize(("count", "of"), [(0, 10), (297, 300), (300, 300), (1, 1), (1500, 3000)])
def test_the_interval_is_scipys_wilson_interval(count, of):
    expected = stats.binomtest(count, of).proportion_ci(method="wilson")
    assert (rate(count, of).low, rate(count, of).high) == pytest.approx(tuple(expected))


@pytest.mark.slow
def test_a_census_holds_every_position_once_and_has_no_interval():
    census = run(GAME, "negamax:depth=16", positions="all", sample="decisive", jobs=1)
    assert census.moves["position"].nunique() == 43_046
    assert census.to_dict()["agents"][0]["optimal"] == {
        "count": 43_046,
        "of": 43_046,
        "rate": 1,
        "low": 1,
        "high": 1,
    }


def test_a_uniform_sample_has_the_values_in_their_true_shares():
    counts = collections.Counter(
        each.value for each in build_suite(GAME, Settings(), SuiteRequest(5000)).solutions
    )
    expected = [5000 * share / 63_806 for share in (43_182, 5228, 15_396)]
    assert stats.chisquare([counts["win"], counts["draw"], counts["loss"]], expected).pvalue > 0.001


def test_the_other_samples_hold_what_they_say():
    assert all(
        each.value == "win" for each in build_suite(GAME, Settings(), SuiteRequest(200, "won")).solutions
    )
    deep = build_suite(GAME, Settings(), SuiteRequest(100, "deep")).solutions
    spread = collections.Counter(each.plies for each in deep)
    assert all(each.decisive for each in deep)
    assert set(spread) == {None, *range(1, 20, 2)}
    assert max(spread.values()) - min(spread[plies] for plies in range(1, 16, 2)) <= 1


def test_a_play_sample_is_distinct_has_clocks_and_is_the_same_at_any_jobs(eager_workers):
    one, two = (
        [
            each.position
            for each in build_suite(GAME, Settings(jobs=jobs), SuiteRequest(120, "play")).solutions
        ]
        for jobs in (1, 2)
    )
    assert one == two
    assert len({GAME.parse(text).key() for text in one}) == 120
    assert all(GAME.parse(text).plies is not None for text in one)


def test_fresh_positions_are_proved_and_the_unproved_are_counted():
    suite = build_suite(load_game("connect-four"), Settings(budget=3000, jobs=1), SuiteRequest(8, "play"))
    assert len(suite) == 8
    assert all(each.proved for each in suite.solutions)
    assert suite.left_out["unproved"] > 0


def test_positions_and_moves_stay_text():
    moves = run("connect-four", "random", positions=5, jobs=1).moves
    assert all(isinstance(cell, str) for cell in [*moves["position"], *moves["move"]])


def test_a_label_is_no_formula_in_the_file_and_comes_back_whole(tmp_path):
    labels = ["=1+1", "'quoted", "NA", 'a,"b"\nc', "007"]
    run(GAME, dict.fromkeys(labels, "random"), positions=1, jobs=1, out=tmp_path)
    assert "\n'=1+1," in (tmp_path / "moves.csv").read_text()
    assert load_run(tmp_path).moves["agent"].tolist() == labels


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positions": 0}, "--positions must be from 1"),
        ({"positions": "3OO"}, "no file 3OO"),
        ({"sample": "decisiv"}, "Did you mean decisive"),
        ({"sample": "standard"}, "ships no standard suite"),
        ({"sample": "play", "positions": "all"}, "has no end"),
        ({"positions": [".../.../xxx ccc o"]}, "1 given, 1 finished"),
        ({"jobs": 0}, "--jobs must be"),
        ({"timeout": 0}, "timeout must be above 0"),
    ],
)
def test_a_bad_request_is_refused_and_leaves_no_folder(options, message, tmp_path):
    with pytest.raises(PlymarkError, match=message):
        run(GAME, "random", out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_stored_run_is_never_overwritten(study):
    before = {path.name: path.read_bytes() for path in study.folder.iterdir()}
    with pytest.raises(PlymarkError, match="already holds a run"):
        run(GAME, "random", out=study.folder)
    assert {path.name: path.read_bytes() for path in study.folder.iterdir()} == before


def test_more_workers_than_cores_gets_a_warning(monkeypatch, caplog, eager_workers):
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    run(GAME, "random", positions=5, jobs=2)
    assert "2 workers share 1 cores" in caplog.text


def test_a_run_of_format_1_opens_whole():
    stored = load_run(SAMPLE_V1)
    before = json.loads((SAMPLE_V1 / "run.json").read_text())["summary"]
    assert [{key: agent[key] for key in before[0]} for agent in stored.to_dict()["agents"]] == before
    assert len(stored.moves) == 3 * len(stored.suite) == 18


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("run.json", lambda text: text.replace('"format": 1', '"format": 99'), "Upgrade Plymark"),
        ("run.json", lambda text: text[:50], "damaged"),
        ("moves.csv", lambda text: text[: text.rindex("\n", 0, -1) + 1], "5 of the 6 moves"),
        ("suite.jsonl", lambda text: text.partition("\n")[2], "5 of 6 positions"),
    ],
)
def test_a_damaged_or_newer_run_is_refused(file, change, message, tmp_path):
    shutil.copytree(SAMPLE_V1, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(change((tmp_path / file).read_text()))
    with pytest.raises(PlymarkError, match=message):
        load_run(tmp_path)
