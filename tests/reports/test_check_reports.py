import functools
from xml.etree import ElementTree

import pytest

from plymark.bench import check
from plymark.reports import assert_strength
from plymark.reports.check.junit import error_to_junit, to_junit
from plymark.reports.check.tables import check_blocks
from plymark.reports.plain_text import to_text
from plymark.reports.tables import to_markdown

HOSTILE = '<b>&"a|b"</b>\x1b]]>'
BEFORE = dict.fromkeys(["same", "unsure", HOSTILE], "negamax:depth=8")
TODAY = BEFORE | {"unsure": "negamax:depth=8,noise=0.04", HOSTILE: "random"}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("gate") / "baseline.json"
    check(
        "shift-three", BEFORE, baseline=path, update=True, positions=100, probes=0, baseline_games=0, jobs=1
    )
    return path


@pytest.fixture(scope="module")
def result(baseline):
    return check("shift-three", TODAY, baseline=baseline, jobs=1)


def report_of(result):
    return " ".join(to_text(check_blocks(result)).split())


def test_each_verdict_comes_with_what_backs_it(result):
    same, unsure, weak = result.to_dict()["agents"]
    report, miss = report_of(result), weak["missed"][0]
    assert (
        f"could have caught 9 times in 10 is {100 * same['smallest_drop_without_gains']:g} points" in report
    )
    assert f"{unsure['comparison']['positions_needed']:,} positions would settle it" in report
    top_row = f"3 {' '.join(miss['position'][:3])}"
    assert f"played {miss['move']}; right: {', '.join(miss['right'])} {top_row}" in report
    assert f"And {len(weak['missed']) - 20} more" in report
    assert "Check FAILED: 1 pass, 1 inconclusive, 1 fail." in report


def test_a_rate_just_under_its_floor_is_not_rounded_up_to_it():
    options = {"positions": 300, "probes": 0, "jobs": 1}
    rate = check("shift-three", "easy", min_optimal=0, **options).to_dict()["agents"][0]["optimal"]["rate"]
    floor = rate + 1e-6
    report = report_of(check("shift-three", "easy", min_optimal=floor, **options))
    shown, limit = (float(report.split(lead)[1].split("%")[0]) for lead in ("rate, ", "under the floor of "))
    assert shown < limit


def test_each_limit_is_reported_with_its_figure(baseline):
    limits = {
        "min_optimal": 0.5,
        "min_score": 0.5,
        "max_p95_ms": 9000,
        "max_nodes_ratio": 0.5,
        "max_time_ratio": 900,
    }
    others = {"versus": "negamax:depth=8", "reference": "medium"}
    result = check("shift-three", "same=medium", baseline=baseline, partial=True, jobs=1, **limits, **others)
    report = report_of(result)
    assert "same: Its node count, 1.00× the baseline's, is over the limit of 0.5×." in report
    assert "Its score against negamax:depth=8, 0.5 (exact), meets the floor of 0.5." in report
    assert all(text in report for text in ("the floor of 50%", "the limit of 9,000 ms", "× that of medium ("))


def test_junit_has_a_case_for_each_agent_and_keeps_labels_as_text(result):
    root = ElementTree.fromstring(to_junit(result).encode())
    counts = [root[0].get(count) for count in ("tests", "failures", "skipped", "errors")]
    assert counts == ["3", "1", "1", "0"]
    cases = root.findall("testsuite/testcase")
    assert [case[0].tag for case in cases] == ["system-out", "skipped", "failure"]
    assert cases[2].get("name") == HOSTILE.replace("\x1b", "\\x1b")
    assert "Newly missed" in cases[2][0].text


def test_junit_has_only_the_attributes_that_jenkins_allows_and_all_that_it_requires(result):
    required = {"testsuite": {"name", "tests", "failures", "errors"}, "testcase": {"name"}}
    optional = {
        "testsuites": {"name", "time", "tests", "failures", "errors"},
        "testsuite": {"skipped", "time"},
        "testcase": {"classname", "time"},
        **dict.fromkeys(("failure", "error", "skipped"), frozenset({"type", "message"})),
        "system-out": set(),
    }
    for document in (to_junit(result), error_to_junit("Could not.")):
        for element in ElementTree.fromstring(document.encode()).iter():
            needed = required.get(element.tag, set())
            assert needed <= element.attrib.keys() <= needed | optional[element.tag]


def test_strict_junit_fails_the_inconclusive(baseline):
    strict = check("shift-three", TODAY, baseline=baseline, jobs=1, strict=True)
    kinds = [each.get("type") for each in ElementTree.fromstring(to_junit(strict).encode()).iter("failure")]
    assert kinds == ["inconclusive", "fail"]


def test_markdown_keeps_labels_as_text(result):
    assert "<b>" not in to_markdown(check_blocks(result))


def test_the_assertion_carries_the_same_report(baseline, result, capsys):
    gate = functools.partial(assert_strength, "shift-three", baseline=baseline, jobs=1)
    with pytest.raises(AssertionError) as raised:
        gate(TODAY)
    assert to_text(check_blocks(result)) in str(raised.value)
    with pytest.warns(UserWarning, match="would settle it"):
        gate(BEFORE | {"unsure": TODAY["unsure"]})
    assert gate(BEFORE).passed
    assert "The smallest drop" in capsys.readouterr().out
