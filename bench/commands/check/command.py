"""The check, from a request to its verdicts."""

from collections import Counter
from typing import Unpack

from ....agents.bots.calls import current_calls
from ....agents.registry import Agents
from ....agents.seeding import digest
from ....engine.errors import PlymarkError
from ....engine.feedback import log
from ....engine.game import Game
from ...execution.pool import try_agents
from ...job import command
from ...settings import flag
from ...statistics.paired import PairedTest
from ...storage.call_log import usage_of
from ...storage.manifest import CHECK
from ...study import FEWEST_POSITIONS_FOR_TESTS, OwnGamesPlan, own_games_plan, run_study
from ...suites.request import SuiteRequest
from ...suites.suite import Suite
from ..run.results import Run
from .baseline import Baseline, baseline_of, write_baseline
from .folder import stored
from .limits import GAME_LIMITS
from .options import CheckArguments, checked_arguments
from .plan import Plan, plan_games
from .plays import play_rest, recorded
from .positions import probes_for, suite_for
from .results import Check, GameCheck
from .times import FEWEST_POSITIONS
from .verdicts import Judge


@command
def check(
    game: str | Game | type | None = None,
    agents: Agents = None,
    *,
    update: bool = False,
    **options: Unpack[CheckArguments],
) -> Check:
    """Hold agents to a baseline, to floors, or to both. What cannot be checked raises PlymarkError.

    The arguments are the options of `plymark check`, with `baseline=False` for `--no-baseline`. Nothing
    is stored without `out`, and no `plymark.toml` is read without `config`.
    """
    plans = plan_games(game, checked_arguments({"agents": agents, **options}), update)
    agent_count = sum(len(plan.specs) for plan in plans)
    with stored(plans, options.get("out"), bool(options.get("resume"))) as placed:
        games = []
        for plan in placed:
            with plan.job.guarding_rules():
                games.append(_check_game(plan, agent_count))
    return Check(games, usage_of(current_calls()))


def _check_game(plan: Plan, agent_count: int) -> GameCheck:
    game, settings = plan.game, plan.settings
    try_agents(game, settings, [spec for spec in (plan.versus, plan.reference, plan.opponent) if spec])
    suite = suite_for(plan)
    if plan.reference and suite and len(suite) < FEWEST_POSITIONS:
        raise PlymarkError(f"--max-time-ratio needs at least {FEWEST_POSITIONS} positions, not {len(suite)}.")
    probes, openings = probes_for(plan) if suite else ([], [])
    run = _run(plan, suite) if suite else None
    test = PairedTest(plan.options.margin, agent_count)
    with plan.job.pool([*plan.specs, *filter(None, [plan.opponent])]) as pool:
        plays = play_rest(pool, plan, run, probes)
        today = recorded(plan, baseline_of(run, suite), probes, openings, plays) if run and suite else None
        judge = Judge(plan, test, pool, run, today)
        agents = [judge.agent(at, play) for at, play in enumerate(plays)]
    result = GameCheck(
        game=game,
        positions=len(suite) if suite else 0,
        sample=suite.sample if suite else None,
        seed=settings.seed,
        baseline=plan.path,
        margin=test.margin,
        strict=plan.options.strict,
        update=plan.update,
        agents=agents,
        oracle=plan.oracle or None,
        census=bool(suite and suite.census),
        stretch=suite.stretch if suite else None,
        probes=dict(Counter(probe.kind for probe in probes)),
        opponent=plan.opponent.text if plan.opponent and plan.games else None,
        games=2 * plan.games,
        not_covered=_not_covered(plan, today),
        is_baseline_partial=bool(plan.baseline and plan.baseline.probes is None and not plan.update),
    )
    if plan.update and plan.path and today and result.passed:
        write_baseline(plan.path, today)
        if plan.baseline and (dropped := sorted(plan.baseline.records.keys() - today.records.keys())):
            log.warning(f"{plan.path} no longer has {', '.join(dropped)}.")
    return result


def _run(plan: Plan, suite: Suite) -> Run:
    out = plan.folder and plan.folder / CHECK.tables[0]
    request = (
        {"positions": f"{len(suite)} with the digest {digest(*suite.lines()) >> 64:016x}"} if out else {}
    )
    old = None if plan.update else plan.baseline
    known = [label for label, record in old.records.items() if record.graded_on != "suite"] if old else []
    own = own_games_plan(plan.game, SuiteRequest() if old else plan.request, plan.specs)
    own = OwnGamesPlan(own.positions, own.agents + known, len(suite) >= FEWEST_POSITIONS_FOR_TESTS)
    run = Run.of(
        run_study(plan.job.stored_in(out), plan.specs, lambda: suite, request=request, own_games=own)
    )
    for label in run.manifest.own_games.agents:
        if old and label not in known:
            raise PlymarkError(
                f"{label} now needs its own games, and {plan.path} graded it on positions. The two do not "
                "compare. If it is meant to keep its own board, record a new baseline with --update."
            )
        if wrong := [flag(name) for name in ("max_time_ratio", "sprt") if name in plan.limits.get(label, ())]:
            raise PlymarkError(
                f"{wrong[0]} starts a bot in the middle of games, and {label} needs its own. "
                "Use --max-p95-ms or --min-score."
            )
    return run


def _not_covered(plan: Plan, today: Baseline | None) -> list[str]:
    def all_have(*names: str) -> bool:
        return all(own.keys() & names for own in plan.limits.values())

    probes = (today and today.probes) or []
    is_recorded = plan.update or bool(plan.baseline and plan.baseline.probes)
    covered = {
        "positions": today and (plan.path or all_have("min_optimal")),
        "probes": probes,
        "blunders": any(probe.right for probe in probes) and (is_recorded or all_have("max_blunders")),
        "openings": today and today.openings,
        "games": plan.games or all_have(*GAME_LIMITS),
        "early_game": not (today and today.stretch),
    }
    return [name for name, holds in covered.items() if not holds]
