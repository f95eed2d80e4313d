"""The connection to a JavaScript host. It moves from Node to a browser if the bot loads a page."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.hosting.process import GoneError, HostedProcess
from ....engine.position import Position
from ...specs.spec import AgentSpec
from ..hosts import HostConnection
from ..protocol import RestartError
from ..replies import Greeting
from ..watched_names import WatchedName

_WATCH_KEY = "plymark.watch"
"""This tells `watch.cjs` which option to watch."""


def browser_command() -> list[str]:
    """Return the command of the host for pages. Playwright's package brings Node and the library for it."""
    try:
        from playwright._impl._driver import compute_driver_executable
    except ImportError:
        raise PlymarkError(
            "A page runs in a browser, which needs Playwright, the extra `browser`: "
            'run `pip install ".[browser]"` in your clone.'
        ) from None
    node, program = compute_driver_executable()
    return [node, str(Path(__file__).with_name("host.cjs")), str(Path(program).parent)]


class ScriptConnection(HostConnection):
    def __init__(
        self, command: list[str], spec: AgentSpec, game: Game, timeout: float, page: str = ""
    ) -> None:
        def describe(position: Position) -> dict[str, Any]:
            # The host adds `moves`.
            return {**game.fields(position), "text": str(game.own(position)), "player": position.player}

        options = dict(spec.options)
        if watched := next((name for name in options if isinstance(name, WatchedName)), None):
            options[_WATCH_KEY] = watched
        self._bot = {"file": str(spec.target), "name": spec.name, "options": options, "ms": timeout * 1000}
        self._page = page
        self.command: Sequence[str]
        super().__init__(command, spec.folder, self._bot, _json_line, describe)

    def start(self, process: HostedProcess, deadline: float) -> Greeting:
        if self._page:
            # A browser that is killed cannot delete its own profile.
            scratch = tempfile.mkdtemp(prefix="plymark-")
            weakref.finalize(process, shutil.rmtree, scratch, ignore_errors=True)
            self._setup = _json_line({**self._bot, "page": self._page, "scratch": scratch})
        greeting = super().start(process, deadline)
        if not greeting.page:
            return greeting
        try:
            self.command, self._page = browser_command(), greeting.page
        except PlymarkError as error:
            raise GoneError(str(error)) from None
        raise RestartError


def _json_line(message: Any) -> bytes:
    return json.dumps(message, default=_json_value, separators=(",", ":")).encode() + b"\n"


def _json_value(value: Any) -> Any:
    """Convert what JSON lacks, such as TOML's dates and NumPy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
