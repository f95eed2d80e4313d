"""Rules that are a JavaScript module. Node holds the functions; each position here holds its own state."""

import contextlib
import functools
import json
import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..enumeration.graph import Graph, ranked, words
from ..enumeration.size import ExcessError, check_size, most_moves
from ..errors import OutOfTimeError, PlymarkError, quoted
from ..feedback import progress
from ..hosting.dependencies import Dependencies, DependencyFile, entry_for
from ..hosting.node import find_node
from ..hosting.process import GoneError, HostedProcess, LateError
from ..hosting.recorder import SOURCE
from ..move_order import MoveOrder
from ..notation import without_line
from ..rules import Rules
from ..validation.faults import ForeignError, is_timeout
from ..validation.walk import UNSTEADY, diagnose
from ..validation.watchdog import deadline, rules_seconds

_HOST = Path(__file__).with_name("game_host.cjs")
# With this much space the quick garbage collector frees most states, which speeds up exploring.
_YOUNG_HEAP = "--max-semi-space-size=32"
# A search keeps few objects, so collecting garbage in one thread is quicker than waking several.
_ONE_THREAD = "--single-threaded-gc"
_CACHED_PARENTS = 256
_LOADING_SECONDS = 30
_EXPLORING_SECONDS = 5  # For one position, at least: collecting a large heap's garbage takes a while.
_ARRAYS = {
    "first": "i4",
    "successor": "i4",
    "parent": "i4",
    "player": "i1",
    "outcome": "i1",
    "move_sums": "u4",
}


class _Host:
    """A Node process that answers a line of JSON with a line of JSON. It is started again if it is lost."""

    def __init__(self, path: Path, name: str, options: str, dependencies: Dependencies, *flags: str) -> None:
        self._arguments, self._dependencies, self._flags = (path, name, options), dependencies, flags
        self._process: HostedProcess | None = None
        self._lock = threading.Lock()
        self._children: dict[str, dict[int, Any]] = {}
        self._has_stalled = False
        self._idle_searchers: list[_Host] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return _host, self._arguments

    def ask(self, *request: Any, at: str = "", advance: Callable[[int], None] = lambda done: None) -> Any:
        """Return Node's answer to a request about the position `at`. Progress renews the deadline."""
        path, seconds = self._arguments[0], rules_seconds()
        what = "a function of the rules" if request[0] in ("run", "search") else f"{request[0]}()"
        with self._lock:
            try:
                if self._process is None:
                    command = [find_node(), _YOUNG_HEAP, *self._flags, str(_HOST), *map(str, self._arguments)]
                    self._process = HostedProcess(
                        command, "", reads=DependencyFile(self._dependencies), relay=True
                    )
                    _reply(self._process, max(seconds, _LOADING_SECONDS), f"loading {path.name}")
                self._process.send(json.dumps(request).encode() + b"\n")
                while "done" in (reply := _reply(self._process, seconds, what, at)):
                    advance(reply["done"])
            except BaseException as error:
                self.close()  # Its late answer would be taken for the next one.
                if isinstance(error, GoneError):
                    raise ForeignError(f"Node ended while running {path.name}. {error}") from None
                raise
        return _unpacked(reply)

    def child(self, state: str, text: str, slot: int) -> Any:
        """Return a move's result. For a position's second move, fetch them all to save round trips."""
        if len(self._children) > _CACHED_PARENTS:
            self._children = {}
        children = self._children.get(state, {})
        if slot not in children:
            slots = None if children and not self._has_stalled else [slot]
            try:
                replies = self.ask("play", state, slots, at=text)
            except ForeignError as error:
                if slots or not is_timeout(error):
                    raise
                self._has_stalled = True  # Perhaps on another move than this one.
                return self.child(state, text, slot)
            children = self._children[state] = dict(zip(slots or range(len(replies)), replies, strict=True))
        return _unpacked(children[slot])

    @contextlib.contextmanager
    def searcher(self) -> Iterator["_Host"]:
        """Lend a second process with the same rules. Each thread that searches gets one to itself."""
        try:
            host = self._idle_searchers.pop()
        except IndexError:
            host = _Host(*self._arguments, self._dependencies, _ONE_THREAD)
        try:
            yield host
        finally:
            self._idle_searchers.append(host)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.close()


def _reply(process: HostedProcess, seconds: float, what: str, at: str = "") -> dict[str, Any]:
    until = time.perf_counter() + seconds
    try:
        while True:
            printed, _, reply = process.line(until).partition(b"\x01plymark ")
            if printed:
                process.keep(printed + b"\n")
            if reply:
                return json.loads(reply)
    except LateError:
        where = f" in the position {quoted(at, 200)}, or in one that it leads to" if at else ""
        problem = f"{what} gave no answer within {seconds:g} s{where}. Look for a loop that never ends."
        raise ForeignError(problem, "timeout") from None


def _unpacked(reply: dict[str, Any]) -> Any:
    if "error" in reply:
        raise ForeignError(reply["error"], reply.get("kind", "error"))
    return reply["value"]


_latest_hosts: dict[tuple[Path, str, str], _Host] = {}


def _host(path: Path, name: str, options: str) -> _Host:
    """Return the host for an unpickled position."""
    return _latest_hosts.setdefault((path, name, options), _Host(path, name, options, Dependencies()))


