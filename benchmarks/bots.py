"""What the harness adds to a move of a user's bot.

A Python and a JavaScript bot that do nothing, and `random`, are asked about every Shift Three position in
batches of 2,000. All of that wall time but the agent's own counts. The peer is the same bot asked one by one.
A page that does nothing gets a tenth of the positions.
A UGI engine that does nothing shows how much of an engine's latency is the pipe.
"""

import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scoreboard import figure, seconds

from plymark.agents.protocol import Asked
from plymark.agents.registry import resolve_agents
from plymark.agents.seeding import digest
from plymark.agents.start import start_agent
from plymark.bench import run
from plymark.engine import load_game

GAME = load_game("shift-three")
BATCH = 2000
ENGINE_SOURCE = Path(__file__).resolve().parents[1] / "tests" / "bots" / "engine.c"
IDLE_BOTS = {
    "Python": (
        "idle.py",
        "def choose(position):\n    return position.moves()[0]\n",
        [sys.executable, "-c", "import numpy"],
    ),
    "JavaScript": ("idle.js", "const choose = (position) => position.moves[0];\n", ["node", "-e", "0"]),
}


def added_microseconds(spec: str, asked: Asked, batch: int) -> float:
    replies = []
    with contextlib.closing(start_agent(resolve_agents(spec, GAME)[0], GAME)) as agent:
        agent.choose(*asked[0])  # The warm-up.
        starts = range(0, len(asked), batch)
        total = seconds(lambda: [replies.extend(agent.choose_each(asked[at : at + batch])) for at in starts])
    assert all(reply.status == "ok" for reply in replies)
    return (total * 1000 - sum(reply.ms for reply in replies)) * 1000 / len(asked)


def bot_overhead(language: str, spec: str, asked: Asked, bare: list[str]) -> None:
    added = added_microseconds(spec, asked, BATCH)
    figure(f"Harness, added to a move of a {language} bot", added, "µs", at_most=50)
    figure("  over asking one by one", added / added_microseconds(spec, asked[::10], 1), "x")
    (resolved,) = resolve_agents(spec, GAME)
    start_up = seconds(lambda: start_agent(resolved, GAME).close(), 5)
    floor = seconds(lambda: subprocess.run(bare, check=True), 5)
    figure("  its start and end, over a bare process's", start_up / floor, "x")


def bare_round_trip(engine: Path) -> float:
    """Return the median seconds from `go` to `bestmove`, with blocking reads and no supervision."""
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
    table = GAME.table()
    asked = [(table.position(index), digest(index)) for index in table.reachable_live.tolist()]
    figure("Harness, added to a move of `random`", added_microseconds("random", asked, BATCH), "µs")
    for language, (name, source, bare) in IDLE_BOTS.items():
        if shutil.which(bare[0]):
            (folder / name).write_text(source)
            bot_overhead(language, f"{folder / name}:choose", asked, bare)
    (page := folder / "idle.html").write_text(f"<script>{IDLE_BOTS['JavaScript'][1]}</script>")
    added = added_microseconds(f"{page}:choose", asked[::10], BATCH)
    figure("Harness, added to a move of a page in a browser", added, "µs", at_most=1000)
    if compiler := shutil.which("cc"):
        ugi_overhead(compiler, folder / "engine")
    else:
        print("The UGI figures need a C compiler.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
