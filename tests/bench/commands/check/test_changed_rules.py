import json
import shutil
from pathlib import Path

import pytest

from plymark.bench import check
from plymark.bench.commands.check import changed_rules
from plymark.engine import PlymarkError

RULES = """
import pathlib
from dataclasses import dataclass

@dataclass(frozen=True)
class Pile:
    stones: int = 150
    player: int = 0
    def moves(self):
        return ["1", "2", "3"][: self.stones]
    def play(self, move):
        return Pile(self.stones - int(move), 1 - self.player)
    def outcome(self):
        return None if self.stones else int(pathlib.Path(__file__).with_name("ending").read_text())
    def __str__(self):
        return f"{self.stones}/{self.player}"
"""


def checked(**options):
    return check("pile.py", "negamax:depth=2", baseline="baseline.json", jobs=1, **options)


@pytest.mark.slow
def test_a_baseline_is_refused_only_if_an_answer_has_changed(tmp_path, monkeypatch):
    (first := tmp_path / "first").mkdir()
    monkeypatch.chdir(first)
    Path("pile.py").write_text(RULES)
    Path("ending").write_text("-1")
    checked(update=True, positions=20, probes=20, baseline_games=0)
    assert list(json.loads(Path("baseline.json").read_text())["dependencies"]) == [
        "data:ending",
        "source:pile.py",
    ]

    monkeypatch.chdir(shutil.copytree(first, tmp_path / "second"))
    with monkeypatch.context() as patch:
        patch.setattr(changed_rules, "solve_all", None)
        assert checked().passed
    Path("ending").write_text("-1\n")
    assert checked().passed
    Path("ending").write_text("1")
    with pytest.raises(PlymarkError, match=r"The rules of pile\.py have changed .* --update"):
        checked()
    Path("ending").write_text("-1")
    Path("pile.py").write_text(RULES.replace('["1", "2", "3"]', '"1 2 3".split()'))
    assert checked().passed
    Path("pile.py").write_text(RULES.replace('"3"]', '"3", "4"]'))
    with pytest.raises(PlymarkError, match=r"are now|is now"):
        checked()
