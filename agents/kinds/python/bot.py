"""Loads a Python bot, and calls it with the arguments that its signature asks for."""

import functools
import inspect
import math
import numbers
import reprlib
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ....engine.errors import PlymarkError, unknown
from ....engine.hosting.importer import import_file
from ....engine.lines import Line
from ...seeding import SeededGenerator
from ...specs.spec import AgentSpec
from ..replies import LONGEST_NOTE_CHARS, MOST_NOTES, Greeting, number, shortened, wrong_type
from .modules import FILE_KIND
from .watch import Watch

_Parameter = inspect.Parameter
_BATCH = "choose_batch"
_LONGEST_MOVE_CHARS = 10_000
_FIGURES = ("scores", "value", "nodes", "depth")
_MOST_THREADS = 10_000
"""A late call keeps its thread until it returns, so there must be many more threads than lanes."""


class PythonBot:
    def __init__(self, spec: AgentSpec) -> None:
        target, options, module = spec.target, dict(spec.options), None
        name = spec.name or "choose"
        if not spec.is_object:
            module = import_file(Path(target)) if spec.kind == FILE_KIND else import_module(target)
            if name == "choose" and not hasattr(module, name) and hasattr(module, _BATCH):
                name = _BATCH
            target = find_in(module, name)
        known = []
        if inspect.isclass(target):
            known = _keywords(target, 0)
            target, options = _build(target, options)
        one, many = getattr(target, "choose", None), batch_function(target)
        if name.rpartition(".")[2] == _BATCH:
            many = many or target
        # A function's reset and choose_batch stand beside it in its module.
        holders = (target, module) if many is target or not (one or many) else (target,)
        if not (one or many):
            one, many = target, getattr(module, _BATCH, None) if name == "choose" else None
        if not callable(one or many):
            raise PlymarkError(
                f"A bot is a function, or a class with a `choose` method, not {reprlib.repr(target)}."
            )
        self._rng = SeededGenerator()
        self._one = one and _seeded_call(one, options, known, self._rng)
        self._many, warnings = None, []
        try:
            self._many = many and _seeded_call(many, options, known, self._rng)
        except PlymarkError as error:
            if not one:
                raise
            warnings.append(f"Its {_BATCH} is not used. {error}")
        resets = (getattr(holder, "reset", None) for holder in holders)
        self.reset = next((_blocking(reset) for reset in resets if _needs_no_arguments(reset)), None)
        takes_line = any(_takes_line(each, options) for each in (one, many) if each)
        self.greeting = Greeting(
            resets=bool(self.reset),
            batches=bool(self._many),
            takes_line=takes_line,
            concurrent=True,
            warnings=warnings,
        )
        self._is_async = inspect.iscoroutinefunction(one or many)
        self.watch = None
        if spec.watched:
            called = [functools.partial(each, **options) for each in (one, many) if callable(each)]
            is_function = not hasattr(target, "choose") and all(
                _is_plain_function(each.func) for each in called
            )
            # A bot that reads the line may answer one position in two ways, as one that keeps state may.
            may_keep_state = bool(self.reset) or takes_line or not is_function
            self.watch = Watch(called, [self._rng.generator], may_keep_state=may_keep_state)

    def call_for(self, position: Any, seed: int, line: Line | None) -> Callable[[], Any]:
        """Prepare the call for one move, so that only the bot's own work is timed."""
        if self._one:
            return self._one(position, seed, _listed(line))
        call = self.call_for_batch([position], seed, [line])
        return lambda: call()[0]

    def call_for_batch(
        self, positions: Sequence[Any], seed: int, lines: Iterable[Line | None]
    ) -> Callable[[], list[Any]]:
        assert self._many
        call = self._many(list(positions), seed, list(map(_listed, lines)))
        return lambda: _one_for_each(call(), len(positions))

    async def call_in_loop(self, position: Any, seed: int, line: Line | None) -> Any:
        """Make the call for one move while others run: as a coroutine, or else in a thread."""
        import asyncio

        self._rng.renew()
        if self._one:
            call = self._one(position, seed, _listed(line))
        else:
            assert self._many
            call = self._many([position], seed, [_listed(line)])
        returned = await (call() if self._is_async else asyncio.to_thread(call))
        return returned if self._one else _one_for_each(returned, 1)[0]

    def fields_of(self, returned: Any) -> dict[str, Any]:
        """Return the fields of a RawReply for what the bot returned."""
        if type(returned) is str:
            return {"move": returned[:_LONGEST_MOVE_CHARS]}
        given_fields = returned if isinstance(returned, Mapping) else {}
        move, policy = given_fields.get("move"), given_fields.get("policy")
        others = [key for key in given_fields if key not in ("move", "policy", *_FIGURES)][:MOST_NOTES]
        notes = {str(key): _note(given_fields[key]) for key in others if given_fields[key] is not None}
        if not isinstance(move, str) and (move is not None or policy is None):
            move = move if "move" in given_fields else returned
            if not isinstance(move, str):
                hint = ', and a policy goes in {"policy": …}' if getattr(move, "ndim", 0) else ""
                return wrong_type(move, f"a move is text, one of position.moves(){hint}") | {"notes": notes}
        fields: dict[str, Any] = {"by_policy": True} if move is None else {"move": move[:_LONGEST_MOVE_CHARS]}
        if policy is not None:
            fields["policy"] = _by_move(policy) if isinstance(policy, Mapping) else _numbers(policy)
        if notes:
            fields["notes"] = notes
        for name in _FIGURES:
            if (given := given_fields.get(name)) is not None:
                fields[name] = _by_move(given) if isinstance(given, Mapping) else _scalar(given)
        return fields


