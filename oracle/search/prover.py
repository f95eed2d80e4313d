"""Depth-first proof-number search (df-pn) below one position. prover.cjs takes the same steps in Node.

    table: key -> Entry     the bounds proved of a position's score, which hold on any path
    Entry -> Goal -> Goal   the searches begun there, each for "is the score at least `need`?"
    Goal.edges              a heap of the moves still open: (proof, order, disproof, move, Goal or None)

Proof and disproof numbers guess at the work to meet a goal, and to miss it. They only steer. An edge keeps
those of its last visit, so a step costs no look at the other moves. Only the path holds states.

Where all games last about as long, as in Othello, no proof is much smaller than another, and turning from
move to move is waste. There each move is followed to its end, which is alpha-beta.

A goal met again on the path is closed against the side that wants to win, which steers the search elsewhere.
Bounds are backed up from bounds alone, so a repetition proves nothing.
"""

from __future__ import annotations

import gc
import math
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from heapq import heapify, heappop, heappush
from types import FunctionType, ModuleType
from typing import Any

from ...engine.bare_rules import BareRules
from ...engine.errors import OutOfTimeError
from .questions import Progress, Question, Reachable
from .scores import WIN, Bounds

TABLE_BYTES = 500 * 2**20
GRAPH_BYTES = 300 * 2**20

_ENTRY_BYTES = 320
_EDGE_BYTES = 200
_SHARED_TYPES = type, ModuleType, FunctionType
_SWITCH_RATIO = 1.3
"""A move is kept until its proof number is this many times the next one's."""
_PLAYOUTS = 12
_PLAYOUT_PLIES = 32
_NODES_BEFORE_PLAYOUTS = 256
_SIMILAR_LENGTH_RATIO = 0.7
_MAX_NUMBER = 1e12
_HISTORY_REWARD = 0.1
"""How far a move's history goes towards -1 when it meets a goal."""
_HISTORY_PENALTY = 0.03
"""How far it goes back towards 0 when the move fails."""
_EVALUATION_WEIGHT = 0.2
"""How far `evaluate` may bend a new edge's numbers."""


class EndingError(Exception):
    """A position has both moves and an outcome, or neither."""


_Children = list[tuple[Any, Sequence[Hashable]]] | None
"""The state after each move, with its replies, by `order`. Only the visit that expands a goal has them."""


class _Entry:
    __slots__ = ("goal", "lower", "upper", "work")

    def __init__(self) -> None:
        self.lower, self.upper = 1 - WIN, WIN - 1
        self.goal: _Goal | None = None
        self.work: float = 0


class _Goal:
    """A search for whether a score is at least `need`.

    It is open while it has `edges`, and then `met` says how it ended.
    """

    __slots__ = ("best", "disproof", "edges", "entry", "era", "met", "need", "on_path", "other", "player")

    def __init__(self, entry: _Entry, need: int, player: int, era: int) -> None:
        self.entry, self.need, self.player, self.era, self.other = entry, need, player, era, entry.goal
        self.on_path = False
        self.edges: Any = None
        self.met: bool
        self.disproof: float
        self.best: int
        """The highest upper bound among the moves that have failed."""


