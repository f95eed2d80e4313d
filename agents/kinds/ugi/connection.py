"""The connection to an engine, by the Universal Game Interface."""

import contextlib
import re
import time
from collections.abc import Iterator, Sequence

from ....engine.errors import PlymarkError, quoted, unknown
from ....engine.feedback import log
from ....engine.game import Game
from ....engine.hosting.process import GoneError, HostedProcess, LateError
from ...specs.spec import AgentSpec, option_text
from ..protocol import Request, RestartError, Waits
from ..replies import Greeting, RawReply
from .notation import CHOICES, Notation, forced_positions, notations

_DEFAULT_MOVETIME_MS = 100
_MATE_SCORE = 1_000_000
_LIMIT = re.compile(r"depth \d{1,9}|(nodes|movetime) [1-9]\d{0,17}")
_OPTION = re.compile(r"name (.+?)(?: type |$)")
_COUNT = re.compile(r"\b(nodes|depth|multipv) (\d{1,18})\b")
_SCORE = re.compile(r"\b(cp|mate) ([-+]?\d{1,9})\b")
_BOUND = re.compile(r"\b(?:lower|upper)bound\b")
_FIELDS = "depth|seldepth|time|nodes|nps|hashfull|multipv|score"
_FIRST_MOVE = re.compile(rf"\bpv (?!(?:{_FIELDS})\b)(\S+)")
_SILENT_SECONDS = 3.0
"""After this long with no `ugiok`, we ask whether it is listening at all."""
_UCI_SECONDS = 1.0
_TEST_LIMITS = {"depth": 2, "nodes": 1000, "movetime": 50}
"""The most that a search may take in the test of notations."""
_MOST_HANGS = 3


class UgiConnection:
    quit_message = b"quit\n"

    def __init__(self, command: Sequence[str], spec: AgentSpec, game: Game, timeout: float) -> None:
        self.command, self.folder = command, spec.folder
        self._options = {name: option_text(value) for name, value in spec.options.items()}
        self._limit = _limit(self._options.pop("go", None), timeout)
        self._game, self._label = game, spec.label
        self._notation: Notation | None = None
        self._failures: list[tuple[int, str]] = []
        """For each notation that failed its test: the right answers before the failure, and the failure."""
        self._hangs = 0
        for name, value in self._options.items():
            if "\n" in value or "\r" in value:
                raise PlymarkError(f"The value of its option {name} must be one line.")

    def start(self, process: HostedProcess, deadline: float) -> Greeting:
        allowance = deadline - time.perf_counter()
        offered = {name.lower(): name for name in _handshake(process, deadline)}
        declared = {}
        for name, value in self._options.items():
            if name.lower() in offered:
                process.send(
                    f"setoption name {offered[name.lower()]} value {value}\n".encode(errors="replace")
                )
            elif name in CHOICES:
                declared[name] = value.lower()
            else:
                raise GoneError(str(unknown("option", name, [*offered.values(), "go", *CHOICES])))
        _tell(process, "", deadline)
        try:
            warnings = (
                [] if self._notation else self._find_notation(process, declared, allowance / _MOST_HANGS)
            )
        except PlymarkError as error:
            raise GoneError(str(error)) from None
        assert self._notation
        return Greeting(takes_line=self._notation.takes_line, warnings=warnings)

    def _find_notation(self, process: HostedProcess, declared: dict[str, str], seconds: float) -> list[str]:
        """Keep the first notation in which the engine plays every forced move, and return any warning."""
        wanted = notations(self._game, **declared)
        candidates = [*wanted, *(each for each in notations(self._game) if each not in wanted)]
        untried = candidates[len(self._failures) :] if self._hangs < _MOST_HANGS else []
        if found := next((each for each in untried if self._fits(process, each, seconds)), None):
            if found not in wanted:
                raise PlymarkError(
                    f"Its declared notation is wrong. {self._failures[0][1]} It plays correctly with "
                    f"{found.declaration}. Remove the declaration, and Plymark uses that."
                )
            if self._failures:
                log.info(f"{self._label} uses the notation {found.declaration}. Results use the game's own.")
            self._notation = found
            return []
        if declared:
            self._notation = wanted[0]
            return [f"It fails a test in its declared notation, and in all others. {self._failures[0][1]}"]
        _, closest = max(self._failures, key=lambda failure: failure[0])
        raise PlymarkError(
            f"It fits no notation that Plymark knows: {len(self._failures)} were tried, on positions that "
            f"have one legal move. {closest}\nIf that notation is right, and the answer is a bug, "
            "declare the notation in plymark.toml."
        )

    def _fits(self, process: HostedProcess, notation: Notation, seconds: float) -> bool:
        """Test one notation. Raises RestartError if the engine dies or hangs on it."""
        unit, amount = self._limit.split()
        limit = f"{unit} {min(int(amount), _TEST_LIMITS[unit])}"
        for passed, (position, line) in enumerate(forced_positions(self._game)):
            command, only = notation.describe(position, line), notation.word(position.moves()[0])
            asked = f"With {notation.declaration}, the only move after `{command}` is {quoted(only)}."
            deadline = time.perf_counter() + seconds
            try:
                _tell(process, "uginewgame\n", deadline)
                _tell(process, f"{command}\n", deadline)
                said = _search(process, limit, deadline).move
            except (LateError, GoneError) as error:
                self._hangs += isinstance(error, LateError)
                cause = str(error) or f"It gave no answer within {seconds:.3g} s."
                self._failures.append((passed, f"{asked} {cause} {process.take_output()[-500:]}".strip()))
                raise RestartError from None
            if said != only:
                self._failures.append((passed, f"{asked} It played {quoted(said)}."))
                return False
        return True

    def ask(
        self, process: HostedProcess, requests: Sequence[Request], reset: bool, waits: Waits
    ) -> Iterator[RawReply]:
        """Ask for one move at a time, because an engine is timed from this side of the pipe."""
        assert self._notation
        for position, _, _, line in requests:
            if self._notation.takes_line and line is None:
                yield RawReply(0.0, error="It reads only moves, and none are known that reach this position.")
                continue
            deadline = time.perf_counter() + waits.reset_seconds
            if reset:
                _tell(process, "uginewgame\n", deadline)
            _tell(process, f"{self._notation.describe(position, line)}\n", deadline)
            deadline = time.perf_counter() + waits.move_seconds
            yield self._notation.translate(_search(process, self._limit, deadline))


