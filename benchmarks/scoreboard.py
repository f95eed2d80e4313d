"""How every benchmark times its work and prints its figures."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Callable

import psutil


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the least wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the processor time of a call, with that of child processes. Other programs hardly change it."""

    def used() -> float:
        own = psutil.Process()
        return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))

    began = used()
    work()
    return used() - began


def command_cost(
    *args: str, folder: str | None = None, env: dict[str, str] | None = None
) -> tuple[float, float]:
    """Return the seconds that a `plymark` command takes, and the most MB that one of its processes holds."""
    began, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "plymark.cli", *args]
    main = psutil.Popen(line, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while main.returncode is None:
        with contextlib.suppress(psutil.Error):
            family = (main, *main.children(recursive=True))
            peak = max(peak, *(process.memory_info().rss for process in family))
            main.wait(0.25)
    if main.returncode:
        sys.exit(f"{' '.join(line)} failed.")
    return time.perf_counter() - began, peak / 1e6


def figure(
    name: str, value: float, unit: str = "", *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Print one figure, and whether it meets its target if it has one."""
    target = ""
    if at_least is not None:
        target = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{name:<62}{value:>10.4g} {unit:<4} {target}", flush=True)
