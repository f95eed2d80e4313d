"""When to give up on an agent that keeps failing."""

import math
from dataclasses import dataclass

from ...agents.protocol import Status

FAILURES = [Status.ILLEGAL, Status.TIMEOUT, Status.CRASH]


@dataclass(frozen=True)
class FailureLimit:
    """The failures after which an agent is asked no more.

    Giving up turns a rate into a lower bound, so by default it comes late for failures that cost no time.
    """

    in_a_row: float = 50
    timeouts_in_a_row: float = 10
    """Timeouts with no good move between them."""
    timeouts: float = math.inf
    """Timeouts in all."""
    allowed: float = math.inf
    """Past this many failures in all, stop at the first timeout, or after 50 more quick failures."""


USUAL_LIMIT = FailureLimit()
FIRST_FAILURE = FailureLimit(in_a_row=1)
ONLY_TIMEOUTS = FailureLimit(in_a_row=math.inf)
NO_LIMIT = FailureLimit(math.inf, math.inf)


class FailureCount:
    """Counts one agent's failures against a limit."""

    def __init__(self, limit: FailureLimit) -> None:
        self._limit = limit
        self.in_a_row = self._timeouts_in_a_row = self._failures = self._timeouts = 0

    def gives_up_after(self, status: Status) -> bool:
        """Count the status of the next move or game, and return whether the limit is reached."""
        if status is Status.OK:
            self.in_a_row = self._timeouts_in_a_row = 0
            return False
        limit, is_timeout = self._limit, status is Status.TIMEOUT
        self.in_a_row += 1
        self._failures += 1
        self._timeouts_in_a_row += is_timeout
        self._timeouts += is_timeout
        return (
            self.in_a_row >= limit.in_a_row
            or self._timeouts_in_a_row >= limit.timeouts_in_a_row
            or self._timeouts >= limit.timeouts
            or self._failures > limit.allowed + (0 if is_timeout else USUAL_LIMIT.in_a_row)
        )
