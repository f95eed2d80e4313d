"""Whether a baseline still holds after a change to the game's rules."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ....agents.tactics import sound_moves
from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....engine.hosting.dependencies import Digests, absolute_from, relative_to
from ....engine.rules import CLASS_PREFIX
from ...job import Job
from ...suites.solutions import solve_all
from .baseline import Baseline, legal_moves


def dependencies_to_store(game: Game) -> Digests | None:
    """Return what the rules have read, with paths that start from their main file's folder."""
    if not (game.rules and game.files):
        return None
    return relative_to(game.files[0].parent, game.rules.dependencies.digests())


def has_same_rules(baseline: Baseline, game: Game) -> bool:
    """Return whether nothing that the rules read has changed since the baseline was recorded."""
    # A class given in Python was imported before Plymark could see what it read.
    if baseline.rules_version != game.rules_version or game.address.startswith(CLASS_PREFIX):
        return False
    if not (game.rules and game.files):
        return True
    stored = baseline.dependencies
    return stored is not None and game.rules.adopt_dependencies(absolute_from(game.files[0].parent, stored))


def confirm_answers(baseline: Baseline, path: Path, job: Job) -> None:
    """Solve the baseline's positions again, and refuse it if a value or a right move has changed."""
    with job.guarding_rules():
        difference = next(_differences(baseline, job), None)
    if difference:
        raise PlymarkError(
            f"The rules of {job.game.name} have changed since {path} was recorded. {difference} "
            "If that change is meant, record the baseline again with --update."
        )


def _differences(baseline: Baseline, job: Job) -> Iterator[str]:
    game, entries, probes = job.game, [*baseline.positions, *baseline.openings], baseline.probes or []
    try:
        for entry in (*entries, *probes):
            legal_moves(game, entry.position, entry.right)
    except PlymarkError as error:
        yield str(error)
        return
    for probe in probes:
        position = game.read(probe.position)
        if set(sound := sound_moves(position)) != set(probe.right or position.moves()):
            yield f"In {quoted(probe.position)} the moves that are no blunder are now {_listed(sound)}."
    solutions = solve_all(game, job.settings, [game.read(entry.position) for entry in entries])
    for entry, now in zip(entries, solutions, strict=True):
        if not now.proved:
            need = f"--oracle {baseline.oracle}" if baseline.oracle else "a larger --budget"
            yield f"{quoted(entry.position)} could not be solved again, which may need {need}."
        elif (now.value, set(now.optimal)) != (entry.value, set(entry.right)):
            yield (
                f"{quoted(entry.position)} was a {entry.value} with the right moves "
                f"{_listed(entry.right)}, and is now a {now.value} with {_listed(now.optimal)}."
            )


def _listed(moves: Sequence[str]) -> str:
    return quoted(" ".join(moves))
