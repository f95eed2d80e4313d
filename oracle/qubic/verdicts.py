"""A position's verdict from those of its moves."""

from collections.abc import Iterable

from ..protocol import Value, Verdict


def best_verdict(value: Value, moves: Iterable[Verdict]) -> Verdict:
    """Every distance up to a limit is known, so a win's least is exact. A loss needs them all."""
    lengths = [verdict.plies for verdict in moves if verdict.value == value]
    known = [plies for plies in lengths if plies is not None]
    if value == Value.WIN:
        return Verdict(value, min(known, default=None))
    return Verdict(value, max(known) if known and len(known) == len(lengths) else None)
