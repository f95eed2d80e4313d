import random
import sys

import pytest

from plymark.engine import load_game
from plymark.oracle import Value, load_oracle
from plymark.oracle.connect_four.book import NO_BOOK, load_book
from plymark.oracle.connect_four.oracle import ConnectFourOracle

from reference import connect_four as reference

GAME = load_game("connect-four")


@pytest.fixture(autouse=True)
def fresh_book():
    load_book.cache_clear()
    yield
    load_book.cache_clear()


def test_with_the_book_only_the_centre_wins_from_the_start():
    pytest.importorskip("bitbully_databases")
    solution = load_oracle(GAME).solve(GAME.start())
    assert (solution.value, solution.plies, solution.hint) == (Value.WIN, 41, "")
    assert (
        " ".join(verdict.value for verdict in solution.moves.values()) == "loss loss draw win draw loss loss"
    )


@pytest.mark.parametrize("count", [60, pytest.param(3000, marks=pytest.mark.slow)])
def test_the_book_agrees_with_the_search(count):
    pytest.importorskip("bitbully_databases")
    rng = random.Random(4)
    for _ in range(count):
        position = GAME.parse(reference.long_game(rng, 12))
        # So few nodes prove next to nothing without the book.
        assert ConnectFourOracle(50).verdict(position) == ConnectFourOracle(use_book=False).verdict(position)


def test_without_the_extra_an_early_position_is_unknown_and_the_hint_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "bitbully_databases", None)
    oracle = ConnectFourOracle(1000)
    early, late = oracle.solve(GAME.start()), oracle.solve(GAME.parse("11131311233422"))
    assert (early.value, early.plies, early.optimal) == (Value.UNKNOWN, None, [])
    assert '".[connect-four]"' in early.hint
    assert (late.proved, late.hint) == (False, "")


@pytest.mark.parametrize("content", [None, b"", bytes(50)])
def test_a_damaged_book_is_not_used(content, tmp_path, monkeypatch, caplog):
    assets = tmp_path / "bitbully_databases" / "assets"
    assets.mkdir(parents=True)
    (assets.parent / "__init__.py").touch()
    if content is not None:
        (assets / "book_12ply_distances.dat").write_bytes(content)
    monkeypatch.syspath_prepend(tmp_path)
    # Setting it first has the fixture undo the import that follows.
    monkeypatch.setitem(sys.modules, "bitbully_databases", None)
    monkeypatch.delitem(sys.modules, "bitbully_databases")
    assert load_book() is NO_BOOK
    assert "damaged" in caplog.text
