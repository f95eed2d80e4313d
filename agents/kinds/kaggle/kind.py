"""A Kaggle bot is a ConnectX submission: a Python file, or an archive with a `main.py`."""

import functools
import shutil
import tempfile
import weakref
from pathlib import Path

from ....engine.game import Game
from ...specs.spec import AgentSpec
from ..files import FileKind, path_syntax
from ..hosts import HostConnection
from ..python.kind import python_connection
from .archives import ARCHIVE_SUFFIXES, unpack
from .submission import KaggleBot, configuration, observation


def _connect(spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
    told = configuration(spec, game, timeout)
    load = functools.partial(KaggleBot, path=unpack(Path(spec.target)), configuration=told)
    connection = python_connection(spec, timeout, {"load": load}, functools.partial(observation, game))
    # Kaggle does not run a submission in its own folder, so a relative path must not find its files here.
    connection.folder = tempfile.mkdtemp(prefix="plymark-kaggle-")
    weakref.finalize(connection, shutil.rmtree, connection.folder, ignore_errors=True)
    return connection


KAGGLE = FileKind(
    "kaggle",
    rf"kaggle:(?P<target>{path_syntax(('.py', *ARCHIVE_SUFFIXES))}|[^:]*)",
    _connect,
    prefix="kaggle:",
    lists_options=True,
)
