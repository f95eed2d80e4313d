"""The syntax `OPTION=VALUE,…`, in which agents and rules get their options."""

import math
import re
from typing import Any

from .errors import PlymarkError, quoted
from .redaction import is_secret

MAX_AGENTS = 1000
"""The most agents that one spec may make, and so the most values in a range."""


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


def variable_name(option: str) -> str:
    """Return the environment variable that holds the value of a hidden option."""
    return "PLYMARK_" + re.sub(r"\W+", "_", option).upper()
