"""The gate as a test: pytest examples/ci"""

from pathlib import Path

from plymark.reports import assert_strength

HERE = Path(__file__).parent


def take_a_win(position):
    winning = (move for move in position.moves() if position.play(move).outcome() == -1)
    return next(winning, position.moves()[0])


def test_no_weaker_than_the_baseline():
    assert_strength(config=HERE / "plymark.toml")


def test_beats_a_random_player():
    assert_strength("shift-three", take_a_win, min_score=0.6, versus="random")
