"""Talking to an engine by the Universal Game Interface."""

import contextlib
import re
import time
from collections.abc import Iterator, Sequence

from ....engine.errors import PlymarkError, quoted, unknown
from ....engine.game import Game
from ....engine.hosting.process import GoneError, HostedProcess, LateError
from ....engine.position import Position
from ...bots.answers import Answer, Request
from ...bots.locating import find_engine
from ...protocol import Reply
from ...specs.spec import AgentSpec, option_text
from .notation import CHOICES, Notation

_DEFAULT_MOVETIME = 100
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


class Ugi:
    farewell = b"quit\n"

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self.command = [str(find_engine(spec)), *spec.target[1:]]
        self._options = {name: option_text(value) for name, value in spec.options.items()}
        self._go = f"go {_limit(self._options.pop('go', None), timeout)}\n".encode()
        self._game = game
        self._notation = Notation(game)
        self._guessing = self._notation.width > 0
        """Whether its first answer is still to show how it names columns."""
        self._asked = False
        for name, value in self._options.items():
            if "\n" in value or "\r" in value:
                raise PlymarkError(f"The value of its option {name} must be one line.")

    def greet(self, process: HostedProcess, deadline: float) -> Sequence[str]:
        offered = {name.lower(): name for name in _handshake(process, deadline)}
        declared = {}
        for name, value in self._options.items():
            if name.lower() in offered:
                process.send(
                    f"setoption name {offered[name.lower()]} value {value}\n".encode(errors="replace")
                )
            elif name in CHOICES:
                declared[name] = value
            else:
                raise GoneError(str(unknown("option", name, [*offered.values(), "go", *CHOICES])))
        if "columns" in declared:
            self._guessing = False
        try:
            self._notation = self._notation.declared(**declared)
        except PlymarkError as error:
            raise GoneError(str(error)) from None
        _tell(process, "", deadline)
        return ()

    def advice(self, reply: Reply) -> str:
        return self._notation.advice(reply.move)

    def answers(
        self, process: HostedProcess, requests: list[Request], reset: bool, to_reset: float, to_move: float
    ) -> Iterator[Answer]:
        """One at a time: an engine is timed from here."""
        for position, _, _ in requests:
            deadline = time.perf_counter() + to_reset
            if reset:
                _tell(process, "uginewgame\n", deadline)
            yield (self._guess if self._guessing else self._ask)(process, position, deadline, to_move)

    def _guess(self, process: HostedProcess, position: Position, deadline: float, seconds: float) -> Answer:
        """Ask, and ask again in letters if that is how it answers."""
        if not self._asked:
            self._asked = True
            try:
                answer = self._ask(process, position, deadline, seconds)
            except LateError:
                self._asked = False
                raise
            if answer.move in position.moves():
                self._guessing = False
                return answer
            said = answer.move
        else:
            said = ""  # It died of a position that it could not read.
        self._guessing = False
        if not self._notation.is_letter(said):
            # Every notation has the same start.
            said = self._ask(process, self._game.start(), time.perf_counter() + seconds, seconds).move
        if self._notation.is_letter(said):
            self._notation = self._notation.declared(columns="letters" if said.islower() else "capitals")
        _tell(process, "uginewgame\n", deadline := time.perf_counter() + seconds)
        return self._ask(process, position, deadline, seconds)

    def _ask(self, process: HostedProcess, position: Position, deadline: float, seconds: float) -> Answer:
        _tell(process, f"position {self._notation.describe(position)}\n", deadline)
        return self._search(process, time.perf_counter() + seconds)

    def _search(self, process: HostedProcess, deadline: float) -> Answer:
        answer = Answer(0.0)
        lines: dict[int, tuple[str, int]] = {}
        began = time.perf_counter()
        process.send(self._go)
        for word, rest in _until(("bestmove",), process, deadline):
            if word == "info":
                _read_info(rest, answer, lines)
            elif word == "bestmove":
                answer.ms = max(process.heard_at - began, 0) * 1000
                answer.move = rest.partition(" ponder ")[0]
        # A move that is listed twice keeps the score of its better rank, which is the newer.
        answer.scores = dict(lines[rank] for rank in sorted(lines, reverse=True)) or None
        return self._notation.translated(answer)


def _handshake(process: HostedProcess, deadline: float) -> list[str]:
    """The names of its options. GoneError says why there was no `ugiok`.

    `uci` is sent only once it has plainly passed over `ugi`: an engine that knows both may be slow to start.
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
        return f"movetime {max(1, int(min(_DEFAULT_MOVETIME, timeout * 500)))}"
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
    """Each line's first word and the rest, up to and with the line that starts with one of `last`."""
    word = None
    while word not in last:
        line = process.line(deadline)
        word, _, rest = " ".join(line.decode("utf-8-sig", "replace").split()).partition(" ")
        if word not in ("", *last, "id", "option", "info") or rest.startswith("string "):
            process.keep(line + b"\n")
        yield word, rest


def _read_info(text: str, answer: Answer, lines: dict[int, tuple[str, int]]) -> None:
    text = text[:2000].partition("string ")[0]
    counts = {name: int(digits) for name, digits in _COUNT.findall(text)}
    answer.nodes = counts.get("nodes", answer.nodes)
    answer.depth = counts.get("depth", answer.depth)
    if (match := _SCORE.search(text)) and (move := _FIRST_MOVE.search(text)) and not _BOUND.search(text):
        score = int(match[2])
        if match[1] == "mate":
            score = (_MATE_SCORE if score > 0 else -_MATE_SCORE) - score
        lines[counts.get("multipv", 1)] = move[1], score
