"""The Python face of the proof search."""

import math
import time

import numpy as np

from ...engine.errors import OutOfTimeError
from ...engine.games.qubic.chain_search import new_memo, new_path
from .pairings import new_scratch
from .proof_search import CHILD, DEPTHS, FRAME, search
from .proof_table import copy_rows, new_table

LONGEST_SLICE = 1 << 14
"""The most nodes between two checks of the clock and of Ctrl-C."""
MOST_ROWS = 1 << 24
"""This many rows take 512 MB, and 128 MB more for a moment while the table grows."""


class Prover:
    """Answers whether a mover can reach a goal. Its questions share one table and one budget of nodes.

    The budget only ever cuts the search short: up to that node, every budget searches alike.
    """

    def __init__(
        self, budget: float = math.inf, deadline: float = math.inf, most_rows: int = MOST_ROWS
    ) -> None:
        self.nodes = 0
        self.move = 0
        """The cell that proved the last goal to be proved, where no threat was on the board."""
        self._budget, self._deadline, self._most_rows = budget, deadline, most_rows
        self._table = new_table(min(1 << 10, most_rows))
        stacks = np.empty(DEPTHS, FRAME), np.empty((DEPTHS, 64), CHILD)
        self._arrays = (*stacks, new_path(), new_memo(1 << 12), new_scratch())

    @property
    def spent(self) -> bool:
        return self.nodes >= self._budget

    def attempt(self, mine: int, theirs: int, goal: int, nodes: int) -> bool | None:
        """Work on a question for one slice of up to `nodes`. Return None while it is still open."""
        if time.perf_counter() > self._deadline:
            raise OutOfTimeError
        while len(self._table) < min(2 * (self.nodes + nodes), self._most_rows):
            larger = new_table(4 * len(self._table))
            copy_rows(self._table, larger)
            self._table = larger
        limit = int(min(nodes, self._budget - self.nodes))
        question = np.uint64(mine), np.uint64(theirs), goal, limit
        proof, disproof, move, used = search(*question, self._table, *self._arrays)
        # Even an answer with no search counts, so that no two answers come at the same node.
        self.nodes += max(used, 1)
        if proof == 0:
            self.move = move.bit_length() - 1
            return True
        return False if disproof == 0 else None

    def settle(self, mine: int, theirs: int, goal: int) -> bool | None:
        """Work on a question until it is answered. Return None once the budget is spent."""
        answer, nodes = None, 256
        while answer is None and not self.spent:
            answer = self.attempt(mine, theirs, goal, nodes)
            nodes = min(2 * nodes, LONGEST_SLICE)
        return answer
