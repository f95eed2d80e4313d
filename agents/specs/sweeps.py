"""The values of a sweep, `OPTION=VALUE,…`, and short names for them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ...engine.errors import PlymarkError, quoted
from ...engine.options import read_value
from .secret_options import hidden
from .spec import option_text

Sweeps = Mapping[str, Any] | str | Sequence[str] | None
"""Either texts `OPTION=VALUES`, or a mapping from options to a list, a range, a path or such a text."""

# In double quotes, a value is text as it stands, with `""` for a quote.
_ITEM = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^,\n]*?))[ \t\r]*[,\n]')


class Swept(NamedTuple):
    value: Any
    name: str
    """The value's name in a label."""
    is_path: bool

    def anchored(self) -> "Swept":
        return self._replace(value=Path(self.value).absolute().as_posix()) if self.is_path else self


def read_sweeps(sweeps: Sweeps) -> dict[str, list[Swept]]:
    """Return the values of each option. An option that is swept twice has the values of both sweeps."""
    if isinstance(sweeps, Mapping):
        pairs = list(sweeps.items())
    else:
        texts = sweeps if isinstance(sweeps, list | tuple) else [] if sweeps is None else [sweeps]
        pairs = [_split(text) for text in texts]
    values: dict[str, list[Any]] = {}
    for option, given in pairs:
        if not (found := _values(given, option)):
            raise PlymarkError(f"The sweep of {option} has no values.")
        values.setdefault(option, []).extend(found)
    return {option: _named(each) for option, each in values.items()}


def _split(text: Any) -> tuple[str, str]:
    found = isinstance(text, str) and re.fullmatch(r"\s*(\w[\w .-]*?)\s*=\s*(\S.*)", text, re.DOTALL)
    if not found:
        raise PlymarkError(
            f"The sweep {quoted(str(text))} is not OPTION=VALUES. Write it like sims=10,50,250, or with "
            'quotes, which keep a shell from expanding it, like "ckpt=nets/*.pt".'
        )
    return found[1], found[2]


def sweep_text(option: str, value: Any) -> str:
    """Return the text of a sweep over just this value."""
    text = option_text(value)
    if isinstance(value, str) and (re.search(r'[,\n"*?\[]|^[\s~]|\s$|^$', text) or read_value(text) != text):
        text = '"' + text.replace('"', '""') + '"'
    return f"{option}={text}"


def is_file(value: Any, folder: str = "") -> bool:
    return isinstance(value, str | os.PathLike) and os.path.isfile(Path(folder, value))  # noqa: PTH113


def short_names(texts: Sequence[str]) -> list[str]:
    """Return the paths without the folders, file name or suffix that all share. Different ones stay apart."""
    parts = [re.split(r"[/\\]", text) for text in texts]
    for end in (0, -1):
        while all(len(each) > 1 for each in parts) and len({each[end] for each in parts}) == 1:
            for each in parts:
                del each[end]
    names = ["/".join(each) for each in parts]
    suffixes = {PurePath(name).suffix for name in names}
    if len(suffixes) == 1 and re.fullmatch(r"\.[A-Za-z]\w*", suffix := suffixes.pop()):
        names = [name.removesuffix(suffix) for name in names]
    return names if len(set(names)) == len(set(texts)) and all(names) else list(texts)


def _values(given: Any, option: str) -> list[Any]:
    if isinstance(given, os.PathLike):
        return _paths(os.fspath(given)) or _refuse(option, os.fspath(given))
    if isinstance(given, str):
        return _read(given.strip(), option)
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise PlymarkError(f"The sweep of {option} takes a list of values or a glob, not {given!r:.60}.")
    # NumPy's numbers become Python's.
    values = [each.item() if getattr(each, "shape", None) == () else each for each in given]
    for path in (each for each in values if isinstance(each, os.PathLike) and not Path(each).exists()):
        _refuse(option, os.fspath(path))
    are_paths = all(isinstance(each, os.PathLike) for each in values)
    is_unordered = isinstance(given, Set) or (isinstance(given, Iterator) and are_paths)
    return sorted(values, key=_natural) if is_unordered else values


def _read(text: str, option: str) -> list[Any]:
    if "," in text and (paths := _paths(text)):
        return paths
    values: list[Any] = []
    for found in _ITEM.finditer(text + ","):
        literal, item = found.groups()
        if literal is not None:
            values.append(literal.replace('""', '"'))
        elif not isinstance(value := read_value(item), str):
            values += value if isinstance(value, list) else [value]
        elif re.search(r"[*?]", item):
            values += _paths(item) or _refuse(option, item)
        elif item:
            values += (re.search(r"[/\\.\[]", item) and _paths(item)) or [item]
    return values


def _paths(pattern: str) -> list[Path]:
    """Return the file of this name, or else those that match it. Windows's separators work everywhere."""
    for text in map(os.path.expanduser, (pattern, pattern.replace("\\", "/"))):
        if not text.strip("./\\"):
            break
        # Path.glob takes no absolute pattern, and Path.exists no text too long for a name.
        if found := [text] if os.path.exists(text) else glob.glob(text, recursive=True):  # noqa: PTH110, PTH207
            return sorted(map(Path, found), key=_natural)
    return []


def _refuse(option: str, pattern: str) -> list[Path]:
    shown = hidden({option: pattern})[option]
    where = "" if Path(pattern).is_absolute() else f" in {Path.cwd()}"
    raise PlymarkError(f"The sweep of {option} finds no file: nothing matches {shown}{where}.")


def _natural(value: Any) -> tuple[Any, ...]:
    """Return a sort key that puts `net_2` before `net_10`."""
    if isinstance(value, int | float):
        return (["", value],)
    parts = re.split(r"([0-9]+)", text := _plain(value) if isinstance(value, os.PathLike) else str(value))
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(parts)], text


def _plain(value: Any) -> Any:
    """Turn a path into text with forward slashes, so that a run reads the same on every system."""
    return Path(value).as_posix() if isinstance(value, os.PathLike) else value


def _named(values: Sequence[Any]) -> list[Swept]:
    """Give each value a short name. An object, such as a model, is named by its place in the list."""
    found: dict[str, Swept] = {}
    for at, given in enumerate(values, 1):
        value = _plain(given)
        is_plain = isinstance(value, str | int | float | None) or re.fullmatch(r"[(\[].{0,20}", repr(value))
        name = option_text(value) if is_plain else f"#{at}"
        is_path = isinstance(given, os.PathLike) or is_file(value)
        found.setdefault(name, Swept(value, name, is_path))
    if all(each.is_path for each in found.values()):
        names = short_names([*found])
    else:
        # As from `linspace`.
        rounded = [
            f"{each.value:.4g}" if type(each.value) is float and len(name) > 8 else name
            for name, each in found.items()
        ]
        names = rounded if len(set(rounded)) == len(found) else [*found]
    return [each._replace(name=name) for each, name in zip(found.values(), names, strict=True)]
