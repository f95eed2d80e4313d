"""The deadline of a game's rules, and the stopping of Python rules that miss it.

While a deadline is in force, a thread looks at every stack a few times a second, so a call of the rules
costs nothing extra. Once it has seen the same call for too long, it raises an error in the calling thread.
"""

import contextlib
import ctypes
import inspect
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar

from ..errors import quoted
from ..feedback import log
from .faults import ForeignError, TimeoutExit

T = TypeVar("T")

DEFAULT_SECONDS = 10.0
LOADING_SECONDS = 60.0
_SHORTEST_SECONDS = 1.0
_LOOK_SECONDS = 0.25
_ATTEMPTS_BEFORE_WARNING = 12
_MEMBERS = ("player", "moves", "play", "outcome", "evaluate", "parse", "key", "plies_left", "draw", "board")
_SPECIAL_MEMBERS = ("__new__", "__init__", "__eq__", "__hash__", "__str__", "__repr__")
# A first call may import or compile, which counts as loading. At a breakpoint no time counts.
_LOADERS = ("importlib.", "numba.")
_DEBUGGERS = ("bdb", "_pydevd", "pydevd")

_rules_code: dict[int, CodeType] = {}
"""The methods of watched rules, by `id`, since code objects compare by value."""
_deadlines: dict[object, tuple[int, float]] = {}
"""The thread and the seconds of each deadline in force, oldest first."""
_lock = threading.Lock()
_is_running = threading.Event()


@contextlib.contextmanager
def deadline(seconds: float | None = None) -> Iterator[None]:
    """Give the rules `seconds` for each answer, and at least one. None keeps the deadline in force."""
    key = object()
    _deadlines[key] = threading.get_ident(), max(seconds or rules_seconds(), _SHORTEST_SECONDS)
    try:
        if _rules_code:
            _start()
        yield
    finally:
        del _deadlines[key]


def rules_seconds(thread: int | None = None) -> float:
    """Return a thread's latest deadline. A thread without one, such as a server's, has the oldest."""
    thread, in_force = thread or threading.get_ident(), list(_deadlines.values())
    own = [seconds for owner, seconds in in_force if owner == thread]
    if own:
        return own[-1]
    return in_force[0][1] if in_force else DEFAULT_SECONDS


def watch(position_class: type) -> None:
    """Hold the calls that Plymark makes of this class to the deadline."""
    for name in (*_MEMBERS, *_SPECIAL_MEMBERS):
        member: Any = inspect.getattr_static(position_class, name, None)
        function = inspect.unwrap(getattr(member, "fget", None) or getattr(member, "func", member))
        if code := getattr(function, "__code__", None):
            _rules_code[id(code)] = code
    _start()


def load_in_time(function: Callable[..., T], *args: Any) -> T:
    """Call a function that imports the rules, and stop it after `LOADING_SECONDS` or a longer deadline."""
    with deadline():
        _start()
        return function(*args)


def rules_call(frames: Iterable[FrameType]) -> FrameType | None:
    """Return the first frame that runs a method of watched rules."""
    return next((frame for frame in frames if id(frame.f_code) in _rules_code), None)


def describe(call: FrameType) -> tuple[str, str]:
    """Return a call of the rules as text, and the words that name its position, if it has one."""
    code, variables = call.f_code, call.f_locals
    position, *arguments = [variables.get(name) for name in code.co_varnames[: code.co_argcount]] or [None]
    shown = ", ".join(quoted(each) for each in (position, *arguments) if isinstance(each, str))
    texts: list[str] = []
    if code.co_name not in _SPECIAL_MEMBERS and not isinstance(position, type | str | None):
        # Printing the position runs the rules too, and may meet the same loop.
        printer = threading.Thread(target=_print, args=(position, texts), daemon=True)
        printer.start()
        printer.join(_SHORTEST_SECONDS)
    return f"{code.co_name}({shown})", f" in the position {quoted(texts[0], 200)}" if texts else ""


def _print(position: object, texts: list[str]) -> None:
    with contextlib.suppress(Exception, SystemExit):
        texts.append(str(position))


