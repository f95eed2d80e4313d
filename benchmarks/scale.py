"""Whole commands: the harness's own cost, a second worker's gain, and growth to a million moves."""

import contextlib
import subprocess
import sys
import tempfile
import time

import psutil
from scoreboard import figure, seconds

from plymark.bench import run

ALL = 63_806


def command(*args: str, game: str = "shift-three") -> tuple[float, float]:
    """The seconds that `plymark run` takes, and the most MB that one of its processes holds."""
    with tempfile.TemporaryDirectory() as folder:
        began, peak = time.perf_counter(), 0
        line = [sys.executable, "-m", "plymark.cli", "run", game, *args]
        main = psutil.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while main.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, *(process.memory_info().rss for process in (main, *main.children())))
            time.sleep(0.1)
        if main.returncode:
            sys.exit(f"{' '.join(line)} failed.")
        return time.perf_counter() - began, peak / 1e6


def harness_cost() -> None:
    """What one more move costs beyond the agent's own time: seeding, grading, storing and summing up."""
    outside = []
    for count in (1, 5):
        began = time.perf_counter()
        result = run(
            "shift-three", {str(n): "negamax:depth=1" for n in range(count)}, positions=40_000, jobs=1
        )
        outside.append(time.perf_counter() - began - result.moves["ms"].sum() / 1000)
    figure("harness cost a move, built-in agent", 1e6 * (outside[1] - outside[0]) / 160_000, "us", at_most=50)


def second_worker() -> None:
    """On a run whose time is in its searches, and not in a million rows."""
    command("-a", "negamax", "--positions", "1", game="connect-four")
    deep = ("-a", "negamax:depth=14..17", "--positions", "all", "--jobs")
    one, two = (command(*deep, jobs, game="connect-four")[0] for jobs in "12")
    figure("Connect Four, depths 14 to 17 on 3,000 positions, 1 worker", one, "s")
    figure("two workers: times faster than one", one / two, "x", at_least=1.7)


def main() -> None:
    command()
    figure("the default study, whole command", seconds(command, 3), "s")
    run("shift-three", "negamax:depth=1", positions=10, jobs=1)
    harness_cost()
    second_worker()

    census = ("-a", "negamax:depth=2..20", "--positions")
    one, _ = command(*census, "all", "--jobs", "1")
    two, memory = command(*census, "all", "--jobs", "2")
    quarter, _ = command(*census, str(ALL // 4), "--jobs", "2")
    figure(f"depths 2 to 20 on all positions ({19 * ALL:,} moves), 1 worker", one, "s")
    figure("the same, 2 workers", two, "s")
    figure("two workers: times faster than one", one / two, "x", at_least=1.7)
    figure("most memory in one process", memory, "MB", at_most=1000)
    figure("time for all positions over time for a quarter", two / quarter, "x", at_most=4.4)


if __name__ == "__main__":
    main()
