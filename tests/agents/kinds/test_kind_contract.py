"""What every kind of bot promises, beyond what `test_agent_contract` asks of every agent.

Each bot plays column 1, but dies after the move 7, plays column 9 after 6, and hangs after 5. It dies too
if its environment is not the fixed one.
"""

import contextlib
import runpy
import shutil
import sys
from dataclasses import replace

import pytest

from plymark.agents.bots import missing_requirement
from plymark.agents.kinds.registry import KINDS, kind_of
from plymark.agents.registry import Named, resolve_agents
from plymark.agents.start import start_agent
from plymark.engine import PlymarkError

PYTHON = """
import os, time
def choose(position):
    played = str(position)
    if played == "7" or (os.environ["PYTHONHASHSEED"], os.environ["OMP_NUM_THREADS"]) != ("0", "1"):
        os._exit(3)
    time.sleep(600 * (played == "5"))
    return "9" if played == "6" else min("1234567", key=lambda column: played.count(column) == 6)
"""
JAVASCRIPT = """
function choose({ text }) {
  const { env } = process;
  if (text === "7" || env.PYTHONHASHSEED !== "0" || env.OMP_NUM_THREADS !== "1") process.exit(3);
  while (text === "5");
  return text === "6" ? "9" : "1";
}
"""
PAGE = """<script>
function choose({ text }) {
  if (text === "7") return new Promise(() => location.reload());
  while (text === "5");
  return text === "6" ? "9" : "1";
}</script>"""
KAGGLE = f"""{PYTHON}
def agent(obs):
    return int(choose(obs.board.index(1) % 7 + 1 if obs.step == 1 else "")) - 1
"""
UGI = f"""{PYTHON}
import sys
for *words, last in map(str.split, sys.stdin):
    if "position" in words:
        played = last
    if "go" in words:
        print("bestmove", choose(played))
    print({{"ugi": "ugiok", "isready": "readyok"}}.get(last, ""), flush=True)
"""
BOTS = {
    "python": ("mine.py", PYTHON, "mine.py:choose"),
    "py": ("mine.py", PYTHON, "py:mine:choose"),
    "object": ("mine.py", PYTHON, None),
    "javascript": ("mine.js", JAVASCRIPT, "mine.js:choose"),
    "browser": ("mine.html", PAGE, "mine.html:choose"),
    "kaggle": ("mine.py", KAGGLE, "kaggle:mine.py"),
    "ugi": ("mine.py", UGI, {"command": [sys.executable, "mine.py"]}),
}
NAMED_KINDS = [name for name in KINDS if name != "object"]


@pytest.fixture
def spec(kind, write, four, tmp_path, monkeypatch):
    if kind == "javascript" and not shutil.which("node"):
        pytest.skip("there is no Node")
    file, source, entry = BOTS[kind]
    path = write(file, source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    [spec] = resolve_agents({"mine": entry or runpy.run_path(path)["choose"]}, four)
    assert spec.kind == kind
    return spec


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_failure_costs_one_move_and_a_workers_environment_is_not_inherited(spec, four, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "6640")
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    with contextlib.closing(start_agent(spec, four, 1 if spec.kind == "browser" else 0.3)) as bot:
        replies = list(bot.choose_each([(four.parse(line), 0) for line in "76445"]))
    assert [reply.status for reply in replies] == ["crash", "illegal", "ok", "ok", "timeout"]
    assert ("reloaded" if spec.kind == "browser" else "status 3") in replies[0].detail
    assert replies[2].move == "1"


@pytest.mark.parametrize("kind", NAMED_KINDS)
def test_its_table_names_the_same_bot_and_file(spec, kind, four, tmp_path):
    table = kind_of(spec).table(spec, lambda path: path.name)
    [again] = resolve_agents("saved", four, Named({"saved": table}, tmp_path))
    assert (again.kind, again.target, again.name) == (spec.kind, spec.target, spec.name)
    assert kind_of(again).named_files(again) == [tmp_path / BOTS[kind][0]]


@pytest.mark.parametrize("kind", NAMED_KINDS)
def test_a_bot_that_this_machine_lacks_is_refused_by_name(spec, four):
    assert missing_requirement(spec) is None
    absent = ("./absent",) if isinstance(spec.target, tuple) else "absent"
    with pytest.raises(PlymarkError, match=r"cannot start\. There is no .*absent"):
        start_agent(replace(spec, target=absent), four)
