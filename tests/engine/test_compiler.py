"""The kernel cache, each case in new processes."""

import operator
import os
import subprocess
import sys

import numba
import pytest

from plymark.engine import PlymarkError
from plymark.engine.kernels.bits import popcount
from plymark.engine.kernels.compiler import kernel

MAIN = """
import logging, sys
logging.basicConfig(level="INFO")
from plymark.engine.kernels.compiler import kernel
from rules import step

def make(rule):
    def twice(n):
        return rule(rule(n))
    return kernel(twice, variant="test")

print(make(step)(1))
logging.info("Readied: %s", "numba.np.arraymath" in sys.modules)
"""
RULES = """
from numba.extending import register_jitable
STEP = {}

@register_jitable
def step(n):
    return n {} STEP
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "main.py").write_text(MAIN)
    (tmp_path / "rules.py").write_text(RULES.format(10, "+"))

    def process(cache=tmp_path / "cache"):
        env = {**os.environ, "PLYMARK_CACHE_DIR": str(cache)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "main.py"], cwd=tmp_path, env=env, **pipes)

    return process


def answer(process):
    """What it printed, and whether it compiled."""
    out, err = process.communicate(timeout=200)
    assert process.returncode == 0, err
    assert ("Compiling" in err) == ("Readied: True" in err), "only compiling may ready Numba's compiler"
    return int(out), "Compiling" in err


@pytest.mark.slow
def test_two_first_runs_compile_once_and_a_damaged_file_is_replaced(start, tmp_path):
    assert sorted(map(answer, [start(), start()])) == [(21, False), (21, True)]
    (code,) = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:-200])
    assert answer(start()) == (21, True)
    assert answer(start()) == (21, False)


@pytest.mark.slow
def test_an_edit_in_another_file_is_never_answered_from_the_cache(start, tmp_path):
    assert answer(start()) == (21, True)
    (tmp_path / "rules.py").write_text(RULES.format(30, "+"))
    assert answer(start()) == (61, True)
    (tmp_path / "rules.py").write_text(RULES.format(30, "*"))
    assert answer(start()) == (900, True)


def test_with_no_writable_cache_it_still_runs_and_writes_nothing_beside_the_source(start, tmp_path):
    process = start(cache=tmp_path / "main.py" / "cache")
    out, err = process.communicate(timeout=200)
    assert (out, "Set PLYMARK_CACHE_DIR" in err) == ("21\n", True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.py", "rules.py"]


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        *(
            ("dispatcher", name)
            for name in ("_can_compile", "_cache._load_overload", "add_overload", "overloads")
        ),
        *(("dispatcher", name) for name in ("targetctx", "disable_compile", "py_func")),
        *(
            ("numba", f"core.{name}")
            for name in ("config.CACHE_DIR", "config.DISABLE_JIT", "cpu.CPUTargetOptions._nrt")
        ),
        *(
            ("numba", f"core.{name}")
            for name in ("runtime.nrt.rtsys.initialize", "compiler_lock.global_compiler_lock")
        ),
        ("intrinsic", "_defn"),
    ],
)
def test_numba_still_has_the_private_names_that_we_use(owner, name):
    owners = {"numba": numba, "dispatcher": numba.njit(cache=True)(answer), "intrinsic": popcount}
    try:
        operator.attrgetter(name)(owners[owner])
    except AttributeError:
        pytest.fail(
            f"Numba {numba.__version__} has no {owner}.{name}, which engine/kernels/compiler.py uses."
        )


def test_a_disabled_jit_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(PlymarkError, match="NUMBA_DISABLE_JIT"):
        kernel(lambda n: n)(1)
