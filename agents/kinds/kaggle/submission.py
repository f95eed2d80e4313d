"""Kaggle ConnectX submissions, called as kaggle-environments calls them."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError, unknown
from ....engine.game import Game
from ....engine.position import Position
from ...specs.options import Number
from ...specs.spec import AgentSpec
from ..columns import board_shape
from ..python.watch import Watch
from ..replies import Greeting, wrong_type

_ACT_SECONDS = 2
_OVERAGE_SECONDS = 60
_OPTIONS = ("reload", "inarow", "actTimeout")
_KAGGLES_FOLDER = "/kaggle_simulations/agent"
_OWN_FOLDER_HINT = (
    "Find your files from os.path.dirname(inspect.currentframe().f_code.co_filename), which works here and "
    "on Kaggle."
)
_KAGGLES_FOLDER_HINT = f"The folder {_KAGGLES_FOLDER} exists only on Kaggle. {_OWN_FOLDER_HINT}"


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
    """Return Kaggle's observation, without the overage time, which the host keeps and adds."""
    board = [int(cell) for row in game.fields(position)["board"] for cell in row]
    step = len(board) - board.count(0)
    return {"board": board, "mark": position.player + 1, "step": step}


class Struct(dict[str, Any]):
    """A dict that allows `observation.board` as well as `observation["board"]`, as Kaggle's does."""

    def __init__(self, **entries: Any) -> None:
        super().__init__(entries)
        self.__dict__.update(entries)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


class KaggleBot:
    """Runs a submission inside the host, by the rules of `kaggle_environments.agent`."""

    def __init__(self, spec: AgentSpec, path: Path, configuration: Mapping[str, Any]) -> None:
        self._path = path
        # Kaggle has the submission's folder on the import path only while the file runs.
        self._import_path = [entry for entry in sys.path if Path(entry).resolve() != path.parent]
        source = _source(path)
        self._code = compile(source, str(path), "exec")
        self._configuration = configuration
        self._reloads = spec.options.get("reload", True)
        name = self._load()
        self._overage_seconds, self._uncharged_seconds = _OVERAGE_SECONDS, self._load_seconds
        # It may test for the folder, and play on without its data.
        misses_folder = _KAGGLES_FOLDER in source and not Path(_KAGGLES_FOLDER).exists()
        self.greeting = Greeting(
            resets=True,
            warnings=[_KAGGLES_FOLDER_HINT] if misses_folder else [],
            failure_hint=f"As on Kaggle, the file's last callable, `{name}`, was taken as the agent.",
        )
        self.watch = Watch([], [], may_keep_state=True) if spec.watched else None

    def reset(self) -> None:
        # Kaggle runs the file anew for each episode, and agents that keep a search tree rely on it.
        if self._reloads:
            self._load()
        # Kaggle counts the time of loading towards the first move.
        self._overage_seconds, self._uncharged_seconds = _OVERAGE_SECONDS, self._load_seconds

    def _load(self) -> str:
        """Run the file, and return the name of its agent."""
        began = time.perf_counter()
        names: dict[str, Any] = {}
        sys.path[:] = [*self._import_path, str(self._path.parent)]
        with self._hints():
            exec(self._code, names)
        sys.path.pop()  # As on Kaggle, even if the file has appended an entry of its own.
        self._load_seconds = time.perf_counter() - began
        if not (callables := [name for name, value in names.items() if callable(value)]):
            raise PlymarkError("Its file must end with a function such as agent(observation, configuration).")
        self._agent = names[callables[-1]]
        return callables[-1]

    def call_for(self, described: Mapping[str, Any], seed: int, line: object) -> Callable[[], Any]:
        count = getattr(getattr(self._agent, "__code__", None), "co_argcount", 2)
        seen = Struct(**described, remainingOverageTime=max(self._overage_seconds, 0))
        configuration = Struct(**self._configuration)
        configuration["__raw_path__"] = str(self._path)  # Kaggle has this key, but no such attribute.
        arguments = [seen, configuration][:count]

        def act() -> Any:
            began = time.perf_counter()
            with self._hints():
                action = self._agent(*arguments)
            seconds, self._uncharged_seconds = time.perf_counter() - began + self._uncharged_seconds, 0
            self._overage_seconds -= max(0, seconds - self._configuration["actTimeout"])
            return action

        return act

    def fields_of(self, returned: Any) -> dict[str, Any]:
        if self._overage_seconds < 0:
            return {
                "late": f"It ran out of overage time, which loses the game on Kaggle. In one game, its moves "
                f"took over {_OVERAGE_SECONDS} s more than the {self._configuration['actTimeout']:g} s that "
                "each is allowed."
            }
        action = 0 if returned is None else returned  # The default in Kaggle's schema of an action.
        if isinstance(action, bool) or not isinstance(action, int):
            return wrong_type(action, "Kaggle takes only a Python int, counted from 0. Return int(column)")
        return {"move": str(action + 1)}

    @contextlib.contextmanager
    def _hints(self) -> Iterator[None]:
        """Add a note to an error that comes from the way in which Kaggle runs a file."""
        try:
            yield
        except Exception as error:
            if hint := _hint(error, self._path.parent):
                error.add_note(hint)
            raise


def _source(path: Path) -> str:
    try:
        source = path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        raise PlymarkError(
            f"{path.name} is not UTF-8 text, so Kaggle cannot run it. Save it as UTF-8."
        ) from None
    if source.startswith("\ufeff"):
        raise PlymarkError(
            f"{path.name} starts with a byte order mark (BOM), which is a syntax error on Kaggle. "
            "Save it as UTF-8 without BOM."
        )
    return source


def _hint(error: Exception, folder: Path) -> str:
    if _KAGGLES_FOLDER in str(error):
        return _KAGGLES_FOLDER_HINT
    if isinstance(error, NameError) and error.name == "__file__":
        return f"Kaggle does not define __file__. {_OWN_FOLDER_HINT}"
    if isinstance(error, ModuleNotFoundError) and PathFinder.find_spec(error.name or "", [str(folder)]):
        return (
            "On Kaggle, the modules beside a submission can be imported only while its file loads. "
            f"Import {error.name} at the top of the file."
        )
    if isinstance(error, FileNotFoundError) or "No such file" in str(error):
        return f"On Kaggle, a relative path does not start from the submission's folder. {_OWN_FOLDER_HINT}"
    return ""
