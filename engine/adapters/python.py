"""Rules that are a Python class: in a file, behind an entry point, or given through the API."""

import base64
import contextlib
import functools
import inspect
import json
import operator
import pickle
import sys
import uuid
from collections.abc import Iterator
from dataclasses import InitVar
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from ..bare_rules import bare_positions
from ..errors import PlymarkError, quoted, unknown
from ..hosting.importer import (
    add_main_file,
    dependencies_of,
    file_of,
    import_file,
    read_while_loading,
    watching,
)
from ..move_order import MoveOrder
from ..position import plies_left
from ..rules import CLASS_PREFIX, Rules, itself, text_digest
from ..validation.faults import RULES_ERRORS, explain, is_timeout
from ..validation.watchdog import deadline, load_in_time, watch

_METHODS = ("moves", "play", "outcome")

_given: dict[str, type] = {}
"""This process's classes by their pickles. Unpickling one here would replace its methods with copies."""


def file_rules(spec: str, path: Path, name: str, options: dict[str, Any]) -> Rules:
    with _loading(spec):
        module = load_in_time(import_file, path)
    classes = {key: value for key, value in vars(module).items() if _is_position_class(value)}
    if not name:
        if len(classes) != 1:
            choices = f"one of {', '.join(classes)}" if classes else "a class with moves, play and outcome"
            raise PlymarkError(f"Name the game's class, as in {path.name}:NAME, where NAME is {choices}.")
        (name,) = classes
    if not hasattr(module, name):
        raise unknown(f"class in {path.name}:", name, classes)
    return _rules(getattr(module, name), options, spec, f"{path}:{name}", str(path))


def entry_point_rules(spec: str, entry: EntryPoint, options: dict[str, Any]) -> Rules:
    with _loading(f"the game {entry.name} ({entry.value})"), watching(entry.value, entry.module):
        position_class = load_in_time(entry.load)
    add_main_file(entry.value, _main_file(position_class))
    content = f"{entry.value} {entry.dist and entry.dist.version}"
    return _rules(position_class, options, spec, entry.name, entry.value, content)


def class_address(position_class: type) -> str:
    """Return a spec that holds the class itself, for other processes of this run."""
    import psutil

    pickled = base64.b64encode(_pickled(position_class)).decode()
    _given[pickled] = position_class
    file, began = _main_file(position_class), psutil.Process().create_time()
    # A file saved since this process began may no longer say what the class in memory does.
    is_edited = file and file.stat().st_mtime > began - 2
    content = text_digest(pickled).hex() + (uuid.uuid4().hex if is_edited else "")
    folders = [str(Path(folder).resolve()) for folder in sys.path]
    names = position_class.__module__, position_class.__qualname__
    return CLASS_PREFIX + json.dumps([pickled, *names, folders, file and str(file), content])


def _pickled(position_class: type) -> bytes:
    """Pickle a class, with its code if no other process could import its module, as under pytest."""
    import cloudpickle

    name = position_class.__module__
    stems = [Path(folder, *name.split(".")).resolve() for folder in sys.path]
    findable = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    file = getattr(sys.modules.get(name), "__file__", None)
    with contextlib.ExitStack() as registered:
        is_unimportable = file and Path(file).resolve() not in findable
        if is_unimportable and name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        try:
            return cloudpickle.dumps(position_class)
        except Exception as error:
            raise PlymarkError(
                f"{position_class.__name__} cannot be sent to workers ({error}). Put it in a file of its own."
            ) from error


def class_rules(address: str) -> Rules:
    with _loading("the game's class"):
        pickled, module, name, folders, file, content = json.loads(address.removeprefix(CLASS_PREFIX))
        sys.path += [folder for folder in folders if folder not in sys.path]
        with watching(content, module):
            position_class = _given.get(pickled) or pickle.loads(base64.b64decode(pickled))
    add_main_file(content, file and Path(file))
    # A pickle drops this, and a dataclass prints it.
    position_class.__qualname__ = name
    return _rules(position_class, {}, position_class.__name__, address, content, content)


