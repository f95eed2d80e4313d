"""What grading adds to a network's own time, in a training loop.

The example's network is graded on 3,000 balanced Connect Four positions, in the caller's process. The peer is
the same network with `in_process=False, batch=1`: a copy in a process of its own, one position a call.
"""

import statistics
import sys
import time
from pathlib import Path

from scoreboard import figure

from plymark.bench import run

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples" / "networks"))
from network import Network

POSITIONS = 3000
EPOCHS = 9


def added_seconds(**options: object) -> float:
    began = time.perf_counter()
    result = run("connect-four", Network(), positions=POSITIONS, **{"sample": "balanced"} | options)
    [agent] = result.to_dict()["agents"]
    total = time.perf_counter() - began
    assert (agent["failures"], agent["value"]["all"]["error"]["of"]) == (0, POSITIONS)
    return total - agent["ms"]["mean"] * POSITIONS / 1000


def main() -> None:
    figure("Grading 3,000 positions, beyond the network's time: first call", added_seconds(), "s")
    figure("  second call", added_seconds(), "s", at_most=0.3)
    later = statistics.median(added_seconds() for _ in range(EPOCHS))
    figure("  later calls, median", later, "s", at_most=0.3)
    added_seconds(sample="standard")
    figure("  second call on the standard suite", added_seconds(sample="standard"), "s", at_most=0.3)
    figure(
        "  later calls, over one by one in another process",
        later / added_seconds(in_process=False, batch=1),
        "x",
    )


if __name__ == "__main__":
    main()
