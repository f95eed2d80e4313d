"""Find the probabilities of a deterministic bot's moves in a move table, by asking it.

A bot may look at the move cap's clock, and asking every position at every ply would cost dozens of times
more. So an answer stands for its position at later plies only while a test holds: at each ply the likeliest
positions are asked again, and from the first ply at which one differs, all are.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....agents.builtin.distributions import Chances, distributions, why_inexact
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....engine.position import Position, plies_left
from ...execution.pool import Pool, open_pool
from ...settings import Settings
from ...storage.journal import Journal
from ..answer_cache import AnswerCache, why_not_deterministic
from ..answers import Answer, ask
from ..failure_limit import FIRST_FAILURE

_POSITIONS_ASKED_AGAIN = 200


class InexactError(PlymarkError):
    def __init__(self, why: str) -> None:
        super().__init__(f"This match cannot be exact: {why}. Use --games N to sample it.")
        self.why = why


def check_askable(spec: AgentSpec, game: Game) -> None:
    """Refuse an agent whose chances cannot be known, as far as its spec tells."""
    if not spec.is_bot or not game.has_table():
        if why := why_inexact(spec, game):
            raise InexactError(why)
    elif spec.temperature:
        raise InexactError(f"{spec.label} has a temperature, and only a bot's noise can be computed exactly")


@dataclass
class _Known:
    """One bot's answers, each as an edge. With no move cap, every clock is 0."""

    earliest: np.ndarray
    """For each position, its answer with the most plies left; -1 if it has none."""
    clock: np.ndarray
    """The plies that were left at that answer."""
    by_clock: dict[int, AnswerCache[int, int]] = field(default_factory=dict)
    """For each count of plies left, the answers by the index of their position."""
    minds_clock: int = -1
    """The most plies left at which it was seen to change an answer."""
    may_keep_state: bool = False


class BotMoves:
    """What bots have answered so far. All that differ only in their noise share their answers."""

    def __init__(
        self, game: Game, settings: Settings, journal: Callable[[], Journal[Answer] | None] = lambda: None
    ) -> None:
        """`journal` is for the answers that `chances` needs. It is opened with the first of them."""
        self._game, self._settings, self._journal = game, settings, functools.cache(journal)
        self._known: dict[str, _Known] = {}
        self._specs: list[AgentSpec] = []
        self._pool: Callable[[], Pool] | None = None

    @contextlib.contextmanager
    def asking(self, specs: Sequence[AgentSpec]) -> Iterator[None]:
        """Let the bots among these be asked, once they pass as deterministic. Each starts when needed."""
        bots = {_key(spec): replace(spec, noise=0.0, watched=True) for spec in specs if spec.is_bot}
        with contextlib.ExitStack() as stack:
            self._specs = list(bots.values())
            self._pool = pool = functools.cache(
                lambda: stack.enter_context(open_pool(self._game, self._settings, self._specs))
            )
            for agent, key in enumerate(bots):
                if key not in self._known:
                    if why := why_not_deterministic(pool(), agent):
                        raise InexactError(f"{why}, so it is not deterministic")
                    size = len(distributions(self._game).table)
                    self._known[key] = _Known(np.full(size, -1), np.full(size, -1))
            yield

    def ask_everywhere(self, spec: AgentSpec, journal: Journal[Answer] | None) -> None:
        """Ask about every reachable position, at the earliest ply that it can arise."""
        table = distributions(self._game).table
        with self.asking([spec]):
            self._ask(spec, table.position, journal, table.reachable_live.tolist())

    def earliest_chances(self, spec: AgentSpec) -> Callable[[int | None], Chances]:
        """Return the probabilities by plies left, from the answers that `ask_everywhere` got."""
        edges = self._known[_key(spec)].earliest
        return functools.partial(self._with_noise, spec, edges[edges >= 0])

    def chances(
        self, spec: AgentSpec, mass: np.ndarray, left: int | None, position: Callable[[int], Position]
    ) -> Chances:
        """Return the probability of each edge from the positions with some `mass`, where the bot moves."""
        known, clock = self._known[_key(spec)], left or 0
        needed = np.flatnonzero(mass * (spec.noise < 1))
        here = known.by_clock.setdefault(clock, AnswerCache())
        ask_about = functools.partial(self._ask, spec, position, None)
        if clock > known.minds_clock:
            has_answer = known.clock[needed] >= clock
            old = needed[has_answer]
            likeliest = old[np.argsort(-mass[old], kind="stable")[:_POSITIONS_ASKED_AGAIN]]
            here.fill([*likeliest.tolist(), *needed[~has_answer].tolist()], ask_about)
        if clock <= known.minds_clock:
            here.fill(needed.tolist(), ask_about)
        if known.may_keep_state:
            raise InexactError(
                f"{spec.label} may keep state during a game, so its answers to single positions do not "
                "give its games. Only a plain Python function can be shown to keep none"
            )
        if clock > known.minds_clock:
            return self._with_noise(spec, known.earliest[needed], left)
        return self._with_noise(spec, np.array([here[index] for index in needed.tolist()], int), left)

    def may_keep_state(self, spec: AgentSpec) -> bool:
        """Return whether a bot's answers leave that open. If so, its rates can be exact but not its games."""
        return spec.is_bot and _key(spec) in self._known and self._known[_key(spec)].may_keep_state

    def _with_noise(self, spec: AgentSpec, edges: np.ndarray, left: int | None) -> Chances:
        moves = distributions(self._game)
        own = np.zeros(len(moves.table.successor))
        own[edges] = 1
        return moves.with_noise(spec, own, left)

    def _ask(
        self,
        spec: AgentSpec,
        position: Callable[[int], Position],
        journal: Journal[Answer] | None,
        indices: list[int],
    ) -> list[int]:
        """Ask about positions of the table, remember the answers, and return them as edges."""
        assert self._pool
        positions, known = list(map(position, indices)), self._known[_key(spec)]
        agent = list(map(_key, self._specs)).index(_key(spec))
        texts, title = list(map(str, positions)), f"Asking {spec.label}"
        journal = journal or self._journal()
        rows = ask(self._pool(), agent, texts, journal, FIRST_FAILURE, title)
        if drawn := next((row for row in rows if row.drew_random), None):
            where = quoted(drawn.position)
            raise InexactError(f"{spec.label} drew a random number in {where}, so it is not deterministic")
        if not rows[-1].is_ok:
            cause = rows[-1].detail.partition("\n")[0].rstrip(".")
            raise InexactError(f"{spec.label} failed in {quoted(rows[-1].position)} ({cause})")
        if journal is None or journal.has_column("stateless"):
            known.may_keep_state |= not all(row.stateless for row in rows)
        first, edges = distributions(self._game).table.first, []
        for index, each, row in zip(indices, positions, rows, strict=True):
            edge, clock = int(first[index]) + list(each.moves()).index(row.move), plies_left(each) or 0
            edges.append(edge)
            known.by_clock.setdefault(clock, AnswerCache())[index] = edge
            if known.clock[index] >= 0 and known.earliest[index] != edge:
                known.minds_clock = max(known.minds_clock, min(clock, int(known.clock[index])))
            if clock > known.clock[index]:
                known.earliest[index], known.clock[index] = edge, clock
        return edges


def _key(spec: AgentSpec) -> str:
    return repr((spec.kind, spec.target, spec.name, spec.folder, sorted(spec.options.items())))
