"""A user's own solver or tablebase. It is wrapped in a supervised bot, whose score is the value."""

import functools
import numbers
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ...engine.hosting.dependencies import Dependencies, current_dependencies, digest_files
from ...engine.hosting.importer import import_file
from ...engine.position import Position
from ..kinds.python.bot import find_in
from ..protocol import Agent, Status
from ..seeding import digest
from ..specs.spec import OBJECT, AgentSpec
from .supervisor import SupervisedBot

_WORDS = {"win": 1, "draw": 0, "loss": -1}


@dataclass(frozen=True)
class HostedSolver:
    """Implements the engine's `UserOracle`."""

    name: str
    version: str
    files: tuple[Path, ...]
    """The file that holds the function, unless it was given as an object."""
    function: str | Callable[[Any], Any]
    timeout: float
    spec: str = ""
    instance: uuid.UUID = field(default_factory=uuid.uuid4)
    """This keeps a process that loaded older files from serving a later command."""

    def values(self, game: Game, positions: Sequence[Position]) -> list[int | None]:
        values = []
        replies = _started(self, game, current_dependencies()).choose_each(
            [(position, 0) for position in positions]
        )
        for position, reply in zip(positions, replies, strict=True):
            if reply.status != Status.OK:
                raise PlymarkError(
                    f"The oracle {self.name} failed at {quoted(str(position), 200)}. {reply.detail}"
                )
            values.append(int(reply.scores[reply.move]) if reply.scores else None)
        return values

    def moved(self, place: Callable[[Path], Path]) -> "HostedSolver":
        return replace(self, files=tuple(map(place, self.files)))


def hosted_solver(given: Any, folder: Path, timeout: float) -> HostedSolver:
    """Return the solver for a function, or for `FILE.py:NAME` with a path that starts from `folder`."""
    if callable(given):
        name = getattr(given, "__name__", type(given).__name__)
        try:
            pickled = cloudpickle.dumps(given)
        except Exception as error:
            raise PlymarkError(
                f"The oracle {name} cannot be sent to its own process: {error}. Give it as FILE.py:NAME."
            ) from error
        return HostedSolver(name, f"{digest(pickled):032x}", (), given, timeout)
    if not (found := re.fullmatch(r"(?i)(.+\.py):([\w.]+)", str(given).strip())):
        raise PlymarkError(
            f"--oracle takes FILE.py:NAME, a function from a position to its value; not {given!r:.90}."
        )
    typed = folder / Path(found[1]).expanduser()
    if not (path := typed.resolve()).is_file():
        raise PlymarkError(f"There is no file {path} for --oracle.")
    files, name = (path,), found[2]
    version = f"{digest_files(files)} {name}"
    return HostedSolver(f"{path.name}:{name}", version, files, name, timeout, f"{typed.as_posix()}:{name}")


@functools.lru_cache(maxsize=2)
def _started(solver: HostedSolver, game: Game, dependencies: Dependencies | None) -> Agent:
    """Return the solver's process. Each job has its own, which reports what it reads to that job's list."""
    spec = AgentSpec(f"The oracle {solver.name}", solver.name, OBJECT, _AsBot, options={"solver": solver})
    return SupervisedBot(spec, game, solver.timeout)


class _AsBot:
    def __init__(self, solver: HostedSolver) -> None:
        named = solver.function
        self._function = find_in(import_file(solver.files[0]), named) if isinstance(named, str) else named

    def choose(self, position: Position) -> dict[str, Any]:
        move, value = position.moves()[0], self._function(position)
        if value is None or (isinstance(value, str) and value == "unknown"):
            return {"move": move}
        number = _WORDS.get(value.lower()) if isinstance(value, str) else value
        # True is not a value, and a larger number may be a guess.
        if isinstance(number, bool) or not isinstance(number, numbers.Real) or number not in (1, 0, -1):
            raise ValueError(
                f"it gave {value!r:.60}, and a value is 1, 0 or -1 for the side to move, or None"
            )
        return {"move": move, "scores": {move: number}}
