"""Each test takes its findings through their sentences too, so that no kind lacks one."""

from dataclasses import replace

import pytest
from msgspec import structs
from scipy.stats import binomtest

from plymark.agents.protocol import Status
from plymark.bench import match, run
from plymark.bench.commands.match.conclusions import match_conclusions
from plymark.bench.commands.run.alarms import BotFinding
from plymark.bench.commands.run.comparison import changes, comparable_pairs
from plymark.bench.commands.run.conclusions import change_conclusion, run_conclusions
from plymark.bench.commands.run.mistakes import find_mistakes
from plymark.bench.commands.tune.conclusions import tuning_conclusions
from plymark.bench.commands.tune.results import Alike, Preset, Range, Wasteful
from plymark.engine import PlymarkError
from plymark.reports.match.tables import match_sentence
from plymark.reports.run.sentences import change_sentence, run_sentence
from plymark.reports.tune.tables import tuning_sentence


def found(result):
    findings = list(run_conclusions(result, find_mistakes(result)))
    assert all(run_sentence(result, each).endswith(".") for each in findings)
    return {each.kind: each for each in findings}


def labels(finding):
    return [agent.agent for agent in finding.about]


def shift_three(agents, **options):
    return run("shift-three", agents, jobs=1, **{"positions": 200} | options)


def test_a_tie_for_best_names_them_all_and_the_cheapest(study):
    best, tie = study.summary.query("optimal == 1"), found(study)["tie"]
    assert (labels(tie), tie.count, tie.of) == (list(best.index), 300, 300)
    assert f"The cheapest of them was {best['mean_nodes'].idxmin()}," in run_sentence(study, tie)


def test_a_lead_is_clear_only_where_chance_cannot_explain_it():
    assert found(shift_three(["random", "easy"]))["clear_lead"].about.after.agent == "easy"
    close = found(shift_three(["negamax:depth=6", "perfect"], positions=300))
    assert close["unclear_lead"].about.after.agent == "perfect"
    assert found(shift_three("perfect"))["alone"].count == 200


def test_only_the_search_that_misses_within_its_depth_is_suspected(study, hostile):
    assert not any(each.alarming for each in found(study).values())
    accusals = [
        each
        for each in run_conclusions(hostile, find_mistakes(hostile))
        if isinstance(each.about, BotFinding)
    ]
    label = hostile.agents[0].agent
    assert {each.about.agent for each in accusals if each.alarming} == {label}
    assert any("points to a bug" in run_sentence(hostile, each) for each in accusals)
    excused = labels(found(hostile)["too_shallow"])
    assert label not in excused and "a|b[depth=1]" in excused


def test_moves_never_asked_for_are_not_called_crashes(hostile):
    failed = found(hostile)["failed"]
    assert (labels(failed), failed.count, failed.alarming) == (["dead"], 50, True)
    assert "on 50 moves (50 crashed)" in run_sentence(hostile, failed)


def test_random_play_is_left_out_of_the_commonest_mistake_whatever_its_label():
    result = shift_three({"coin": "random", "random": "negamax:depth=1"}, positions=2000)
    common, counts = found(result)["commonest_mistake"], result.agents[1].mistakes.values()
    assert (common.count, common.of) == (max(counts), sum(counts))


def test_the_published_plateau_is_set_beside_ours_only_on_a_uniform_sample(study):
    replica = found(study)["published"].about
    assert (replica.theirs.depth, replica.theirs.optimal, replica.ours.optimal.count) == (20, 297, 300)
    assert "published" not in found(shift_three(["negamax:depth=2", "negamax:depth=6"], sample="deep"))


def test_depth_gains_until_its_plateau(study):
    deep = shift_three(["negamax:depth=2", "negamax:depth=8"], sample="deep")
    gains = found(deep)["curve_gains"]
    assert (gains.about.start.value, gains.about.end.value) == (2, 8)
    assert gains.count == deep.played[1].optimal.sum() - deep.played[0].optimal.sum()
    plateau = found(study)["curve_plateau"].about
    assert (plateau.start.value, plateau.end.value) == (8, 20)


