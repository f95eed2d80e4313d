import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plymark.agents.protocol import Status
from plymark.agents.registry import resolve_agents
from plymark.agents.start import start_agent
from plymark.bench import run

EXAMPLES = Path(__file__).parents[3] / "examples" / "bots"
# The first player wins in column 2; the second wins in column 7; column 4 is full.
POSITIONS = ("212121", "1717273", "444444")

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="there is no Node")


def moves_of(text, game):
    (spec,) = resolve_agents(text, game)
    agent = start_agent(spec, game)
    try:
        replies = [agent.choose(game.parse(position), 0) for position in POSITIONS]
    finally:
        agent.close()
    assert [reply.detail for reply in replies if reply.status is not Status.OK] == []
    return [reply.move for reply in replies]


@pytest.mark.parametrize(
    "spec",
    [
        "lookahead.py:choose:depth=1",
        "py:lookahead:Bot:depth=2",
        "kaggle:submission.py",
        pytest.param("adapter.js:choose:depth=3", marks=needs_node),
    ],
)
def test_the_searching_examples_take_a_win(four, monkeypatch, spec):
    monkeypatch.chdir(EXAMPLES)
    assert moves_of(spec, four)[:2] == ["2", "7"]


@needs_node
def test_the_es_module_plays_near_the_centre(four):
    assert moves_of(f"{EXAMPLES / 'centre.mjs'}:choose:spread=0", four) == ["4", "4", "3"]


@needs_node
def test_the_configuration_sets_the_engines_option_and_spreads_the_depths(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    moves = run("connect-four", positions=10, jobs=1, config=EXAMPLES / "plymark.toml").moves
    assert list(moves["agent"].unique()) == ["page[depth=2]", "page[depth=4]", "engine"]
    assert set(moves["status"]) == {"ok"}
    assert moves.loc[moves["agent"] == "engine", "move"].mode()[0] == "3"


def test_the_package_is_found_by_its_entry_point(four, tmp_path, monkeypatch):
    pytest.importorskip("setuptools", minversion="61")
    package = shutil.copytree(EXAMPLES / "package", tmp_path / "package")
    # Writes the metadata that installing would, with no network and no change to this environment.
    command = [sys.executable, "-c", "import setuptools; setuptools.setup()", "-q", "egg_info"]
    subprocess.run(command, cwd=package, check=True)
    monkeypatch.syspath_prepend(package)
    assert moves_of("greedy", four)[:2] == ["2", "7"]


@pytest.mark.slow
def test_a_scripts_lambda_and_closure_play_in_several_workers(tmp_path):
    printed = subprocess.check_output([sys.executable, EXAMPLES / "from_python.py"], cwd=tmp_path, text=True)
    rows = [line.split() for line in printed.splitlines()[-2:]]
    assert [(label, failures) for label, _, failures in rows] == [("first", "0"), ("middle", "0")]