def _search(process: HostedProcess, limit: str, deadline: float) -> RawReply:
    reply = RawReply(0.0)
    lines: dict[int, tuple[str, int]] = {}
    go = f"go {limit}\n".encode()
    began = time.perf_counter()
    process.send(go)
    for word, rest in _until(("bestmove",), process, deadline):
        if word == "info":
            _read_info(rest, reply, lines)
        elif word == "bestmove":
            reply.ms = max(process.last_output_time - began, 0) * 1000
            reply.move = rest.partition(" ponder ")[0]
    # A move that is listed twice keeps the score of its better rank, which is the newer.
    reply.scores = dict(lines[rank] for rank in sorted(lines, reverse=True)) or None
    return reply


def _handshake(process: HostedProcess, deadline: float) -> list[str]:
    """Return the names of the engine's options. Raises GoneError, with the cause, if no `ugiok` comes.

    `uci` is sent only after it has clearly ignored `ugi`: an engine that knows both may be slow to start.
    """
    names: list[str] = []

    def first_of(words: tuple[str, ...], until: float) -> str:
        with contextlib.suppress(LateError):
            for word, rest in _until(words, process, until):
                if word == "option" and (match := _OPTION.match(rest)):
                    names.append(match[1])
                elif word in words:
                    return word
        return ""

    process.send(b"ugi\n")
    if first_of(("ugiok",), min(deadline, time.perf_counter() + _SILENT_SECONDS)):
        return names
    process.send(b"isready\n")
    heard = first_of(("ugiok", "readyok"), deadline)
    if heard == "ugiok":
        first_of(("readyok",), deadline)
        return names
    process.send(b"uci\n")
    # An engine's reading thread may have answered while another still loads.
    last = first_of(("uciok", "ugiok"), max(deadline, time.perf_counter() + _UCI_SECONDS))
    if last == "ugiok" and heard:
        return names
    if last == "uciok":
        raise GoneError(
            "It speaks UCI, not UGI. Make it answer `ugi` with `ugiok`, and take `uginewgame` for "
            "`ucinewgame`; the rest that Plymark sends is the same."
        )
    cause = "It does answer `isready`." if heard else "It must flush its output after each line."
    raise GoneError(f"It never answered `ugi` with `ugiok`. {cause}")


def _limit(given: str | None, timeout: float) -> str:
    if given is None:
        return f"movetime {max(1, int(min(_DEFAULT_MOVETIME_MS, timeout * 500)))}"
    limit = " ".join(given.lower().split()).removeprefix("go ")
    if not _LIMIT.fullmatch(limit):
        raise PlymarkError(f"go must be like 'depth 6', 'nodes 5000' or 'movetime 100', not {quoted(given)}.")
    if limit.startswith("movetime") and int(limit.split()[1]) >= timeout * 1000:
        raise PlymarkError(
            f"With {limit}, every move would miss the {timeout:g} s deadline. Raise --timeout."
        )
    return limit


def _tell(process: HostedProcess, command: str, deadline: float) -> None:
    """Send a command, and wait until the engine has dealt with it."""
    process.send(f"{command}isready\n".encode(errors="replace"))
    for _ in _until(("readyok",), process, deadline):
        pass


def _until(last: tuple[str, ...], process: HostedProcess, deadline: float) -> Iterator[tuple[str, str]]:
    """Yield each line's first word and the rest. Stop after the line that starts with one of `last`."""
    word = None
    while word not in last:
        line = process.line(deadline)
        word, _, rest = " ".join(line.decode("utf-8-sig", "replace").split()).partition(" ")
        if word not in ("", *last, "id", "option", "info") or rest.startswith("string "):
            process.keep(line + b"\n")
        yield word, rest


def _read_info(text: str, reply: RawReply, lines: dict[int, tuple[str, int]]) -> None:
    text = text[:2000].partition("string ")[0]
    counts = {name: int(digits) for name, digits in _COUNT.findall(text)}
    reply.nodes = counts.get("nodes", reply.nodes)
    reply.depth = counts.get("depth", reply.depth)
    if (match := _SCORE.search(text)) and (move := _FIRST_MOVE.search(text)) and not _BOUND.search(text):
        score = int(match[2])
        if match[1] == "mate":
            score = (_MATE_SCORE if score > 0 else -_MATE_SCORE) - score
        lines[counts.get("multipv", 1)] = move[1], score
