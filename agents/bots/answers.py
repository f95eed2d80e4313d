"""What a bot said, and the judging of it."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...engine.errors import quoted
from ...engine.feedback import log
from ...engine.game import Game
from ...engine.position import Position
from ...engine.printable import printable
from ..protocol import Reply, Status
from .policies import read_policy

_LONGEST_MOVE = 100
_MOVES_LISTED = 20
_LARGEST_SCORE = 1e18
"""Stands in for infinity, which a softmax cannot take."""

Request = tuple[Position, int, Sequence[str]]
"""A position, its seed and its legal moves."""


@dataclass(slots=True)
class Answer:
    """Unchecked. The hosts send these fields as JSON."""

    ms: float
    move: str = ""
    wrong: str = ""
    """Why what it returned is no move at all; `move` then shows it."""
    error: str = ""
    """What it raised."""
    scores: Any = None
    nodes: Any = None
    depth: Any = None
    warnings: Sequence[str] = ()
    policy: Any = None
    value: Any = None
    by_policy: bool = False
    """It gave a policy and no move."""
    drew_random: bool = False
    stateless: bool = False


class Judge:
    """Makes replies of one bot's answers."""

    def __init__(self, label: str, game: Game, timeout: float) -> None:
        self.warn = functools.cache(lambda message: log.warning(f"{label}: {message}"))
        """Says each message once."""
        self._game, self._timeout = game, timeout

    def reply(self, answer: Answer, position: Position, legal: Sequence[str]) -> Reply:
        """A legal move stands even if what came with it is unusable; that gets a warning."""
        reply = self._checked(answer, position, legal)
        reply.drew_random, reply.stateless = answer.drew_random, answer.stateless
        return reply

    def _checked(self, answer: Answer, position: Position, legal: Sequence[str]) -> Reply:
        for warning in answer.warnings:
            self.warn(warning)
        if answer.ms > self._timeout * 1000:
            return Reply.late(self._timeout)
        if answer.error:
            return Reply("", status=Status.CRASH, ms=answer.ms, detail=answer.error)
        policy = None if answer.policy is None else read_policy(answer.policy, self._game, position, legal)
        move, wrong = answer.move, answer.wrong
        if policy and answer.by_policy:
            move = policy.likeliest or ""
            wrong = f"It gave no move, and its policy names none. {policy.fault}" * (policy.likeliest is None)
        if wrong or move not in legal:
            cause, said = wrong or _not_legal(move, legal), " ".join(printable(move[:_LONGEST_MOVE]).split())
            return Reply(said, status=Status.ILLEGAL, ms=answer.ms, detail=cause)
        reply = Reply(move, ms=answer.ms)
        if answer.scores is not None:
            reply.scores = self._scores(answer.scores, legal)
        if policy:
            reply.policy, reply.illegal_mass = policy.chances, policy.illegal_mass
            if policy.fault:
                self.warn(policy.fault)
            if policy.chances and answer.by_policy and answer.scores is None:
                # So `temperature=1` plays the policy as it is.
                reply.scores = {move: math.log(each) for move, each in policy.chances.items() if each}
        if answer.value is not None:
            reply.value = self._value(answer.value)
        if answer.nodes is not None:
            reply.nodes = self._count("nodes", answer.nodes)
        if answer.depth is not None:
            reply.depth = self._count("depth", answer.depth)
        return reply

    def _scores(self, given: Any, legal: Sequence[str]) -> dict[str, float] | None:
        scores = {}
        if isinstance(given, dict):
            for move in legal:
                if not math.isnan(score := number(given.get(move))):
                    scores[move] = max(-_LARGEST_SCORE, min(score, _LARGEST_SCORE))
        if not isinstance(given, dict) or len(scores) < len(given):
            self.warn("`scores` must map legal moves to numbers; the rest is ignored.")
        return scores or None

    def _value(self, given: Any) -> float | None:
        if -1 <= (value := number(given)) <= 1:
            return value
        self.warn("`value` must be a number from -1 to 1, for the side to move. Any other is not graded.")
        return None

    def _count(self, name: str, given: Any) -> int | None:
        if 0 <= (count := number(given)) < 2**63:
            return int(count)
        self.warn(f"`{name}` must be a count, and is ignored.")
        return None


def _not_legal(move: str, legal: Sequence[str]) -> str:
    listed = ", ".join(map(repr, legal[:_MOVES_LISTED])) + (", …" if len(legal) > _MOVES_LISTED else "")
    return f"It played {quoted(move)}. The legal moves are {listed}."


def number(given: Any) -> float:
    try:
        return float(given)  # JavaScript sends infinities as text.
    except (TypeError, ValueError, OverflowError):
        return math.nan
