"""Timing a move, and noticing when the operating system gave its core to another program meanwhile."""

import os
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SHORTEST_STALL_SECONDS = 0.00005
STALLS_LEFT_OUT_SHARE = 0.05
"""The largest share of an agent's times that `without_stalls` cuts."""
_READING_LIFETIME_SECONDS = 0.002
_WAITS_FILE = "/proc/thread-self/schedstat"
_HAS_WAITS = os.access(_WAITS_FILE, os.R_OK)
_LONGEST_REPEATED_SECONDS = 0.05
_REPEATS = 2


class Stopwatch:
    """Measures wall time, and the part of it that this thread was ready to run and had no core.

    Only Linux reports that part. A sleep, a wait for a server, and a wait for the process's own threads are
    no stalls.
    """

    def __init__(self, cpu_clock: Callable[[], float] = time.process_time) -> None:
        self._cpu_clock = cpu_clock
        self._began = self._cpu = self._waited = 0.0
        self._read_at = -float("inf")

    def start(self) -> None:
        # A reading takes longer than a quick move, so a recent one is used again.
        if time.perf_counter() - self._read_at > _READING_LIFETIME_SECONDS:
            self._read()
        self._cpu = self._cpu_clock()
        self._began = time.perf_counter()

    def stop(self) -> tuple[float, float]:
        """Return the seconds since `start`, and how many of them were stalled."""
        seconds = time.perf_counter() - self._began
        if seconds < SHORTEST_STALL_SECONDS:
            return seconds, 0.0
        if (idle := seconds - (self._cpu_clock() - self._cpu)) < SHORTEST_STALL_SECONDS:
            return seconds, 0.0
        before = self._waited
        self._read()
        stalled = min(idle, self._waited - before)
        return seconds, stalled if stalled >= SHORTEST_STALL_SECONDS else 0.0

    def _read(self) -> None:
        if _HAS_WAITS:
            file = os.open(_WAITS_FILE, os.O_RDONLY)
            try:
                self._waited = int(os.read(file, 100).split()[1]) / 1e9
            finally:
                os.close(file)
        self._read_at = time.perf_counter()


class Retimer:
    """Times a short move again if it is an agent's longest so far. This works on every system.

    Use it only where a call has no effect and does the same work each time.
    """

    def __init__(self) -> None:
        self.longest = 2 * SHORTEST_STALL_SECONDS
        """The longest time that a repeat has confirmed, in seconds."""

    def confirmed(self, seconds: float, time_again: Callable[[], float]) -> float:
        """Return the time of a move. A repeat finds the caches warm, so it counts only if it halves that."""
        for _ in range(_REPEATS):
            if not self.longest < seconds <= _LONGEST_REPEATED_SECONDS:
                return seconds
            if (again := time_again()) < seconds / 2:
                seconds = again
        self.longest = max(self.longest, seconds)
        return seconds


def without_stalls(ms: NDArray[np.float64], stalled_ms: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cut an agent's times down to the longest that it needed for a move, stalls aside. NaN stays.

    The cut is never below the p95. A bot that thinks until a set time is no quicker on a quiet machine, so
    taking its stalls off would let it pass a limit that it misses.
    """
    if not (stalled_ms > 0).any():
        return ms
    needed = np.nanmax(ms - np.nan_to_num(stalled_ms))
    return np.minimum(ms, max(needed, np.nanquantile(ms, 1 - STALLS_LEFT_OUT_SHARE, method="higher")))
