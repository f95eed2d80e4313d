import pytest
from scipy.stats import binomtest

from plymark.bench import match, run
from plymark.engine import PlymarkError
from plymark.reports.comparison import changes, comparable_pairs
from plymark.reports.findings import change_findings, match_findings, run_findings, tuning_findings
from plymark.reports.mistakes import find_mistakes


def sentences(result):
    return [finding.text for finding in run_findings(result, find_mistakes(result))]


def shift_three(agents, **options):
    return run("shift-three", agents, jobs=1, **{"positions": 200} | options)


def test_a_tie_for_best_names_them_all_and_the_cheapest(study):
    summary = study.summary
    best = summary[summary["optimal"] == 1]
    lead = sentences(study)[0]
    assert "tie for best, each with an optimal move in 300 of 300 positions" in lead
    assert all(label in lead for label in best.index)
    assert f"The cheapest of them was {best['mean_nodes'].idxmin()}," in lead
    unlike = shift_three(["perfect", "negamax:depth=20"])
    assert f"The quickest of them was {unlike.summary['mean_ms'].idxmin()}," in sentences(unlike)[0]


def test_a_lead_is_called_chance_only_where_it_may_be():
    assert "chance" not in sentences(shift_three(["random", "negamax:depth=2"]))[0]
    close = sentences(shift_three(["negamax:depth=6", "perfect"], positions=300))[0]
    assert close.startswith("perfect played best") and "close enough to be chance" in close


def test_only_the_search_that_misses_within_its_depth_is_said_to_have_a_bug(study, hostile):
    assert not any("bug" in text for text in sentences(study))
    (accusal,) = (text for text in sentences(hostile) if "points to a bug, not to too little depth" in text)
    label = "<script>alert(1)</script>"
    missed = ((hostile.moves["agent"] == label) & (hostile.moves["optimal"] == 0)).sum()
    assert accusal.startswith(f"{label} made {missed} mistakes within its own search depth")
    (excuse,) = (text for text in sentences(hostile) if "beyond the depth" in text)
    assert label not in excuse and "a|b[depth=1]" in excuse


def test_moves_never_asked_for_are_not_called_crashes(hostile):
    assert any(
        "dead failed on 80 moves (50 crashed, 30 never asked for)" in text for text in sentences(hostile)
    )


def test_the_published_plateau_is_set_beside_ours_only_on_a_uniform_sample(study):
    assert any("297 of 300 moves optimal. This run found 300 of 300" in text for text in sentences(study))
    deep = shift_three(["negamax:depth=2", "negamax:depth=6"], sample="deep")
    assert not any("published" in text for text in sentences(deep))


def test_positions_with_no_wrong_move_crown_nobody(study):
    lost = [each.position for each in study.suite.solutions if not each.decisive]
    assert "cannot tell agents apart" in sentences(shift_three(["random", "hard"], positions=lost))[0]


def test_a_change_pairs_moves_by_position_whatever_their_order(study):
    positions = [each.position for each in reversed(study.suite.solutions)]
    after = shift_three({"easy": "negamax:depth=2", "hard": "easy", "random": "random"}, positions=positions)
    found = {each.label: each for each in changes(study, after)}
    assert found.keys() == {"easy", "hard", "random"}
    old, new = (each.moves.set_index(["agent", "position"])["optimal"]["easy"] for each in (study, after))
    easy = found["easy"]
    assert (easy.fixed, easy.broken) == (((new - old) == 1).sum(), ((new - old) == -1).sum())
    assert easy.p_value == pytest.approx(binomtest(easy.fixed, easy.fixed + easy.broken).pvalue)
    worse, better, same = change_findings(list(found.values()))
    assert worse.alarming and worse.text.startswith("hard got worse")
    assert better.text.startswith("easy got better") and same.text.startswith("No change for random")


def test_runs_on_other_positions_are_never_compared(study):
    other, again = (shift_three("random", positions=300, seed=seed) for seed in (1, 0))
    assert comparable_pairs([study, other, again]) == [(0, 2)]
    with pytest.raises(PlymarkError, match="different positions"):
        changes(study, other)


def test_a_match_is_told_from_the_side_that_is_ahead():
    result = match("shift-three", ["random", "perfect"], games=20, jobs=1)
    score = result.scores.loc["perfect", "random"]
    assert match_findings(result)[0].text.startswith(f"perfect took {100 * score:.3g}")
    assert "neither" not in match_findings(result)[0].text


def test_a_tuning_names_each_presets_spec(stored_tuning):
    told = [finding.text.partition(", and achieves")[0] for finding in tuning_findings(stored_tuning)]
    assert told == [f"{name} is {spec}" for name, spec in stored_tuning.specs.items()] != []