class Prover:
    def __init__(self, rules: BareRules, root: Any, deadline: float = math.inf) -> None:
        self._rules, self._root, self._deadline = rules, root, deadline
        self.latest = root
        """The state whose moves were played last: where to look for a fault."""
        identity, left = rules.identity, rules.plies_left
        self._key = (lambda state: (identity(state), left(state))) if left else identity
        self._table: dict[Hashable, _Entry] = {}
        self._history = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        """Each side's history of each move: from 0, down to -1 if it has lately always met its goal."""
        self._era = 0
        """Goals of any other era count as forgotten."""
        self._proofs = self._moves_seen = self._bytes = self._evaluations = 0
        self._evaluated = 1e-9
        self._loops = left is not None
        self._depth_first: bool | None = None
        self._player = rules.player(root)
        self._children = [rules.play(root, move) for move in rules.moves(root)]
        self._nodes = len(self._children)
        self._entry_bytes = _ENTRY_BYTES + _own_bytes(self._key(self._children[-1]), self._key(root))
        self._results = [rules.result(child, self._player) for child in self._children]
        for child, result in zip(self._children, self._results, strict=True):
            if (result is None) == (not rules.moves(child)):
                raise EndingError
        self._entries = [self._table.setdefault(self._key(child), _Entry()) for child in self._children]
        for entry in self._entries:
            entry.work = math.inf

    def work(self, questions: Sequence[Question], share: int, budget: int) -> Progress:
        """Give each question in turn `share` nodes, or else one position's moves, until `budget` in all."""
        if self._depth_first is None and self._nodes >= _NODES_BEFORE_PLAYOUTS:
            self._depth_first = self._games_last_alike()
        stuck = [each for each in questions if not self._ask(each, min(self._nodes + share, budget))]
        return Progress(
            self._nodes, list(map(self._move_bounds, range(len(self._entries)))), stuck, self._loops
        )

    def reachable(self, most_moves: int) -> Reachable | None:
        """Return all the reachable positions, or None if they have too many moves or do not fit in memory."""
        rules, states = self._rules, [self._root]
        # The search's own positions count too, so that a hopeless attempt ends early.
        # With a move cap they do not, since the table's keys then include the clock.
        table, at_least = ({}, 0) if rules.plies_left else (self._table, self._moves_seen)
        if at_least > most_moves:
            return None
        state_bytes = self._entry_bytes + rules.hidden_bytes + _own_bytes(self._children[-1], self._root)
        numbers, legal = {rules.identity(self._root): 0}, [rules.moves(self._root)]
        first, successor, players, outcomes, count = [0], [], [], [], len(legal[0])
        for state, moves in zip(states, legal, strict=True):
            self._visit(state)
            for move in moves:
                child = rules.play(state, move)
                successor.append(numbers.setdefault(key := rules.identity(child), len(states)))
                if successor[-1] == len(states):
                    states.append(child)
                    legal.append(rules.moves(child))
                    count += len(legal[-1])
                    at_least += 0 if key in table else len(legal[-1])
            size = len(states) * state_bytes + count * _EDGE_BYTES // 2
            if max(count, at_least) > most_moves or size > GRAPH_BYTES:
                return None
            first.append(len(successor))
            players.append(rules.player(state) if moves else 0)
            outcomes.append(rules.result(state, 0))
            if (outcomes[-1] is None) == (not moves):
                raise EndingError
        return Reachable(first, successor, players, outcomes)

    def close(self) -> None:
        """Free the table now. Entries and goals point at each other, so they would wait for the collector."""
        for entry in self._table.values():
            entry.goal = None

    def _games_last_alike(self) -> bool:
        """Return whether random games from here all end soon, at about the same ply, and not by a cap."""
        rules, lengths, random = self._rules, [], 1
        longest = min(_PLAYOUT_PLIES, rules.plies_left(self._root)) if rules.plies_left else _PLAYOUT_PLIES
        while len(lengths) < _PLAYOUTS:
            state, plies = self._root, 0
            while plies < longest and (moves := rules.moves(state)):
                self._visit(state)
                random = random * 48271 % (2**31 - 1)  # prover.cjs must draw the same numbers.
                state, plies = rules.play(state, moves[random % len(moves)]), plies + 1
            lengths.append(plies)
            if plies == longest or min(lengths) < _SIMILAR_LENGTH_RATIO * max(lengths):
                return False
        return True

    def _move_bounds(self, slot: int) -> Bounds:
        if (result := self._results[slot]) is not None:
            return Bounds(result * (WIN - 1), result * (WIN - 1))
        same = self._rules.player(self._children[slot]) == self._player
        return Bounds(*_backed_up(self._entries[slot], same))

    def _ask(self, question: Question, stop: int) -> bool:
        """Work on a question until `stop` nodes are spent. Return False if the search is stuck."""
        (slot, need), state, player = question, self._root, self._player
        if slot is not None:
            player = self._rules.player(state := self._children[slot])
            need = _need_after(need, player == self._player)
        proofs = -1
        while self._nodes < stop:
            if self._bytes > TABLE_BYTES:
                self._shrink_table()
            goal, children = self._goal(state, player, need, None)
            self._search(goal, state, children, stop)
            if goal.entry.lower >= need or goal.entry.upper < need:
                break
            if not goal.edges:
                # A goal that one path's repetition closed may be open on another, so begin anew.
                if proofs == self._proofs:
                    return False
                proofs, self._era = self._proofs, self._era + 1
        return True

    def _search(self, goal: _Goal, state: Any, children: _Children, stop: int) -> None:
        """Work below `goal` until it is closed, or the nodes or the memory run out."""
        play, player_of, histories, era = self._rules.play, self._rules.player, self._history, self._era
        most_proof = most_disproof = math.inf
        depth_first = self._depth_first
        path: list[tuple[Any, ...]] = []
        while True:
            edges = goal.edges
            if (
                edges
                and edges[0][0] < most_proof
                and goal.disproof < most_disproof
                and self._nodes < stop
                and self._bytes <= TABLE_BYTES
            ):
                _, order, disproof, move, child = edge = heappop(edges)
                nodes = self._nodes
                path.append((goal, state, children, most_proof, most_disproof, edge, nodes))
                self._nodes, goal.on_path = nodes + 1, True
                goal.disproof -= disproof
                state, replies = children[order] if children else (play(state, move), None)
                if child is None or child.era != era:
                    need = _need_after(goal.need, (player := player_of(state)) == goal.player)
                    child, children = self._goal(state, player, need, replies)
                else:
                    children = None
                if edges and not depth_first and (patience := edges[0][0] * _SWITCH_RATIO + 1) < most_proof:
                    most_proof = patience
                most_disproof -= goal.disproof
                if child.player != goal.player:
                    most_proof, most_disproof = most_disproof, most_proof
                if not child.on_path:
                    goal = child
                    continue
                self._loops, edges, met = True, None, child.need == 0
            elif path:
                child, met = goal, not edges and goal.met
            else:
                return

            goal, state, children, most_proof, most_disproof, edge, began = path.pop()
            first_proof, order, _, move, _ = edge
            goal.on_path = False
            entry, same = goal.entry, child.player == goal.player
            entry.work += self._nodes - began
            if edges:
                proof, disproof = (edges[0][0], child.disproof) if same else (child.disproof, edges[0][0])
                if proof > _MAX_NUMBER or disproof > _MAX_NUMBER:
                    proof, disproof = min(proof, _MAX_NUMBER), min(disproof, _MAX_NUMBER)
                heappush(goal.edges, (first_proof if depth_first else proof, order, disproof, move, child))
                goal.disproof += disproof
                continue
            lower, upper = _backed_up(child.entry, same)
            if lower > entry.lower:
                entry.lower = lower
            history = histories[goal.player]
            if met == same:
                history[move] -= (1 + history[move]) * _HISTORY_REWARD
                self._finish(goal, True)
                continue
            history[move] *= 1 - _HISTORY_PENALTY
            if upper > goal.best:
                goal.best = upper
            if not goal.edges:
                entry.upper = min(entry.upper, goal.best)
                self._finish(goal, False)

    def _finish(self, goal: _Goal, met: bool) -> None:
        goal.met, goal.edges = met, None
        self._proofs += goal.entry.lower >= goal.need or goal.entry.upper < goal.need

    def _goal(self, state: Any, player: int, need: int, moves: Any) -> tuple[_Goal, _Children]:
        entry = self._table.setdefault(self._key(state), _Entry())
        if (goal := entry.goal) is not None and goal.era != self._era:
            goal = entry.goal = None
        while goal is not None:
            if goal.need == need:
                return goal, None
            goal = goal.other
        goal = entry.goal = _Goal(entry, need, player, self._era)
        self._bytes += self._entry_bytes
        children = self._expand(goal, state, moves) if entry.lower < need <= entry.upper else None
        goal.met = entry.lower >= need
        return goal, children

    def _expand(self, goal: _Goal, state: Any, moves: Any) -> _Children:
        """Play each move, the likeliest first. A move that leaves fewer replies counts as easier to prove."""
        self._visit(state)
        rules, entry, player, need = self._rules, goal.entry, goal.player, goal.need
        moves_of, play, player_of, evaluate = rules.moves, rules.play, rules.player, rules.evaluate
        history, edges, children, best, total = self._history[player], [], [], 1 - WIN, 0.0
        moves = sorted(moves or moves_of(state), key=history.__getitem__)
        if rules.result(state, player) is not None:
            raise EndingError
        if not entry.work:
            self._moves_seen += len(moves)
            entry.work = 1
        for order, move in enumerate(moves):
            children.append((child := play(state, move), replies := moves_of(child)))
            if replies:
                same = player_of(child) == player
                proof, disproof = (1, len(replies)) if same else (len(replies), 1)
                if evaluate:
                    bias = self._evaluation_bias(evaluate(child)) * (1 if same else -1)
                    proof, disproof = proof * (1 - bias), disproof * (1 + bias)
                edges.append((proof, order, disproof, move, None))
                total += disproof
            elif (result := rules.result(child, player)) is None:
                raise EndingError
            elif (score := result * (WIN - 1)) >= need:
                self._nodes += order + 1
                self._proofs += 1
                history[move] -= (1 + history[move]) * _HISTORY_REWARD
                entry.lower = score
                return None
            elif score > best:
                best = score
        self._nodes += len(moves)
        lower, upper = (best if best > 2 - WIN else 2 - WIN, WIN - 2) if edges else (best, best)
        if lower > entry.lower:
            entry.lower = lower
        if upper < entry.upper:
            entry.upper = upper
        if lower < need <= upper:
            heapify(edges)
            goal.edges, goal.disproof, goal.best = edges, total, best
            self._bytes += len(edges) * _EDGE_BYTES
        return children

    def _evaluation_bias(self, evaluation: Any) -> float:
        """Scale an evaluation in any units to a share within plus or minus _EVALUATION_WEIGHT."""
        value = (
            float(evaluation)
            if abs(evaluation) < _MAX_NUMBER
            else _MAX_NUMBER
            if evaluation > 0
            else -_MAX_NUMBER
        )
        self._evaluated += abs(value)
        self._evaluations += 1
        return _EVALUATION_WEIGHT * value / (abs(value) + self._evaluated / self._evaluations)

    def _shrink_table(self) -> None:
        """Forget the positions that took the least work, until the table is half empty."""
        while (size := sum(map(self._bytes_of, self._table.values()))) > TABLE_BYTES / 2:
            if (least := statistics.median_low(entry.work for entry in self._table.values())) == math.inf:
                self._era += 1
                break
            for entry in self._table.values():
                while entry.work <= least and (goal := entry.goal):
                    goal.era, goal.edges, goal.other, entry.goal = -1, None, None, goal.other
            self._table = {key: entry for key, entry in self._table.items() if entry.work > least}
            self._moves_seen = sys.maxsize  # What overfills the table is too large for a graph too.
        self._bytes = min(size, TABLE_BYTES // 2)

    def _bytes_of(self, entry: _Entry) -> int:
        size, goal = 0, entry.goal
        while goal is not None:
            size, goal = size + self._entry_bytes + len(goal.edges or ()) * _EDGE_BYTES, goal.other
        return size

    def _visit(self, state: Any) -> None:
        self.latest = state
        if time.perf_counter() > self._deadline:
            raise OutOfTimeError


def _need_after(need: int, same_player: bool) -> int:
    """Return the score that the next position's mover must reach.

    A need beyond 0 and 1 names a distance, which is now one ply less.
    """
    need += (need > 1) - (need < 0)
    return need if same_player else 1 - need


def _backed_up(after: _Entry, same_player: bool) -> tuple[int, int]:
    """Return the bounds of a move, from those of the position after it."""
    lower, upper = (after.lower, after.upper) if same_player else (-after.upper, -after.lower)
    return lower - (lower > 0) + (lower < 0), upper - (upper > 0) + (upper < 0)


def _own_bytes(state: Any, other: Any) -> int:
    """Return the size of what one state holds and another does not, rounded up to a power of two."""
    sizes: dict[int, int] = {}
    totals = []
    for waiting in [other], [state]:
        while waiting:
            if id(part := waiting.pop()) not in sizes and not isinstance(part, _SHARED_TYPES):
                sizes[id(part)] = sys.getsizeof(part)
                waiting += gc.get_referents(part)
        totals.append(sum(sizes.values()))
    return 1 << (totals[1] - totals[0]).bit_length()
