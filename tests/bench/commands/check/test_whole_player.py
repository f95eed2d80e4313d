"""The parts beyond a suite's positions, on games small enough for every default."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from plymark.bench import check
from plymark.bench.commands.check.subtests import compare_part
from plymark.bench.statistics.paired import PairedTest
from plymark.engine import PlymarkError
from plymark.reports.check.junit import to_junit
from plymark.reports.check.tables import check_blocks, check_rows
from plymark.reports.plain_text import to_text

FORMATS = Path(__file__).parents[3] / "formats"
HEAP = """
from typing import NamedTuple

class Game(NamedTuple):
    left: int = {size}
    player: int = 0
    def moves(self):
        return [*"123"[: self.left], *["hold"] * ({holds} and self.left % 4 > 0)]
    def play(self, move):
        return self if move == "hold" else Game(self.left - int(move), 1 - self.player)
    def outcome(self):
        return None if self.left else -1
    def __str__(self):
        return f"{{self.left}}:{{self.player}}"
"""
# In JavaScript, since Node starts several times faster than Python.
BOTS = """
const fs = require("node:fs");
function choose({ left }, { options: { bug } }) {
  const best = String(left % 4 || 1), wrong = left > 3 ? String((left % 4 % 3) + 1) : "1";
  if (bug === "gives_up" && left % 4 === 0) return undefined;
  if (bug === "holds" && left % 4 && left > 3) return "hold";
  if (bug === "once" && left === 3 && !fs.existsSync(`${__dirname}/slipped`)) {
    fs.writeFileSync(`${__dirname}/slipped`, "");
    return wrong;
  }
  const misplays = { start: left > 60, middle: left === 21, late: left > 4 && left < 12, end: left === 3 };
  return { ...misplays, lucky: require("node:crypto").randomInt(10) < 3 }[bug] ? wrong : best;
}
"""
pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path_factory, monkeypatch):
    """Always the same one, so that the game is checked and explored once."""
    folder = tmp_path_factory.getbasetemp() / "whole-player"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("bots.js").write_text(BOTS)
    write_game()


def write_game(path="heap.py", size=22, holds=False):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(HEAP.format(size=size, holds=holds))


def gate(bug="none", game="heap.py", **options):
    spec = bug if ":" in bug or bug in ("perfect", "random") else f"bots.js:choose:bug={bug}"
    return check(game, {"ai": spec}, **{"baseline": "b.json", "jobs": 1, **options})


def record(bug="none", **options):
    assert gate(bug, update=True, **{"baseline_games": 10, **options})
    return json.loads(Path("b.json").read_text())


def agent_of(result):
    (agent,) = result.to_dict()["agents"]
    return agent


def failed_on(result):
    agent = agent_of(result)
    compared = [agent["comparison"] | {"name": "positions"}] if agent["comparison"] else []
    return {
        each["name"] for each in [*compared, *agent["parts"], *agent["limits"]] if each["verdict"] == "fail"
    }


def report_of(result):
    return " ".join(to_text(check_blocks(result)).split())


def as_format_1():
    stored = json.loads(Path("b.json").read_text())
    kept = {key: stored[key] for key in ("game", "title", "rules_version", "sample", "seed", "positions")}
    agents = [{key: each[key] for key in ("agent", "spec", "mean_nodes")} for each in stored["agents"]]
    Path("b.json").write_text(json.dumps(kept | {"format": 1, "agents": agents}))


def test_a_new_baseline_covers_every_part_and_an_unchanged_bot_passes_it():
    stored = record("random", baseline_games=None)
    assert {"start", "opening", "lost", "win_in_one"} <= {probe[1] for probe in stored["probes"]}
    assert len(stored["agents"][0]["games"]) == 200
    result = gate("random", strict=True, margin=0)
    assert result.passed
    assert result.to_dict()["games"][0]["not_covered"] == []
    changes = {part["name"]: (part["lost"], part["gained"]) for part in agent_of(result)["parts"]}
    assert changes == dict.fromkeys(["openings", "blunders", "games"], (0, 0))


@pytest.mark.slow
def test_giving_up_when_lost_fails_a_new_baseline_an_old_one_and_a_floor():
    record()
    assert failed_on(result := gate("gives_up")) == {"max_failures"}
    assert agent_of(result)["optimal"]["rate"] == 1
    assert int(agent_of(result)["first_failures"][0]["position"].split(":")[0]) % 4 == 0
    as_format_1()
    assert failed_on(gate("gives_up")) == {"max_failures"}
    assert failed_on(gate("gives_up", baseline=False, min_optimal=1)) == {"max_failures"}


@pytest.mark.slow
def test_forfeits_in_the_games_count_as_failures_too():
    record(probes=0)
    failures = agent_of(result := gate("gives_up"))["limits"][0]["value"]
    assert "max_failures" in failed_on(result)
    assert agent_of(result)["first_failures"][0]["value"] == "game"
    assert "max_failures" not in failed_on(gate("gives_up", max_failures=failures))


@pytest.mark.slow
def test_a_pass_on_an_old_baseline_says_what_it_lacks_and_an_update_adds_that():
    before = record()["positions"]
    as_format_1()
    result = gate()
    assert result.passed
    assert result.to_dict()["games"][0]["not_covered"] == ["blunders", "openings", "games"]
    assert all("Not covered: blunders" in text for text in (report_of(result), to_junit(result)))
    stored = record()
    assert (stored["format"], stored["positions"], stored["census"]) == (2, before, True)
    assert stored["probes"]


def test_ruined_openings_fail_though_the_average_hides_them():
    write_game(size=71)
    record(positions=["1:0", "2:0", "9:1", "14:0"], baseline_games=0)
    assert failed_on(gate("start")) == {"openings"}


@pytest.mark.slow
def test_a_bot_that_keeps_the_win_and_never_ends_it_fails_in_games():
    write_game(holds=True)
    record(baseline_games=4)
    result = gate("holds")
    assert (agent_of(result)["optimal"]["rate"], failed_on(result)) == (1, {"games"})


@pytest.mark.slow
def test_one_blunder_fails_a_bot_that_had_none_in_a_probe_or_in_the_positions():
    record(positions=["9:1", "14:0"], baseline_games=0)
    assert failed_on(gate("end")) == {"blunders"}
    stored = record(positions="all")
    stored["probes"] = [probe for probe in stored["probes"] if not probe[0].startswith("3:")]
    Path("b.json").write_text(json.dumps(stored))
    assert failed_on(gate("end", margin=0.5)) == {"blunders"}


@pytest.mark.slow
def test_a_blunder_that_does_not_recur_is_inconclusive():
    record(positions=["9:1", "14:0"], baseline_games=0)
    assert agent_of(gate("once"))["verdict"] == "inconclusive"


@pytest.mark.slow
def test_blunders_are_held_to_their_limit_with_or_without_a_baseline():
    # Of the positions with a win in one and a wrong move, 2 and 3 for either side, it misses those with 3.
    result = gate("end", baseline=False, max_blunders=0.2)
    assert failed_on(result) == {"max_blunders"}
    (part,) = agent_of(result)["parts"]
    assert agent_of(result)["limits"][0]["value"] == 2 / part["of"]
    assert gate("end", baseline=False, max_blunders=2 / part["of"])
    assert not gate("end", update=True, max_blunders=0)
    assert not Path("b.json").exists()


@pytest.mark.slow
def test_a_census_holds_the_net_drop_to_the_margin_with_no_test():
    size = len(record(positions="all", probes=0, baseline_games=0)["positions"])
    for _ in ("new", "old"):
        comparison = agent_of(result := gate("middle", probes=0))["comparison"]
        assert (result.passed, comparison["lost"], comparison["exact"]) == (False, 1, True)
        assert comparison["drop_low"] == comparison["drop_high"] == 1 / size
        assert gate("middle", probes=0, margin=1 / size, strict=True)
        as_format_1()


@pytest.mark.slow
def test_a_bots_own_luck_is_still_tested_on_a_census():
    record(positions="all", probes=0, baseline_games=0)
    comparison = agent_of(gate("lucky"))["comparison"]
    assert comparison["exact"] == (comparison["lost"] == 0)


@pytest.mark.slow
def test_a_stronger_bot_passes_though_it_newly_misses_some_positions():
    record("late")
    agent = agent_of(gate("middle", strict=True))
    assert (agent["verdict"], agent["comparison"]["lost"]) == ("pass", 1)


def test_an_update_never_replaces_the_baseline_of_another_class_of_that_name():
    write_game("other.py", size=9)
    write_game("copy/heap.py", size=10)
    record()
    for _ in ("new", "old"):
        before = Path("b.json").read_bytes()
        for game in ("other.py", "copy/heap.py:Game"):
            with pytest.raises(PlymarkError, match="is a baseline of"):
                gate(game=game, update=True)
        assert Path("b.json").read_bytes() == before
        as_format_1()


@pytest.mark.slow
def test_one_spelling_in_two_folders_is_two_games(monkeypatch):
    record()
    write_game("copy/heap.py", size=10)
    monkeypatch.chdir("copy")
    with pytest.raises(PlymarkError, match="is a baseline of"):
        gate("random", baseline="../b.json", update=True)
    assert gate("random", game="../heap.py:Game", baseline="../b.json", update=True)


@pytest.mark.slow
def test_chosen_positions_are_solved_again_after_a_change_of_rules():
    Path("plymark.toml").write_text('[games."heap.py"]\npositions = 5\n')
    record(positions=["7:1", "14:0"])
    write_game(holds=True)
    stored = record(config="plymark.toml")
    assert [row[:3] for row in stored["positions"]] == [
        ["14:0", "win", ["2", "hold"]],
        ["7:1", "win", ["3", "hold"]],
    ]
    write_game(size=12)
    with pytest.raises(PlymarkError, match=r"cannot be kept.*14:0"):
        record()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"opponent": "bots.js:choose"}, "never runs code"),
        ({"probes": [["99:0", "lost", [], []]], "openings": []}, "does not fit"),
        ({"probes": [["0:0", "lost", [], []]], "openings": []}, "does not fit"),
        ({"probes": []}, "not among its probes"),
        ({"opponent": ""}, "no opponent"),
        ({"agents": [{"agent": "ai", "spec": "random", "mean_nodes": None, "games": "WX"}]}, "damaged"),
        ({"agents": [{"agent": "ai", "spec": "random", "mean_nodes": None, "games": "W"}]}, "both seats"),
    ],
)
def test_a_damaged_part_is_an_error(edit, message):
    Path("b.json").write_text(json.dumps(record("perfect", baseline_games=1) | edit))
    with pytest.raises(PlymarkError, match=message):
        gate("perfect")


def test_the_stretch_of_an_endgame_suite_is_kept_and_always_said():
    stored = record("perfect") | {"stretch": {"plies": 13, "of": 60}}
    Path("b.json").write_text(json.dumps(stored))
    result = gate("perfect")
    assert result.to_dict()["games"][0]["stretch"] == stored["stretch"]
    texts = report_of(result), " ".join(to_junit(result).split()), str(check_rows(result))
    assert all("the last 13 plies of about 60" in text for text in texts)
    assert record("perfect")["stretch"] == stored["stretch"]


def test_a_baseline_that_rests_on_a_users_oracle_says_so_and_an_update_asks_an_edited_one_again():
    Path("solver.py").write_text("def value(position):\n    return 1 if position.left % 4 else -1\n")
    record("random", baseline_games=0, probes=10)
    assert "solver.py" in record("random", baseline_games=0, oracle="solver.py:value")["oracle"]
    assert "on the word of solver.py:value" in report_of(gate("random"))
    assert json.loads(Path("b.json").read_text())["title"] == "Game"
    Path("solver.py").write_text("def value(position):\n    raise KeyError('edited')\n")
    with pytest.raises(PlymarkError, match="edited"):
        record("random", baseline_games=0, oracle="solver.py:value")


def test_unbeatable_passes_on_a_proof_fails_on_a_line_and_is_else_inconclusive():
    def verdict(bug, seat, **options):
        return agent_of(gate(bug, baseline=False, unbeatable=seat, **options))["verdict"]

    assert [verdict("perfect", seat) for seat in ("first", "Second", "both")] == ["pass", "fail", "fail"]
    assert verdict("none", "first", calls=3) == "inconclusive"
    (seat,) = agent_of(result := gate("end", baseline=False, unbeatable="first"))["unbeatable"]
    assert (result.passed, seat["verdict"], sum(map(int, seat["line"]))) == (False, "beaten", 22)
    assert "plymark play heap.py" in report_of(result)


def test_an_sprt_passes_on_h1_fails_on_h0_and_is_else_inconclusive():
    def verdict(agent, versus, **options):
        limit = agent_of(gate(agent, baseline=False, sprt=(0, 50), versus=versus, **options))["limits"][0]
        return limit["verdict"], limit["sprt"]["verdict"]

    assert verdict("perfect", "random") == ("pass", "h1")
    assert verdict("random", "perfect") == ("fail", "h0")
    assert verdict("perfect", "random", games=2) == ("inconclusive", "open")


def test_the_configuration_sets_them_by_label():
    Path("plymark.toml").write_text(
        """
        [games."heap.py"]
        agents = { hard = "perfect", easy = "random" }
        check = { unbeatable = { hard = "first" }, sprt = { easy = "-50,0" }, versus = "hard" }
        """
    )
    hard, easy = check(config="plymark.toml", jobs=1).to_dict()["agents"]
    firsts = [
        (each["limits"][0]["name"], each["limits"][-1]["name"], each["verdict"]) for each in (hard, easy)
    ]
    assert firsts == [("max_failures", "unbeatable", "pass"), ("sprt", "max_failures", "fail")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unbeatable": "third"}, "first, second or both"),
        ({"sprt": "0,20"}, "go together"),
        ({"sprt": "20,0", "versus": "random"}, "below"),
        ({"versus": "random", "min_optimal": 0}, "--min-score or --sprt"),
        ({"max_blunders": 5}, "write 0.05"),
        ({"max_blunders": 0, "probes": 0}, "nothing to count"),
        ({"update": True, "baseline": None, "opponent": "bots.js:choose"}, "built-in"),
    ],
)
def test_what_cannot_be_checked_is_refused(options, message):
    with pytest.raises(PlymarkError, match=message):
        gate("random", **{"baseline": False, **options})


@pytest.mark.parametrize("chances", [(0.5, 0, 0.5), (0.1, 0.8, 0.1), (0.05, 0.1, 0.85)])
def test_a_part_of_an_unchanged_bot_fails_within_its_share_of_the_false_alarms(chances):
    checks = np.random.default_rng(0).choice([0, 0.5, 1], (3000, 2, 60), p=chances).tolist()
    fails = [compare_part(PairedTest(), "games", *pair).verdict == "fail" for pair in checks]
    assert 0 < np.mean(fails) <= 0.025 / 3


def test_games_that_go_worse_more_often_do_not_fail_a_bot_that_scores_as_well():
    assert compare_part(PairedTest(), "games", [1] * 80 + [0] * 40, [0.5] * 80 + [1] * 40).verdict == "pass"


def test_the_second_format_still_opens():
    shutil.copy(FORMATS / "baseline-2/shift-three.json", "b.json")
    agent = agent_of(check("shift-three", "easy=perfect", baseline="b.json", jobs=1))
    assert [(part["name"], part["of"], part["lost"], part["gained"]) for part in agent["parts"][:2]] == [
        ("openings", 5, 0, 2),
        ("blunders", 48, 0, 15),
    ]
    assert (agent["verdict"], agent["parts"][2]["baseline"]) == ("pass", 0.55)


@pytest.mark.slow
def test_a_bot_with_its_own_luck_seldom_fails_the_whole_check():
    failed = 0
    for seed in range(100):
        record("lucky", seed=seed, baseline_games=None)
        failed += not gate("lucky")
    print(f"{failed} of 100 failed")
    # At 5%, more than 14 in 100 comes once in 7,000 runs.
    assert failed <= 14
