"""Measure an agent's strength and cost for the search, each once and only when needed."""

import collections
import contextlib
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from ....agents.builtin.distributions import distributions, why_inexact
from ....agents.seeding import digest
from ....agents.specs.spec import AgentSpec
from ....agents.weakening import softmax
from ....engine.feedback import log
from ....engine.game import Game
from ....oracle.protocol import Solution
from ...job import Job
from ...measure.answers import Answer, ask
from ...measure.failure_limit import NO_LIMIT
from ...measure.games import GameRow
from ...measure.ladder import Ladder, LadderRating, rung_specs
from ...measure.matches.bot_moves import BotMoves, InexactError, check_askable
from ...measure.matches.scores import Score, mean_score
from ...settings import Settings
from ...statistics.rates import Rate, rate
from ...storage.folder import Folder
from ...storage.journal import Journal, JournalOfRounds, Row
from ...suites.grading.moves import MoveRow, Moves, grade, grade_answers
from ...suites.grading.summary import AgentSummary, blunders, summarise
from ...suites.own_games import OwnGame, own_games
from ...suites.suite import Suite, allows_blunder, sound_moves
from .census import Census
from .goals import Goals
from .results import MEASUREMENTS, Failed, TuningManifest
from .suite_split import TACTICS_POSITIONS, SuiteSplit, lacks_tactics, tactics_suite

_COST_POSITIONS = 300
# Unless told to, we ask a bot about a whole move table only if that takes no more of its time than this.
_TABLE_MS = 10_000

Key = tuple[Any, ...]
Unit = Literal["games", "moves"]


