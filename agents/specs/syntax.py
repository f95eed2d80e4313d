"""The syntax of a spec, `[LABEL=]SOURCE[:OPTION=VALUE,…]`, apart from what its names mean."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

import oslex

from ...engine.errors import PlymarkError, quoted
from ...engine.hosting.node import WEB_SUFFIXES
from ...engine.redaction import is_secret
from .secret_options import variable_name

MAX_AGENTS = 1000

SCRIPT = rf"(?i:.*?(?:{'|'.join(map(re.escape, ('.py', *WEB_SUFFIXES)))}))"


def split_label(text: str) -> tuple[str | None, str]:
    found = re.fullmatch(r"([\w-][\w.-]*)=(.*)", text.strip(), re.DOTALL)
    # A sweep's folders have names like `model.lr=0.1`.
    if found and "." in found[1] and os.path.isfile(found[0].partition(":")[0]):  # noqa: PTH113
        found = None
    return (found[1], found[2].strip()) if found else (None, text.strip())


def read_options(listed: str | None) -> dict[str, Any]:
    """Return the options of `OPTION=VALUE,…`. A range of values comes as a list."""
    options: dict[str, Any] = {}
    for item in listed.split(",") if listed else ():
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals and options and is_secret(last := next(reversed(options)), options[last]):
            raise PlymarkError(
                f"What follows {last} is not OPTION=VALUE. If its value has a comma, write {last}=*** "
                f"and put the value in the environment variable {variable_name(last)}."
            )
        if not (name and equals and value):
            raise PlymarkError(
                f"{quoted(item)} is not OPTION=VALUE. Write options like negamax:depth=4,noise=0.1 "
                "and a range like depth=2..20."
            )
        if name in options:
            raise PlymarkError(f"The option {name} is given twice.")
        options[name] = read_value(value)
    return options


def read_value(text: str) -> Any:
    if found := re.fullmatch(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})", text):
        low, high = int(found[1]), int(found[2])
        if not 0 <= high - low < MAX_AGENTS:
            raise PlymarkError(f"The range {text} must run upwards, over at most {MAX_AGENTS} values.")
        return list(range(low, high + 1))
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,100}", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text) and math.isfinite(
        float(text)
    ):
        # `nodes=1e6` is a whole number.
        return int(float(text)) if "e" in text.lower() and float(text).is_integer() else float(text)
    return text


def split_command(command: str) -> tuple[str, ...]:
    """Split a command by this system's rules for quotes. No shell runs it, so `&` and `%` are plain text."""
    try:
        return tuple(oslex.split(command, ms_like_cmd=False, ms_ucrt=True))
    except ValueError as error:
        raise PlymarkError(f"Cannot read the command {quoted(command)}: {error}.") from None


def join_command(words: Sequence[str]) -> str:
    return oslex.join(words, ms_for_cmd=False)
