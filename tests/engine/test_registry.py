import pickle
import re

import pytest

from plymark.engine import PlymarkError, load_game, registry
from plymark.engine.adapters.games import CheckedRules
from plymark.engine.cache import cache_folder
from plymark.engine.enumeration.table_cache import TableCache

PYTHON = '''"""A pile."""
from dataclasses import dataclass
from pile_size import SIZE

@dataclass(frozen=True)
class Pile:
    stones: int = SIZE
    player: int = 0
    def moves(self):
        return ["1", "2"][: self.stones]  # take one or two
    def play(self, move):
        return Pile(self.stones - int(move), 1 - self.player)
    def outcome(self):
        return None if self.stones else -1
    def evaluate(self):
        return 5
'''
JAVASCRIPT = """
const { SIZE } = require("./pile_size.js");
exports.start = () => ({ stones: SIZE, player: 0 });
exports.moves = (state) => [1, 2].slice(0, state.stones); // take one or two
exports.play = (state, take) => ({ stones: state.stones - take, player: 1 - state.player });
exports.outcome = (state) => (state.stones ? null : -1);
"""
SIZES = {"py": "SIZE = {}\n", "js": "exports.SIZE = {};\n"}


@pytest.fixture(params=["py", "js"])
def pile(request, tmp_path):
    path = tmp_path / f"pile.{request.param}"
    path.write_text(PYTHON if request.param == "py" else JAVASCRIPT)
    resize(path, 5)
    return path


def resize(pile, size):
    pile.with_stem("pile_size").write_text(SIZES[pile.suffix[1:]].format(size))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def anew(path):
    """As a later command would load it."""
    registry._rules.clear()
    return load_game(str(path))


def test_a_spec_gives_one_game_until_its_files_change(pile):
    game = load_game(str(pile))
    assert load_game(str(pile)) is game
    assert len(game.table()) == 10
    resize(pile, 6)
    edited = load_game(str(pile))
    assert len(edited.table()) == 12
    assert edited.rules_version != game.rules_version


def test_a_later_command_loads_the_table_and_survives_its_damage(pile, monkeypatch):
    expected = load_game(str(pile)).table().successor.tolist()
    with monkeypatch.context() as patch:
        patch.setattr(CheckedRules, "_explore", None)
        assert anew(pile).table().successor.tolist() == expected
    (file,) = cache_folder("games", TableCache(None, load_game(str(pile)).address, str)._place).glob("*.npz")
    whole = file.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:200] + b"\xff" * 8 + whole[208:]):
        file.write_bytes(damaged)
        assert anew(pile).table().successor.tolist() == expected


@pytest.mark.parametrize("pile", ["py"], indirect=True)
def test_a_new_evaluation_gets_a_new_table(pile):
    old = load_game(str(pile))
    assert old.table().evaluation[0] == 5
    edit(pile, "return 5", "return 7")
    new = load_game(str(pile))
    assert new.table().evaluation[0] == 7


@pytest.mark.parametrize("pile", ["py"], indirect=True)
def test_an_edit_that_no_sample_game_meets_still_changes_the_version(pile):
    version = load_game(str(pile)).rules_version
    edit(pile, "else -1", "else -1 if self.stones < 99 else 1")
    assert load_game(str(pile)).rules_version != version


def test_a_game_found_by_a_relative_path_loads_again_from_any_folder(pile, monkeypatch):
    monkeypatch.chdir(pile.parent)
    game = load_game(pile.name)
    monkeypatch.chdir(pile.anchor)
    assert game.name == pile.name
    assert pickle.loads(pickle.dumps(game)).table() is game.table()


def test_an_entry_point_names_a_game(tmp_path, monkeypatch):
    (tmp_path / "packaged_pile.py").write_text(PYTHON.replace("from pile_size import SIZE", "SIZE = 4"))
    (info := tmp_path / "piles-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: piles\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[plymark.games]\npile = packaged_pile:Pile\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert len(load_game("pile").table()) == 8
    with pytest.raises(PlymarkError, match="Did you mean pile"):
        load_game("piles")


@pytest.mark.parametrize(
    ("spec", "source", "message"),
    [
        ("absent.py:Game", None, "There is no game file"),
        ("broken.py:Game", "x = (", "raised SyntaxError"),
        ("exits.py:Game", "raise SystemExit(3)", "raised SystemExit: 3 (exits.py, line 1)"),
        ("other.py:Game", "x = 1", "Unknown class"),
        ("half.py:Game", "class Game:\n  def moves(self): ...", "it has no play, outcome"),
        ("none.py", "x = 1", "Name the game's class"),
        (
            "needy.py",
            "class G:\n  moves = play = outcome = 0\n  def __init__(s, n): ...",
            "With no arguments",
        ),
        ("broken.js", "\nlet x = (;", "threw SyntaxError"),
        ("half.js", "function start() {}", "no function moves, play, outcome"),
        ("exits.js", "process.exit(3)", "Node ended while running exits.js. It exited with status 3."),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_cause(tmp_path, spec, source, message):
    if source:
        (tmp_path / spec.partition(":")[0]).write_text(source)
    with pytest.raises(PlymarkError, match=re.escape(message)):
        load_game(str(tmp_path / spec))
