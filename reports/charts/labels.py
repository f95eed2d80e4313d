"""Users' labels, made fit for a chart."""

import collections
import itertools
import re
from collections.abc import Sequence

from rich.cells import cell_len

from ...engine.printable import printable
from ..figures import counted

MOST_AGENTS = 40
_FOLDERS = re.compile(r"(?:\b[A-Za-z]:)?[^=:,\[]*[/\\](?=[^/\\:,=]+\.[A-Za-z]+(?:$|[:\[ ]))")
_FUNCTION = re.compile(r"(?:(?<=\.py)|(?<=\.js)|(?<=\.mjs)):\w+(?=:|$)")


def literal(text: str) -> str:
    """Return text that Matplotlib shows as it is, and never reads as mathematics."""
    return printable(text).replace("$", r"\$")


def width_of(label: str) -> float:
    """Return about how many inches a label takes in small type."""
    return 0.068 * (cell_len(label) + 0.3 * sum(char.isupper() for char in label))


def shortened(labels: Sequence[str], longest: int) -> list[str]:
    """Put each label on one line, and cut it to about `longest` characters so that all stay distinct."""
    whole = [printable(" ".join(label.split())) for label in labels]
    whole = _without_functions(without_folders(whole, longest), longest)
    cut = [_without_middle(label, longest) for label in whole]
    alike = collections.defaultdict(list)
    for at, label in enumerate(cut):
        alike[label].append(at)
    for group in (group for group in alike.values() if len({whole[at] for at in group}) > 1):
        columns = itertools.zip_longest(*(whole[at] for at in group))
        start = max(0, next(at for at, chars in enumerate(columns) if len(set(chars)) > 1) - longest // 3)
        for at in group:
            cut[at] = _without_middle(f"{whole[at][: longest // 4]}…{whole[at][start:]}", longest, tail=0)
    counts = collections.Counter(cut)
    return [f"{label} #{at + 1}" if counts[label] > 1 else label for at, label in enumerate(cut)]


def without_folders(labels: Sequence[str], longest: int) -> list[str]:
    """Cut each long path to its file's name, keeping a folder only where that tells two apart."""

    def tail(label: str, folders: int) -> str:
        def last(found: re.Match[str]) -> str:
            return "".join(re.findall(r"[^/\\]*[/\\]", found[0])[::-1][:folders][::-1])

        return _FOLDERS.sub(last, label) if cell_len(label) > longest else label

    def shortest(label: str) -> str:
        others = set(labels) - {label}
        apart = (n for n in range(len(label)) if all(tail(label, n) != tail(other, n) for other in others))
        return tail(label, next(apart, len(label)))

    return [shortest(label) if _FOLDERS.search(label) and "://" not in label else label for label in labels]


def _without_functions(labels: Sequence[str], longest: int) -> list[str]:
    """Drop the function's name from a long label, unless another label has the same file."""
    bare = [_FUNCTION.sub("", label) for label in labels]
    return [
        short if cell_len(label) > longest and bare.count(short) == 1 else label
        for label, short in zip(labels, bare, strict=True)
    ]


def _without_middle(label: str, longest: int, tail: float = 0.45) -> str:
    """Cut the middle out of a label, since specs differ at their ends."""
    if cell_len(label) <= longest:
        return label
    keep = (longest - 1) * len(label) // cell_len(label)
    end = int(keep * tail)
    return f"{label[: keep - end].rstrip()}…{label[len(label) - end :].lstrip()}"


def left_out_note(count: int, why: str = "for lack of room") -> str:
    return f"Left out {why}: {counted(count, 'agent')}." if count > 0 else ""
