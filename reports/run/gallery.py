"""A few of each agent's mistakes, chosen and made ready to show."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...bench.commands.run.mistakes import Mistake, Mistakes
from ...bench.commands.run.results import Run
from ...bench.storage.manifest import StoredSpec
from ...engine.game import Game
from ...oracle.protocol import Solution, Value, Verdict
from ..boards import OPTIMAL, PLAYED, Board, board_of, built_in_game
from ..contents import Card, Fold, Gallery, Move
from ..figures import counted, plies_text
from .commands import play_command, run_command

_MOST_BOARDS = 90
_MOST_EACH = 6
_MOST_LISTED = 12


@dataclass(frozen=True)
class Example:
    mistake: Mistake
    board: Board
    mover: str
    """The name of the side to move, or "" if the game is not built in."""
    run_command: str
    play_command: str


@dataclass(frozen=True)
class Exhibit:
    agent: str
    count: int
    within_depth: int
    examples: Sequence[Example]


def mistake_gallery(run: Run, mistakes: Mistakes) -> Gallery:
    folds = [_fold(exhibit, not at) for at, exhibit in enumerate(gallery(run, mistakes))]
    note = (
        "Each agent's plainest mistakes. Give the commands in the folder where the run was started. An agent "
        "with a budget of time may choose otherwise on another try."
    )
    key = {PLAYED: "the move played", OPTIMAL: "an optimal move"}
    note = note if folds else "No legal move in this run was a mistake."
    return Gallery("Mistakes", note, folds, key, in_markdown=False)


def gallery(run: Run, mistakes: Mistakes) -> list[Exhibit]:
    """Choose examples for each agent. Those with a sign of a bug come first, then the strongest."""
    specs = [spec for spec in run.manifest.specs if mistakes[spec.agent]]
    each = max(1, min(_MOST_EACH, _MOST_BOARDS // max(len(specs), 1)))
    game = built_in_game(run.manifest)
    exhibits = []
    for spec in specs:
        made = mistakes[spec.agent]
        examples = [_example(run, game, spec, mistake) for mistake in _plainest(made, each)]
        exhibits.append(Exhibit(spec.agent, len(made), sum(m.within_depth for m in made), examples))
    return sorted(exhibits, key=lambda exhibit: (not exhibit.within_depth, exhibit.count))


def mistake_rows(run: Run, mistakes: Mistakes) -> Iterator[Sequence[Any]]:
    """Yield a header, and then a row for every mistake."""
    asked = "agent", "position", "value", "plies"
    yield *asked, "move", "move_value", "move_plies", "optimal_moves", "within_depth"
    for label, made in mistakes.items():
        for each in made:
            truth = each.solution
            within = 1 if each.within_depth else 0 if each.beyond_depth else None
            played = (each.move, *each.verdict)
            yield label, truth.position, truth.value, truth.plies, *played, " ".join(truth.optimal), within


def _plainest(mistakes: Sequence[Mistake], count: int) -> list[Mistake]:
    """Choose the mistakes within the agent's depth, then the shallowest, taking each kind in turn."""
    seen: collections.Counter[tuple[bool, str]] = collections.Counter()

    def turn(mistake: Mistake) -> tuple[bool, int]:
        seen[mistake.within_depth, mistake.kind] += 1
        return not mistake.within_depth, seen[mistake.within_depth, mistake.kind]

    return sorted(sorted(mistakes, key=lambda mistake: mistake.horizon or float("inf")), key=turn)[:count]


def _example(run: Run, game: Game | None, spec: StoredSpec, mistake: Mistake) -> Example:
    text = mistake.solution.position
    commands = run_command(run.manifest, spec, text), play_command(run.manifest, text)
    marks = dict.fromkeys(mistake.solution.optimal, OPTIMAL) | {mistake.move: PLAYED}
    board = board_of(game, text, run.suite.diagrams[mistake.at], marks)
    return Example(mistake, board, game.sides[game.read(text).player] if game else "", *commands)


def _fold(exhibit: Exhibit, is_first: bool) -> Fold:
    shown, within = len(exhibit.examples), exhibit.within_depth
    unnamed = (
        "This agent or its game was given in Python, so no command names it. Pass the position and the same "
        "seed to plymark.bench.run."
    )
    return Fold(
        exhibit.agent,
        counted(exhibit.count, "mistake") + (f", {shown} shown" if exhibit.count > shown else ""),
        list(map(_card, exhibit.examples)),
        badge=f"{within:,} within its stated depth" if within else "",
        note="" if exhibit.examples[0].run_command else unnamed,
        is_open=is_first or bool(within),
    )


def _card(example: Example) -> Card:
    mistake = example.mistake
    optimal = mistake.solution.optimal
    lead = [
        f"{example.mover or 'The side'} to move {_outlook(mistake.solution)}. It played ",
        Move(mistake.move, PLAYED),
        f", which {_outlook(mistake.verdict)}. Optimal:",
        *(part for move in optimal[:_MOST_LISTED] for part in (" ", Move(move, OPTIMAL))),
        f" and {len(optimal) - _MOST_LISTED} more" if len(optimal) > _MOST_LISTED else "",
    ]
    return Card(
        mistake.kind.capitalize(),
        [example.board],
        lead,
        commands={"Reproduce": example.run_command, "Play": example.play_command},
        badge=f"within its stated depth of {mistake.depth}" if mistake.within_depth else "",
    )


def _outlook(truth: Solution | Verdict) -> str:
    verb = {Value.WIN: "wins", Value.DRAW: "draws", Value.LOSS: "loses"}[truth.value]
    return f"{verb} in {plies_text(truth.plies)}" if truth.plies else verb
