"""Taking the user's folders out of an error's text, which may be mailed or posted."""

import re
from pathlib import Path

_ROOT = r"(?:file:/*)?(?:[A-Za-z]:)?[/\\]+"
_FOLDERS = re.compile(
    # In quotes, and in a frame of Node's, a folder's name may have spaces.
    rf"""(?<=['"]){_ROOT}[^'"\n]+[/\\](?=[^'"\n/\\]+['"])"""
    rf"|(?:(?<=at )|(?<=\()){_ROOT}[^\n]+[/\\](?=[^/\\\n]+:\d+:\d+)"
    rf"""|(?<![^\s=(\[,]){_ROOT}(?:[^\s/\\'"()]+[/\\]+)+(?=[\w.])"""
)


def without_private_folders(text: str, start: str = "") -> str:
    """Make each absolute path in the text relative to the folder `start`, or else cut it to `…/NAME`."""
    if (folder := Path(start)).is_absolute() and folder.name:
        forms = sorted({folder.as_uri(), str(folder), repr(str(folder))[1:-1]})
        text = re.sub(rf"(?<![\w/\\])(?:{'|'.join(map(re.escape, forms))})[/\\]+", "", text)
    return _FOLDERS.sub("…/", text)
