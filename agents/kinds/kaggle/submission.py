"""Kaggle ConnectX submissions, called as kaggle-environments calls them."""

import ast
import numbers
import os
import pickle
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError, unknown
from ....engine.game import Game
from ....engine.position import Position
from ...specs.options import Number
from ...specs.spec import AgentSpec
from ..columns import board_shape
from ..python.bot import wrong_type

_ACT_SECONDS = 2
_OVERAGE_SECONDS = 60
_OPTIONS = ("reload", "inarow", "actTimeout")
_FORFEITS = "It plays on here, but on Kaggle it forfeits the game."


def configuration(spec: AgentSpec, game: Game, timeout: float) -> dict[str, Any]:
    if (shape := board_shape(game)) is None:
        raise PlymarkError(
            f"A ConnectX agent drops discs into numbered columns: it plays connect-four, not {game.name}."
        )
    for name in spec.options:
        if name not in _OPTIONS:
            raise unknown("option", name, _OPTIONS)
    if not isinstance(spec.options.get("reload", True), bool):
        raise PlymarkError(f"reload must be true or false, not {spec.options['reload']!r}.")
    Number(1).check("inarow", inarow := spec.options.get("inarow", 4))
    seconds = spec.options.get("actTimeout", min(_ACT_SECONDS, timeout))
    Number(0, whole=False).check("actTimeout", seconds)
    return {
        "rows": shape[0],
        "columns": shape[1],
        "inarow": inarow,
        "actTimeout": seconds,
        "timeout": seconds,
        "agentTimeout": _OVERAGE_SECONDS,
        "episodeSteps": 1000,
        "runTimeout": 1200,
    }


def observation(game: Game, position: Position) -> dict[str, Any]:
    """The host adds the overage time, which it keeps."""
    board = [int(cell) for row in game.fields(position)["board"] for cell in row]
    step = len(board) - board.count(0)
    return {"board": board, "mark": position.player + 1, "step": step}


class Struct(dict[str, Any]):
    """Submissions write both `observation.board` and `observation["board"]`."""

    def __init__(self, entries: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        super().__init__(entries or {}, **more)
        self.__dict__ = self

    def __reduce__(self) -> tuple[Any, ...]:
        return Struct, (dict(self),)


class KaggleBot:
    """The side of this that runs in the host."""

    def __init__(self, setup: Mapping[str, Any]) -> None:
        spec = pickle.loads(setup["bot"])
        path, warnings = setup["submission"]
        if path != Path(spec.target):
            os.chdir(path.parent)  # An archive's data files are beside its code.
        sys.path.append(str(path.parent))
        tree = ast.parse(path.read_bytes(), path)
        self._code = compile(tree, path, "exec")
        self._name = setup["name"]
        self._configuration = {**setup["configuration"], "__raw_path__": str(path)}
        self._reloads = spec.options.get("reload", True)
        taken = self._load()
        self._overage, self._uncharged = _OVERAGE_SECONDS, self._load_seconds
        if line := _bare_use_of_file(tree):
            warnings.append(
                f"Line {line} of {path.name} reads `__file__`, which Kaggle does not define. It plays on "
                'here, but there that line forfeits the game. Use configuration["__raw_path__"].'
            )
        advice = f"As on Kaggle, the file's last callable, `{taken}`, was taken as the agent."
        self.greeting = {"warnings": warnings, "advice": "" if self._name else advice}

    def reset(self) -> None:
        # Kaggle runs the file anew for each episode, and agents that keep a search tree rely on it.
        if self._reloads:
            self._load()
        # It does that within the first move's time.
        self._overage, self._uncharged = _OVERAGE_SECONDS, self._load_seconds

    def _load(self) -> str:
        """Gives the agent's name."""
        began = time.perf_counter()
        names: dict[str, Any] = {"__file__": self._code.co_filename}
        exec(self._code, names)
        self._load_seconds = time.perf_counter() - began
        callables = {name: value for name, value in names.items() if callable(value)}
        if not callables:
            raise PlymarkError("Its file must end with a function such as agent(observation, configuration).")
        if self._name and self._name not in callables:
            raise unknown("function", self._name, callables)
        name = self._name or list(callables)[-1]
        self._agent = callables[name]
        return name

    def call_for(self, described: Mapping[str, Any], seed: int) -> Callable[[], Any]:
        count = getattr(getattr(self._agent, "__code__", None), "co_argcount", 2)
        seen = Struct(described, remainingOverageTime=max(self._overage, 0))
        arguments = [seen, Struct(self._configuration)][:count]

        def act() -> Any:
            began = time.perf_counter()
            action = self._agent(*arguments)
            seconds, self._uncharged = time.perf_counter() - began + self._uncharged, 0
            self._overage -= max(0, seconds - self._configuration["actTimeout"])
            return action

        return act

    def fields_of(self, returned: Any) -> dict[str, Any]:
        action = 0 if returned is None else returned  # The default in Kaggle's schema of an action.
        if isinstance(action, bool) or not isinstance(action, numbers.Integral):
            return wrong_type(action, "a ConnectX action is a whole number, the column counted from 0")
        warnings = []
        if not isinstance(action, int):
            kind = f"{type(action).__module__}.{type(action).__name__}"
            warnings.append(f"It returned a {kind}, not an int. {_FORFEITS} Return int(column).")
        if self._overage < 0:
            warnings.append(
                f"It ran out of overage time: in one game, its moves took over {_OVERAGE_SECONDS} s more "
                f"than the {self._configuration['actTimeout']:g} s that each is allowed. {_FORFEITS}"
            )
        return {"move": str(int(action) + 1), "warnings": warnings}


def _bare_use_of_file(node: ast.AST) -> int | None:
    """The first line that reads `__file__` with no plan for its absence."""
    if isinstance(node, ast.Name) and node.id == "__file__" and isinstance(node.ctx, ast.Load):
        return node.lineno
    if isinstance(node, ast.Try) and node.handlers:
        return None
    if isinstance(node, ast.If | ast.IfExp):
        test = ast.unparse(node.test)
        if "'__file__'" in test or test == "__name__ == '__main__'":
            return None
    return next(filter(None, map(_bare_use_of_file, ast.iter_child_nodes(node))), None)
