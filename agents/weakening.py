"""Plymark's own options, which weaken any agent.

`noise` is the probability of a uniformly random move. `temperature` draws from a softmax over the agent's
scores. `guard` keeps either to the moves that are no blunder.
"""

import bisect
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from ..engine.feedback import log
from ..engine.lines import Line
from ..engine.position import Position
from .protocol import Agent, Asked, Replies, Reply, Status
from .seeding import SeededGenerator, digest, pick
from .specs.spec import AgentSpec
from .stalls import Stopwatch
from .tactics import each_sound_move, sound_moves


class Weakened:
    def __init__(self, agent: Agent, spec: AgentSpec) -> None:
        self.agent = agent
        self._spec = spec
        self._generator = SeededGenerator()
        self._stopwatch = Stopwatch(time.thread_time)

    @property
    def batches(self) -> bool:
        return self.agent.batches

    def reset(self) -> None:
        self.agent.reset()

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        ask = functools.partial(itertools.starmap, functools.partial(self.agent.choose, line=line))
        return next(self._weakened([(position, seed)], ask))

    def choose_each(self, asked: Asked) -> Replies:
        return self._weakened(asked, self.agent.choose_each)

    def choose_together(self, asked: Asked) -> Replies:
        return self._weakened(asked, self.agent.choose_together)

    def close(self) -> None:
        self.agent.close()

    def _weakened(self, asked: Asked, ask: Callable[[Asked], Iterator[Reply]]) -> Replies:
        spec = self._spec
        # Its own stream, so that the other moves are the very ones that the plain agent plays.
        seeds = [digest("weakening", seed) for _, seed in asked]
        noisy = [spec.noise and self._generator.seeded(seed).random() < spec.noise for seed in seeds]
        replies = ask([each for each, skipped in zip(asked, noisy, strict=True) if not skipped])
        for (position, _), seed, is_noise in zip(asked, seeds, noisy, strict=True):
            reply = Reply("", nodes=None if spec.is_bot else 0) if is_noise else next(replies)
            if is_noise or (spec.temperature and reply.status == Status.OK):
                reply.scores = None if is_noise else self._scores(reply, len(position.moves()))
                rng = self._generator.seeded(seed)
                self._stopwatch.start()
                rng.random()  # The draw that decided on noise.
                if reply.scores is None:
                    plain, reply.move = _at_random(position, spec.guards_noise, rng)
                else:
                    plain, reply.move = _by_scores(position, reply.scores, spec, rng)
                seconds, stalled = self._stopwatch.stop()
                reply.ms += 1000 * (seconds - stalled)
                reply.drew_random = True
                reply.guarded = plain != reply.move and plain not in sound_moves(position)
            yield reply

    def _scores(self, reply: Reply, legal: int) -> dict[str, float]:
        """Return the agent's scores. If its own move has none, that move gets the best score."""
        scores = dict(reply.scores or {})
        if self._spec.is_bot and legal > max(len(scores), 1):
            effect = "only stops its blunders" if self._spec.guards_temperature else "does nothing"
            _warn_once(
                f"{self._spec.source} scored only some moves, and temperature draws only from those."
                if len(scores) > 1
                else f"{self._spec.source} gave no scores to draw from, so temperature {effect} "
                'there. Have it return {"move": …, "scores": {MOVE: NUMBER, …}}, or use noise.'
            )
        scores.setdefault(reply.move, max(scores.values(), default=0.0))
        return scores


def softmax(scores: Mapping[str, float], moves: Sequence[str], temperature: float) -> list[float]:
    """Return the probability of each move. A move with no score gets 0, unless no move has one."""
    best = max((scores[move] for move in moves if move in scores), default=None)
    if best is None:
        return [1 / len(moves)] * len(moves)
    weights = [math.exp((scores[move] - best) / temperature) if move in scores else 0.0 for move in moves]
    total = sum(weights)
    return [weight / total for weight in weights]


def _at_random(position: Position, guard: bool, rng: np.random.Generator) -> tuple[str, str]:
    """Draw a uniformly random move. Return the move without the guard, and the move to play."""
    plain = pick(position.moves(), rng)

    def drawn(moves: Sequence[str]) -> Iterator[str]:
        yield from (move for move in moves if move == plain)
        others = [move for move in moves if move != plain]
        while others:
            yield others.pop(int(rng.integers(len(others))))

    return plain, next(each_sound_move(position, drawn)) if guard else plain


def _by_scores(
    position: Position, scores: Mapping[str, float], spec: AgentSpec, rng: np.random.Generator
) -> tuple[str, str]:
    """Draw a move by its score. Return the move without the guard, and the move to play."""

    def drawn(numbers: Iterator[float], moves: Sequence[str]) -> Iterator[str]:
        left = list(moves)
        while left:
            bounds = list(itertools.accumulate(softmax(scores, left, spec.temperature)))
            yield left.pop(bisect.bisect(bounds, next(numbers) * bounds[-1]))

    for_plain, for_guard = itertools.tee(rng.random() for _ in itertools.count())
    plain = next(drawn(for_plain, position.moves()))
    if not spec.guards_temperature:
        return plain, plain
    # Drawing again gives the same chances as leaving out the blunders first, and looks at far fewer moves.
    return plain, next(each_sound_move(position, functools.partial(drawn, for_guard)))


@functools.cache
def _warn_once(message: str) -> None:
    log.warning(message)