class ScriptPosition:
    """A position of a JavaScript game. Two are equal when their text and their clock are."""

    def __init__(self, host: _Host, described: list[Any]) -> None:
        self._host = host
        self._json, self._text, self._key, self.player, self.plies_left, *rest = described
        self._moves, self._outcome, self._evaluation, self._move_sum = rest

    @property
    def state(self) -> Any:
        """The game's own state, as JSON data."""
        return json.loads(self._json)

    def moves(self) -> tuple[str, ...]:
        return tuple(self._moves)

    def play(self, move: str) -> "ScriptPosition":
        if move not in self._moves:
            raise PlymarkError(f"{quoted(move)} is not a legal move in {quoted(self._text)}.")
        return ScriptPosition(self._host, self._host.child(self._json, self._text, self._moves.index(move)))

    def outcome(self) -> int | None:
        return self._outcome

    def evaluate(self) -> float:
        return self._evaluation

    def run_in_node(self, script: Path, until: float, *arguments: Any) -> Any:
        """Return the result of `script`'s function of the rules, this state, a `Clock` and the arguments.

        Raise OutOfTimeError if it is still at work at `until`, a `time.perf_counter()` reading.
        """
        ms = 1000 * min(until - time.perf_counter(), 1e9)
        with self._host.searcher() as host:
            found = host.ask("run", str(script), self._json, ms, arguments, at=self._text)
        if found is None:
            raise OutOfTimeError
        return found

    def key(self) -> Hashable:
        return self._key

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ScriptPosition)
            and self._key == other._key
            and self.plies_left == other.plies_left
        )

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<{self._text}>"


def javascript_rules(spec: str, path: Path, name: str, options: dict[str, Any]) -> Rules:
    dependencies = Dependencies()
    dependencies.add(entry_for(SOURCE, str(path)))
    arguments = path, name, json.dumps(options)
    new_host = functools.partial(_Host, *arguments, dependencies)
    host = _latest_hosts[arguments] = new_host()
    parses, draws = host.ask("has", "parse"), host.ask("has", "draw")
    return Rules(
        name=spec,
        address=f"{path}:{name}" if name else str(path),
        title=name or path.stem,
        start=lambda: ScriptPosition(host, host.ask("start")),
        parse=(lambda text: ScriptPosition(host, host.ask("parse", text))) if parses else None,
        identity=ScriptPosition.key,
        fingerprint=lambda position: bytes.fromhex(position.key()),
        digest=lambda text: bytes.fromhex(host.ask("digest", text)),
        move_sum=lambda position: position._move_sum,
        full_state=lambda position: position._json,
        dependencies=dependencies,
        read_on_load=dependencies.digests(),
        content=name,
        explore=functools.partial(_explore, new_host()),
        side_names=host.ask("sideNames"),
        search_in_node=functools.partial(_search_in_node, host),
        fields=_fields,
        move_order=MoveOrder.declared(host.ask("allMoves")),
        draw=(lambda position: host.ask("draw", position._json, at=str(position))) if draws else None,
    )


def _fields(position: ScriptPosition) -> dict[str, Any]:
    state = fields = position.state
    if isinstance(state, dict) and "$type" in state:
        fields = state.get("value")
    return {**(fields if isinstance(fields, dict) else {}), "state": state}


@contextlib.contextmanager
def _search_in_node(
    owner: _Host, script: Path, position: Any, options: Any, alive: Callable[[], None]
) -> Iterator[Callable[..., Any]]:
    """Make an object of the class that `script` exports, in Node, and yield a function to call its methods.

    It is made from the rules, the position's state, a `Clock`, and `options`.
    `alive` runs before each call and at each report, and ends the work by raising.
    """

    def call(*request: Any) -> Any:
        alive()
        with deadline(max(rules_seconds(), _EXPLORING_SECONDS)):
            return host.ask("search", *request, at=str(position), advance=lambda _: alive())

    with owner.searcher() as host:
        host.ask("invite", str(script), without_line(position)._json, options, at=str(position))
        yield call
        host.ask("dismiss")


def _explore(host: _Host, rules: Rules, limit: int) -> Graph:
    """Explore the game in a separate Node process, whose memory is freed when it ends."""
    # Node times each position itself, to name the one that hangs. Our own deadline is a second guard.
    seconds = min(max(rules_seconds(), _EXPLORING_SECONDS), 1e6)
    with tempfile.TemporaryDirectory(prefix="plymark-") as name:
        with progress(f"Exploring {rules.title}") as advance, contextlib.closing(host), deadline(3 * seconds):
            check_size(functools.partial(_random_games, host), limit)
            result = host.ask("explore", limit, most_moves(limit), name, seconds, advance=advance)
        if "suspects" in result:
            late = f"the moves here took more than {seconds:g} s in all."
            raise diagnose(rules, result["suspects"], late if "late" in result else UNSTEADY)
        if "tooMany" in result:
            raise ExcessError(result["tooMany"])
        folder = Path(name)
        arrays: dict[str, Any] = {key: np.fromfile(folder / key, kind) for key, kind in _ARRAYS.items()}
        evaluation, levels = ranked(np.fromfile(folder / "evaluation", "f8").tolist())
        return Graph(
            **arrays,
            evaluation=evaluation,
            levels=levels,
            fingerprints=words((folder / "fingerprints").read_bytes()),
            texts=words((folder / "texts").read_bytes()),
            cut_short=result["cutShort"],
        )


def _random_games(host: _Host, count: int, plies: int) -> list[list[int]]:
    try:
        with deadline(max(rules_seconds(), _EXPLORING_SECONDS)):
            return host.ask("sample", count, plies)
    except ForeignError:
        return []  # Exploring meets the same fault, and can say where.
