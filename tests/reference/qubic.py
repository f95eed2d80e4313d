"""Qubic written plainly, with sets of move names. `mine` belongs to the side to move."""

import functools
import itertools

CELLS = ["".join(digits) for digits in itertools.product("1234", repeat=3)]


def _is_line(cells):
    return all("".join(axis) in ("1234", "4321") or len(set(axis)) == 1 for axis in zip(*cells, strict=True))


LINES = [
    frozenset(cells)
    for first, second in itertools.combinations(CELLS, 2)
    for cells in [[str(int(first) + n * (int(second) - int(first))) for n in range(4)]]
    if set(cells) <= set(CELLS) and _is_line(cells)
]


def read(text):
    x, o = (
        frozenset(c for c, mark in zip(CELLS, text.replace("/", ""), strict=True) if mark == s) for s in "xo"
    )
    return (x, o) if len(x) == len(o) else (o, x)


def empty(mine, theirs):
    return [cell for cell in CELLS if cell not in mine and cell not in theirs]


def has_line(marks):
    return any(line <= marks for line in LINES)


def gaps(mine, theirs, missing):
    """The empty cells of the lines that lack just so many of a side's marks."""
    return {
        cell for line in LINES if len(line - mine) == missing and not line & theirs for cell in line - mine
    }


def open_lines(mine, theirs):
    def side(own, enemy):
        return sum((0, 1, 10, 100, 0)[len(line & own)] for line in LINES if not line & enemy)

    return side(mine, theirs) - side(theirs, mine)


def _needs(own, enemy):
    return frozenset(line - own for line in LINES if not line & enemy)


def value(mine, theirs):
    """+1, 0 or -1 by trying every move."""
    return _value(_needs(mine, theirs), _needs(theirs, mine), len(empty(mine, theirs)))


@functools.lru_cache(maxsize=1 << 18)
def _value(my_needs, their_needs, cells_left):
    """A side is known by what each of its open lines still needs. None is any cell on no open line."""
    if frozenset() in their_needs:
        return -1
    if any(len(need) == 1 for need in my_needs):
        return 1
    useful = sorted(frozenset().union(*my_needs, *their_needs))
    forced = [cell for need in their_needs if len(need) == 1 for cell in need]
    best = -1 if useful else 0
    for cell in forced or (useful + [None] * (0 < len(useful) < cells_left)):
        mine = frozenset(need - {cell} for need in my_needs)
        theirs = frozenset(need for need in their_needs if cell not in need)
        best = max(best, -_value(theirs, mine, cells_left - 1))
        if best == 1 or (best == 0 and not my_needs):
            break
    return best


@functools.lru_cache(maxsize=1 << 18)
def minimax(mine, theirs, depth):
    """To exactly `depth` plies. A win with n plies to spare scores 10**6 + n."""
    if has_line(theirs):
        return -(10**6) - depth
    if not empty(mine, theirs):
        return 0
    if depth == 0:
        return open_lines(mine, theirs)
    return max(-minimax(theirs, mine | {cell}, depth - 1) for cell in empty(mine, theirs))


def shortest_chain(mine, theirs):
    """The plies of the shortest forcing chain, or None. Breadth first."""
    if gaps(mine, theirs, 1):
        return 1
    positions, plies = {(mine, theirs)}, 3
    while positions:
        following = set()
        for mine, theirs in positions:
            forced = gaps(theirs, mine, 1)
            for cell in gaps(mine, theirs, 2):
                if forced <= {cell}:
                    blocks = gaps(mine | {cell}, theirs, 1)
                    if len(blocks) > 1:
                        return plies
                    following.add((mine | {cell}, theirs | blocks))
        positions, plies = following, plies + 2
    return None


@functools.lru_cache(maxsize=1 << 18)
def _wins_within(mine, theirs, most):
    if gaps(mine, theirs, 1):
        return True
    cells = gaps(theirs, mine, 1) or empty(mine, theirs)
    return most >= 3 and any(_lost_within(theirs, mine | {cell}, most - 1) for cell in cells)


def _lost_within(mine, theirs, most):
    cells = empty(mine, theirs)
    if not cells or gaps(mine, theirs, 1):
        return False
    return all(_wins_within(theirs, mine | {cell}, most - 1) for cell in cells)


def plies(mine, theirs, move, most):
    """How soon a move ends the game under best play, itself included, if within `most` plies."""
    if has_line(mine | {move}):
        return 1
    for count in range(2, most + 1):
        if (_lost_within if count % 2 else _wins_within)(theirs, mine | {move}, count - 1):
            return count
    return None
