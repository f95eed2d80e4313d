"""What a Python process is seen to read, however it opens its files."""

import contextlib
import os
import sqlite3
import subprocess
import sys

from plymark.engine.hosting.dependencies import Dependencies, DependencyFile, changed, describe, relative_to

BOT = """
import glob, os, pathlib, sqlite3
import numpy as np
from sqlite3 import connect

pathlib.Path("plain.txt").read_text(), os.open("low.txt", os.O_RDONLY), np.loadtxt("numbers.txt")
connect("file:book.db?mode=ro", uri=True).execute("SELECT * FROM moves").fetchall()
connect(":memory:").execute("CREATE TABLE moves (move)")
connect("cache.db").execute("INSERT INTO moves VALUES (1)")
open(max(glob.glob("checkpoints/*.pt")))
os.listdir("own"), open("own/1.txt"), open("own/2.txt", "w")
os.environ["DEPTH"], os.environ["SERVICE_API_KEY"], os.getenv("SERVICE_PASSWORD")

import h5py
h5py.File("weights.h5"), h5py.File("log.h5", mode="a")
"""


def test_databases_models_and_listed_folders_count_and_secrets_do_not(tmp_path, monkeypatch):
    files = dict.fromkeys(["plain.txt", "low.txt", "numbers.txt", "checkpoints/1.pt", "own/1.txt"], "1")
    files["site-packages/h5py.py"] = "class File:\n def __init__(self, name, mode='r'): pass"
    for name, text in {**files, "bot.py": BOT}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in ("book.db", "cache.db"):
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute("CREATE TABLE moves (move)")
    for name, value in {"DEPTH": "3", "SERVICE_API_KEY": "abc", "PYTHONPATH": "site-packages"}.items():
        monkeypatch.setenv(name, value)
    with contextlib.closing(DependencyFile(read := Dependencies())) as listed:
        subprocess.run(
            [sys.executable, "bot.py"], cwd=tmp_path, env=os.environ | listed.environment, check=True
        )
    data = "plain.txt low.txt numbers.txt book.db checkpoints/1.pt checkpoints/*.pt own/1.txt weights.h5"
    assert set(relative_to(tmp_path, read.digests())) == {
        "variable:DEPTH",
        *(f"data:{each}" for each in data.split()),
    }
    (tmp_path / "checkpoints/notes.txt").touch()
    assert changed(read.digests()) == []
    (tmp_path / "checkpoints/2.pt").touch()
    assert list(map(describe, changed(read.digests()))) == ["the list of files checkpoints/*.pt"]
