"""Checks what a bot sent back, and makes a Reply of it."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

from ...engine.errors import PlymarkError, quoted
from ...engine.feedback import log
from ...engine.game import Game
from ...engine.position import Position
from ...engine.printable import printable
from ...engine.private_paths import without_private_folders
from ...engine.redaction import hide_settings, hide_values
from ..kinds.replies import LONGEST_NOTE_CHARS, MOST_NOTES, RawReply, number, shortened
from ..protocol import Notes, Reply, Status
from ..specs.secret_options import secrets_in_environment
from ..specs.spec import AgentSpec
from .calls import NoAnswerError, current_calls
from .policies import read_policy

_LONGEST_MOVE_CHARS = 100
_LONGEST_KEY_CHARS = 60
_MOVES_LISTED = 20
_LARGEST_SCORE = 1e18
"""This replaces infinity, which a softmax cannot take."""


class Judge:
    """Checks the replies of one bot."""

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self._secrets, self._folder = spec.secrets | secrets_in_environment(), spec.folder
        self.warn = functools.cache(lambda message: log.warning(f"{spec.label}: {self.shareable(message)}"))
        """Logs a warning, unless it was logged before."""
        self._game, self._timeout, self._label = game, timeout, spec.label

    def shareable(self, text: str) -> str:
        """Return a bot's error or output without its secrets, the user's folders or escape codes."""
        text = hide_settings(hide_values(text, self._secrets))
        return without_private_folders(printable(text), self._folder)

    def reply(self, raw: RawReply, position: Position, legal: Sequence[str]) -> Reply:
        """Return the checked reply. A legal move counts even if its other fields are bad, with a warning."""
        reply = self._checked(raw, position, legal)
        reply.drew_random, reply.stateless = raw.drew_random, raw.stateless
        reply.notes = self.count(1, raw.notes)
        return reply

    def count(self, calls: int, given_notes: Any = None) -> Notes | None:
        """Count calls of the bot, and return the notes of its answer as they are stored."""
        notes = given_notes and {
            self.shareable(key)[:_LONGEST_KEY_CHARS]: self._note(value)
            for key, value in itertools.islice(given_notes.items(), MOST_NOTES)
        }
        current_calls().add(self._label, calls, notes)
        return notes or None

    def no_answer(self, cause: str) -> NoAnswerError:
        first_line = self.shareable(cause).partition("\n")[0].rstrip(".")
        return NoAnswerError(f"{self._label} cannot reach its service ({first_line}).")

    def _note(self, value: str | float) -> str | float:
        return shortened(self.shareable(value), LONGEST_NOTE_CHARS) if isinstance(value, str) else value

    def _checked(self, raw: RawReply, position: Position, legal: Sequence[str]) -> Reply:
        if raw.refusal:
            raise PlymarkError(f"{self._label} is not graded. {self.shareable(raw.refusal)}")
        for warning in raw.warnings:
            self.warn(warning)
        if raw.ms > self._timeout * 1000:
            return Reply.late(self._timeout)
        if raw.late:
            return Reply("", status=Status.TIMEOUT, ms=raw.ms, detail=raw.late)
        if raw.error:
            return Reply("", status=Status.CRASH, ms=raw.ms, detail=self.shareable(raw.error))
        policy = None if raw.policy is None else read_policy(raw.policy, self._game, position, legal)
        move, wrong = raw.move, raw.wrong
        if policy and raw.by_policy:
            move = policy.likeliest or ""
            wrong = (
                f"It gave no move, and its policy names none. {policy.fault}"
                if policy.likeliest is None
                else ""
            )
        if wrong or move not in legal:
            move = hide_values(move, self._secrets)
            said = " ".join(printable(move[:_LONGEST_MOVE_CHARS]).split())
            cause = self.shareable(wrong) or _not_legal(move, legal)
            return Reply(said, status=Status.ILLEGAL, ms=raw.ms, detail=cause)
        reply = Reply(move, ms=raw.ms, stalled_ms=raw.stalled_ms)
        if raw.scores is not None:
            reply.scores = self._scores(raw.scores, legal)
        if policy:
            reply.policy, reply.illegal_mass = policy.chances, policy.illegal_mass
            if policy.fault:
                self.warn(policy.fault)
            if policy.chances and raw.by_policy and raw.scores is None:
                # So `temperature=1` plays the policy as it is.
                reply.scores = {move: math.log(each) for move, each in policy.chances.items() if each}
        if raw.value is not None:
            reply.value = self._value(raw.value)
        if raw.nodes is not None:
            reply.nodes = self._count("nodes", raw.nodes)
        if raw.depth is not None:
            reply.depth = self._count("depth", raw.depth)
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
