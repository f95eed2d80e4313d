"""What a report holds on a diagnosis."""

from dataclasses import replace

from ...bench.checks.finding import Finding, Kind, Level
from ...bench.checks.sentences import sentence
from ...bench.commands.diagnose.results import AgentDiagnosis, Diagnosis, DiagnosisManifest
from ..boards import MOVE, OPTIMAL, PLAYED, board_of, built_in_game
from ..contents import Card, Fold, Gallery, Section, Sentence, provenance, tables_and_remarks
from ..figures import counted
from .commands import command
from .tables import (
    cause_sentences,
    coverage_sentence,
    diagnosis_blocks,
    diagnosis_rows,
    draw_hints,
    evidence_blocks,
    following_sentences,
    has_board,
    verdict_sentence,
)

_METHOD = (
    "A bug is what no design explains; a weakness may be intended. "
    "Each finding is shown in a small, plain position that has it. A ply is one move of one side."
)


def diagnosis_section(result: Diagnosis, name: str) -> Section:
    manifest = result.manifest
    (summary, *answers), _ = tables_and_remarks(diagnosis_blocks(result))
    findings = [Sentence(verdict_sentence(result), not result.passed)]
    for agent in result.agents:
        if agent.asked < manifest.positions or agent.graded_on != "suite":
            findings.append(Sentence(coverage_sentence(manifest, agent), agent.graded_on == "suite"))
        findings += [
            Sentence(f"{each.level.capitalize()} in {agent.agent}: {sentence(each)}", each.level is Level.BUG)
            for each, _ in agent.causes()
        ]
    findings.sort(key=lambda each: not each.alarming)
    folds = [_fold(manifest, number, agent) for number, agent in enumerate(result.agents) if agent.findings]
    note = " ".join(["Run the commands in the folder where the diagnosis was started.", *draw_hints(result)])
    key = {PLAYED: "the bot's move", OPTIMAL: "a better move", MOVE: "the other answer"}
    boards = (board for fold in folds for card in fold.cards for board in card.boards)
    used = {mark for board in boards for mark in board.marks.values()}
    key = {mark: meaning for mark, meaning in key.items() if mark in used}
    return Section(
        name,
        f"{manifest.title}: a diagnosis on {counted(manifest.positions, 'position')}",
        findings,
        [replace(summary, header=[heading.replace("-\n", "") for heading in summary.header]), *answers],
        [],
        {"findings": diagnosis_rows(result)},
        {"Findings": _METHOD} | provenance(manifest),
        gallery=Gallery("Evidence", note, folds, key) if folds else None,
    )


def _fold(manifest: DiagnosisManifest, number: int, agent: AgentDiagnosis) -> Fold:
    cards = [_card(manifest, number, *each) for each in agent.causes()]
    return Fold(agent.agent, counted(len(cards), "finding"), cards)


def _card(manifest: DiagnosisManifest, agent: int, finding: Finding, following: list[Finding]) -> Card:
    # Where two answers differ, neither is known to be the right one.
    other = MOVE if finding.kind in (Kind.REMEMBERS, Kind.DISAGREES) else OPTIMAL
    marks = dict.fromkeys(finding.right, other) | ({finding.move: PLAYED} if finding.move else {})
    board = board_of(built_in_game(manifest), finding.position, finding.diagram, marks)
    return Card(
        sentence(finding),
        [board] if has_board(finding) else [],
        blocks=[*evidence_blocks(finding), *cause_sentences(finding), *following_sentences(following)],
        commands={"Reproduce": command(manifest, agent, finding)},
        badge="bug" if finding.level is Level.BUG else "",
    )
