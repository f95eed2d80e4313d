"""Monte Carlo tree search: UCT with random rollouts. It backs up proved results, as MCTS-Solver does.

`mcts.cjs` takes the same steps in Node, for JavaScript rules.
"""

import math
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.bare_rules import BareRules
from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.notation import without_line
from ...engine.position import Position, node_runner
from ..protocol import Capabilities, Chooser, Reply
from ..specs.options import Number

OPTIONS = {"simulations": Number(2), "rollouts": Number(1), "uct_c": Number(0, whole=False)}
_DEFAULTS = {"simulations": 200, "rollouts": 1, "uct_c": 2.0}

_IN_NODE = Path(__file__).with_name("mcts.cjs")
# A rollout that is still going then counts as a draw, since some games never end.
_LONGEST_ROLLOUT_PLIES = 1000


def capabilities(options: Mapping[str, Any]) -> Capabilities:
    return Capabilities()


def build(game: Game, options: Mapping[str, Any], scored: bool) -> Chooser:
    rules, settings = game.bare, [options.get(name, default) for name, default in _DEFAULTS.items()]

    def choose(position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        numbers, legal = random.Random(rng.bytes(16)), position.moves()
        if in_node := node_runner(position):
            rows = in_node(_IN_NODE, deadline, numbers.getstate()[1], *settings)
        else:
            rows = _Search(rules, numbers, deadline).run(rules.state(without_line(position)), *settings)
        best: int = max(rows, key=lambda row: (row[3] or 0, row[1], row[2]))[0]
        means = {
            legal[int(slot)]: total / max(visits, 1) if proved is None else float(proved)
            for slot, visits, total, proved in rows
        }
        # The first simulation starts at the root, and visits no move.
        return Reply(legal[best], means if scored else None, nodes=1 + sum(row[1] for row in rows))

    return choose


@dataclass(slots=True)
class _Node:
    """A move in the tree. `total` and `proved` are results for `player`, who makes the move."""

    slot: int
    move: Any
    player: int
    state: Any = None
    visits: int = 0
    total: float = 0.0
    proved: int | None = None
    children: "list[_Node] | None" = None


@dataclass
class _Search:
    rules: BareRules
    rng: random.Random
    deadline: float

    def run(self, state: Any, simulations: int, rollouts: int, uct_c: float) -> list[tuple[Any, ...]]:
        """Return the `slot`, `visits`, `total` and `proved` of each move, in a random order."""
        root = _Node(0, None, self.rules.player(state), state)
        while root.visits < simulations and root.proved is None:
            if time.perf_counter() >= self.deadline:
                raise OutOfTimeError
            path = self._descend(root, uct_c)
            leaf = path[-1]
            value = leaf.proved = self.rules.result(leaf.state, leaf.player)
            if value is None:
                value = sum(self._rollout(leaf.state, leaf.player) for _ in range(rollouts)) / rollouts
            for node in reversed(path):
                node.visits += 1
                node.total += value if node.player == leaf.player else -value
                if leaf.proved is not None and node.children:
                    _prove(node, node.children)
        return [(each.slot, each.visits, each.total, each.proved) for each in root.children or ()]

    def _descend(self, node: _Node, uct_c: float) -> list[_Node]:
        """Return the path to a position that is new or finished."""
        rules, path = self.rules, [node]
        while node.visits:
            if node.children is None:
                moves = rules.moves(node.state)
                node.children = [_Node(*each, rules.player(node.state)) for each in enumerate(moves)]
                self.rng.shuffle(node.children)
            if not node.children:
                break
            parent, node = node, _select(node.children, math.log(node.visits), uct_c)
            if not node.visits:
                node.state = rules.play(parent.state, node.move)
            path.append(node)
        return path

    def _rollout(self, state: Any, player: int) -> int:
        moves, play, choice = self.rules.moves, self.rules.play, self.rng.choice
        for _ in range(_LONGEST_ROLLOUT_PLIES):
            if time.perf_counter() >= self.deadline:
                raise OutOfTimeError
            if not (legal := moves(state)):
                break
            state = play(state, choice(legal))
        return self.rules.result(state, player) or 0


def _select(children: list[_Node], log_visits: float, uct_c: float) -> _Node:
    """Return the first child that is unvisited, or else the first with the highest upper bound."""
    best, highest = children[0], -math.inf
    for child in children:
        if not (visits := child.visits):
            return child
        if (bound := child.proved) is None:
            bound = child.total / visits + uct_c * math.sqrt(log_visits / visits)
        if bound > highest:
            best, highest = child, bound
    return best


def _prove(node: _Node, children: list[_Node]) -> None:
    """Give the node its result, if one of its moves is a proved win or all of them are proved."""
    results = [child.proved for child in children if child.proved is not None]
    if 1 in results or len(results) == len(children):
        node.proved = max(results) if children[0].player == node.player else -max(results)
