"""The search, over the chains that Qubic's rules find."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....engine.games.qubic.chain_search import UNLIMITED
from ....engine.games.qubic.chains import ChainFinder, threats_through
from ....engine.games.qubic.geometry import FULL, MOVES, cells
from ....engine.games.qubic.tally import ONE, Word, open_lines, tally_of, winning_cells, with_mark
from ....engine.kernels.compiler import kernel
from ...protocol import WIN_SCORE, Reply

# The most positions weighed for one move in looking for a defence that begins with threats.
_MOST_EXCHANGES = 400


@dataclass(frozen=True)
class ThreatSpaceSearch:
    scored: bool
    threats: int = UNLIMITED
    """The longest chain that it searches for, for either side."""
    wander: float = 0.0
    """The probability of a random move, where it has no win in one."""

    def __call__(self, position: Any, rng: np.random.Generator, deadline: float) -> Reply:
        finder = ChainFinder(deadline)
        mine, theirs = position.mine, position.theirs
        order = rng.permutation(list(cells(position.empty))).tolist()
        if finder.find(mine, theirs, 0):
            wins = [cell for cell in order if position.play(MOVES[cell]).lost]
            scores = dict.fromkeys(wins, WIN_SCORE - 1)
        elif rng.random() < self.wander:
            scores = {order[0]: 0.0}
        else:
            scores = self._weigh(mine, theirs, order, finder)
        best = max(scores, key=scores.__getitem__)
        named = {MOVES[cell]: score for cell, score in scores.items()} if self.scored else None
        return Reply(MOVES[best], named, finder.nodes)

    def _weigh(self, mine: int, theirs: int, order: list[int], finder: ChainFinder) -> dict[int, float]:
        """Return scores by cell, with ties in the given order. Stop at the best unless all are wanted."""
        scores: dict[int, float] = {}
        if chain := finder.shortest(mine, theirs, self.threats):
            scores[chain.line[0]] = WIN_SCORE - len(chain.line)
        elif not self.scored and (loss := finder.find(theirs, mine, 0)):
            scores[loss.line[0]] = 0.0
        if scores and not self.scored:
            return scores

        evaluations = np.empty(64, np.int64)
        _evaluate_moves(np.uint64(mine), np.uint64(theirs), evaluations)
        evaluation = evaluations.tolist()
        ranked = sorted((cell for cell in order if cell not in scores), key=lambda cell: -evaluation[cell])
        defence = _Defence(finder, self.threats)
        for cell in ranked:
            if defence.holds(mine, theirs, cell, self.threats):
                if not self.scored:
                    return {cell: evaluation[cell]}
                scores[cell] = evaluation[cell]
        # Of the moves that lose, the best puts the loss off longest. A threat puts it off past any chain.
        for cell in ranked:
            if cell not in scores:
                chain = finder.shortest(theirs, mine | 1 << cell, self.threats)
                scores[cell] = 1 + (len(chain.line) if chain else UNLIMITED) - WIN_SCORE
        return scores


class _Defence:
    """Finds whether a move leaves the opponent no chain.

    A threat takes up the opponent's next move, but may only put the chain off. So it counts as a defence
    only if, after the forced block, there is a defence again.
    """

    def __init__(self, finder: ChainFinder, horizon: int) -> None:
        self._finder, self._horizon = finder, horizon
        self._known: dict[tuple[int, int], bool] = {}

    def holds(self, mine: int, theirs: int, cell: int, threats_left: int) -> bool:
        mine |= 1 << cell
        if self._finder.find(theirs, mine, self._horizon):
            return False
        blocks = threats_through(cell, mine, theirs)
        if blocks.bit_count() != 1 or not threats_left:
            return True
        after = mine, theirs | blocks
        if after not in self._known and len(self._known) < _MOST_EXCHANGES:
            self._known[after] = self._exists(*after, threats_left - 1)
        return self._known.get(after, False)

    def _exists(self, mine: int, theirs: int, threats_left: int) -> bool:
        chain = self._finder.find(theirs, mine, self._horizon)
        if chain is None:
            return True
        tries = cells(chain.zone & (FULL ^ mine ^ theirs))
        return any(self.holds(mine, theirs, cell, threats_left) for cell in tries)


def _after_each_move(mine: Word, theirs: Word, out: Any) -> None:
    """Score the open lines after each move. A threat is scored after its block, or it always looks best."""
    own, enemy, empty = tally_of(mine), tally_of(theirs), ~(mine | theirs)
    for at in range(64):
        cell = ONE << np.uint64(at)
        if cell & empty:
            after = with_mark(own, cell)
            block = winning_cells(after, enemy, empty ^ cell)
            out[at] = open_lines(after, with_mark(enemy, block) if block else enemy)


_evaluate_moves = kernel(_after_each_move, allocates=False)
