import contextlib
import dataclasses
import shutil

import numba
import numpy as np
import pytest

from plymark.agents.registry import resolve_agents
from plymark.agents.start import start_agent
from plymark.engine import load_game

HEADER = """
import dataclasses, enum, functools, itertools, logging, os, random, re, secrets, typing
from random import choice
import numpy as np
"""
# A bot's file, what `choose` does before it moves, whether that draws, and whether the bot is stateless.
PYTHON = {
    "constants": (
        "T = np.arange(9); L = logging.getLogger('x'); R = re.compile('a')",
        "T.sum()",
        False,
        True,
    ),
    "classes": (
        "@dataclasses.dataclass(slots=True)\nclass A:\n x: int = 0\n @property\n def y(self): return 1\n"
        "class E(enum.Enum):\n X = 1\nclass N(typing.NamedTuple):\n x: int\nM = list[int] | None",
        "A().y, E(1), N(1)",
        False,
        True,
    ),
    "cache of numbers": ("f = functools.cache(lambda p: (1, 'a'))", "f(position)", False, True),
    "bounded cache of numbers": ("f = functools.lru_cache(lambda p: 1)", "f(position)", False, True),
    "own generator seeded by the position": ("", "random.Random(str(position)).random()", False, True),
    "rng": ("", "rng.random()", True, True),
    "random": ("", "choice('ab')", True, True),
    "numpy": ("", "np.random.rand()", True, True),
    "own generator": ("G = random.Random()", "G.random()", True, True),
    "own NumPy generator": ("G = np.random.default_rng(1)", "G.random()", True, True),
    "generator behind a large table": (
        "T = np.zeros(99_999); G = random.Random()",
        "G.random()",
        True,
        False,
    ),
    "NumPy generator behind a file": (
        "F = os.sys.stderr; G = np.random.RandomState()",
        "G.rand()",
        True,
        False,
    ),
    "new generator": ("", "random.Random().random()", True, True),
    "new NumPy generator": ("", "np.random.default_rng()", True, True),
    "secrets": ("", "secrets.randbelow(2)", True, True),
    "draw in reset": ("def reset(): random.random()", "pass", True, False),
    "reset": ("def reset(): pass", "pass", False, False),
    "global": ("n = 0", "global n; n += 1", False, False),
    "list": ("seen = []", "seen.append(1)", False, False),
    "array": ("T = np.zeros(3)", "T[0] += 1", False, False),
    "closure": ("f = (lambda seen: lambda: seen.append(1))([])", "f()", False, False),
    "default argument": ("def f(seen=[]): seen.append(1)", "f()", False, False),
    "function attribute": ("", "choose.last = str(position)", False, False),
    "class attribute": ("class A: n = 0", "A.n += 1", False, False),
    "cached object": ("f = functools.cache(lambda: [])", "f().append(1)", False, False),
    "bounded cache of an object": ("f = functools.lru_cache(lambda: [])", "f().append(1)", False, False),
    "iterator": ("c = (n for n in itertools.count())", "next(c)", False, False),
}


def facts(agent):
    game = load_game("connect-four")
    spec = dataclasses.replace(resolve_agents(agent, game)[0], watched=True, in_process=callable(agent))
    with contextlib.closing(start_agent(spec, game)) as player:
        replies = list(player.choose_each([(game.start().play(move), 1) for move in "12"]))
    assert [reply.move for reply in replies] == ["1", "1"]
    return replies[-1].drew_random, replies[-1].stateless


def python_file(folder, name):
    code, step, *_ = PYTHON[name]
    (file := folder / "watched_bot.py").write_text(
        f"{HEADER}\n{code}\ndef choose(position, rng):\n {step}\n return '1'"
    )
    return file


@pytest.mark.parametrize("name", [name for name in PYTHON if "reset" not in name])
def test_draws_and_state_are_observed_in_the_callers_process(tmp_path, name):
    names = {"__name__": "watched_bot"}
    exec(python_file(tmp_path, name).read_text(), names)
    assert facts(names["choose"]) == PYTHON[name][2:]


@pytest.mark.parametrize("name", ["classes", "draw in reset"])
def test_draws_and_state_are_observed_in_a_bots_own_process(tmp_path, name):
    assert facts(str(python_file(tmp_path, name))) == PYTHON[name][2:]


def test_draws_in_code_that_numba_compiled_are_observed_and_seeded():
    draw, drawn = numba.njit(lambda: np.random.random()), []

    def choose(position):
        drawn.append(draw())
        return "1"

    assert facts(choose)[0]
    assert drawn[-1] == drawn[-2]


def test_a_class_may_always_keep_state():
    class Bot:
        def choose(self, position):
            return "1"

    assert facts(Bot) == (False, False)


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not on the PATH")
@pytest.mark.parametrize(("step", "draws"), [("0", False), ("Math.random()", True)])
def test_a_javascript_bots_draws_are_observed_and_it_may_always_keep_state(tmp_path, step, draws):
    (file := tmp_path / "bot.js").write_text(f"Math.random(); const choose = () => ({step}, '1');")
    assert facts(str(file)) == (draws, False)
