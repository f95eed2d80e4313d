"""Returns text that no UTF-8 file or terminal could take."""


def choose(position):
    if str(position) == "7":
        return "\ud800\x1b[2J\n" * 100_000
    return "1"