def batch_function(target: Any) -> Any:
    """Return an object's `choose_batch`, the object itself if it is a function of that name, or None."""
    is_named = getattr(getattr(target, "func", target), "__name__", "") == _BATCH
    return target if is_named else getattr(target, _BATCH, None)


def _one_for_each(returned: Any, count: int) -> list[Any]:
    is_list = isinstance(returned, Iterable) and not isinstance(returned, str | Mapping)
    if is_list and len(answers := list(returned)) == count:
        return answers
    shown = reprlib.repr(returned)
    raise TypeError(f"{_BATCH} must return a list with an answer for each position, not {shown}")


def _note(given: Any) -> str | float:
    """Return a number, or else a text. It is cut to its stored size only after secrets are hidden in it."""
    if isinstance(given, numbers.Real) and abs(number(given)) < 2**53:
        return int(given) if isinstance(given, numbers.Integral) else float(given)
    if not isinstance(given, str):
        shown = reprlib.Repr()
        shown.maxstring = shown.maxother = LONGEST_NOTE_CHARS
        shown.maxlist = shown.maxdict = shown.maxtuple = MOST_NOTES
        shown.maxlevel = 3
        given = shown.repr(given)
    return shortened(given, 2 * LONGEST_NOTE_CHARS)


def _is_plain_function(function: Any) -> bool:
    return not inspect.ismethod(function) and inspect.isfunction(inspect.unwrap(function))


def _seeded_call(
    function: Any, options: Mapping[str, Any], known: list[str], rng: SeededGenerator
) -> Callable[[Any, int, Any], Callable[[], Any]]:
    """Return a function that takes a position or a batch, a seed and a line, and prepares a timed call."""
    takes_rng, takes_line = "rng" in _keywords(function, 1), _takes_line(function, options)

    def keywords(seed: int, line: Any) -> dict[str, Any]:
        return ({"rng": rng.seeded(seed)} if takes_rng else {}) | ({"line": line} if takes_line else {})

    _check_call(function, 1, {**options, **keywords(0, None)}, known)
    bound = functools.partial(_blocking(function), **options)
    return lambda asked, seed, line: functools.partial(bound, asked, **keywords(seed, line))


def _takes_line(function: Any, options: Mapping[str, Any]) -> bool:
    return "line" in _keywords(function, 1) and "line" not in options