def test_a_depth_that_timed_out_is_no_evidence_on_depth():
    result = shift_three("negamax:depth=18..20", positions=50)
    result.agents[2].failures_by_kind[Status.TIMEOUT] = 1
    assert found(result)["curve_plateau"].about.end.value == 19


def test_positions_with_no_wrong_move_crown_nobody(study):
    lost = [each.position for each in study.suite.solutions if not each.decisive]
    assert next(iter(found(shift_three(["random", "hard"], positions=lost)))) == "nothing_decisive"


def test_a_change_pairs_moves_by_position_whatever_their_order(study):
    positions = [each.position for each in reversed(study.suite.solutions)]
    after = shift_three({"easy": "negamax:depth=2", "hard": "easy", "random": "random"}, positions=positions)
    findings = {each.label: change_conclusion(each) for each in changes(study, after)}
    kinds = {label: (each.kind, each.alarming) for label, each in findings.items()}
    assert kinds == {"easy": ("better", False), "hard": ("worse", True), "random": ("same", False)}
    assert all(label in change_sentence(each) for label, each in findings.items())
    old, new = (each.moves.set_index(["agent", "position"])["optimal"]["easy"] for each in (study, after))
    easy = findings["easy"].about
    assert (easy.fixed, easy.broken) == (((new - old) == 1).sum(), ((new - old) == -1).sum())
    assert easy.p_value == pytest.approx(binomtest(easy.fixed, easy.fixed + easy.broken).pvalue)


def test_runs_on_other_positions_are_never_compared(study):
    other, again = (shift_three("random", positions=300, seed=seed) for seed in (1, 0))
    assert comparable_pairs([study, other, again]) == [(0, 2)]
    with pytest.raises(PlymarkError, match="different positions"):
        changes(study, other)


def test_a_match_is_told_from_the_side_that_is_ahead():
    result = match("shift-three", {"a": "random", "b": "random", "best": "perfect"}, games=20, jobs=1)
    leaders, even, lead, _ = findings = list(match_conclusions(result))
    assert (leaders.kind, labels(leaders), even.kind) == ("leaders", ["best"], "unclear_lead")
    assert (lead.kind, lead.about.agent, lead.about.opponent) == ("clear_lead", "best", "a")
    assert lead.about.low < lead.about.score == pytest.approx(result.scores.loc["best", "a"])
    assert all(match_sentence(result, each) for each in findings)


def test_each_doubt_about_a_tuning_has_its_kind(stored_tuning):
    def kinds(**changed):
        manifest = structs.replace(stored_tuning.manifest, **{"presets": [good], "audit": False} | changed)
        findings = list(tuning_conclusions(replace(stored_tuning, manifest=manifest)))
        assert all(tuning_sentence(manifest, each) for each in findings)
        return [each.kind for each in findings]

    good = next(preset for preset in stored_tuning.manifest.presets if preset.spec)
    good = structs.replace(good, max_blunders=1)
    score = structs.replace(good.score, repeats=True, versus_failures=2)
    bad = structs.replace(good, low=0, on_target=False, p95_ms=9, score=score)
    far = Preset(spec=None, achieved=None, target=0.1, reachable=Range(0.5, 1))
    assert (kinds(), kinds(audit=True), kinds(presets=[far])) == ([], ["sound_ladder"], ["out_of_reach"])
    doubts = ["small_sample", "off_target", "too_slow", "repeats", "forfeits"]
    assert kinds(presets=[bad], max_p95_ms=5) == doubts
    alike, wasteful = [Alike(["a", "b"], 0.01, 0.02, score)], [Wasteful(good.name, 3, good)]
    assert kinds(audit=True, alike=alike, wasteful=wasteful) == ["alike", "wasteful"]
