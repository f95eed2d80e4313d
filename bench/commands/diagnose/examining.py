"""One bot's examination: what it is asked, in what order, and which findings stand."""

import collections
import functools
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ....agents.capabilities import capabilities
from ....agents.protocol import Status
from ....agents.seeding import digest
from ....engine.game import Game
from ...checks.finding import Cause, Finding, Kind, Level, bug_if
from ...checks.statefulness import Memory, Sign, find_memory
from ...execution.pool import Pool
from ...measure.answers import Answer, Question, ask
from ...measure.failure_limit import FailureLimit
from ...measure.games import GameRow, SeatGame
from ...measure.truth import Truth, solver
from ...statistics.rates import rate
from ...storage.folder import Folder
from ...storage.journal import Journal, Row
from ...storage.manifest import DIAGNOSIS
from . import finishing
from .blind_spots import blind_spots, share_in_spot
from .cases import USUAL_HORIZON, Case, has_suite, searched_again
from .explaining import explained
from .failures import failures
from .games import DEEPEST_OPPONENT, play_from
from .missing import below_random, missed
from .networks import of_a_policy
from .results import AgentDiagnosis, DiagnosisManifest, ListedAnswer
from .shifts import shifted
from .strength import strength
from .trials import (
    BEYOND,
    Retries,
    Task,
    Trial,
    Turn,
    graded,
    habits,
    is_unsettled,
    misses,
    shown_horizon,
    trials_of,
)
from .versions import disagreements

# Shares of the calls that a diagnosis may make.
_GAMES, _FEW_GAMES, _PLAY_OUTS, _RETRIES = 0.24, 0.04, 0.08, 0.06
_OPENINGS, _LONGEST_GAME = 40, 150
_SEEDS, _SETTLED, _SETTLING_EFFORT, _USUAL_DEPTH = 6, 30, 50, 4
_MOST_SEEDS = 30
_SHALLOW, _DEEPER, _DEEPER_EFFORT = 3, 100, 10
# Timeouts count even when they are not in a row: a hang in each lost position would take hours.
_LIMIT = FailureLimit(timeouts=10)


@dataclass(frozen=True)
class Plan:
    """What the examinations of one diagnosis share. The pool ends with the agents of `games.opponents`."""

    pool: Pool
    folder: Folder[DiagnosisManifest]
    cases: Sequence[Case]
    calls: int
    is_listed: bool
    against: int | None

    def journal(self, name: str, row: type[Row]) -> Journal[Row] | None:
        return self.folder.journal(f"{DIAGNOSIS.tables[0]}/{name}.csv", row)

    @functools.cached_property
    def deeper(self) -> dict[Case, Case]:
        """Where no suite tells of deeper tactics, the likeliest positions get a longer search."""
        sharp = [
            case for case in self.cases if (case.is_sharp or self.is_listed) and not case.truth.reaches(6)
        ]
        chosen = sharp[:_DEEPER] if self.is_listed or not has_suite(self.pool.game) else []
        return searched_again(self.pool, chosen, self.journal("deeper", Truth), _DEEPER_EFFORT, 0, last=False)

    def answers_by_text(self, agent: int, texts: Sequence[str], name: str) -> dict[str, Answer]:
        found = ask(self.pool, agent, texts, self.journal(name, Answer), _LIMIT)
        return {answer.position: answer for answer in found if answer.is_ok}


def examine(plan: Plan, agent: int, theirs: dict[str, Answer]) -> AgentDiagnosis:
    """`theirs` are the answers of the version that it is held against."""
    return _Examination(plan, agent).run(theirs)


