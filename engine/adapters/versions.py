"""Telling whether rules have changed: by their code, and by how a few fixed games go."""

import ast
import contextlib
import json
import os
import random
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import quoted
from ..hosting.sources import JAVASCRIPT_SUFFIXES
from ..notation import write_line
from ..rules import Rules, text_digest
from ..validation.faults import RULES_ERRORS, Fault, FaultError, is_timeout
from .draw_code import Token, drop_python_draw, without_javascript_draw

_SAMPLE_GAMES = 4
_SAMPLE_PLIES = 40
_PRINT_SAMPLE = f"""
import json, sys
report, sys.stdout = sys.stdout, sys.stderr
from {__name__} import sample_games
from plymark.engine.registry import load_rules
json.dump(sample_games(load_rules(json.load(sys.stdin))), report)
"""


def code_digest(files: Sequence[Path]) -> str:
    """The same for files that differ only in comments, layout, docstrings, `draw`, or a Python `evaluate`."""
    trees = {file: tree for file in files if (tree := _syntax_tree(file))}
    drop_python_draw(trees.values())
    scripts = [file for file in files if file.suffix.lower() in JAVASCRIPT_SUFFIXES]
    tokens = without_javascript_draw([_tokens(file) for file in scripts])
    # An evaluation is part of the AI that a baseline guards, unless the rules themselves call it.
    calls_evaluate = any(
        part == "evaluate" for tree in trees.values() for part in _flattened(tree, "evaluate")
    )
    skipped = "" if calls_evaluate else "evaluate"
    parts = {file: list(_flattened(tree, skipped)) for file, tree in trees.items()}
    parts.update(zip(scripts, map(_bare_text, tokens), strict=True))
    return text_digest(json.dumps([parts[file] if file in parts else [_text(file)] for file in files])).hex()


def _syntax_tree(file: Path) -> ast.AST | None:
    with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.parse(file.read_bytes()) if file.suffix.lower() == ".py" else None


def _flattened(node: Any, skipped_function: str) -> Iterator[str]:
    """A syntax tree, without the empty fields that each Python version adds."""
    if isinstance(node, ast.Constant):
        yield ascii(node.value)
    elif isinstance(node, ast.AST):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or (isinstance(node, ast.FunctionDef) and node.name == skipped_function):
            return
        yield f"<{type(node).__name__}"
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield f"{name}="
                yield from _flattened(value, skipped_function)
        yield ">"
    elif isinstance(node, list):
        for item in node:
            yield from _flattened(item, skipped_function)
    else:
        yield str(node)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="surrogateescape")


def _tokens(file: Path) -> list[Token]:
    from pygments.lexers.javascript import JavascriptLexer

    return list(JavascriptLexer().get_tokens(_text(file)))


def _bare_text(tokens: list[Token]) -> list[str]:
    from pygments.token import Comment, String

    parts: list[str] = []
    for kind, token in tokens:
        if kind in String or (kind not in Comment and token.strip()):
            parts.append(token)
        elif "\n" in token and parts and parts[-1] not in ("\n", ";", ",", "{"):
            parts.append("\n")  # It may end a statement.
    return parts


def sample_games(rules: Rules) -> list[list[Any]]:
    """The line, text, moves, player and outcome of each position in a few fixed games.

    This notices rules that changed through a data file or a setting, which no digest of code would.
    """
    rng, steps = random.Random(0), []
    for _ in range(_SAMPLE_GAMES):
        line = []
        try:
            position = rules.start()
            for _ in range(_SAMPLE_PLIES):
                moves, outcome = [str(move) for move in position.moves()], position.outcome()
                result = None if outcome is None else int(outcome)
                steps.append([line, str(position), moves, int(position.player), result])
                if not moves:
                    break
                # Only `random()` is promised to be the same in every Python version.
                line = [*line, moves[int(rng.random() * len(moves))]]
                position = position.play(line[-1])
        except RULES_ERRORS as error:
            # Other faults are for the checks to report. A version must not depend on the clock.
            if is_timeout(error):
                raise FaultError(Fault("timeout", str(error), tuple(line)), rules.name) from error
    return steps


def check_in_another_process(rules: Rules) -> None:
    """Workers must see the game that this process sees, though Python orders their sets differently."""
    if not rules.hashed:
        return
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    answer = subprocess.run(
        [sys.executable, "-P", "-c", _PRINT_SAMPLE],
        input=json.dumps(rules.address).encode(),
        env={**os.environ, "PYTHONHASHSEED": seed},
        capture_output=True,
        check=False,
    )
    try:
        theirs = json.loads(answer.stdout)
    except ValueError:
        return  # The game cannot be loaded elsewhere. A worker will say why, if one is ever needed.
    for here, there in zip(sample_games(rules), theirs, strict=False):
        if here == there:
            continue
        what = "the turn or the outcome differs"
        if here[2] != there[2]:
            what = f"the moves are {write_line(here[2])} in this process and {write_line(there[2])}"
        elif here[1] != there[1]:
            what = f"the position prints as {quoted(here[1])} in this process and {quoted(there[1])}"
        problem = f"{what} in a second one. Sort whatever comes out of a set, and use no chance."
        raise FaultError(Fault("repeatability", problem, tuple(here[0])))
