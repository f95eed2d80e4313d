"""A few of each agent's mistakes, chosen and made ready to show."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from ...bench.commands.run.mistakes import Mistake, Mistakes
from ...bench.commands.run.results import Run
from ...bench.storage.manifest import StoredSpec
from ...oracle.protocol import Solution, Value, Verdict
from ..boards import OPTIMAL, PLAYED, board_of, built_in_game
from ..commands import position_command
from ..contents import Card, Fold, Gallery, Move
from ..figures import counted, plies_text
from ..tables import Verbatim
from .commands import run_command

_MOST_BOARDS = 90
_MOST_EACH = 6
_MOST_LISTED = 12


def mistake_gallery(run: Run, mistakes: Mistakes) -> Gallery:
    """Show a fold for each agent. Those with a sign of a bug come first, and then the strongest."""

    def rank(spec: StoredSpec) -> tuple[bool, int]:
        return not any(each.within_depth for each in mistakes[spec.agent]), len(mistakes[spec.agent])

    specs = sorted((spec for spec in run.manifest.specs if mistakes[spec.agent]), key=rank)
    most = max(1, min(_MOST_EACH, _MOST_BOARDS // max(len(specs), 1)))
    folds = [_fold(run, spec, mistakes[spec.agent], most, spec is specs[0]) for spec in specs]
    note = (
        "Each agent's plainest mistakes. Give the commands in the folder where the run was started. An agent "
        "with a budget of time may choose otherwise on another try."
    )
    key = {PLAYED: "the move played", OPTIMAL: "an optimal move"}
    note = note if folds else "No legal move in this run was a mistake."
    return Gallery("Mistakes", note, folds, key, in_markdown=False)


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


def plainest(mistakes: Sequence[Mistake], count: int) -> list[Mistake]:
    """Choose the mistakes within the agent's depth, then the shallowest, taking each kind in turn."""
    seen: collections.Counter[tuple[bool, str]] = collections.Counter()

    def turn(mistake: Mistake) -> tuple[bool, int]:
        seen[mistake.within_depth, mistake.kind] += 1
        return not mistake.within_depth, seen[mistake.within_depth, mistake.kind]

    return sorted(sorted(mistakes, key=lambda mistake: mistake.horizon or float("inf")), key=turn)[:count]


def _fold(run: Run, spec: StoredSpec, made: Sequence[Mistake], most: int, is_first: bool) -> Fold:
    cards = [_card(run, spec, mistake) for mistake in plainest(made, most)]
    within = sum(mistake.within_depth for mistake in made)
    unnamed = (
        "This agent or its game was given in Python, so no command names it. Pass the position and the same "
        "seed to plymark.bench.run."
    )
    return Fold(
        spec.agent,
        counted(len(made), "mistake") + (f", {len(cards)} shown" if len(made) > len(cards) else ""),
        cards,
        badge=f"{within:,} within its stated depth" if within else "",
        note="" if cards[0].commands["Reproduce"] else unnamed,
        is_open=is_first or bool(within),
    )


def _card(run: Run, spec: StoredSpec, mistake: Mistake) -> Card:
    manifest, game = run.manifest, built_in_game(run.manifest)
    text, optimal = mistake.solution.position, mistake.solution.optimal
    marks = dict.fromkeys(optimal, OPTIMAL) | {mistake.move: PLAYED}
    mover = game.sides[game.read(text).player] if game else "The side"
    lead = [
        f"{mover} to move {_outlook(mistake.solution)}. It played ",
        Move(mistake.move, PLAYED),
        f", which {_outlook(mistake.verdict)}. Optimal:",
        *(part for move in optimal[:_MOST_LISTED] for part in (" ", Move(move, OPTIMAL))),
        f" and {len(optimal) - _MOST_LISTED} more" if len(optimal) > _MOST_LISTED else "",
    ]
    notes = run.played[manifest.specs.index(spec)].notes[mistake.at] or {}
    return Card(
        mistake.kind.capitalize(),
        [board_of(game, text, run.suite.diagrams[mistake.at], marks)],
        lead,
        [Verbatim(f"{key}: {note}") for key, note in notes.items() if isinstance(note, str)],
        commands={"Reproduce": run_command(manifest, spec, text), "Play": position_command(manifest, text)},
        badge=f"within its stated depth of {mistake.depth}" if mistake.within_depth else "",
    )


def _outlook(truth: Solution | Verdict) -> str:
    verb = {Value.WIN: "wins", Value.DRAW: "draws", Value.LOSS: "loses"}[truth.value]
    return f"{verb} in {plies_text(truth.plies)}" if truth.plies else verb
