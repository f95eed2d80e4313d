import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from plymark.engine.cache import source_digest
from plymark.oracle import proof_cache
from plymark.oracle.proof_cache import SOURCES, CachedProof, ProofCache

CACHE = ProofCache("search")
PROOF = CachedProof(40, {"a, b": ["win", 3]})
WRITER = """
import sys
from plymark.oracle.proof_cache import CachedProof, ProofCache
for number in range(30):
    ProofCache("search").remember(str(number), CachedProof(int(sys.argv[1]), [number, int(sys.argv[1])]))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYMARK_CACHE_DIR", str(tmp_path))
    return tmp_path / "proofs"


@pytest.mark.parametrize("position", ["", "7", "x'o\n\0", "é\ud800"])
def test_a_proof_comes_back_under_its_own_name_version_and_position(position):
    CACHE.remember(position, PROOF)
    assert ProofCache("search").recall(position) == PROOF
    assert CACHE.recall(f"0{position}") is None
    assert ProofCache("other").recall(position) is None
    assert ProofCache("search", "other/rules").recall(position) is None


def test_of_many_processes_the_one_that_spent_most_is_kept():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, nodes]) for nodes in "132"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    CACHE.remember("0", CachedProof(2, []))
    assert [CACHE.recall(str(number)) for number in range(30)] == [(3, [number, 3]) for number in range(30)]


@pytest.mark.parametrize("change", [None, "facts = x'5b5d'", "facts = 3", "nodes = 99"])
def test_damage_is_forgotten_and_can_be_written_over(folder, change):
    CACHE.remember("p", PROOF)
    (path,) = folder.iterdir()
    if change is None:
        path.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(f"UPDATE proofs SET {change}")
    assert CACHE.recall("p") is None
    CACHE.remember("p", PROOF)
    assert CACHE.recall("p") == PROOF


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda module: module.write_text("depth = 2"), False),
        (lambda module: module.rename(module.parent.with_name("moved.py")), False),
        (lambda module: module.with_name("book.csv").write_text("start"), False),
        (lambda module: (module.parent / "__pycache__" / "search.pyc").write_text("compiled"), True),
    ],
)
def test_any_change_to_the_source_empties_the_cache(tmp_path, monkeypatch, change, kept):
    module = tmp_path / "source" / "deep" / "search.py"
    (module.parent / "__pycache__").mkdir(parents=True)
    module.write_text("depth = 1")
    monkeypatch.setattr(proof_cache, "SOURCES", (tmp_path / "source",))
    CACHE.remember("p", PROOF)
    change(module)
    source_digest.cache_clear()
    assert (CACHE.recall("p") == PROOF) == kept


def test_every_module_that_an_oracle_imports_is_in_the_digest():
    script = """
import importlib, pkgutil, sys, plymark.oracle
for found in pkgutil.walk_packages(plymark.oracle.__path__, "plymark.oracle."):
    importlib.import_module(found.name)
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("plymark.")), sep="\\n")
"""
    files = list(map(Path, subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()))
    assert {"chain_search.py", "proof_search.py"} <= {file.name for file in files}
    assert [file for file in files if not any(map(file.is_relative_to, SOURCES))] == []
