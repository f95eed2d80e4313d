import pickle
import shutil

import pytest

from plymark.bench import check, run
from plymark.engine import PlymarkError, load_game
from plymark.oracle import load_oracle

# `misere` changes only how the game ends, which the opening moves never show.
PYTHON = """
from dataclasses import dataclass, replace

@dataclass(frozen=True)
class Pile:
    stones: int = 20
    misere: bool = False
    player: int = 0
    def moves(self):
        return ["1", "2"][: self.stones]
    def play(self, move):
        return replace(self, stones=self.stones - int(move), player=1 - self.player)
    def outcome(self):
        return None if self.stones else 1 if self.misere else -1
    def __str__(self):
        return f"{self.stones}/{self.player}"
    @classmethod
    def parse(cls, text, misere=False):
        stones, player = map(int, text.split("/"))
        return cls(stones, misere, player)
"""
JAVASCRIPT = """
exports.start = ({ stones = 20, misere = false } = {}) => ({ stones, misere, player: 0 });
exports.moves = (s) => [1, 2].slice(0, s.stones);
exports.play = (s, take) => ({ ...s, stones: s.stones - take, player: 1 - s.player });
exports.outcome = (s) => (s.stones ? null : s.misere ? 1 : -1);
exports.text = (s) => `${s.stones}/${s.player}`;
exports.parse = (text, { misere = false } = {}) => ({ stones: parseInt(text), misere, player: +text.at(-1) });
"""


@pytest.fixture(scope="module", params=["pile.py:Pile", "pile.js"])
def pile(request, tmp_path_factory):
    if request.param == "pile.js" and not shutil.which("node"):
        pytest.skip("there is no Node")
    folder = tmp_path_factory.mktemp("options")
    (folder / "pile.py").write_text(PYTHON)
    (folder / "pile.js").write_text(JAVASCRIPT)
    return str(folder / request.param)


def test_options_reach_the_start_and_parse_and_keep_their_own_answers(pile):
    normal, misere = load_game(f"{pile}:stones=99"), load_game(f"{pile}:stones=99, misere=true")
    for game, value in [(normal, "loss"), (misere, "win")]:
        assert str(game.start()) == "99/0"
        oracle = load_oracle(pickle.loads(pickle.dumps(game)))
        assert oracle.solve(game.start()).value == oracle.solve(game.parse("3/0")).value == value
    assert normal.rules_version != misere.rules_version
    assert load_game(f"{pile}:misere=true,stones=99").address == misere.address


def test_a_baseline_or_a_run_of_other_options_is_refused(pile, tmp_path):
    settings = {"positions": 3, "jobs": 1}
    check(f"{pile}:stones=99", "random", baseline=tmp_path / "base.json", update=True, **settings)
    with pytest.raises(PlymarkError, match="stones=99"):
        check(f"{pile}:stones=99,misere=true", "random", baseline=tmp_path / "base.json", **settings)
    run(f"{pile}:stones=99", "random", out=tmp_path / "run", **settings)
    with pytest.raises(PlymarkError, match="Cannot resume"):
        run(f"{pile}:stones=99,misere=true", "random", out=tmp_path / "run", resume=True, **settings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("stone=3", "option.* '?stone\\b"), ("stones=2..4", "range"), ("stones=2,stones=3", "twice")],
)
def test_a_bad_option_is_refused_by_name(pile, options, cause):
    with pytest.raises(PlymarkError, match=cause):
        load_game(f"{pile}:{options}")


def test_a_built_in_game_takes_no_options():
    with pytest.raises(PlymarkError, match="takes no options"):
        load_game("connect-four:rows=5")
