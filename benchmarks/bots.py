"""What the harness adds to a move of a user's bot.

A Python and a JavaScript bot that do nothing play every Shift Three position through `run`, with one
job. All of that wall time but the bot's own counts: the suite, start-up, grading and storing too.
A UGI engine that does nothing shows how much of an engine's latency is the pipe.
"""

import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from scoreboard import figure, seconds

from plymark.bench import run

ENGINE_SOURCE = Path(__file__).resolve().parents[1] / "tests" / "bots" / "engine.c"
IDLE_BOTS = {
    "Python": ("idle.py", "def choose(position):\n    return position.moves()[0]\n"),
    "JavaScript": ("idle.js", "const choose = (position) => position.moves[0];\n"),
}


def added_microseconds(spec: str) -> float:
    runs = []
    total = seconds(lambda: runs.append(run("shift-three", spec, positions="all", jobs=1)))
    moves = runs[0].moves
    assert (moves["status"] == "ok").all()
    return (total * 1000 - moves["ms"].sum()) * 1000 / len(moves)


def bare_round_trip(engine: Path) -> float:
    """The median seconds from `go` to `bestmove`, with blocking reads and no supervision."""
    with subprocess.Popen([engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def ask() -> None:
            child.stdin.write(b"go depth 1\n")
            child.stdin.flush()
            while not child.stdout.readline().startswith(b"bestmove"):
                pass

        return statistics.median(seconds(ask) for _ in range(2000))


def ugi_overhead(compiler: str, engine: Path) -> None:
    subprocess.run([compiler, "-O2", "-o", engine, ENGINE_SOURCE], check=True)
    moves = run("connect-four", {"idle": {"command": [str(engine)]}}, jobs=1).moves
    assert (moves["status"] == "ok").all()
    ours = moves["ms"].median() / 1000
    figure("UGI, median latency of an engine that does nothing", ours * 1e6, "µs")
    figure("UGI, that latency over a bare pipe's", ours / bare_round_trip(engine), "x")


def main(folder: Path) -> None:
    run("shift-three", "random", positions=10, jobs=1)  # Compiles and solves, once.
    for language, (name, source) in IDLE_BOTS.items():
        if language == "Python" or shutil.which("node"):
            (folder / name).write_text(source)
            added = added_microseconds(f"{folder / name}:choose")
            figure(f"Harness, added to a move of a {language} bot", added, "µs", at_most=300)
    if compiler := shutil.which("cc"):
        ugi_overhead(compiler, folder / "engine")
    else:
        print("The UGI figures need a C compiler.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
