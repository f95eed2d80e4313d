import pytest

from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError
from plymark.engine.games.qubic import chains
from plymark.engine.games.qubic.chains import ChainFinder
from plymark.engine.games.qubic.geometry import MOVES, cells

from reference import qubic as plain
from reference.qubic_samples import LONG_CHAIN, positions, rows

GAME = load_game("qubic")
SAMPLE = [text for marks in (10, 15, 22, 31, 40) for text in positions(marks, 30)]


def shortest(position, *most):
    return ChainFinder().shortest(position.mine, position.theirs, *most)


def assert_forces_a_win(position, chain):
    for ply, cell in enumerate(chain.line):
        mine, theirs = plain.read(str(position))
        if ply % 2:
            assert not plain.gaps(mine, theirs, 1)
            assert MOVES[cell] in plain.gaps(theirs, mine, 1)
        position = position.play(MOVES[cell])
    assert len(chain.line) % 2 == 1
    assert position.outcome() == -1


def test_the_longest_known_chain_is_found():
    position = GAME.parse(LONG_CHAIN)
    chain = shortest(position)
    assert (len(chain.line), chain.threats) == (37, 18)
    assert [MOVES[cell] for cell in ChainFinder().first_moves(position.mine, position.theirs)] == ["424"]
    assert shortest(position, 17) is None
    assert_forces_a_win(position, chain)


def test_shortest_chains_are_as_long_as_the_plain_search_finds():
    lengths = set()
    for text in SAMPLE:
        position = GAME.parse(text)
        chain = shortest(position)
        lengths.add(plain.shortest_chain(*plain.read(text)))
        assert (chain and len(chain.line)) == plain.shortest_chain(*plain.read(text))
        if chain:
            assert_forces_a_win(position, chain)
    assert lengths >= {None, 1, 3, 5, 7}


def test_a_mark_outside_the_zone_never_spoils_a_chain():
    tried = 0
    for position in map(GAME.parse, SAMPLE):
        chain = shortest(position)
        for cell in cells(position.empty & ~chain.zone) if chain and chain.threats else ():
            theirs = position.theirs | 1 << cell
            assert ChainFinder().find(position.mine, theirs, chain.threats)
            tried += 1
    assert tried > 1000


def test_a_search_in_tiny_slices_finds_the_same(monkeypatch):
    monkeypatch.setattr(chains, "_FIRST_MEMO_ROWS", 1)
    monkeypatch.setattr(chains, "_MAX_MEMO_ROWS", 64)
    assert len(shortest(GAME.parse(LONG_CHAIN)).line) == 37


def test_a_search_past_its_deadline_stops():
    with pytest.raises(OutOfTimeError):
        ChainFinder(deadline=0).find(0, 0)


def test_every_outside_chain_has_its_length_and_its_first_moves(shared_data):
    table = rows(shared_data, "chains.csv")
    assert len(table) == 150
    for row in table:
        position = GAME.parse(row["position"])
        chain = shortest(position)
        assert len(chain.line) == int(row["plies"])
        assert_forces_a_win(position, chain)
        starts = ChainFinder().first_moves(position.mine, position.theirs)
        assert [MOVES[cell] for cell in starts] == row["moves"].split()