def _listed(line: Line | None) -> list[str] | None:
    return None if line is None else list(line)


def _by_move(given: Mapping[Any, Any]) -> dict[str, float]:
    return {str(key): _scalar(each) for key, each in given.items()}


def _numbers(given: Any) -> Any:
    """Flatten a list, an array or a tensor. `tolist` works on any device, and with gradients."""
    plain = given.tolist() if hasattr(given, "tolist") else given
    if type(plain) is list and all(type(each) is float for each in plain):
        return plain
    try:
        return np.asarray(plain, float).ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _scalar(given: Any) -> float:
    """Return a number, which may be inside an array, as a network's value head gives it."""
    plain = given.tolist() if hasattr(given, "tolist") else given
    while isinstance(plain, list) and len(plain) == 1:
        plain = plain[0]
    return number(plain)


def find_in(module: ModuleType, dotted: str) -> Any:
    try:
        return functools.reduce(getattr, dotted.split("."), module)
    except AttributeError:
        own = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise unknown("function or class", dotted, (name for name in own if name[0] != "_")) from None


def _build(cls: type, options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return an instance, and the options that only its `choose` takes."""
    choose = getattr(cls, "choose", None) or getattr(cls, _BATCH, None)
    known, later = _keywords(cls, 0), _keywords(choose, 2)
    left = {name: value for name, value in options.items() if name in later and name not in known}
    given = {name: value for name, value in options.items() if name not in left}
    _check_call(cls, 0, given, later)
    return cls(**given), left


def _signature(function: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):  # Native code may have none.
        return None


def _keywords(function: Any, positional: int) -> list[str]:
    """Return the names of the parameters after its first `positional` arguments."""
    signature = _signature(function)
    parameters = list(signature.parameters.values())[positional:] if signature else []
    return [
        p.name for p in parameters if p.kind in (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)
    ]


def _check_call(function: Any, positional: int, keywords: Mapping[str, Any], also_known: list[str]) -> None:
    """Refuse now what would fail on every move, and an option that would silently do nothing."""
    if (signature := _signature(function)) is None:
        return
    known = _keywords(function, positional)
    if all(parameter.kind is not _Parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        for name in keywords:
            if name not in known:
                raise unknown(
                    "option", name, (name for name in (*known, *also_known) if name not in ("rng", "line"))
                )
    try:
        signature.bind(*[None] * positional, **keywords)
    except TypeError as error:
        name = getattr(function, "__name__", type(function).__name__)
        gets = (
            "A bot gets the position, then `rng`, `line` and its"
            if positional
            else "A class is built with its"
        )
        raise PlymarkError(
            f"Cannot call {name}{signature}: {error}. {gets} spec's options, by name."
        ) from None


def _needs_no_arguments(function: Any) -> bool:
    try:
        _check_call(function, 0, {}, [])
    except PlymarkError:
        return False
    return callable(function)


def _blocking(function: Any) -> Callable[..., Any]:
    if not inspect.iscoroutinefunction(function):
        return function
    return lambda *arguments, **keywords: _awaited(function(*arguments, **keywords))


def _awaited(coroutine: Any) -> Any:
    """Run a coroutine. In a notebook that takes a second thread, because the first already runs a loop."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        if asyncio.get_running_loop() is _event_loop():
            return coroutine  # `call_in_loop` awaits it.
    except RuntimeError:
        pass  # The bot runs outside this handler, to keep this error out of its tracebacks.
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_event_loop().run_until_complete, coroutine).result()
    return _event_loop().run_until_complete(coroutine)


def run_lanes(count: int, lane: Callable[[], Awaitable[None]]) -> None:
    """Run so many copies of a coroutine at once, in the loop that the bot's other calls use."""
    import asyncio

    async def together() -> None:
        await asyncio.gather(*(lane() for _ in range(count)))

    _event_loop().run_until_complete(together())


@functools.cache
def _event_loop() -> Any:
    import asyncio  # Slow to import, and few bots need it.
    from concurrent.futures import ThreadPoolExecutor

    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
    return loop
