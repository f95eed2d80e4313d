"""This module starts a search where the game's rules run: in this process, or in Node."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...engine.errors import OutOfTimeError, PlymarkError, quoted
from ...engine.position import Position
from ...engine.rules import Rules
from ...engine.validation import watchdog
from ...engine.validation.faults import RULES_ERRORS, ForeignError, explain
from . import prover
from .prover import EndingError, Prover
from .questions import Progress, Question, Reachable, Searcher
from .scores import Bounds

_NODE_PROVER = Path(__file__).with_name("prover.cjs")
_ENDING = "a position must have either moves or an outcome."


def open_searcher(
    rules: Rules, position: Position, deadline: float
) -> contextlib.AbstractContextManager[Searcher]:
    """Start a search below `position`. A fault in the rules raises a PlymarkError that says where."""
    return (_in_node if rules.search_in_node else _in_python)(rules, position, deadline)


@contextlib.contextmanager
def _in_python(rules: Rules, position: Position, deadline: float) -> Iterator[Searcher]:
    assert rules.bare
    searcher = None
    try:
        with watchdog.deadline():
            yield (searcher := Prover(rules.bare, rules.bare.state(position), deadline))
    except (OutOfTimeError, MemoryError):
        raise
    except RULES_ERRORS as error:
        problem = _ENDING if isinstance(error, EndingError) else explain("they", error)
        raise _fault(
            rules, f"{problem} Look at {_near(searcher.latest if searcher else position)}."
        ) from error
    finally:
        if searcher:
            searcher.close()


@contextlib.contextmanager
def _in_node(rules: Rules, position: Position, deadline: float) -> Iterator[Searcher]:
    def check_time() -> None:
        if time.perf_counter() > deadline:
            raise OutOfTimeError

    assert rules.search_in_node
    limits = {"tableBytes": prover.TABLE_BYTES, "graphBytes": prover.GRAPH_BYTES}
    try:
        with rules.search_in_node(_NODE_PROVER, position, limits, check_time) as call:
            yield _NodeProver(call)
    except ForeignError as error:
        raise _fault(rules, str(error)) from error


class _NodeProver:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def work(self, questions: Sequence[Question], share: int, budget: int) -> Progress:
        nodes, moves, stuck, loops = self._call("work", questions, share, budget)
        return Progress(nodes, [Bounds(*move) for move in moves], [Question(*each) for each in stuck], loops)

    def reachable(self, most_moves: int) -> Reachable | None:
        arrays = self._call("reachable", most_moves)
        return None if arrays is None else Reachable(*arrays)


def _near(state: object) -> str:
    return f"the position {quoted(str(state), 200)} and its moves"


def _fault(rules: Rules, problem: str) -> PlymarkError:
    return PlymarkError(f"The rules of {rules.name} failed during the proof search: {problem}")
