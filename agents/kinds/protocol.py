"""What a kind of bot provides. Each folder here has an object that does so, and `registry` lists them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...engine.game import Game
from ...engine.hosting.process import HostedProcess
from ...engine.lines import Line
from ...engine.position import Position
from ..specs.spec import AgentSpec
from .replies import Greeting, RawReply

Request = tuple[Position, int, Sequence[str], Line | None]
"""A position, its seed, its legal moves, and the moves that reach it if those are wanted and known."""


class Waits(NamedTuple):
    reset_seconds: float
    move_seconds: float


class RestartError(Exception):
    """The start must go on in a new process."""


class Connection(Protocol):
    """The messages between Plymark and one bot's process. The supervisor starts and ends the process.

    The methods raise LateError when a wait runs out, and GoneError when the process cannot answer.
    """

    command: Sequence[str]
    folder: str
    """The working folder of the process."""
    quit_message: bytes

    def start(self, process: HostedProcess, deadline: float) -> Greeting:
        """Wait until a new process is ready to play. It may raise RestartError, a limited number of times."""
        ...

    def ask(
        self, process: HostedProcess, requests: Sequence[Request], reset: bool, waits: Waits
    ) -> Iterator[RawReply]:
        """Yield a reply to each request, after a reset for each if `reset`. The caller stops at a failure."""
        ...


class Kind(Protocol):
    """All that is particular to one kind of bot. No method runs the bot's code."""

    name: str
    """The `kind` of its specs. Manifests store it, so it never changes."""
    syntax: str
    """A regular expression for a spec without its options. It has a group `target`, and perhaps `name`."""
    is_file: bool
    """Whether a spec's `target` is the absolute path of a file."""
    is_portable: bool
    """Whether its files can be sent to another machine. If not, each machine has its own copy."""
    is_selective: bool
    """Whether by convention the depth that it reports leaves out some lines."""
    lists_options: bool
    """Whether a bot always refuses to start with an option that it does not have."""

    def read_target(self, text: str, folder: Path) -> Any:
        """Return the `target` of a spec from that group's text. Paths start from `folder`."""
        ...

    def table(self, spec: AgentSpec, write_path: Callable[[Path], str]) -> dict[str, Any]:
        """Return the keys that name the bot in `plymark.toml`."""
        ...

    def named_files(self, spec: AgentSpec) -> list[Path]:
        """Return the files that a spec names, the main one first."""
        ...

    def check(self, spec: AgentSpec) -> None:
        """Raise PlymarkError if this machine lacks a file or a program that the bot needs."""
        ...

    def connect(self, spec: AgentSpec, game: Game, timeout: float) -> Connection:
        """Raises PlymarkError if the bot cannot play this game, or with these options."""
        ...
