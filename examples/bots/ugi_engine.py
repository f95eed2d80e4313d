"""A Connect Four engine that speaks UGI. It plays the free column nearest to its favourite.

plymark run connect-four -a "ugi:python examples/bots/ugi_engine.py"
"""

import sys

favourite = 4
played = ""

for line in sys.stdin:
    match line.split():
        case ["ugi"]:
            print("id name Favourite")
            print("id author Plymark")
            print("option name Column type spin default 4 min 1 max 7")
            print("ugiok")
        case ["setoption", "name", "Column", "value", value]:
            favourite = int(value)
        case ["isready"]:
            print("readyok")
        case ["position", *words]:
            played = "".join(word for word in words if word.isdigit())
        case ["go", *_]:
            free = [column for column in range(1, 8) if played.count(str(column)) < 6]
            print(f"info depth 1 nodes {len(free)}")
            print("bestmove", min(free, key=lambda column: abs(column - favourite)))
        case ["quit"]:
            break
    sys.stdout.flush()
