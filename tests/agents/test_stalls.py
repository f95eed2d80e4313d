"""A stall by the operating system is not taken for an agent's time."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from plymark.agents.stalls import Retimer, Stopwatch, without_stalls
from plymark.bench import run
from plymark.reports.run.tables import caveats

linux_only = pytest.mark.skipif(not os.access("/proc/thread-self/schedstat", os.R_OK), reason="needs Linux")


@pytest.fixture
def shared_core():
    """This thread, and the processes that it starts, share one core with a busy program."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            yield
        finally:
            rival.kill()
            os.sched_setaffinity(0, cores)


@linux_only
def test_a_wait_for_a_core_is_a_stall_and_a_sleep_is_not(shared_core):
    stopwatch = Stopwatch(time.thread_time)
    stopwatch.start()
    until = time.thread_time() + 0.05
    while time.thread_time() < until:
        pass
    time.sleep(0.05)
    seconds, stalled = stopwatch.stop()
    assert stalled > 0.01 and seconds - stalled > 0.075


BUSY_BOTS = {
    "bot.py": "import time\ndef choose(position):\n    until = time.time() + 0.02\n"
    "    while time.time() < until: pass\n    return position.moves()[0]",
    "bot.mjs": "export function choose(position) {\n"
    "  for (const until = Date.now() + 20; Date.now() < until; );\n  return position.moves[0];\n}",
}


@linux_only
@pytest.mark.parametrize("name", BUSY_BOTS)
@pytest.mark.slow
def test_a_bots_stalls_are_stored_and_a_busy_machine_is_named(tmp_path, shared_core, name):
    if name == "bot.mjs" and not shutil.which("node"):
        pytest.skip("needs Node")
    (tmp_path / name).write_text(BUSY_BOTS[name])
    result = run("shift-three", f"{tmp_path / name}:choose", positions=10, jobs=1)
    assert result.moves["stalled_ms"].sum() > 10
    assert result.summary["median_ms"].iloc[0] > 18
    assert any("machine was busy" in each for each in caveats(result))


def test_only_a_record_is_timed_again_and_only_a_much_quicker_repeat_counts():
    retimer = Retimer()
    assert retimer.confirmed(0.010, iter([0.009, 0.0003]).__next__) == 0.0003
    assert retimer.confirmed(0.0005, lambda: 0.0004) == 0.0005
    assert [retimer.confirmed(seconds, pytest.fail) for seconds in (0.0004, 3.0)] == [0.0004, 3.0]


def test_the_worst_time_is_the_longest_that_the_agent_needed():
    ms, stalled = np.array([*[1.0] * 97, 3, 12, np.nan]), np.array([*[0.0] * 98, 10, np.nan])
    np.testing.assert_equal(without_stalls(ms, stalled), [*[1.0] * 97, 3, 3, np.nan])


def test_a_bot_that_thinks_until_a_set_time_is_not_made_to_look_quicker():
    assert set(without_stalls(np.full(50, 100.0), np.full(50, 60.0))) == {100}
