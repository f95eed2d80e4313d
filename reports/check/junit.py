"""A check as JUnit XML: a test suite for each game, and a test case for each agent."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ...bench.commands.check.results import Check
from ...bench.statistics.paired import Verdict
from ...engine.printable import printable
from ..plain_text import to_text
from .coverage import coverage
from .tables import agent_blocks, findings

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def to_junit(check: Check) -> str:
    """Return a check as XML. An inconclusive agent is skipped, unless the check is strict."""
    root = Element("testsuites", name="plymark check")
    for game in check.games:
        name = printable(game.game.name)
        suite = SubElement(root, "testsuite", name=name)
        for agent in game.agents:
            case = SubElement(suite, "testcase", classname=name, name=printable(agent.agent))
            message = printable(findings(game, agent)[0])
            if game.fails(agent):
                body = SubElement(case, "failure", message=message, type=agent.verdict)
            else:
                if agent.verdict == Verdict.INCONCLUSIVE:
                    SubElement(case, "skipped", message=f"Inconclusive. {message}")
                body = SubElement(case, "system-out")
            body.text = to_text([*agent_blocks(game, agent), *coverage(game)])
    return _document(root)


def error_to_junit(message: str) -> str:
    """Return the XML of a check that could not be made, which replaces that of an earlier pass."""
    root = Element("testsuites", name="plymark check")
    case = SubElement(
        SubElement(root, "testsuite", name="plymark"), "testcase", classname="plymark", name="check"
    )
    SubElement(case, "error", message=printable(message).split("\n")[0]).text = printable(message)
    return _document(root)


def _document(root: Element) -> str:
    for group in (root, *root):
        for attribute, tag in _COUNTED.items():
            group.set(attribute, str(len(list(group.iter(tag)))))
    # Jenkins's schema has it on a suite alone.
    del root.attrib["skipped"]
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