@dataclass(eq=False)
class Evaluator:
    """Keeps a journal of each measurement, so that a resumed tuning does not ask again."""

    job: Job
    goals: Goals
    versus: AgentSpec
    split: SuiteSplit
    folder: Folder[TuningManifest]
    _costs: dict[Key, tuple[AgentSpec, AgentSummary]] = field(default_factory=dict)
    _strengths: dict[Key, float] = field(default_factory=dict)
    _rates: dict[Key, float] = field(default_factory=dict)
    _scores: dict[Key, Score] = field(default_factory=dict)
    _move_scores: dict[Key, list[Mapping[str, float] | None]] = field(default_factory=dict)
    _is_tabulated: dict[Key, bool] = field(default_factory=dict)
    _blunders: dict[Key, Rate] = field(default_factory=dict)
    _own_games: dict[Key, tuple[AgentSummary, Rate]] = field(default_factory=dict)
    _failed: collections.Counter[tuple[str, bool, Unit]] = field(default_factory=collections.Counter)

    @property
    def game(self) -> Game:
        return self.job.game

    @property
    def settings(self) -> Settings:
        return self.job.settings

    def cost(self, spec: AgentSpec) -> AgentSummary:
        """Return the summary of the agent without noise, on a few of the search's positions."""
        plain = _unweakened(spec)
        if agent_key(plain) not in self._costs:
            self._costs[agent_key(plain)] = spec, self._cost(plain)
        return self._costs[agent_key(plain)][1]

    def strength(self, spec: AgentSpec) -> float:
        """Return the agent's strength by the metric. It never uses the held-out positions or games."""
        if (key := agent_key(spec)) not in self._strengths:
            if self.goals.is_rating:
                self._strengths[key] = self.rating(spec, digest("search", self.settings.seed)).elo
            elif self.goals.metric == "score":
                seed = digest("search", self.settings.seed) if self.plays_games(spec) else None
                self._strengths[key] = self.score(spec, seed).score
            elif self.split.own:
                self._strengths[key] = getattr(self._in_own_games(spec)[0], self.goals.metric).rate or 0.0
            elif self.has_exact_rates(spec):
                self._strengths[key] = self.census.rate(spec, self.goals.metric) or 0.0
            else:
                by_chance = self._guarded_rate if spec.guards_noise else self._counted.random_rate
                self._strengths[key] = (1 - spec.noise) * self._own_rate(spec) + spec.noise * by_chance
        return self._strengths[key]

    def rating(self, spec: AgentSpec, seed: int) -> LadderRating:
        """Rate the agent on the game's ladder, to within the tolerance."""
        journal = self._journal("rating", GameRow, [spec], seed)
        with self.job.pool([spec, *rung_specs(self.game)]) as pool:
            rounds = journal and JournalOfRounds(journal.path, GameRow)
            found = Ladder(pool).rate(0, rounds, self.goals.tolerance, seed)
        self.note_failures(spec, "games", found.forfeits)
        return found

    def blunders(self, spec: AgentSpec) -> float:
        """Return the blunder rate: exact, or the top of its interval if a sampled agent blundered."""
        if self.has_exact_rates(spec):
            return self.census.rate(spec, "blunders") or 0.0
        if self.split.own:
            share = self._in_own_games(spec)[1]
            return (share.high or 0.0) if share.count else 0.0
        own = 0.0
        if not spec.guards_temperature and len(suite := self.tactics):
            plain = replace(spec, noise=0.0)
            if (key := agent_key(plain)) not in self._blunders:
                [moves] = self.moves("blunders", [plain], suite)
                self.note_failures(spec, "moves", int(moves.failed.sum()))
                self._blunders[key] = blunder_rate(suite, moves)
            own = (self._blunders[key].high or 0.0) if self._blunders[key].count else 0.0
        return (1 - spec.noise) * own + spec.noise * (0.0 if spec.guard else self._random_blunders)

    def note_failures(self, spec: AgentSpec, unit: Unit, count: int) -> None:
        is_versus = spec is self.versus
        plain = spec if is_versus else replace(spec, noise=0.0, temperature=0.0)
        self._failed[plain.text, is_versus, unit] += count

    def failed(self) -> list[Failed]:
        return [Failed(*who, count) for who, count in self._failed.items() if count]

    def slack(self, spec: AgentSpec) -> float:
        """Return how near a target counts as on it. For sampled games, at least half a standard error."""
        if self.goals.is_rating:
            return self.goals.tolerance / 2
        error = 0.25 / math.sqrt(2 * self.goals.games) if self.plays_games(spec) else 0.0
        return max(self.goals.tolerance, error)

    def plays_games(self, spec: AgentSpec) -> bool:
        """Return whether the agent's strength comes from sampled games."""
        is_scored = self.goals.metric == "score"
        return self.goals.is_rating or (is_scored and not self._has_exact_games((spec, self.versus)))

    def has_exact_rates(self, spec: AgentSpec) -> bool:
        return self.split.whole and self._is_known(spec)

    def score(self, spec: AgentSpec, seed: int | None = None, versus: AgentSpec | None = None) -> Score:
        pair = spec, versus or self.versus
        settings = self.settings if seed is None else replace(self.settings, seed=seed)
        key = (*map(agent_key, pair), settings.seed)
        if key not in self._scores and self._has_exact_games(pair):
            # A bot can still fail at a later ply than the first at which a position arises.
            with contextlib.suppress(InexactError):
                self._scores[key] = mean_score(self.game, settings, pair, bots=self._bots)
        if key not in self._scores:
            journal = self._journal("games", GameRow, pair, settings.seed)
            self._scores[key] = score = mean_score(self.game, settings, pair, self.goals.games, journal)
            for each, count in zip(pair, (score.failures, score.versus_failures), strict=True):
                self.note_failures(each, "games", count)
        return self._scores[key]

    def moves(self, purpose: str, specs: Sequence[AgentSpec], suite: Suite) -> list[Moves]:
        with self.job.pool(specs) as pool:
            return grade(pool, suite, self._journal(purpose, MoveRow, specs))

    def measured(self) -> list[tuple[AgentSpec, float | None, AgentSummary]]:
        """Return each agent whose cost was measured, with its strength if that was too."""
        return [(spec, self._strengths.get(agent_key(spec)), cost) for spec, cost in self._costs.values()]

    @functools.cached_property
    def census(self) -> Census:
        return Census(self.game, self._bots)

    @functools.cached_property
    def _bots(self) -> BotMoves:
        return BotMoves(self.game, self.settings)

    def _has_exact_games(self, pair: Sequence[AgentSpec]) -> bool:
        return all(self._is_known(spec) and not self._bots.may_keep_state(spec) for spec in pair)

    def _is_known(self, spec: AgentSpec) -> bool:
        """Return whether the probability of each of its moves is known. A user's bot is asked for that."""
        if not spec.is_bot or not self.game.has_table() or self.split.own:
            return not why_inexact(spec, self.game)
        if (key := agent_key(plain := _unweakened(spec))) not in self._is_tabulated:
            self._is_tabulated[key] = self._tabulate(plain)
        return self._is_tabulated[key]

    def _tabulate(self, bot: AgentSpec) -> bool:
        try:
            check_askable(bot, self.game)
            if not self._may_ask_everywhere(bot):
                return False
            self._bots.ask_everywhere(bot, self._journal("table", Answer, [bot]))
        except InexactError as error:
            log.info(f"The figures of {bot.text} are sampled: {error.why}.")
            return False
        figures = "rates" if self._bots.may_keep_state(bot) else "figures"
        log.info(
            f"The {figures} of {bot.text} are exact. That assumes it is deterministic, as it was in a test."
        )
        return True

    def _may_ask_everywhere(self, bot: AgentSpec) -> bool:
        if (asked := self.folder.manifest.request.get("positions")) is not None or not self.split.whole:
            return self.split.whole and asked == "all"
        if self.split.search.census and self.goals.metric != "score":
            return True
        _, cost = self._costs.get(agent_key(bot)) or (bot, self._cost(bot))
        if (ms := cost.ms.mean * len(distributions(self.game).table.reachable_live)) > _TABLE_MS:
            log.info(
                f"The figures of {bot.text} are sampled. If it is deterministic, --positions all makes "
                f"them exact, in about {ms / 1000:,.0f} s of its time."
            )
        return ms <= _TABLE_MS

    def _in_own_games(self, spec: AgentSpec) -> tuple[AgentSummary, Rate]:
        """Return the agent's summary and its share of blunders, in other games than the held-out ones."""
        if (key := agent_key(spec)) not in self._own_games:
            journal, seed = self._journal("own", OwnGame, [spec]), digest("search", self.settings.seed)
            with self.job.pool([spec]) as pool:
                suite, answers = own_games(pool, 0, self.split.own, journal, seed)
            moves = grade_answers(spec.label, suite, answers)
            self._own_games[key] = summarise(spec.label, spec.text, moves, suite), blunder_rate(suite, moves)
        return self._own_games[key]

    def _cost(self, plain: AgentSpec) -> AgentSummary:
        if self.split.own:
            return self._in_own_games(plain)[0]
        few = self.split.search.part(range(min(len(self.split.search), _COST_POSITIONS)))
        return self._summary("cost", plain, few)

    def _own_rate(self, spec: AgentSpec) -> float:
        """Return the rate without noise. One pass over the positions serves every noise and temperature."""
        plain = _unweakened(spec)
        if spec.temperature:
            solutions = self._counted.solutions
            allowed = self._sound if spec.guards_temperature else [list(each.moves) for each in solutions]
            scored = zip(solutions, allowed, self._scores_of_moves(plain), strict=True)
            return fmean(_chance_of_optimal(*each, spec.temperature) for each in scored)
        if agent_key(plain) not in self._rates:
            summary = self._summary("search", plain, self.split.search)
            self.note_failures(spec, "moves", summary.failures)
            self._rates[agent_key(plain)] = getattr(summary, self.goals.metric).rate
        return self._rates[agent_key(plain)]

    def _summary(self, purpose: str, spec: AgentSpec, suite: Suite) -> AgentSummary:
        return summarise(spec.label, spec.text, self.moves(purpose, [spec], suite)[0], suite)

    def _scores_of_moves(self, spec: AgentSpec) -> list[Mapping[str, float] | None]:
        if agent_key(spec) not in self._move_scores:
            journal = self._journal("scores", Answer, [spec])
            with self.job.pool([spec]) as pool:
                answers = ask(pool, 0, self._counted.texts, journal, NO_LIMIT, "Scoring")
            self._move_scores[agent_key(spec)] = [answer.scores for answer in answers]
            self.note_failures(spec, "moves", self._move_scores[agent_key(spec)].count(None))
        return self._move_scores[agent_key(spec)]

    def _journal(
        self, purpose: str, row: type[Row], specs: Sequence[AgentSpec], seed: int = 0
    ) -> Journal[Row] | None:
        name = digest(seed, *((spec.label, spec.text) for spec in specs)) >> 64
        return self.folder.journal(f"{MEASUREMENTS}/{purpose}-{name:016x}.csv", row)

    @functools.cached_property
    def _counted(self) -> Suite:
        """Return the positions that the metric is a share of."""
        suite = self.split.search
        return suite.part(suite.decisive.nonzero()[0].tolist()) if self.goals.metric == "decisive" else suite

    @functools.cached_property
    def _sound(self) -> list[list[str]]:
        return [sound_moves(solution) for solution in self._counted.solutions]

    @functools.cached_property
    def _guarded_rate(self) -> float:
        """Return the optimal-move rate of a random move that is not a blunder."""
        pairs = zip(self._counted.solutions, self._sound, strict=True)
        return fmean(_chance_of_optimal(solution, sound, {}, 1) for solution, sound in pairs)

    @functools.cached_property
    def tactics(self) -> Suite:
        """Return the search's positions that allow a blunder."""
        if lacks_tactics(suite := self.split.search, has_ceiling=True):
            suite = tactics_suite(self.game, TACTICS_POSITIONS, digest("search", self.settings.seed))
        return suite.part([at for at, solution in enumerate(suite.solutions) if allows_blunder(solution)])

    @functools.cached_property
    def _random_blunders(self) -> float:
        return fmean([1 - len(sound_moves(each)) / len(each.moves) for each in self.tactics.solutions] or [0])


def blunder_rate(suite: Suite, moves: Moves) -> Rate:
    """Return the share of blunders where one is possible. A failed move counts as one."""
    return rate(sum(map(len, blunders(moves, suite))), sum(map(len, suite.tactics)))


def _unweakened(spec: AgentSpec) -> AgentSpec:
    """Return the agent that searches alike on every move. Any temperature costs the same."""
    return replace(spec, noise=0.0, temperature=float(spec.temperature > 0), guard=None)


def agent_key(spec: AgentSpec) -> Key:
    """Return a key that is equal for agents that play alike, whatever their labels."""
    if spec.noise == 1:
        return "random", spec.guards_noise
    options = repr(sorted(spec.options.items()))
    weakening = spec.noise, spec.temperature, spec.guards_noise, spec.guards_temperature
    return spec.kind, repr(spec.target), spec.name, spec.folder, options, *weakening


def _chance_of_optimal(
    solution: Solution, moves: Sequence[str], scores: Mapping[str, float] | None, temperature: float
) -> float:
    if scores is None:
        return 0.0
    chances = zip(moves, softmax(scores, moves, temperature), strict=True)
    return sum(chance for move, chance in chances if solution.moves[move].value == solution.value)
