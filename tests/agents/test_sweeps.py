import threading
from pathlib import Path

import numpy as np
import pytest

from plymark.agents.registry import Named, resolve_agents
from plymark.agents.specs.sweeps import read_sweeps, short_names, sweep_text
from plymark.engine import PlymarkError, load_game

GAME = load_game("shift-three")
NETS = ["nets/net_1.pt", "nets/net_2.pt", "nets/net_10.pt"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (*NETS, "my nets/a,b.pt", "my nets/c[1].pt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name)
    Path("net.js").write_text("export const choose = (p, { options: { ckpt, depth } }) => p.moves[0];")
    Path("plain.js").write_text("export const choose = (position) => position.moves[0];")


def values(sweep):
    (found,) = read_sweeps(sweep).values()
    return [each.value for each in found]


def labels(agents, sweep):
    return [spec.label for spec in resolve_agents(agents, GAME, sweep=sweep)]


@pytest.mark.parametrize(
    ("sweep", "expected"),
    [
        ("n=250, 10,0.5,true,fast,10", [250, 10, 0.5, True, "fast"]),
        ("n=1..3,8", [1, 2, 3, 8]),
        (["n=1", "n=2"], [1, 2]),
        ("n=nets/*.pt", NETS),
        (r"n=nets\*.pt", NETS),
        ("n=**/net_?.pt", NETS[:2]),
        ("n=nets/net_[12].pt", NETS[:2]),
        ("n=nets/net_10.pt\nnets/net_1.pt", [NETS[2], NETS[0]]),
        ("n=my nets/a,b.pt", ["my nets/a,b.pt"]),
        ("n=my nets/a,*", ["my nets/a,b.pt"]),
        ("n=my nets/c[1].pt", ["my nets/c[1].pt"]),
        ('n="why, then?","7",plain', ["why, then?", "7", "plain"]),
        ({"n": range(2)}, [0, 1]),
        ({"n": ["*", "1,2"]}, ["*", "1,2"]),
        ({"n": Path("nets/*.pt")}, NETS),
        ({"n": set(map(Path, NETS))}, NETS),
        ({"n": list(map(Path, NETS[::-1]))}, NETS[::-1]),
    ],
)
def test_values_are_read_in_their_order(sweep, expected):
    assert [(each, type(each)) for each in values(sweep)] == [(each, type(each)) for each in expected]


def test_arrays_give_plain_numbers_and_a_folders_own_glob_is_sorted():
    assert labels("negamax", {"depth": np.arange(1, 3)}) == ["negamax[depth=1]", "negamax[depth=2]"]
    assert labels("perfect", {"noise": np.linspace(0, 1, 4)})[1] == "perfect[noise=0.3333]"
    assert values({"n": Path("nets").glob("*.pt")}) == NETS


@pytest.mark.parametrize(
    "value", [3, 0.5, True, "7", "1..2", "", " a", 'say "a,b"', "*", "~", "my nets/a,b.pt"]
)
def test_a_value_reads_back_from_its_text(value):
    assert values(sweep_text("n", value)) == [value]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("ckpt=old/*.pt", r"nothing matches old/\*\.pt in "),
        ("ckpt=nets/*.pt,old/*.pt", r"nothing matches old/\*\.pt"),
        ({"ckpt": [Path("gone.pt")]}, "nothing matches gone.pt"),
        ("ckpt", "is not OPTION=VALUES"),
        ("depth=,", "has no values"),
        ({"depth": 3}, "takes a list of values"),
        ("depth=0,1", "depth must be a whole number"),
        ("sims=1,2", "no agent has the option sims"),
        (["depth=1..100", "nodes=1..11"], "from 1 to 1000 agents"),
    ],
)
def test_a_bad_sweep_is_refused_with_the_cause(sweep, message):
    with pytest.raises(PlymarkError, match=message):
        labels(["negamax", "random"], sweep)


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["runs/a/model.pt", "runs/b/model.pt"], ["a", "b"]),
        ([r"C:\nets\1.pt", r"C:\nets\2.pt"], ["1", "2"]),
        (["n/a.pt", "n/a.npz"], ["a.pt", "a.npz"]),
        (["a/1.pt", "b/1.pt", "b/2.pt"], ["a/1", "b/1", "b/2"]),
        (["lr0.5", "lr1.5"], ["lr0.5", "lr1.5"]),
        (["nets/only.pt"], ["only"]),
    ],
)
def test_names_are_short_and_distinct(paths, names):
    assert short_names(paths) == names


@pytest.mark.parametrize(
    ("agents", "sweep", "expected"),
    [
        (
            ["net.js", "plain.js", "random"],
            "ckpt=nets/*_1*",
            "net.js[ckpt=net_1] net.js[ckpt=net_10] plain.js random",
        ),
        (["net.js", "negamax:depth=4", "hard"], "depth=1", "net.js[depth=1] negamax:depth=4 hard"),
        (["negamax:depth=4,nodes=9", "hard"], "depth=1", "negamax:depth=1,nodes=9 hard"),
        (["hard", "random"], "depth=1", "hard[depth=1] random"),
        (["negamax", "perfect:noise=0", "random"], "noise=0.1", "negamax[noise=0.1] perfect:noise=0 random"),
        ("negamax:depth=1..2", "nodes=9", "negamax:depth=1[nodes=9] negamax:depth=2[nodes=9]"),
        ("net.js", {"ckpt": [object(), object()]}, "net.js[ckpt=#1] net.js[ckpt=#2]"),
    ],
)
def test_a_sweep_leaves_the_baselines_alone(agents, sweep, expected):
    assert labels(agents, sweep) == expected.split()


def test_a_python_bot_is_swept_if_its_signature_has_the_option():
    agents = {"search": lambda position, sims: None, "greedy": lambda position: None}
    assert labels(agents, "sims=1,2") == ["search[sims=1]", "search[sims=2]", "greedy"]


def test_a_model_that_cannot_be_copied_is_swept_too():
    lock = threading.Lock()
    agents = dict.fromkeys("ab", lambda position, sims: lock)
    assert labels(agents, "sims=1") == ["a[sims=1]", "b[sims=1]"]


def test_a_bot_that_runs_in_another_folder_gets_paths_that_hold_there():
    named = Named({"mine": "../net.js"}, Path("nets"))
    (spec,) = resolve_agents("mine", GAME, named, "ckpt=nets/net_1.pt")
    assert Path(spec.folder, spec.options["ckpt"]).read_text() == NETS[0]
