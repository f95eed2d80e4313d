"""Rate an agent in whole games against a fixed ladder of built-in agents, with `random` at 0.

Each rung is rated once, by games against the rung below. Those games have fixed seeds and node budgets, so
the scale is the same on every machine. A rung's games are played only when an agent first gets near it.
"""

import dataclasses
import functools
import itertools
import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from ...agents.registry import resolve_agents
from ...agents.seeding import digest
from ...agents.specs.spec import AgentSpec
from ...engine.feedback import progress
from ...engine.game import Game
from ...engine.position import Position
from ..execution.pool import Pool
from ..statistics.ratings import Elo, performance
from ..statistics.scores import pair_score
from ..statistics.significance import LEVEL
from ..storage.cached_journal import cached_journal
from ..storage.journal import Journal
from .failure_limit import ONLY_TIMEOUTS
from .game_loop import Fixture, HandOver, ply_limit, seated
from .games import GameRow, SeatGame, play
from .random_openings import random_line, random_openings

MARGIN_ELO = 70
STAGES_BY_PLY = ("opening", "middle game", "end game")

_NOISY_RUNGS = ("negamax:nodes=15,noise=0.6", "negamax:nodes=15,noise=0.3")
_NODES = (15, 60, 250, 1000, 4000, 16_000, 64_000, 250_000, 1_000_000)
_SIMULATIONS = (6, 15, 40, 100, 300, 1000, 3000, 10_000)
# A rung never loses on time: its strength must not depend on the machine, or on --timeout.
_RUNG_TIMEOUT_SECONDS = 3600
_PAIRS_BETWEEN_RUNGS = 40
_LADDER_SEED = 2**32
_OPENINGS = 200
# Between equals, with no draws, a margin of m Elo takes (500 / m)² pairs. An agent gets up to (600 / m)².
_MOST_PAIRS_ELO = 600
_FEWEST_PAIRS = 12
# Further games say little about an agent that is surely this far above the top rung, or below random.
_OFF_THE_LADDER_ELO = 200


class Rung(Struct, frozen=True):
    spec: str
    elo: int


class LadderRating(Elo, frozen=True):
    lower_rung: Rung | None = None
    """The nearest rung below it, or None if it is below `random`."""
    upper_rung: Rung | None = None
    """The nearest rung above it, or None if it is above the top rung."""
    games: int = 0
    forfeits: int = 0
    calls: int = 0


class StageRatings(Struct, frozen=True):
    helper: Rung
    """The rung that played the other stages."""
    plies: int | None
    """The length of each stage but the last, if the game names no stages: a third of the helper's games."""
    ratings: dict[str, LadderRating]
    """Earliest first. A stage that no game reached is left out."""

    def weak_stages(self, false_alarms: float = LEVEL) -> list[str]:
        """Return the stages in which the agent is below the helper, and clearly below another stage."""
        rated = self.ratings.values()
        among = max(math.comb(len(rated), 2), 1) * LEVEL / false_alarms
        return [
            stage
            for stage, own in self.ratings.items()
            if own.elo < self.helper.elo and any(each.beats(own, among) for each in rated)
        ]


class _Step(Struct):
    """What the cache keeps of a rung's games against the rung below."""

    gain: int
    median_plies: int
    rules_read: dict[str, str]


def rung_specs(game: Game) -> list[AgentSpec]:
    """Return the rungs, weakest first. Where the rules are slow to search, the ladder ends sooner."""
    is_in_node = bool(game.rules and game.rules.search_in_node)
    if _has_evaluation(game):
        count = len(_NODES) if game.rules is None or game.has_table() else 7 if is_in_node else 5
        texts = [*_NOISY_RUNGS, *(f"negamax:nodes={nodes}" for nodes in _NODES[:count])]
    else:
        texts = [f"mcts:simulations={count}" for count in _SIMULATIONS[: None if is_in_node else 5]]
    specs = resolve_agents(["random", *texts], game)
    return [dataclasses.replace(spec, timeout=_RUNG_TIMEOUT_SECONDS) for spec in specs]


