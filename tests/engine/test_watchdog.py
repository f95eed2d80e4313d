"""Python rules that never return, or that exit."""

import concurrent.futures
import pickle
import time
from pathlib import Path

import pytest

from plymark.bench import run, verify
from plymark.engine import PlymarkError, load_game
from plymark.engine.notation import play_line
from plymark.engine.validation import watchdog
from plymark.engine.validation.blame import guarding_rules

PILE = """\
import sys, time
from typing import NamedTuple
def misbehave():
    {fault}
class Pile(NamedTuple):
    left: int = {stones}
    player: int = 0
    def moves(self): return ["1", "2"][: self.left]
    def play(self, move):
        if self.left == 7 and move == "2": misbehave()
        return Pile(self.left - int(move), 1 - self.player)
    def outcome(self): return None if self.left else -1
    def __str__(self): return f"{{self.left}}/{{self.player}}"
    @classmethod
    def parse(cls, text): return cls(*map(int, text.split("/")))
"""
LOOP = "while True: pass"
STUBBORN_LOOP = "while True:\n        try: sum(each for each in range(10**9))\n        except Exception: pass"
LATE = r"play\('2'\) gave no answer within .* s in the position '7/[01]' \(pile.py, line \d\)"


@pytest.fixture(autouse=True)
def short_deadline(monkeypatch):
    monkeypatch.setattr(watchdog, "_LOOK_SECONDS", 0.02)
    for name in ("DEFAULT_SECONDS", "_SHORTEST_SECONDS"):
        monkeypatch.setattr(watchdog, name, 0.2)


@pytest.fixture
def pile(tmp_path):
    def write(fault, stones=12):
        (path := tmp_path / "pile.py").write_text(PILE.format(fault=fault, stones=stones))
        return str(path)

    return write


@pytest.mark.parametrize(
    "fault",
    [
        LOOP,
        STUBBORN_LOOP,
        pytest.param("time.sleep(999)", marks=pytest.mark.skipif("sys.platform == 'win32'")),
    ],
)
def test_rules_that_hang_are_stopped_and_named(pile, fault):
    with pytest.raises(PlymarkError, match=LATE):
        run(pile(fault), "random", timeout=0.2)


@pytest.mark.parametrize(("fault", "kind"), [(LOOP, "timeout"), ("sys.exit(3)", "error")])
def test_verify_gives_the_shortest_line_to_a_hang_or_an_exit(pile, fault, kind):
    found = verify(pile(fault)).fault
    assert (found.kind, found.line) == (kind, ("1", "2", "2", "2"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [(LOOP, LATE), ("sys.exit(3)", r"play\('2'\) in the position '7/0' raised SystemExit")],
)
def test_a_fault_in_a_game_too_large_to_explore_is_named_in_any_thread(pile, fault, message):
    game = load_game(pile(fault, stones=10**6), max_positions=10)
    position = game.parse("9/0")
    with (
        pytest.raises(PlymarkError, match=message),
        guarding_rules(game, 0.2),
        concurrent.futures.ThreadPoolExecutor(1) as thread,
    ):
        thread.submit(play_line, position, ["1", "1", "2"]).result()


def test_many_quick_calls_and_the_users_own_slow_call_are_left_alone(pile):
    game = load_game(pile("time.sleep(0.5)", stones=10**6), max_positions=10)
    with guarding_rules(game, 0.2):
        until = time.monotonic() + 0.5
        while time.monotonic() < until:
            assert str(game.replay(["2"])) == "999998/1"
        assert game.parse("7/0").play("2").left == 5


def test_a_worker_gets_the_jobs_deadline_for_loading_the_rules(pile, monkeypatch):
    monkeypatch.setattr(watchdog, "LOADING_SECONDS", 0.2)
    game = load_game(path := pile("pass"))
    with guarding_rules(game, 30):
        sent = pickle.dumps(game)
    Path(path).write_text(Path(path).read_text() + "time.sleep(0.4)")
    assert str(pickle.loads(sent).start()) == "12/0"


def test_a_file_that_never_finishes_loading_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "LOADING_SECONDS", 0.2)
    (tmp_path / "pile.py").write_text(f"\n{LOOP}")
    with pytest.raises(PlymarkError, match=r"Loading the rules gave no answer .*\(pile.py, line 2\)"):
        load_game(f"{tmp_path}/pile.py")
