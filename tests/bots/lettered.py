"""A UGI engine whose columns are the letters of its first argument. It logs its positions to `told`.

It plays the leftmost free column. Further arguments say which form of position it reads, and what it does
with any other.
"""

import re
import sys
from pathlib import Path

columns, manner = sys.argv[1], sys.argv[2:]


def free_columns(words):
    """Return the free columns, or None if it cannot read the position."""
    if "board" in manner:
        top = (
            re.sub(r"\d", lambda gap: "." * int(gap[0]), words[1].partition("/")[0]) if words[1:] else "." * 7
        )
        is_read = words == ["startpos"] or "/" in words[1]
        return (
            [column for column, cell in zip(columns, top, strict=False) if cell == "."] if is_read else None
        )
    played = words[2:] if words[0] == "startpos" else words[1]
    if (words[0] == "fen" and "moves" in manner) or not set(played) <= set(columns):
        return None
    return [column for column in columns if played.count(column) < 6]


for line in sys.stdin:
    match line.split():
        case ["ugi"]:
            print("option name Position type string" * ("own option" in manner), "ugiok", sep="\n")
        case ["isready"]:
            print("readyok")
        case ["position" | "setoption" as command, *words]:
            with Path("told").open("a") as log:
                print(*words, file=log)
            free = free_columns(words) if command == "position" else columns
            if free is None and "dies" in manner:
                sys.exit("bad position")
        case ["go", *_] if free or "hangs" not in manner:
            print(f"info pv {columns[0]} {columns[1]} nodes 9 multipv 1 score cp 7 depth 2")
            print(f"info multipv 2 pv {columns[1]} score lowerbound cp 3")
            print(f"info score mate -2 pv {columns[2]} multipv 3")
            print("info score cp 1 multipv 4 pv time 0")
            print("bestmove", free[0] if free and "always first" not in manner else columns[0])
    sys.stdout.flush()