class _Examination:
    def __init__(self, plan: Plan, agent: int) -> None:
        self._plan, self._agent, self._pool, self._game = plan, agent, plan.pool, plan.pool.game
        self._stated = capabilities(plan.pool.specs[agent])
        self._games = 0

    def run(self, theirs: dict[str, Answer]) -> AgentDiagnosis:
        plan, game = self._plan, self._game
        given = self._ask("positions", [case.text for case in plan.cases])
        depths = [self._stated.horizon(answer.depth) for answer in given if answer.is_ok]
        depth = statistics.median_low(filter(None, depths)) if any(depths) else None
        turns = self._settled(list(zip(plan.cases, given, strict=False)), depth)
        trials, habit = trials_of(turns, self._stated), habits(turns)
        retries = self._retries(turns, trials)
        found = [
            *shifted(turns),
            *failures(game, turns, retries),
            *blind_spots(game, trials, retries, habit),
            *below_random([*(each for each in trials if each.task is not Task.DEEP), *graded(turns)], habit),
            *missed(trials, retries, habit),
        ]
        if plan.against is not None:
            other = self._pool.specs[plan.against]
            found += disagreements(turns, theirs, other.label, (self._stated, capabilities(other)))
        is_late = sum(answer.status is Status.TIMEOUT for answer in given) > len(given) / 20
        if len(given) == len(plan.cases):
            found += self._in_games(turns, depth, any(each.kind is Kind.FAILED_MOVE for each in found))
        if not plan.is_listed and not is_late:
            found += self._memory(turns)
        if not depth and all(answer.by_policy for answer in given if answer.is_ok):
            found = list(of_a_policy(found))
        found = explained(found, functools.partial(share_in_spot, game, trials))
        wins, blocks = ([trial for trial in trials if trial.task is task] for task in (Task.WIN, Task.BLOCK))
        return AgentDiagnosis(
            agent=self._pool.specs[self._agent].label,
            findings=[_drawn(game, finding) for finding in found],
            calls=self._pool.calls[self._agent],
            asked=len(given),
            games=self._games,
            stated_depth=depth,
            sees=shown_horizon(turns),
            missed_wins=rate(len(misses(wins)), len(wins)),
            missed_blocks=rate(len(misses(blocks)), len(blocks)),
            answers=[ListedAnswer(each.position, each.move, each.status) for each in given if plan.is_listed],
        )

    def _journal(self, name: str, row: type[Row]) -> Journal[Row] | None:
        return self._plan.journal(f"{self._agent + 1}-{name}", row)

    def _ask(self, name: str, texts: Sequence[str], seeds: int = 0) -> list[Answer]:
        """Ask about each position, or with `seeds`, about each under so many other seeds."""
        seed, shifts = self._pool.settings.seed, range(1, seeds + 1) if seeds else [0]
        questions = [Question(text, digest(seed + shift, text)) for shift in shifts for text in texts]
        return ask(self._pool, self._agent, questions, self._journal(name, Answer), _LIMIT)

    def _settled(self, turns: list[Turn], depth: int | None) -> list[Turn]:
        """With a longer search of the smallest positions where its move looks wrong."""
        if depth and depth > _SHALLOW:
            turns = [(self._plan.deeper.get(case, case), answer) for case, answer in turns]
        depth = depth or _USUAL_DEPTH
        doubtful = [turn for turn in turns if is_unsettled(*turn, depth)]
        doubtful.sort(key=lambda turn: turn[0].size)
        # Those that are no blunder may be few, and would be crowded out.
        sorts = (
            [case for case, answer in doubtful if (answer.move in case.sound) is sort]
            for sort in (True, False)
        )
        cases = [case for each in sorts for case in each[:_SETTLED]]
        journal = self._journal("settled", Truth)
        settled = searched_again(self._pool, cases, journal, _SETTLING_EFFORT, depth + BEYOND, last=True)
        return [(settled.get(case, case), answer) for case, answer in turns]

    def _retries(self, turns: Sequence[Turn], trials: Sequence[Trial]) -> Retries:
        """Some misses of each sort are asked again under other seeds, and two timeouts once."""
        count = max(2, int(self._plan.calls * _RETRIES / _SEEDS / len(Task)))
        made = sorted((trial for trial in trials if trial.missed), key=lambda trial: not trial.is_claimed)
        texts = [
            text for task in Task for text in [each.case.text for each in made if each.task is task][:count]
        ]
        late = sorted(
            (case for case, each in turns if each.status is Status.TIMEOUT), key=lambda case: case.size
        )
        texts = list(dict.fromkeys(texts))
        # Few misses need more tries each, to tell them from noise.
        seeds = min(_MOST_SEEDS, count * len(Task) * _SEEDS // max(1, len(texts)))
        retries = collections.defaultdict(list)
        for answer in (
            *self._ask("again", texts, seeds),
            *self._ask("late", [case.text for case in late[:2]]),
        ):
            retries[answer.position].append(answer)
        return retries

    def _memory(self, turns: Sequence[Turn]) -> Iterator[Finding]:
        texts = [case.text for case, _ in turns]
        blunders = [case.text for case, answer in turns if answer.move not in case.sound][:_SETTLED]
        calls, journal = self._plan.calls - self._pool.calls[self._agent] - 1, self._journal("memory", Memory)
        memory = find_memory(self._pool, self._agent, texts, max(0, calls), journal, blunders)
        self._pool.calls[self._agent] += memory.calls
        if memory.sign is not Sign.NONE:
            shown = memory.count, memory.of, memory.position, memory.move, [memory.other_move]
            yield Finding(Kind.REMEMBERS, Level.BUG, Cause(memory.sign), *shown, alone=False)

    def _in_games(self, turns: Sequence[Turn], depth: int | None, has_failed: bool) -> Iterator[Finding]:
        plan, pool, cases = self._plan, self._pool, [case for case, _ in turns]
        defender = len(pool.specs) - 1
        won = finishing.won_starts(self._game, cases)
        rows = self._play("play-outs", defender, won, finishing.PLIES, _PLAY_OUTS)
        solve = solver(pool.here, USUAL_HORIZON)
        yield from finishing.never_finishes(self._game, rows, lambda each: Truth.of(solve(each)), depth)
        if plan.is_listed:
            return
        half = min(max(1, (depth or _USUAL_DEPTH) // 2), DEEPEST_OPPONENT)
        opponent = defender - 1 - DEEPEST_OPPONENT + half
        early = (case for case in cases if case.plies is not None)
        openings = sorted(early, key=lambda case: case.size)[:_OPENINGS]
        starts = [(case.text, player) for case in openings for player in (0, 1)]
        games = self._play("games", opponent, starts, _LONGEST_GAME, _GAMES if depth else _FEW_GAMES)
        if depth:
            texts = [case.text for case in cases if case.is_decisive]
            theirs = plan.answers_by_text(opponent, texts, f"{self._agent + 1}-negamax")
            yield from strength(self._game, turns, theirs, games, half)
        if not has_failed and (failed := [each.failure for each in (*rows, *games) if each.failure]):
            yield self._failed_game(failed)

    def _play(
        self, name: str, opponent: int, starts: Sequence[tuple[str, int]], plies: int, share: float
    ) -> list[SeatGame]:
        calls, journal = int(self._plan.calls * share), self._journal(name, GameRow)
        rows = play_from(self._pool, self._agent, opponent, starts, min(plies, calls), calls, journal)
        self._games += len(rows)
        return rows

    def _failed_game(self, failed: Sequence[Answer]) -> Finding:
        row = min(failed, key=lambda row: (row.status is Status.TIMEOUT, len(row.position)))
        [again] = self._ask("failed", [row.position])
        is_sure = row.status is not Status.TIMEOUT or not again.is_ok
        return Finding(
            Kind.FAILED_MOVE,
            bug_if(is_sure),
            Cause.SLOW if not is_sure else Cause.IN_GAMES if again.is_ok else Cause.SCATTERED,
            len(failed),
            self._games,
            row.position,
            row.move if again.is_ok else again.move,
            about="games",
            detail=row.detail,
            alone=not again.is_ok,
        )


def _drawn(game: Game, finding: Finding) -> Finding:
    """So that a report needs no game."""
    position = game.read(finding.position)
    board = {"drawing": game.draw(position)} if game.draw else {"diagram": game.diagram(position)}
    others = [move for move in position.moves() if move not in finding.right]
    wrong = others if len(others) < len(finding.right) else []
    return replace(finding, wrong=wrong, mover=game.sides[position.player], **board)