def _has_evaluation(game: Game) -> bool:
    lines = (random_line(game, seed, 60) for seed in range(5))
    live: list[Any] = [each for line in lines for each in line if each.outcome() is None]
    return any(hasattr(each, "evaluate") and each.evaluate() for each in live)


class Ladder:
    """Rates the agents of a pool. The pool must also hold `rung_specs(game)`, together and in order."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._specs = pool, rung_specs(pool.game)
        self._first = pool.specs.index(self._specs[0])
        self._steps: list[_Step] = []
        self._openings = functools.cache(
            lambda seed: random_openings(pool.game, _OPENINGS, seed).shuffled(seed).cycled(_OPENINGS)
        )

    def rate(
        self,
        agent: int,
        journal: Journal[GameRow] | None = None,
        margin: float = MARGIN_ELO,
        seed: int | None = None,
        most_calls: float = math.inf,
        near: float | None = None,
        hand_over: Callable[[int], HandOver] | None = None,
    ) -> LadderRating:
        """Play pairs of games against the nearest rungs, until the interval is within `margin` either way.

        The journal must be a `JournalOfRounds`. Play also ends at about `most_calls` of the agent. It
        begins at the rating `near`, or else at the foot of the ladder. `hand_over` takes the agent's seat.
        """
        if self._pool.specs[agent].text == self._specs[0].text and not hand_over:
            return LadderRating(0, 0, 0, self.rung(0))
        seed = self._pool.settings.seed if seed is None else seed
        pairs: list[tuple[float, float]] = []
        games: list[SeatGame] = []
        most, found = max((_MOST_PAIRS_ELO / margin) ** 2, _FEWEST_PAIRS), Elo(near or 0, 0, 0)
        reach = 1 if near is None else self._first_above(near)
        count, calls, is_given_up = 1, 0, False
        while count > 0 and not is_given_up:
            for rung, share in self._opponents(found.elo, reach, count):
                numbers = range(len(pairs), len(pairs) + share)
                rows = self._meet(agent, self._first + rung, numbers, seed, journal, hand_over)
                pairs += [(self.rung(rung).elo, score) for score in _pair_scores(rows)]
                games += [SeatGame(row, at % 2) for at, row in enumerate(rows)]
                is_given_up |= len(rows) < 2 * share
            found = performance(pairs)
            # Higher rungs cost more, so the next one joins only when the agent is likely to be above these.
            if (found.elo + found.low) / 2 > self._highest(reach):
                reach = min(reach + 1, len(self._specs) - 1)
            needed = max(len(pairs) * ((found.high - found.low) / 2 / margin) ** 2, _FEWEST_PAIRS)
            count = math.ceil(min(min(needed, most) - len(pairs), len(pairs) / 4))
            calls = sum(each.calls for each in games)
            count = int(min(count, (most_calls - calls) * len(pairs) / max(calls, 1)))
            top = self._highest(reach) if reach == len(self._specs) - 1 else math.inf
            is_off = max(-found.high, found.low - top) > _OFF_THE_LADDER_ELO
            count = 0 if is_off and len(pairs) >= _FEWEST_PAIRS else count
        lower, upper = self._around(found.elo, max(reach, self._first_above(found.elo)))
        return LadderRating(
            *(found.elo, found.low, found.high),
            *(None if each is None else self.rung(each) for each in (lower, upper)),
            games=len(games),
            forfeits=sum(each.failure is not None for each in games),
            calls=calls,
        )

    def rate_stages(
        self, agent: int, level: float, journal: Journal[GameRow] | None = None, most_calls: float = math.inf
    ) -> StageRatings:
        """Rate the agent in each stage alone, while the rung nearest to `level` plays the rest.

        The stages share `most_calls`.
        """
        game, rated = self._pool.game, {}
        rung = min(range(self._first_above(level) + 1), key=lambda at: abs(self.rung(at).elo - level))
        plies = None if game.stages else math.ceil(self._step(rung or 1).median_plies / len(STAGES_BY_PLY))
        stages = game.stages or STAGES_BY_PLY
        for done, stage in enumerate(stages):
            calls = (most_calls - sum(each.calls for each in rated.values())) / (len(stages) - done)
            applies = functools.partial(_is_outside, game, plies, stage)
            hand_over = functools.partial(HandOver, agent=self._first + rung, applies=applies)
            rated[stage] = self.rate(
                agent, journal, most_calls=calls, near=self.rung(rung).elo, hand_over=hand_over
            )
        return StageRatings(
            self.rung(rung), plies, {name: each for name, each in rated.items() if each.calls}
        )

    def rung(self, number: int) -> Rung:
        return Rung(self._specs[number].text, sum(self._step(at).gain for at in range(1, number + 1)))

    def _highest(self, reach: int) -> int:
        return max(self.rung(at).elo for at in range(reach + 1))

    def _first_above(self, elo: float) -> int:
        """Return the number of the first rung with a higher rating, or else of the last rung."""
        numbers = range(len(self._specs))
        return next((at for at in numbers if self.rung(at).elo > elo), numbers[-1])

    def _around(self, elo: float, reach: int) -> tuple[int | None, int | None]:
        """Return the nearest rung on each side, among those up to `reach`. A larger budget may rate lower."""
        ordered = sorted(range(reach + 1), key=lambda at: self.rung(at).elo)
        below = [at for at in ordered if self.rung(at).elo <= elo]
        return below[-1] if below else None, next(iter(ordered[len(below) :]), None)

    def _opponents(self, elo: float, reach: int, pairs: int) -> list[tuple[int, int]]:
        """Share out pairs of games between the two nearest rungs, with more for the nearer one."""
        lower, upper = self._around(elo, reach)
        if lower is None or upper is None:
            return [(lower or upper or 0, pairs)]
        low, high = self.rung(lower).elo, self.rung(upper).elo
        above = round(pairs * (elo - low) / (high - low))
        return [(rung, share) for rung, share in ((lower, pairs - above), (upper, above)) if share]

    def _step(self, rung: int) -> _Step:
        if rung > len(self._steps):
            game, rules = self._pool.game, self._pool.game.rules
            with cached_journal(game, "ladders", _Step, self._specs[1].text) as journal:
                is_fresh = lambda step: not rules or rules.adopt_dependencies(step.rules_read)  # noqa: E731
                self._steps = list(itertools.takewhile(is_fresh, journal.recover()))
                journal.cut()
                while rung > len(self._steps):
                    self._steps.append(self._play_step(len(self._steps) + 1))
                    journal.append(self._steps[-1:])
        return self._steps[rung - 1]

    def _play_step(self, rung: int) -> _Step:
        agent, rules = self._first + rung, self._pool.game.rules
        with progress(f"Rating the ladder's {self._specs[rung].text}, once for this game"):
            rows = self._meet(agent, agent - 1, range(_PAIRS_BETWEEN_RUNGS), _LADDER_SEED)
        gain = performance([(0, score) for score in _pair_scores(rows)]).elo
        plies = statistics.median_low(row.plies for row in rows)
        return _Step(int(gain), plies, rules.dependencies.digests() if rules else {})

    def _meet(
        self,
        agent: int,
        opponent: int,
        numbers: range,
        seed: int,
        journal: Journal[GameRow] | None = None,
        hand_over: Callable[[int], HandOver] | None = None,
    ) -> list[GameRow]:
        """Play a pair of games from each of the numbered openings, with `agent` in the first seat first."""
        openings, plies = self._openings(seed), ply_limit(self._pool.game)
        fixtures = [
            Fixture(
                seated(agent, seat, opponent),
                openings[number % len(openings)],
                digest("rating", seed, number, seat) % 2**32,
                plies,
                number=number + 1,
                may_be_last=seat == 1,
                hand_over=hand_over and hand_over(seat),
            )
            for number in numbers
            for seat in (0, 1)
        ]
        return play(self._pool, fixtures, journal, ONLY_TIMEOUTS, agent)


def _pair_scores(rows: Sequence[GameRow]) -> list[float]:
    return list(map(pair_score, rows[::2], rows[1::2]))


def _is_outside(game: Game, stage_plies: int | None, stage: str, plies: int, position: Position) -> bool:
    if stage_plies is None:
        return game.stage(position) != stage
    return STAGES_BY_PLY[min(plies // stage_plies, len(STAGES_BY_PLY) - 1)] != stage