def _rules(
    position_class: Any, options: dict[str, Any], name: str, address: str, watched: str, content: str = ""
) -> Rules:
    """`watched` is the name under which the class's reads were recorded."""
    if not _is_position_class(position_class):
        missing = [method for method in _METHODS if not hasattr(position_class, method)]
        cause = f"it has no {', '.join(missing)}" if inspect.isclass(position_class) else "it is not a class"
        raise PlymarkError(
            f"{name} is not a game: {cause}. A game's class has player, moves(), play(move) and outcome()."
        )
    if refused := options.keys() - _taken(position_class, options):
        raise unknown(
            f"option of {position_class.__name__}:",
            min(refused),
            inspect.signature(position_class).parameters,
        )
    watch(position_class)
    parse: Any = getattr(position_class, "parse", None)
    try:
        with deadline(), contextlib.redirect_stdout(sys.stderr):
            start = position_class(**options)
            bare = bare_positions(start)
            keyed = plies_left(start) is not None and callable(getattr(start, "key", None))
    except RULES_ERRORS as error:
        advice = "" if is_timeout(error) or options else " With no arguments, it must give the start."
        raise PlymarkError(explain(f"{position_class.__name__}()", error) + advice) from error
    read_on_load = read_while_loading(watched)
    return Rules(
        name=name,
        address=address,
        title=position_class.__name__,
        start=functools.partial(position_class, **options),
        parse=parse and functools.partial(parse, **_taken(parse, options)),
        identity=operator.methodcaller("key") if keyed else itself,
        fingerprint=_key_digest if keyed else text_digest,
        dependencies=dependencies_of(watched),
        read_on_load=read_on_load,
        content=f"{position_class.__qualname__} {content}",
        code="" if read_on_load else _bytecode(position_class),
        bare=bare,
        hashed=True,
        side_names=getattr(start, "side_names", None),
        fields=_fields,
        move_order=MoveOrder.declared(inspect.getattr_static(position_class, "all_moves", None)),
        draw=operator.methodcaller("draw") if callable(getattr(position_class, "draw", None)) else None,
    )


def _taken(function: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that a function's signature takes."""
    parameters = inspect.signature(function).parameters if options else {}
    takes_all = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    return {name: value for name, value in options.items() if takes_all or name in parameters}


def _bytecode(position_class: type) -> str:
    """Return a digest of the code of a class that has no source file, such as a notebook's."""
    methods = [getattr(getattr(position_class, name), "__code__", None) for name in _METHODS]
    parts = [
        (code.co_code, code.co_names, [value for value in code.co_consts if isinstance(value, int | str)])
        for code in filter(None, methods)
    ]
    return text_digest(parts).hex()


def _key_digest(position: Any) -> bytes:
    key = position.key()
    text = repr(key)
    if " at 0x" in text and " at 0x" in (text := str(key)):
        raise PlymarkError(f"key() gave {quoted(text)}, and must give plain data, such as a tuple")
    return text_digest(text)


def _fields(position: Any) -> dict[str, Any]:
    """Return the position's fields that JSON can hold, for a JavaScript bot."""
    declared = getattr(position, "__dataclass_fields__", {}).values()
    names = [
        *getattr(position, "_fields", ()),
        *(each.name for each in declared if not isinstance(each.type, InitVar)),
    ]
    fields = {}
    for name in dict.fromkeys([*names, *getattr(position, "__dict__", ()), "board"]):
        if not name.startswith("_") and hasattr(position, name):
            with contextlib.suppress(TypeError, ValueError, AttributeError):
                fields[name] = json.loads(
                    json.dumps(getattr(position, name), default=_as_list, allow_nan=False)
                )
    return fields


def _as_list(value: Any) -> Any:
    return sorted(value) if isinstance(value, frozenset) else value.tolist()


def _is_position_class(value: object) -> bool:
    is_protocol = getattr(value, "_is_protocol", False)
    return inspect.isclass(value) and not is_protocol and all(hasattr(value, name) for name in _METHODS)


def _main_file(position_class: Any) -> Path | None:
    file = file_of(sys.modules.get(getattr(position_class, "__module__", "")))
    return file if file and file.is_file() else None


@contextlib.contextmanager
def _loading(what: str) -> Iterator[None]:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except RULES_ERRORS as error:
        raise PlymarkError(explain(f"Loading {what}", error)) from error
