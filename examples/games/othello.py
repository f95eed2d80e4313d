"""Othello, which is far too large for a table: its endgames are proved by search.

plymark solve examples/games/othello.py "f5 d6 c3"
plymark run examples/games/othello.py

A position is 64 cells from a1 to h8, row by row, and the side to move. `X` is Black, who moves first.
"""

from typing import NamedTuple

# A set of cells is an integer: a1 is bit 0, b1 bit 1, and h8 bit 63.
NAMES = {1 << cell: f"{'abcdefgh'[cell % 8]}{cell // 8 + 1}" for cell in range(64)}
CELLS = {name: bit for bit, name in NAMES.items()}
BOARD = 2**64 - 1
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
CORNERS = 0x8100000000000081
PASS = "pass"


def rays(cell):
    """The cells in each direction that has room for a capture, nearest first."""
    row, column = divmod(cell, 8)
    steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    lines = [[(row + far * down, column + far * right) for far in range(1, 8)] for down, right in steps]
    found = [[1 << 8 * y + x for y, x in line if 0 <= y < 8 and 0 <= x < 8] for line in lines]
    return [ray for ray in found if len(ray) > 1]


RAYS = {NAMES[1 << cell]: rays(cell) for cell in range(64)}


def playable(mine, theirs):
    """The empty cells from which a run of their discs leads to one of mine."""
    # A run along a row or a diagonal never holds an edge column, so it cannot wrap round the board.
    inner, ends = theirs & INNER_COLUMNS, 0
    for step, passable in ((1, inner), (7, inner), (8, theirs), (9, inner)):
        run = mine << step & passable
        while run:
            run <<= step
            ends |= run
            run &= passable
        run = mine >> step & passable
        while run:
            run >>= step
            ends |= run
            run &= passable
    return ends & (BOARD ^ mine ^ theirs)


class Othello(NamedTuple):
    mine: int = CELLS["e4"] | CELLS["d5"]
    """The discs of the side to move."""
    theirs: int = CELLS["d4"] | CELLS["e5"]
    player: int = 0

    side_names = ("Black", "White")

    def moves(self):
        cells, names = playable(self.mine, self.theirs), []
        if not cells and playable(self.theirs, self.mine):
            return [PASS]
        while cells:
            lowest = cells & -cells
            names.append(NAMES[lowest])
            cells ^= lowest
        return names

    def play(self, move):
        mine, theirs, player = self
        if move == PASS:
            return Othello(theirs, mine, 1 - player)
        flipped = 0
        for ray in RAYS[move]:
            run = 0
            for cell in ray:
                if not cell & theirs:
                    if cell & mine:
                        flipped |= run
                    break
                run |= cell
        return Othello(theirs ^ flipped, mine | flipped | CELLS[move], 1 - player)

    def outcome(self):
        if playable(self.mine, self.theirs) or playable(self.theirs, self.mine):
            return None
        lead = self.mine.bit_count() - self.theirs.bit_count()
        return (lead > 0) - (lead < 0)

    def evaluate(self):
        """Corners count most, since they are never flipped. Discs break ties."""
        corners = (self.mine & CORNERS).bit_count() - (self.theirs & CORNERS).bit_count()
        return 10 * corners + self.mine.bit_count() - self.theirs.bit_count()

    def draw(self):
        cells = list(zip(str(self)[:64].replace("-", "."), CELLS, strict=True))
        rows = [[{"label": row + 1}, *cells[8 * row : 8 * row + 8]] for row in range(8)]
        return [["", *({"label": letter} for letter in "abcdefgh")], *rows]

    def __str__(self):
        black, white = (self.theirs, self.mine) if self.player else (self.mine, self.theirs)
        cells = "".join("X" if bit & black else "O" if bit & white else "-" for bit in NAMES)
        return f"{cells} {'XO'[self.player]}"

    @classmethod
    def parse(cls, text):
        """Also reads a line of an .obf file, whose scores follow a semicolon."""
        marks = "".join(text.partition(";")[0].upper().replace(".", "-").split())
        cells, side = marks[:-1], marks[-1:]
        if len(cells) != 64 or set(cells) - set("XO-") or side not in ("X", "O"):
            raise ValueError("a position is 64 cells, each X, O or -, and then X or O for the side to move")
        mine = sum(bit for bit, mark in zip(NAMES, cells, strict=True) if mark == side)
        theirs = sum(bit for bit, mark in zip(NAMES, cells, strict=True) if mark not in (side, "-"))
        return cls(mine, theirs, "XO".index(side))
