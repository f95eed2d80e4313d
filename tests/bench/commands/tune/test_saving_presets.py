import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from plymark.agents.registry import resolve_agents
from plymark.bench.commands.tune.preset_files import save_presets
from plymark.bench.config import configured
from plymark.engine import PlymarkError, load_game

EXAMPLES = Path(__file__).parents[4] / "examples"
GAME = load_game("shift-three")
EASY = "negamax:depth=1,noise=0.5"

FILES = {
    "empty": "",
    "comments only": "# Mine.",
    "other game": '# Top.\n[games.qubic]\nseed = 3  # Lucky.\n\n[games.qubic.agents]\neasy = "tss"\n',
    "no agents": "[games.shift-three]\nseed = 3\n\n# Next.\n[games.qubic]\nseed = 4",
    "replaced": '[games.shift-three.agents]\n# Above.\neasy = "random"  # Beside.\nmine = "hard"\n',
    "spelling": '[Games."Shift-Three".Agents]\nmine = "hard"\n',
    "heading": '[games.shift-three.agents.easy]  # A.\n# B.\nuse = "hard"\nms = [\n1, # C.\n] # D.\n',
    "inline": '[games.shift-three]\nagents = { mine = "hard", easy = { use = "random" } }  # A.\n',
    "inline game": "[games]\nshift-three = { seed = 3 }  # A.\n",
    "dotted": 'games.shift-three.seed = 3  # A.\ngames.shift-three.agents.mine = "hard"\n',
    "scattered": '[games.shift-three]\nseed = 3\n[games.qubic]\n[games.shift-three.agents]\nmine = "hard"\n',
    "only a subtable": "[games.shift-three.check]\nmin_optimal = 0.5  # A.\n",
}


def save(path, agents, game=GAME):
    save_presets(path, game, {spec.label: spec for spec in resolve_agents(agents, game)})


def leaves(table, path=()):
    if not isinstance(table, dict):
        return {path: table}
    return {
        key: leaf
        for name, value in table.items()
        for key, leaf in leaves(value, (*path, name.lower())).items()
    }


@pytest.mark.parametrize("before", FILES.values(), ids=FILES)
def test_a_saved_name_means_the_tuned_agent_and_all_else_stays(before, tmp_path):
    path = tmp_path / "plymark.toml"
    path.write_text(before)
    save(path, {"easy": EASY})
    after = path.read_text()
    assert configured("shift-three", path).agents("easy")[0].text == EASY
    kept = {
        key: value
        for key, value in leaves(tomllib.loads(before)).items()
        if key[1:4:2] != ("shift-three", "easy")
    }
    assert kept.items() <= leaves(tomllib.loads(after)).items()
    assert sorted(re.findall("#.*", after)) == sorted(re.findall("#.*", before))
    save(path, {"easy": EASY})
    assert path.read_text() == after


def test_only_true_comments_are_rescued_from_a_value_that_is_replaced(tmp_path):
    path = tmp_path / "plymark.toml"
    words = '"a # 1", # Kept.\n\'b # 2\', """c\n# 3""", \'\'\'d\n# 4\'\'\', "\\" # 5", # It\'s "kept".\n'
    path.write_text(f"[games.shift-three.agents.easy]\ncommand = [{words}]\n")
    save(path, {"easy": EASY})
    assert [line for line in path.read_text().splitlines() if "#" in line] == ["# Kept.", '# It\'s "kept".']


def test_a_comment_stays_beside_its_preset_and_windows_line_ends_stay(tmp_path):
    path = tmp_path / "plymark.toml"
    path.write_bytes(FILES["replaced"].replace("\n", "\r\n").encode("utf-8-sig"))
    save(path, {"easy": EASY})
    assert path.read_bytes().decode() == FILES["replaced"].replace("random", EASY).replace("\n", "\r\n")


@pytest.mark.parametrize(
    "first", ["[games.shift-three]\nseed = 3\n", '[games.shift-three.agents]\na = "hard"\n']
)
def test_a_comment_stays_above_the_next_heading(first, tmp_path):
    path, rest = tmp_path / "plymark.toml", "\n# About Qubic.\n[games.qubic]\nseed = 4\n"
    path.write_text(first + rest)
    save(path, {"easy": EASY})
    assert first in path.read_text() and rest in path.read_text()


def test_paths_and_awkward_options_mean_the_same_from_the_saved_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in ("games/nim.py", "bots/lookahead.py", "bots/ugi_engine.py"):
        shutil.copy(EXAMPLES / example, tmp_path)
    (tmp_path / "settings").mkdir()
    game, path = load_game("nim.py:Nim"), Path("settings/plymark.toml")
    agents = {
        "a": {"use": "lookahead.py:choose", "style": "x,y", "noise": 0.1},
        "b": {"command": ["python", "ugi_engine.py"], "go": "depth 6", "temperature": 2},
    }
    save(path, agents, game)
    a, b = configured("nim.py:Nim", path).agents(["a", "b"])
    assert (Path(a.target), a.options, a.noise) == (
        tmp_path.resolve() / "lookahead.py",
        {"style": "x,y"},
        0.1,
    )
    assert (b.target, b.options, b.temperature) == (("python", "../ugi_engine.py"), {"go": "depth 6"}, 2)


def test_json_gets_plain_numbers_and_keeps_its_other_keys(tmp_path):
    path = tmp_path / "presets.json"
    path.write_text('{"theme": "dark", "games": {"shift-three": {"agents": {"hard": 1}}}}')
    save(path, {"easy": EASY})
    agents = {"hard": 1, "easy": {"use": "negamax", "depth": 1, "noise": 0.5}}
    assert json.loads(path.read_text()) == {"theme": "dark", "games": {"shift-three": {"agents": agents}}}


@pytest.mark.parametrize(
    ("name", "text", "agent"),
    [
        ("a.toml", "[games", EASY),
        ("a.toml", "version = 2", EASY),
        ("a.toml", '[project]\nname = "mine"', EASY),
        ("a.toml", "", len),
        ("a.json", "[1]", EASY),
        ("a.json", "// Mine.\n{}", EASY),
    ],
)
def test_a_file_that_cannot_take_a_preset_is_left_as_it_was(name, text, agent, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(PlymarkError):
        save(tmp_path / name, {"easy": agent})
    assert (tmp_path / name).read_text() == text
