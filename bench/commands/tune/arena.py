"""Play and screen the settings that a search for the strongest tries. One pool serves them all."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....agents.seeding import digest
from ....agents.specs.spec import AgentSpec
from ...execution.pool import Pool
from ...execution.scheduler import schedule
from ...measure.answers import Answer, ask
from ...measure.failure_limit import FIRST_FAILURE, FailureLimit
from ...measure.game_loop import Fixture, ply_limit, seated
from ...measure.games import GameRow, game_series
from ...measure.ladder import Ladder
from ...measure.random_openings import random_openings
from ...statistics.scores import pair_score
from ...storage.journal import JournalOfRounds
from ...suites.suite import sound_moves
from .evaluator import Evaluator
from .results import MEASUREMENTS
from .varied_options import Values

Meeting = tuple[Values, Values | None, Sequence[str]]
"""Two sets of changes to the starting settings, and the openings. None stands for the ladder's rung."""

_ROUGH_MARGIN_ELO = 200
_POSITIONS_AT_A_TIME = 60
_FIRST_TIMEOUT = FailureLimit(timeouts=1)


class Arena:
    """The pool's first agent has the starting settings, and its last are the ladder's rungs."""

    def __init__(self, evaluator: Evaluator, pool: Pool, ceiling: float | None) -> None:
        self._evaluator, self._pool, self._ceiling = evaluator, pool, ceiling
        path = evaluator.folder.path
        self._games = path and JournalOfRounds(path / MEASUREMENTS / "strongest-games.csv", GameRow)
        self._answers = path and JournalOfRounds(path / MEASUREMENTS / "strongest-answers.csv", Answer)
        self._admitted: dict[tuple[int, int], bool] = {}
        self.forfeits = 0
        rated = Ladder(pool).rate(0, self._games, _ROUGH_MARGIN_ELO)
        rungs = filter(None, (rated.lower_rung, rated.upper_rung))
        self.rung = min(rungs, key=lambda each: abs(each.elo - rated.elo)).spec
        self._rung = max(at for at, spec in enumerate(pool.specs) if spec.text == self.rung)
        self._began = time.perf_counter()

    def spec(self, values: Values) -> AgentSpec:
        return self._pool.specs[self._agent(values)]

    def openings(self, count: int) -> list[str]:
        """Return up to this many distinct openings."""
        seed = digest("strongest", self._pool.settings.seed)
        return list(map(str, random_openings(self._pool.game, count, seed).shuffled(seed).positions))

    def scores(self, meetings: Sequence[Meeting], turn: int) -> list[list[float]]:
        """Return the first side's score in each pair of games of each meeting. `turn` picks the seeds."""
        pool, series = self._pool, []
        for one, other, openings in meetings:
            agent, opponent = self._agent(one), self._rung if other is None else self._agent(other)
            fixtures = [
                Fixture(
                    seated(agent, seat, opponent),
                    opening,
                    digest("strongest", pool.settings.seed, turn, opening, seat) % 2**32,
                    ply_limit(pool.game),
                    may_be_last=seat == 1,
                )
                for opening in openings
                for seat in (0, 1)
            ]
            each = game_series(pool, fixtures, _FIRST_TIMEOUT)
            # Every worker that takes part in a meeting must start its bots, so few do.
            share = len(fixtures) * len(meetings) // (2 * pool.workers)
            series.append(replace(each, together=max(share, 1)) if each.together == 1 and turn else each)
        pool.expect(time.perf_counter() - self._began)
        played = list(schedule(pool, "Playing games", series, self._games))
        self.forfeits += sum(row.forfeiter is not None for rows in played for row in rows)
        return [list(map(pair_score, rows[::2], rows[1::2])) for rows in played]

    def admits(self, values: Values, positions: int) -> bool:
        """Return whether the settings keep within --max-p95-ms and --max-blunders, on so many positions."""
        if (key := (agent := self._agent(values), positions)) not in self._admitted:
            self._admitted[key] = self._is_quick(agent, positions) and self._is_sound(agent, positions)
        return self._admitted[key]

    def _is_quick(self, agent: int, positions: int) -> bool:
        if (limit := self._evaluator.goals.max_p95_ms) is None:
            return True
        texts, slow = self._evaluator.split.search.texts[:positions], 0
        # The first few positions are enough to rule out an agent that is far too slow.
        for part in np.split(np.array(texts, object), [len(texts) // 20 + 1, _POSITIONS_AT_A_TIME]):
            answers = ask(self._pool, agent, part.tolist(), self._answers, FIRST_FAILURE)
            slow += sum((each.ms or 0) > limit for each in answers)
            if slow > len(texts) / 20 or not all(each.is_ok for each in answers):
                return False
        return True

    def _is_sound(self, agent: int, positions: int) -> bool:
        if self._ceiling is None:
            return True
        suite = self._evaluator.tactics
        answers = ask(self._pool, agent, texts := suite.texts[:positions], self._answers, FIRST_FAILURE)
        pairs = zip(answers, suite.solutions, strict=False)
        sound = sum(answer.is_ok and answer.move in sound_moves(solution) for answer, solution in pairs)
        return len(texts) - sound <= self._ceiling * len(texts)

    def _agent(self, values: Values) -> int:
        return self._pool.variant(values) if values else 0
