"""OpenSpiel's Monte Carlo tree search with random rollouts, on any game.

This is its Python bot. Its C++ one takes either a number of simulations or a time, and so could not both
repeat its moves and stop at a deadline.
"""

import importlib
import random
import time
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...engine.adapters.openspiel import SpielPosition, import_pyspiel
from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.position import Position
from ..protocol import Capabilities, Chooser, Reply
from ..specs.options import Number

OPTIONS = {"simulations": Number(2), "rollouts": Number(1), "uct_c": Number(0, whole=False)}
_DEFAULTS = {"simulations": 200, "rollouts": 1, "uct_c": 2.0}

# A rollout that is still going then counts as a draw, since some games never end.
_LONGEST_ROLLOUT = 1000


def capabilities(options: Mapping[str, Any]) -> Capabilities:
    return Capabilities()


def build(game: Game, options: Mapping[str, Any], scored: bool) -> Chooser:
    kinds = import_pyspiel().GameType
    bot_class = importlib.import_module("open_spiel.python.algorithms.mcts").MCTSBot
    settings = {**_DEFAULTS, **options}
    kind = SimpleNamespace(reward_model=kinds.RewardModel.TERMINAL, dynamics=kinds.Dynamics.SEQUENTIAL)
    any_game = SimpleNamespace(get_type=lambda: kind, max_utility=lambda: 1)

    def choose(position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        if isinstance(position, SpielPosition):
            state, names = position.state, {action: move for move, action in position.actions.items()}
        else:
            state, names = _State(position), {move: move for move in position.moves()}
        rollouts = _Rollouts(settings["rollouts"], random.Random(rng.bytes(16)), deadline)
        bot = bot_class(
            any_game if isinstance(state, _State) else state.get_game(),
            settings["uct_c"],
            settings["simulations"],
            rollouts,
            random_state=rollouts.rng,
        )
        root = bot.mcts_search(state)
        scores = {names[child.action]: _mean_return(child) for child in root.children} if scored else None
        return Reply(names[root.best_child().action], scores, nodes=root.explore_count)

    return choose


def _mean_return(node: Any) -> float:
    return float(
        node.outcome[node.player] if node.outcome else node.total_reward / max(node.explore_count, 1)
    )


class _Rollouts:
    """Evaluates positions for the bot. This is the one place where its search can be stopped."""

    def __init__(self, count: int, rng: random.Random, deadline: float) -> None:
        self._count, self.rng, self._deadline = count, rng, deadline

    def prior(self, state: Any) -> list[tuple[Any, float]]:
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]

    def evaluate(self, state: Any) -> Sequence[float]:
        returns = [self._returns(state.clone()) for _ in range(self._count)]
        return [sum(side) / self._count for side in zip(*returns, strict=True)]

    def _returns(self, state: Any) -> Sequence[float]:
        for _ in range(_LONGEST_ROLLOUT):
            if time.perf_counter() >= self._deadline:
                raise OutOfTimeError
            if state.is_terminal():
                break
            state.apply_action(self.rng.choice(state.legal_actions()))
        return state.returns()


class _State:
    """A position as the bot expects a `pyspiel.State` to be. An action is a move's name."""

    def __init__(self, position: Position) -> None:
        self._position = position

    def clone(self) -> "_State":
        return _State(self._position)

    def current_player(self) -> int:
        return self._position.player

    def legal_actions(self) -> Sequence[str]:
        return self._position.moves()

    def apply_action(self, move: str) -> None:
        self._position = self._position.play(move)

    def is_terminal(self) -> bool:
        return self._position.outcome() is not None

    def is_chance_node(self) -> bool:
        return False

    def returns(self) -> list[int]:
        outcome = self._position.outcome() or 0
        return [-outcome, outcome] if self._position.player else [outcome, -outcome]
