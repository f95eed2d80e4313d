"""Blocks as a string of a fixed width, for output that is not a terminal."""

import io
from collections.abc import Iterable

from rich.console import Console

from .tables import Block, print_blocks

_WIDTH = 110


def to_text(blocks: Iterable[Block]) -> str:
    text = io.StringIO()
    print_blocks(blocks, Console(file=text, width=_WIDTH, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
