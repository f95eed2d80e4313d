"""Finding keys, tokens and passwords in an agent's options, and hiding them in text that is kept or shown."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple
from urllib.parse import quote

HIDDEN = "***"
TELLING_LENGTH = 8
"""This many characters of a secret tell too much of it, and seldom stand in other text by chance."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"((api|access|secret|private|auth|licen[cs]e|subscription) ?key|token|secret|pass ?(word|wd|phrase)"
    r"|credential|\b(o?auth|authorization|bearer|cookie|jwt|pwd))$|(api ?key|secret|password|credential)s$"
)
# A limit on a language model's tokens, or a mark in its vocabulary.
_MODEL_TOKEN = re.compile(r"\b(max|min|num|n|per|bos|eos|pad|unk|sep|mask|start|stop|end)( new)? ?token$")
_VAGUE_NAME = re.compile(r"\b(key|pass)$")
_LOOKS_RANDOM = re.compile(r".{16}|(?=.*\d).{8}")

_NAME = re.compile(
    r"""(?<=(?P<before>[\s:,=\[({?&;'"]))(?P<dashes>-{0,2})(?P<name>(?i:api )?[A-Za-z][\w.-]*+)"""
    r"""(?P<after>\s*=\s*|['"]?: |\s+)"""
)
MASK = re.compile(r"(\*\*\*|#\d+)(?![\w*#])")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_QUOTED = re.compile(r"""'((?:[^'\n]|'"'"')*+)'|"((?:[^"\\\n]|\\.)*+)\"""")
_REST_OF_QUOTE = {"'": re.compile(r"""((?:[^'\n]|'"'"')+)"""), '"': re.compile(r'([^"\n]+)')}
_IN_SPEC = re.compile(r"""(.+?)(?=,\s*[\w .-]+=|\[[\w.]+=|['"](?:[:.)]\s|\.?$)|(?<![\]'"])\]$|$)""", re.M)
_IN_COMMAND = re.compile(r"(?!--)(\S+?)(?=[:\[,][\w. ]+=|['\"][:.)]*(?:\s|$)|\s|$)")
_IN_URL = re.compile(r"""([^\s&,'"\]]+)""")


class _Setting(NamedTuple):
    name: str
    start: int
    end: int


def is_secret(name: str, value: object) -> bool:
    """Return whether an option holds a secret. Its last words tell: `api_key` does, `max_tokens` does not."""
    if value is None or value == "" or isinstance(value, bool):
        return False
    words = " ".join(_WORD.findall(name)).lower()
    if _VAGUE_NAME.search(words) and (value == HIDDEN or _LOOKS_RANDOM.match(str(value))):
        return isinstance(value, str) or bool(_SECRET_NAME.search(words))
    return bool(_SECRET_NAME.search(words)) and not _MODEL_TOKEN.search(words)


def replace_settings(text: str, replacement: Callable[[str, str], str]) -> str:
    """Replace the value of each secret that the text sets by `replacement(name, value)`."""
    parts, done = [], 0
    for name, start, end in sorted(_settings(text), key=lambda each: each.start):
        if start >= done:
            parts += [text[done:start], replacement(name, text[start:end])]
            done = end
    return "".join(parts) + text[done:]


def hide_settings(text: str) -> str:
    """Hide the secrets that a spec, a command or a URL sets."""
    return replace_settings(text, lambda _, value: value if MASK.fullmatch(value) else HIDDEN)


def hide_values(text: str, secrets: Collection[str]) -> str:
    """Hide these secrets in free text, such as a bot's error, also where they are escaped or cut short."""
    spans = []
    for secret in secrets:
        for form in {secret, quote(secret, errors="replace"), json.dumps(secret)[1:-1], repr(secret)[1:-1]}:
            size = min(len(form), TELLING_LENGTH)
            pieces = "|".join(re.escape(form[at : at + size]) for at in range(len(form) - size + 1))
            pattern = f"(?=({pieces}))" if size == TELLING_LENGTH else rf"(?<![^\W_])({pieces})(?![^\W_])"
            spans += [found.span(1) for found in re.finditer(pattern, text)]
    parts, done = [], 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join(parts) + text[done:]


def _settings(text: str) -> Iterator[_Setting]:
    for found in _URL_PASSWORD.finditer(text):
        yield _Setting("password", *found.span(1))
    for found in _NAME.finditer(text):
        if is_secret(found["name"], HIDDEN) and (pattern := _value_pattern(found)):
            value = MASK.match(text, found.end()) or pattern.match(text, found.end())
            if value and value.lastindex and is_secret(found["name"], value[value.lastindex]):
                yield _Setting(found["name"], *value.span(value.lastindex))


def _value_pattern(found: re.Match[str]) -> re.Pattern[str] | None:
    """Return how the value after a name is written, or None if the name is just a word in a sentence."""
    before, sign = found["before"], found["after"].strip()
    if (not sign and not found["dashes"]) or (sign.endswith(":") and before not in _REST_OF_QUOTE):
        return None
    if _QUOTED.match(found.string, found.end()):
        return _QUOTED
    if before in _REST_OF_QUOTE:
        return _REST_OF_QUOTE[before] if sign in ("=", ":") else None
    if before in "?&;":
        return _IN_URL
    return _IN_SPEC if found.string[: found.start()].rstrip().endswith((":", ",", "[")) else _IN_COMMAND
