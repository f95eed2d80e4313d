"""The study, from a request to a finished run folder."""

import functools
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Unpack

from ....agents.bots.calls import current_calls
from ....agents.registry import Agents
from ....agents.specs.sweeps import Sweeps
from ....engine.errors import PlymarkError
from ....engine.feedback import log
from ....engine.game import Game
from ....oracle.registry import has_solver
from ...checks.statefulness import CALLS, Memory, find_memory
from ...execution.pool import Pool
from ...job import CountedOptions, command, open_job
from ...study import FEWEST_POSITIONS_FOR_TESTS, RatingPlan, own_games_plan, run_study
from ...suites.grading.moves import Moves
from ...suites.grading.play_outs import PlayOutPlan
from ...suites.grading.summary import blunders
from ...suites.request import Positions, suite_request
from ...suites.samples import build_suite
from ...suites.suite import Suite
from .results import Run


@command
def run(
    game: str | Game | type,
    agents: Agents = None,
    *,
    sweep: Sweeps = None,
    positions: Positions | None = None,
    sample: str | None = None,
    play_out: bool | int | None = None,
    rate: bool | None = None,
    by_stage: bool = False,
    batch: int | None = None,
    in_process: bool | None = None,
    calls: int | None = None,
    **options: Unpack[CountedOptions],
) -> Run:
    """Put agents in positions whose true value is known, and grade their moves.

    The arguments are the options of `plymark run`. `agents` is a spec or a bot, a list of them, or a
    mapping from labels to them. `sweep` maps options to their values, or to a glob. `play_out` may also be
    how many positions to play to the end. `by_stage` also rates each stage, where agents are rated. Nothing
    is stored without `out`, and no `plymark.toml` is read without `config`.
    `in_process` says whether bots given as objects play in this process, uncopied and with
    nothing to stop them; by default those with `choose_batch` do.
    """
    current_calls().restrict(limit=calls)
    with open_job(game, options) as job:
        study, table = job.game.study, job.config.table
        job, specs = job.in_batches(job.config.agents(agents, study.agents, sweep), batch, in_process)
        request = suite_request(positions, sample, table, asdict(study))
        stored: dict[str, Any] = {"request": request.stored() | {"batch": batch and int(batch)}}
        if play_out is None and agents is None and not table.get("agents") and not request.is_listed:
            play_out = study.play_out
        if plan := _play_out_plan(job.game, play_out):
            stored["request"]["play_out"], stored["play_out"] = play_out, plan
        if rate or (rate is None and not has_solver(job.game)):
            stored["rating"] = RatingPlan(bool(rate), by_stage)
            stored["request"]["by"] = "stage" if by_stage else None
        elif by_stage and not job.game.stages:
            log.warning(f"{job.game.title} names no stages, so --by stage needs --rate.")
        stored["request"]["rate"] = rate
        stored["own_games"] = own_games_plan(job.game, request, specs)
        draw = functools.partial(build_suite, job.game, job.settings, request)
        return Run.of(run_study(job, specs, draw, _memories, **stored))


def _play_out_plan(game: Game, asked: bool | int | None) -> PlayOutPlan | None:
    if not isinstance(asked, int | None) or (asked or 0) < 0:
        raise PlymarkError(f"play_out must be True, False or a number of positions, not {asked!r}.")
    return PlayOutPlan(game.study.defender, None if asked is True else asked) if asked else None


def _memories(pool: Pool, suite: Suite, played: Mapping[int, Moves]) -> dict[str, Memory]:
    """Test whether each bot's answers depend on earlier calls.

    This runs after the grading, so that it changes no move. A bot that was given up on is not asked again.
    """
    found = {}
    for at, moves in played.items():
        spec = pool.specs[at]
        if len(suite) < FEWEST_POSITIONS_FOR_TESTS or math.isnan(moves.ms[-1]) or not spec.is_bot:
            continue
        if at in pool.here.batching or spec.in_process or pool.here.concurrency:
            continue  # The test takes further copies of the bot, and further calls.
        if spec.swept and any(later.swept and later.source == spec.source for later in pool.specs[at + 1 :]):
            continue  # A sweep's last agent stands for the rest.
        missed = [suite.texts[place] for places in blunders(moves, suite) for place in places[:CALLS]]
        memory = find_memory(pool, at, suite.texts, blunders=missed)
        pool.calls[at] += memory.calls
        if memory:
            log.warning(f"The answers of {spec.label} depend on what it was asked before.")
            found[spec.label] = memory
    return found
