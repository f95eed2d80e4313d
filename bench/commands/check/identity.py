"""Whether a baseline is of a game. A user's game has a name for each spelling of its path, and may move."""

import os
import re
from pathlib import Path, PureWindowsPath

from ....agents.specs.syntax import SCRIPT
from ....engine.game import Game
from ....engine.registry import BUILT_IN
from .baseline import Baseline


def source_of(game: Game, path: Path) -> str:
    """Return the game's main file, relative to the folder of the baseline at `path`."""
    if not game.files:
        return ""
    file, folder = game.files[0].resolve(), path.resolve().parent
    # No relative path leads to another drive.
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def is_of(baseline: Baseline, path: Path, game: Game) -> bool:
    """Return whether a baseline is of this game.

    A user's game is known by its rules, or else by its class or export together with its file.
    """
    if baseline.game in BUILT_IN or game.name in BUILT_IN:
        return baseline.game == game.name
    if baseline.rules_version == game.rules_version:
        return True
    if baseline.title != game.title:
        return False
    if baseline.source:
        recorded = path.resolve().parent / baseline.source
    elif named := re.fullmatch(rf"({SCRIPT})(:.+)?", baseline.game):
        recorded = Path(named[1])
    else:
        return baseline.game == game.name
    if not game.files:
        return False
    if os.path.exists(recorded):  # noqa: PTH110 - `Path.exists` raises on a name that is too long.
        return recorded.samefile(game.files[0])
    return PureWindowsPath(recorded).name == game.files[0].name
