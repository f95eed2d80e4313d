"""The limits that whole games decide: a score, a sequential test, and that nobody can beat the agent."""

from collections.abc import Iterator

from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError, quoted
from ...measure.games import GameRow
from ...measure.matches.scores import SCORE_GAMES, Score, mean_score
from ...statistics.paired import ROUNDING, Verdict, held
from ...statistics.sprt import SPRT_GAMES, Sprt
from ..exploit.command import exploit_seats
from ..exploit.results import BEATEN, UNKNOWN, ExploitManifest
from ..match.sprt import sprt_between
from .plan import Plan
from .results import Limit

_SPRT_VERDICTS = {"h1": Verdict.PASS, "open": Verdict.INCONCLUSIVE, "h0": Verdict.FAIL}


def limits_against_versus(plan: Plan, spec: AgentSpec) -> Iterator[tuple[Limit, int]]:
    """Yield each limit against `--versus`, with the number of games that the agent forfeited."""
    limits, versus, games = plan.limits[spec.label], plan.versus, plan.options.games
    if versus is None:
        return
    meeting = plan.game, plan.settings, (spec, versus)
    if (floor := limits.get("min_score")) is not None:
        score = mean_score(*meeting, games or SCORE_GAMES, plan.journal("score", spec, GameRow))
        low, high = (None, None) if score.exact else (score.low, score.high)
        verdict = held(score.score >= floor - ROUNDING)
        limit = Limit("min_score", floor, score.score, verdict, low, high, versus.label, score.games)
        yield limit, _forfeits(score, versus)
    if bounds := limits.get("sprt"):
        journal = plan.journal("sprt", spec, GameRow)
        test = sprt_between(*meeting, bounds.elo0, bounds.elo1, games or SPRT_GAMES, journal)
        verdict = _SPRT_VERDICTS[test.verdict]
        limit = Limit(
            "sprt", test.upper, test.llr, verdict, against=versus.label, games=test.games, sprt=test
        )
        yield limit, _forfeits(test, versus)


def _forfeits(result: Score | Sprt, versus: AgentSpec) -> int:
    if result.versus_failures:
        raise PlymarkError(
            f"The opponent {quoted(versus.label)} forfeited {result.versus_failures:,} games, so a "
            "score against it means nothing. Choose another --versus, or see why with plymark match."
        )
    return result.failures


def exploit_of(plan: Plan, spec: AgentSpec) -> ExploitManifest | None:
    """Search for a win against the agent, in each seat in which it must be unbeatable."""
    if not (seats := plan.limits[spec.label].get("unbeatable")):
        return None
    journals = plan.place("exploit", spec)
    results = exploit_seats(plan.game, plan.settings, spec, seats, plan.options.calls, journals)
    return plan.job.manifest(ExploitManifest, [spec], seats=results)


def unbeatable_limit(exploit: ExploitManifest) -> Limit:
    verdicts = [seat.verdict for seat in exploit.seats]
    beaten = verdicts.count(BEATEN)
    is_open = UNKNOWN in verdicts and not beaten
    return Limit("unbeatable", 0, beaten, Verdict.INCONCLUSIVE if is_open else held(not beaten))
