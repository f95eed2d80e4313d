"""The page's server, which listens on loopback only."""

import contextlib
import socketserver
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from ..agents.registry import Agents
from ..bench.config import Config, configured
from ..bench.settings import Settings, StrPath
from ..engine.errors import PlymarkError
from ..engine.feedback import log
from ..engine.validation.blame import guarding_rules
from .line import steps_of
from .opponent import Opponent
from .routes import Api, build_app
from .worker import Adviser

_HOST = "127.0.0.1"


def serve(
    game: Any,
    agents: Agents = None,
    *,
    position: str | None = None,
    line: str | Sequence[str] = (),
    seed: int | None = None,
    port: int | None = None,
    browser: bool = True,
    timeout: float | None = None,
    budget: int | None = None,
    max_positions: int | None = None,
    config: StrPath | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a page for playing `game` against `agents`, its presets or a friend, until Ctrl-C.

    `line` is a game to step through, as its moves from `position`. `seed` fixes the agents' randomness.
    `announce` gets the page's address, and `browser` opens it. With no `port`, a free one is taken.
    """
    file = configured(game, config, max_positions, timeout)
    settings = file.settings(timeout=timeout, budget=budget)
    with serving(file, settings, agents, position, port, line, seed) as address:
        announce(address)
        log.info(f"Open that address to play {file.game.title}. Ctrl-C stops the server.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # Ctrl-C cannot break into an endless wait on Windows.
        while not threading.Event().wait(0.5):
            pass


@contextlib.contextmanager
def serving(
    file: Config,
    settings: Settings,
    agents: Agents = None,
    position: str | None = None,
    port: int | None = None,
    line: str | Sequence[str] = (),
    seed: int | None = None,
) -> Iterator[str]:
    """Run a server, and yield its address. Leaving the block ends the server and its bots."""
    game = file.game
    adviser = Adviser(game, settings.budget)
    with contextlib.ExitStack() as stack:
        # The server's threads take this deadline too.
        stack.enter_context(guarding_rules(game, settings.timeout))
        opening = game.start_clock(game.parse(position or "start"))
        steps = steps_of(opening, line)
        server = stack.enter_context(_listen(port or 0))
        opponents, first = _load_opponents(file, settings, agents, stack)
        server.set_app(
            build_app(Api(game, opening, steps, seed, settings.timeout, opponents, first, adviser))
        )
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        stack.callback(server.shutdown)
        yield f"http://{_HOST}:{server.server_port}/"


def _load_opponents(
    file: Config, settings: Settings, agents: Agents, stack: contextlib.ExitStack
) -> tuple[dict[str, Opponent], str | None]:
    """Return the opponents, the user's agents before the presets, and the label of the one to begin with."""
    presets = file.agents(list(file.game.presets)) if file.game.presets else []
    own = file.agents(agents) if agents is not None or file.table.get("agents") else []
    opponents: dict[str, Opponent] = {}
    for spec in own + presets:
        if spec.label not in opponents:
            opponents[spec.label] = Opponent(spec, file.game, settings.timeout)
            stack.callback(opponents[spec.label].close)
    for spec in own:
        # Now, so that one which cannot start is an error of the command.
        opponents[spec.label].start()
    first = own or presets[len(presets) // 2 :]
    return opponents, first[0].label if first else None


class _Handler(WSGIRequestHandler):
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(socketserver.ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def server_bind(self) -> None:
        # The standard one looks the address up in DNS, which can take seconds.
        socketserver.TCPServer.server_bind(self)
        self.server_name, self.server_port = _HOST, self.server_address[1]
        self.setup_environ()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers open connections that they never use, and drop those that they no longer need.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


def _listen(port: int) -> _Server:
    if not 0 <= port <= 65535:
        raise PlymarkError(f"--port must be from 1 to 65535, not {port}.")
    try:
        return _Server((_HOST, port), _Handler)
    except OSError as error:
        raise PlymarkError(
            f"Cannot serve on port {port}: {error.strerror}. Give another --port, or none for a free one."
        ) from None
