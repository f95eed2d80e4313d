"""Blocks that every kind of result needs."""

from collections.abc import Iterator, Mapping, Sequence

from .tables import Block, Table, Verbatim

_DETAIL_LINES = 8


def column_table(title: str, columns: Mapping[str, Sequence[str]], labels: int = 1) -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), labels)


def failure(lead: str, detail: str) -> Iterator[Block]:
    """Yield the cause of a failure, and the end of the agent's output."""
    cause, *output = detail.split("\n")
    yield f"{lead} {cause}"
    if output:
        yield Verbatim("\n".join(f"    {line}" for line in output[-_DETAIL_LINES:]))
