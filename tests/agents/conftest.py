import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plymark.agents.specs.spec import AgentSpec
from plymark.agents.start import start_agent
from plymark.engine import load_game

MOCKS = Path(__file__).parents[1] / "bots"


@pytest.fixture(scope="session")
def four():
    return load_game("connect-four")


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """The compiled UGI engine."""
    compiler = shutil.which("cc") or shutil.which("gcc") or pytest.skip("there is no C compiler")
    program = tmp_path_factory.mktemp("engine") / "an engine.exe"
    subprocess.run([compiler, "-o", program, MOCKS / "engine.c"], check=True)
    return str(program)


@pytest.fixture
def npm(monkeypatch):
    """Lets bots find a package that `make` installed from npm, or else skips the test."""

    def npm(package):
        folder = Path(sys.prefix, "node_modules")
        if not (folder / package).is_dir():
            pytest.skip(f"there is no {package}")
        monkeypatch.setenv("NODE_PATH", os.fspath(folder))

    return npm


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder, and gives its path."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def spec_of(tmp_path):
    """The spec of a mock's name, a path, a command or an object."""

    def spec_of(target, name="", kind=None, **options):
        if isinstance(target, tuple):
            kind = "ugi"
        elif not isinstance(target, str | Path):
            kind = "object"
        elif kind != "py":
            target = str(MOCKS / target)
            kind = kind or {".py": "python", ".html": "browser"}.get(Path(target).suffix, "javascript")
        return AgentSpec("mine", "mine", kind, target, name, options, folder=str(tmp_path))

    return spec_of


@pytest.fixture
def start(spec_of, four):
    """Starts a bot, by default for Connect Four, and closes it after the test."""
    bots = []

    def start(target, name="", kind=None, game=four, timeout=20, **options):
        spec = spec_of(target, name, kind, **options)
        if spec.kind == "javascript" and not shutil.which("node"):
            pytest.skip("there is no Node")
        bots.append(start_agent(spec, game, timeout))
        return bots[-1]

    yield start
    for bot in bots:
        bot.close()
