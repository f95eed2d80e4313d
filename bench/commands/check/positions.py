"""The positions and probes that a check plays: the baseline's, or new ones."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from ....engine.errors import PlymarkError
from ....engine.feedback import log
from ....engine.game import Game
from ....oracle.protocol import Solution
from ....oracle.registry import has_solver
from ...inputs.positions import in_words
from ...suites.probes import Probe, ProbeKind, build_probes
from ...suites.request import ALL, OWN, SuiteRequest, suite_request
from ...suites.samples import build_suite
from ...suites.solutions import solve_all
from ...suites.suite import Suite
from .baseline import Baseline, Entry, ProbeEntry, answers_of, legal_moves, suite_to_play
from .limits import GAME_LIMITS, POSITION_LIMITS
from .plan import Plan

DEFAULT_POSITIONS = 3000
DEFAULT_ENDGAMES = 300
DEFAULT_PROBES = 600


def suite_for(plan: Plan) -> Suite | None:
    """Return the positions to play, or None if only whole games are asked for, which need no oracle."""
    game, baseline = plan.game, plan.baseline
    request = replace(plan.request, sample=None) if plan.request.sample == OWN else plan.request
    if not plan.path and all(
        GAME_LIMITS & own.keys() and not POSITION_LIMITS & own.keys() for own in plan.limits.values()
    ):
        return None
    redraw = plan.update and request != SuiteRequest()
    if plan.kept and not redraw:
        with _fitting(plan):
            suite = suite_to_play(game, plan.kept.answers, plan.kept)
        return replace(suite, census=_was_census(plan, plan.kept)) if plan.update else suite
    if baseline and baseline.sample == "file" and not redraw:
        drawn = _solved_again(plan, baseline)
    else:
        usual = _usual(game, baseline)
        drawn = build_suite(game, plan.settings, suite_request(request.positions, request.sample, usual))
    return suite_to_play(game, answers_of(drawn), drawn)


def _usual(game: Game, baseline: Baseline | None) -> dict[str, Any]:
    # A shipped suite is all decisive, and spares the hours that fresh proofs would take.
    sample = "standard" if game.study.sample == "standard" else "decisive"
    if baseline is None:
        return {"positions": DEFAULT_POSITIONS if has_solver(game) else DEFAULT_ENDGAMES, "sample": sample}
    size = len(baseline.answers)
    if baseline.census:
        size = ALL if size > DEFAULT_POSITIONS else DEFAULT_POSITIONS
    return {"positions": size, "sample": sample if baseline.sample == "file" else baseline.sample}


def _solved_again(plan: Plan, baseline: Baseline) -> Suite:
    try:
        suite = build_suite(plan.game, plan.settings, SuiteRequest(list(baseline.answers)))
    except PlymarkError as error:
        raise PlymarkError(
            f"The positions that were chosen for {plan.path} cannot be kept under today's rules: {error} "
            "Give others with --positions."
        ) from None
    if counts := in_words(suite.left_out):
        log.warning(f"Under today's rules, some of the positions of {plan.path} are left out: {counts}.")
    return suite


def is_census(plan: Plan, today: Baseline, drop: float) -> bool:
    """Return whether the positions are a census.

    An old baseline does not say, and finding out may explore the game, so that waits for a drop.
    """
    return today.census or bool(drop > 0 and plan.kept and not plan.update and _was_census(plan, plan.kept))


def _was_census(plan: Plan, baseline: Baseline) -> bool:
    if baseline.census is not None:
        return baseline.census
    if baseline.sample in ("file", "standard", "play") or not plan.game.has_table():
        return False
    return build_suite(plan.game, plan.settings, SuiteRequest(len(baseline.answers), baseline.sample)).census


def probes_for(plan: Plan) -> tuple[list[ProbeEntry], list[Entry]]:
    """Return the probes, and those of them that are openings with a proved mistake."""
    game, kept, count = plan.game, plan.kept, plan.options.probes
    if kept and kept.probes is not None and not (plan.update and count is not None):
        probes, openings = kept.probes, kept.openings
        with _fitting(plan):
            for entry in (*probes, *openings):
                legal_moves(game, entry.position, entry.right)
    else:
        found = _new_probes(plan, DEFAULT_PROBES if count is None else count)
        probes = [
            ProbeEntry(
                each.position, each.kind, () if each.sound == each.moves else (*sorted(each.sound),), []
            )
            for each in found
        ]
        openings = [
            Entry(each.position, cast(Any, each.value), tuple(sorted(each.optimal)), [])
            for each in (_solved_openings(plan, found) if plan.update else [])
            if each.proved and each.decisive
        ]
    if not any(probe.right for probe in probes) and any(
        "max_blunders" in own for own in plan.limits.values()
    ):
        raise PlymarkError(f"--max-blunders has nothing to count: no probe of {game.name} allows a blunder.")
    return probes, openings


def _new_probes(plan: Plan, count: int) -> list[Probe]:
    return build_probes(plan.game, plan.settings.seed, count) if count else []


def _solved_openings(plan: Plan, probes: Sequence[Probe]) -> list[Solution]:
    game = plan.game
    early = [game.read(each.position) for each in probes if each.kinds & {ProbeKind.START, ProbeKind.OPENING}]
    if not (early and (game.user_oracle or has_solver(game))):
        return []
    # The latest is the easiest. Where its proof fails, each of the rest would spend the whole budget too.
    [latest] = solve_all(game, plan.settings, early[-1:])
    return [latest, *solve_all(game, plan.settings, early[:-1])] if latest.proved else []


@contextlib.contextmanager
def _fitting(plan: Plan) -> Iterator[None]:
    try:
        yield
    except PlymarkError as error:
        raise PlymarkError(f"The baseline {plan.path} does not fit {plan.game.name}: {error}") from None
