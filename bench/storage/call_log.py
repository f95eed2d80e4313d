"""What a job's folder keeps of the calls to its bots: their count, and each reply that was paid for."""

import dataclasses
from typing import Any

import msgspec
from msgspec import Struct

from ...agents.bots.calls import Calls, Key
from ...agents.protocol import Reply
from .journal import Journal
from .manifest import Usage

CALLS = "paid-calls.csv"


class CallRow(Struct):
    game: str
    agent: str
    position: str
    seed: str
    reply: dict[str, Any]


def keep_replies(calls: Calls, journal: Journal[CallRow] | None) -> None:
    """Load the replies that the journal holds, and have each new one added to it as it arrives."""

    def store(key: Key, reply: Reply) -> None:
        if journal:
            if not journal.path.exists():
                journal.cut()
            journal.append([CallRow(*key, dataclasses.asdict(reply))])

    calls.store = store
    if journal and journal.path.exists():
        for row in journal.recover():
            key = row.game, row.agent, row.position, row.seed
            calls.paid.setdefault(key, []).append(msgspec.convert(row.reply, Reply))
        journal.cut()


def resume_count(calls: Calls, stored: dict[str, Usage]) -> None:
    """Add the calls from before a resume. After a kill, the stored replies tell more than the manifest."""
    replies = [(label, reply) for (_, label, *_), its in calls.paid.items() for reply in its]
    earlier = [(label, each.calls, each.totals) for label, each in stored.items()]
    if len(replies) > sum(count for _, count, _ in earlier):
        earlier = [(label, 1, reply.notes) for label, reply in replies]
    for label, count, notes in earlier:
        calls.add(label, count, notes)
        calls.earlier += count


def usage_of(calls: Calls) -> dict[str, Usage]:
    totals = sorted(calls.totals.items())
    return {
        label: Usage(count, {key: total for (its, key), total in totals if its == label})
        for label, count in sorted(calls.made.items())
    }
