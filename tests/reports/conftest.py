from pathlib import Path

import pytest

from plymark.bench import load_match, load_tuning, run
from plymark.reports import report

FORMATS = Path(__file__).parent.parent / "formats"

BOTS = """
def careless(position, rng, **options):
    return position.moves()[rng.integers(len(position.moves()))]

def worded(position, words):
    return position.moves()[len(words) % len(position.moves())]

def flaky(position, rng):
    luck = rng.random()
    if luck < 0.1:
        raise ValueError("<b>boom</b>")
    return "<img src=x>" if luck < 0.2 else position.moves()[0]

def broken(position):
    raise RuntimeError("no")
"""


@pytest.fixture(scope="session")
def bots(tmp_path_factory):
    path = tmp_path_factory.mktemp("bots") / "bots.py"
    path.write_text(BOTS)
    return path


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    agents = ["random", *(f"negamax:depth={depth}" for depth in (2, 6, 8, 20)), "easy", "hard"]
    return run("shift-three", agents, positions=300, jobs=1, out=tmp_path_factory.mktemp("runs") / "study")


@pytest.fixture(scope="session")
def hostile(bots, tmp_path_factory):
    """Awkward labels, failures, an agent given up on, and a search less deep than it says."""
    agents = {
        "<script>alert(1)</script>": f"{bots}:careless:depth=20",
        "=1+1": "random",
        "a|b": "negamax:depth=1..3",
        r"$x_1$ \frac{": f"{bots}:flaky",
        "_A very long label, " + "which goes on and on, " * 8: "negamax:depth=20,nodes=300",
        "dead": f"{bots}:broken",
    }
    return run("shift-three", agents, positions=80, jobs=1, out=tmp_path_factory.mktemp("runs") / "hostile")


@pytest.fixture(scope="session")
def hostile_report(hostile, tmp_path_factory):
    return report(hostile, tmp_path_factory.mktemp("report"), images=[])


@pytest.fixture(scope="session")
def stored_match():
    return load_match(FORMATS / "match-1")


@pytest.fixture(scope="session")
def stored_tuning():
    return load_tuning(FORMATS / "tune-1")
