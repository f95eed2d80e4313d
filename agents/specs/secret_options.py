"""The secrets among a bot's options: hiding them, and taking hidden ones from the environment."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.options import variable_name
from ...engine.redaction import HIDDEN, MASK, TELLING_LENGTH, is_secret, replace_settings

_FLAG = re.compile(r"--?([A-Za-z][\w.-]*)")
Replacement = Callable[[str, Any], Any]
"""A function from a secret's name and value to the value that replaces it."""


def secrets_of(value: Any) -> set[str]:
    """Return the secrets in a mapping of options, or in the words of a command."""
    found = set()

    def note(name: str, secret: Any) -> Any:
        found.add(str(secret))
        return secret

    _replaced("", value, note)
    # An error may quote the token of `Bearer TOKEN` without its first word.
    tokens = {re.sub(r"(?i)^(bearer|basic) +(?=\S)", "", each) for each in found}
    return {each for each in found | tokens if each and not MASK.fullmatch(each)}


def secrets_in_environment() -> set[str]:
    """Return the keys that a bot inherits, such as OPENAI_API_KEY. A path, as in PWD, is no key."""
    return {
        value
        for name, value in os.environ.items()
        if len(value) >= TELLING_LENGTH and is_secret(name, value) and not Path(value).is_absolute()
    }


def hidden(value: Any) -> Any:
    """Return options or a command's words with `***` for each secret, at any depth."""
    return _replaced("", value, lambda name, secret: HIDDEN)


def revealed(value: Any) -> Any:
    """Return options or a command's words with each `***` replaced from the environment."""
    return _replaced("", value, lambda name, secret: _from_environment(name) if secret == HIDDEN else secret)


def _from_environment(option: str) -> str:
    if value := os.environ.get(variable := variable_name(option)):
        return value
    raise PlymarkError(
        f"The value of {option} is hidden as {HIDDEN}, because Plymark never stores or prints a secret. "
        f"Set the environment variable {variable} to it, or write it in place of {HIDDEN}."
    )


def _replaced(name: str, value: Any, replacement: Replacement) -> Any:
    """Replace the secrets in a value. One that holds none comes back as the same object."""
    if isinstance(value, dict):
        # All that a table such as `credentials` holds is secret.
        outer = name if is_secret(name, HIDDEN) else ""
        table = {key: _replaced(outer or str(key), each, replacement) for key, each in value.items()}
        return value if all(table[key] is each for key, each in value.items()) else table
    if isinstance(value, list | tuple):
        items = _replaced_items(name, value, replacement)
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return items if isinstance(value, list) else tuple(items)
    if is_secret(name, value):
        return replacement(name, value)
    if not isinstance(value, str):
        return value
    # As a quoted word, in which a value may run to the end: `Authorization: Bearer abc`.
    text = replace_settings(f"'{value}", replacement)[1:]
    return value if text == value else text


def _replaced_items(name: str, items: Sequence[Any], replacement: Replacement) -> list[Any]:
    """Replace the secrets in a list. In a command, a flag names the word after it."""
    flags = [_FLAG.fullmatch(item) if isinstance(item, str) else None for item in items]
    return [
        _replaced(before[1] if before and not flag else name, item, replacement)
        for item, flag, before in zip(items, flags, [None, *flags], strict=False)
    ]
