"""A cached table or proof is used only for the rules that it was made from."""

import importlib
import sys

import pytest

from plymark.engine import load_game, registry
from plymark.engine.adapters import games
from plymark.engine.adapters.games import CheckedRules
from plymark.engine.hosting import importer
from plymark.oracle.search import oracle as search

PYTHON = """
import json, os, pathlib, sys
from dataclasses import dataclass
HERE = pathlib.Path(__file__).parent
sys.path.insert(0, str(HERE / "lib"))
from rare_ending import SIGN
EARLY = json.loads((HERE / "early.json").read_text())
COPY = dict(os.environ)
(HERE / "own.log").open("a").write("loaded")
(HERE / "own.log").read_text()

@dataclass(frozen=True)
class Walk:
    steps: int = 0
    player: int = 0
    def moves(self):
        return ["on", "stop"] if 0 <= self.steps < 30 else []
    def play(self, move):
        return Walk(self.steps + 1 if move == "on" else -1, 1 - self.player)
    def outcome(self):
        if self.steps < 30:
            return None if self.steps >= 0 else 1
        late = json.loads((HERE / "late.json").read_text())
        flag = -1 if (HERE / "flag").exists() else 1
        return SIGN * EARLY * late * int(os.environ.get("WALK_SIGN", 1)) * flag
    def __str__(self):
        return f"{self.steps}/{self.player}"
"""
JAVASCRIPT = """
const fs = require("fs");
const { SIGN } = require("./lib/" + "rare_ending.js");
const read = (name) => JSON.parse(fs.readFileSync(`${__dirname}/${name}`));
const [EARLY, COPY] = [read("early.json"), { ...process.env }];
fs.appendFileSync(`${__dirname}/own.log`, "1");
read("own.log");
exports.start = () => ({ steps: 0, player: 0 });
exports.moves = ({ steps }) => (steps >= 0 && steps < 30 ? ["on", "stop"] : []);
exports.play = ({ steps, player }, move) => ({ steps: move === "on" ? steps + 1 : -1, player: 1 - player });
exports.outcome = ({ steps }) => {
  if (steps < 30) return steps >= 0 ? null : 1;
  const flag = fs.existsSync(`${__dirname}/flag`) ? -1 : 1;
  return SIGN * EARLY * read("late.json") * (process.env.WALK_SIGN ?? 1) * flag;
};
"""
HELPERS = {".py": "SIGN = {}\n", ".js": "exports.SIGN = {};\n"}


@pytest.fixture(params=[".py", ".js"])
def walk(request, tmp_path, monkeypatch):
    """Whoever stops loses, so only the rare ending, 30 plies in, decides the game."""
    monkeypatch.setattr(games, "check_in_another_process", lambda rules: None)
    (path := tmp_path / f"walk{request.param}").write_text(PYTHON if request.param == ".py" else JAVASCRIPT)
    (tmp_path / "lib").mkdir()
    (tmp_path / f"lib/rare_ending{request.param}").write_text(HELPERS[request.param].format(1))
    (tmp_path / "early.json").write_text("1")
    (tmp_path / "late.json").write_text("1")
    return path


def in_a_later_command(path):
    registry._rules.clear()
    for name in ("walk", "rare_ending"):
        sys.modules.pop(name, None)
    for kept in (importer._reads, importer._read_while_loading, importer._imported):
        kept.clear()
    return load_game(str(path))


def rare_ending(game):
    table = game.table()
    return table.outcome[table.index(game.replay(["on"] * 30))]


def flip(path, how, monkeypatch):
    if how == "variable":
        monkeypatch.setenv("WALK_SIGN", "-1")
    elif how == "helper":
        (path.parent / f"lib/rare_ending{path.suffix}").write_text(HELPERS[path.suffix].format(-1))
    else:
        (path.parent / how).write_text("-1")


@pytest.mark.parametrize("how", ["helper", "early.json", "late.json", "variable"])
def test_a_change_to_anything_that_the_rules_read_gives_a_new_table(walk, how, monkeypatch):
    monkeypatch.setattr(games.PositionIndex, "matches_rules", lambda index: True)
    assert rare_ending(load_game(str(walk))) == 1
    flip(walk, how, monkeypatch)
    assert rare_ending(load_game(str(walk)) if how == "early.json" else in_a_later_command(walk)) == -1


def test_a_table_is_checked_against_the_live_endings(walk, monkeypatch):
    assert rare_ending(load_game(str(walk))) == 1
    flip(walk, "flag", monkeypatch)  # The rules never open it.
    assert rare_ending(in_a_later_command(walk)) == -1


def test_only_what_the_rules_read_is_listed_and_the_table_is_kept(walk, monkeypatch):
    monkeypatch.setenv("WALK_SIGN", "0001")
    rare_ending(load_game(str(walk)))
    monkeypatch.setenv("UNREAD", "1")
    monkeypatch.setattr(CheckedRules, "_explore", None)
    game = in_a_later_command(walk)
    assert rare_ending(game) == 1
    digests, folder = game.rules.dependencies.digests(), walk.parent
    assert set(digests) == {
        f"source:{walk}",
        f"source:{folder / 'lib' / f'rare_ending{walk.suffix}'}",
        f"data:{folder / 'early.json'}",
        f"data:{folder / 'late.json'}",
        "variable:WALK_SIGN",
    }
    assert len(digests["variable:WALK_SIGN"]) == 64


@pytest.mark.parametrize("walk", [".py"], indirect=True)
def test_a_new_process_reports_what_modules_imported_earlier_have_read(walk, monkeypatch):
    monkeypatch.undo()
    monkeypatch.syspath_prepend(walk.parent)
    game = load_game(importlib.import_module("walk").Walk)
    game.start()
    assert f"data:{walk.parent / 'early.json'}" in game.rules.dependencies.digests()


@pytest.mark.parametrize(("how", "plies"), [("late.json", 0), ("flag", 29)])
def test_a_proof_is_not_used_after_its_ending_has_changed(walk, how, plies, monkeypatch):
    def value(game):
        return search.SearchOracle(game).verdict(game.replay(["on"] * plies)).value

    monkeypatch.setattr(search, "_MIN_CACHED_NODES", 0)
    monkeypatch.setattr(CheckedRules, "has_table", lambda rules: False)
    monkeypatch.setattr(games, "check_briefly", lambda rules: None)
    before = value(load_game(str(walk)))
    with monkeypatch.context() as patch:
        patch.setattr(search, "open_searcher", None)
        assert value(in_a_later_command(walk)) == before
    flip(walk, how, monkeypatch)
    assert {before, value(in_a_later_command(walk))} == {"win", "loss"}