@dataclass
class _Call:
    share_used: float = 0.0
    """The part of its time that it has used. Time is counted in looks, so a suspended process uses none."""
    problem: str = ""
    attempts: int = 0


def _start() -> None:
    with _lock:
        if _is_running.is_set() or not _deadlines:
            return
        _is_running.set()
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform != "win32" and is_main and signal.getsignal(signal.SIGURG) == signal.SIG_DFL:
        # A signal with a handler ends a wait such as `sleep` or `input`. This one is ignored by default.
        signal.signal(signal.SIGURG, lambda *_: None)
    threading.Thread(target=_patrol, name="plymark-watchdog", daemon=True).start()


def _patrol() -> None:
    calls: dict[FrameType, _Call] = {}
    while True:
        time.sleep(_LOOK_SECONDS)
        with _lock:
            if not _deadlines:
                return _is_running.clear()
        calls = _look(calls)


def _look(before: dict[FrameType, _Call]) -> dict[FrameType, _Call]:
    """Charge each running call for one more look, stop those that are late, and return them all."""
    calls = {}
    for thread, top in sys._current_frames().items():
        if not (stack := _timed_frames(top)):
            continue
        call = calls[stack[0]] = before.get(stack[0]) or _Call()
        modules = [_module(frame) for frame in stack]
        if stack[0] not in before or any(name.startswith(_DEBUGGERS) for name in modules):
            continue
        seconds = rules_seconds(thread)
        if _is_loading(stack[0]) or any(name.startswith(_LOADERS) for name in modules):
            seconds = max(seconds, LOADING_SECONDS)
        call.share_used += _LOOK_SECONDS / seconds
        if call.share_used >= 1:
            call.problem = call.problem or _problem(stack, seconds)
            _stop(thread, stack[0], call)
    return calls


def _timed_frames(top: FrameType) -> list[FrameType]:
    """Return a thread's frames from its outermost call of the rules inwards, if Plymark made that call."""
    stack, is_ours = [top], False
    while caller := stack[-1].f_back:
        stack.append(caller)
    stack.reverse()
    for at, frame in enumerate(stack):
        if id(frame.f_code) in _rules_code or _is_loading(frame):
            return stack[at:] if is_ours else []
        is_ours = is_ours or _module(frame).startswith("plymark.")
    return []


def _is_loading(frame: FrameType) -> bool:
    return frame.f_code is load_in_time.__code__


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _problem(stack: list[FrameType], seconds: float) -> str:
    lines = [
        (frame.f_code.co_filename, frame.f_lineno)
        for frame in stack
        if not _module(frame).startswith(("plymark.", "importlib")) and frame.f_code.co_filename[:1] != "<"
    ]
    what, where = ("Loading the rules", "") if _is_loading(stack[0]) else describe(stack[0])
    if own := [line for file, line in lines if file == lines[0][0]]:
        where += f" ({Path(lines[0][0]).name}, line {own[-1]})"
    return f"{what} gave no answer within {seconds:g} s{where}. Look for a loop that never ends."


def _stop(thread: int, frame: FrameType, call: _Call) -> None:
    """Raise an error in the call's thread. If the rules catch it, the next look raises a `SystemExit`."""
    base = TimeoutExit if call.attempts else ForeignError
    arguments = (call.problem,) if call.attempts else (call.problem, "timeout")
    # Only a class can be raised in another thread, so the class holds the message.
    members = {
        "__init__": lambda self: base.__init__(self, *arguments),
        "__reduce__": lambda _: (base, arguments),
    }
    error = type(base.__name__, (base,), members)
    top = sys._current_frames().get(thread)
    if top is None or all(each is not frame for each, _ in traceback.walk_stack(top)):
        return
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
    if sys.platform != "win32" and thread == threading.main_thread().ident:
        signal.pthread_kill(thread, signal.SIGURG)
    call.attempts += 1
    if call.attempts == _ATTEMPTS_BEFORE_WARNING:
        log.warning(f"{call.problem} Plymark cannot stop this call, so press Ctrl-C.")
