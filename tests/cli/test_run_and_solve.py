import json
import subprocess
import sys

import pytest
import typer

from plymark.cli.app import app

RATE = {"count", "of", "rate", "low", "high"}


def test_help_loads_no_heavy_library():
    script = (
        "import sys\nfrom plymark.cli import main\nsys.argv = ['plymark', '--help']\n"
        "try: main()\nexcept SystemExit: print(*sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "solve" in printed
    assert {"numpy", "numba", "pandas", "matplotlib", "scipy", "joblib"}.isdisjoint(printed.split())


def test_the_default_study_fits_a_terminal_and_leaves_a_chart(plymark, tmp_path):
    lines = plymark("run", "shift-three").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    rows = [line.split()[0] for line in lines if line.startswith(("random", "negamax"))]
    # Only `random` has a row among the blunders too.
    assert rows == ["random", *(f"negamax:depth={depth}" for depth in (2, 6, 8, 12, 16, 20)), "random"]
    assert all(any(text in line for line in lines) for text in ("µs", "284/300", "No gain shows past depth"))
    (folder,) = (tmp_path / "runs").iterdir()
    assert {".png", ".csv", ".json", ".jsonl"} <= {path.suffix for path in folder.iterdir()}


def test_json_has_the_promised_keys_and_plymark_toml_is_found(plymark, tmp_path):
    (tmp_path / "plymark.toml").write_text(
        '[games.shift-three]\npositions = 7\nagents.mine = "negamax:depth=2"'
    )
    printed = json.loads(plymark("run", "shift-three", "--jobs", 1, "--format", "json").stdout)
    (agent,) = printed["agents"]
    assert (printed["game"], printed["seed"], agent["agent"], agent["optimal"]["of"]) == (
        "shift-three",
        0,
        "mine",
        7,
    )
    assert all(set(agent[name]) == RATE for name in ("optimal", "decisive", "wins_held", "fastest"))
    assert set(agent["ms"]) == {"median", "mean", "p95", "max"}
    assert (agent["failures"], agent["mean_nodes"] > 0) == (0, True)


def test_solve_draws_the_board_and_shows_that_only_d2_wins(plymark):
    printed = plymark("solve", "shift-three", "start").stdout
    assert printed.count(". . .") == 3
    assert "x to move wins in 13 plies. Only d2 wins." in printed


def test_solve_prints_one_object_a_line(plymark, tmp_path):
    (tmp_path / "f.txt").write_text("start\nd2\nd2\n")
    done = plymark("solve", "shift-three", "--file", "f.txt", "--format", "json")
    start, reply = map(json.loads, done.stdout.splitlines())
    assert (start["value"], start["plies"], start["moves"]["d1"]) == (
        "win",
        13,
        {"value": "draw", "plies": None},
    )
    assert (reply["position"], reply["value"]) == (".../.../.x. ccc o 1", "loss")
    assert "1 repeated" in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["run", "shift-three", "-a", "negamax:depth=0"], "depth must be"),
        (["solve", "shift-three", "x../.../... ccc o"], "floats"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_message_and_status_2(plymark, tmp_path, args, message):
    done = plymark(*args, status=2)
    assert (done.stdout, done.stderr.count("\n"), message in done.stderr) == ("", 1, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("position", ["--XXO- X", "-XXO-- O", "--x-o----", "---------"])
def test_a_position_may_begin_with_dashes_and_an_option_is_still_checked(position):
    solve = typer.main.get_command(app).commands["solve"]
    given = solve.make_context("solve", ["game.py", position, "--jobs", "-1"]).params
    assert (list(given["position"]), given["jobs"]) == ([position], -1)
    with pytest.raises(Exception, match="No such option"):
        solve.make_context("solve", ["game.py", "start", "--jobs", "-1", "--budgt", "5"])
