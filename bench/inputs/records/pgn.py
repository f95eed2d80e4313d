"""Records in the style of PGN: tags in brackets, then numbered moves."""

import re
from collections.abc import Iterator, Sequence

from ....engine.game import Game
from .record import MOVES, Record, from_fields

TAG = re.compile(r'\s*\[\s*(\w+)\s+"(.*?)"\s*\]')
_COMMENT = re.compile(r"\{[^}]*\}|;.*|^%.*", re.MULTILINE)
_VARIATION = re.compile(r"\([^()]*\)")
_NOTE = re.compile(r"(?<!\S)(?:[0-9]+\.+|\.{2,}|\$[0-9]+(?!\S))|[!?]+(?!\S)")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "½-½", "*")
_DEEPEST_VARIATION = 50


def pgn_records(game: Game, name: str, lines: Sequence[str]) -> Iterator[Record]:
    for number, tags, text in _sections(lines):
        moves, result = bare_moves(text, tags.get("result", ""))
        fields = {"result": result} | tags | {MOVES: moves}
        yield from_fields(game, f"{name}, line {number}", fields.items())


def bare_moves(text: str, result: str = "") -> tuple[str, str]:
    """Without numbers, comments, variations and marks; and the result that closes them, if one does."""
    text = _COMMENT.sub(" ", text)
    for _ in range(_DEEPEST_VARIATION):
        text, found = _VARIATION.subn(" ", text)
        if not found:
            break
    words = _NOTE.sub(" ", text).split()
    closing = words.pop() if words and words[-1] in (*_RESULTS, result) else ""
    return " ".join(words), closing


def _sections(lines: Sequence[str]) -> Iterator[tuple[int, dict[str, str], str]]:
    """Each game's first line, tags and moves. What comes before the first tag is a title."""
    start, tags, moves = 0, dict[str, str](), list[str]()
    for number, line in enumerate(lines, 1):
        while found := TAG.match(line):
            key = found[1].lower()
            if moves or key in tags or not start:
                if start:
                    yield start, tags, "\n".join(moves)
                start, tags, moves = number, {}, []
            tags[key], line = re.sub(r'\\(["\\])', r"\1", found[2]), line[found.end() :]
        if line.strip() and not line.lstrip().startswith(("#", "```")):
            moves.append(line)
    if start:
        yield start, tags, "\n".join(moves)
