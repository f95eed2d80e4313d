"""An agent as data: parsed, checked, and ready to send to a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Kind(StrEnum):
    BUILT_IN = "built-in"
    """`target` is its name, such as `negamax`."""
    PYTHON_FILE = "python"
    """`target` is an absolute path, and `name` the function or class in it."""
    PYTHON_MODULE = "py"
    """`target` is a module, and `name` the function or class in it. Entry points become this."""
    PYTHON_OBJECT = "object"
    """`target` is the function, class or instance itself, given through the Python API."""
    JAVASCRIPT = "javascript"
    """`target` is an absolute path, and `name` the function in it."""
    UGI = "ugi"
    """`target` is the command, as a tuple of words, and `folder` is where it runs."""
    KAGGLE = "kaggle"
    """`target` is an absolute path."""


FILE_KINDS = (Kind.PYTHON_FILE, Kind.JAVASCRIPT, Kind.KAGGLE)
"""Those whose `target` is a path."""


@dataclass(frozen=True)
class AgentSpec:
    label: str
    source: str
    """The spec without its label and options, as typed; for a preset, that of what it stands for."""
    kind: Kind
    target: Any
    name: str = ""
    """Empty where the spec names none."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The agent's own: those of the harness, which follow, are not among them."""
    noise: float = 0.0
    temperature: float = 0.0
    guard: bool | None = field(default=None, kw_only=True)
    """Whether those two are kept from blundering. If it is not given, temperature is and noise is not."""
    folder: str = ""
    """The absolute folder that the spec's paths were relative to."""
    preset: bool = False
    in_process: bool = field(default=False, kw_only=True)
    """Whether a Python object plays in the caller's process, and not as a copy in its own."""
    watched: bool = field(default=False, kw_only=True, compare=False)
    """Whether to observe the bot's random draws and state for its replies. That slows each call a little."""
    typed: str = field(default="", compare=False)
    """The text that asked for it, ranges and all; empty where it came as a table or an object."""
    swept: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The options that a sweep gave it, each with a short name for its value."""
    inputs: tuple[str, ...] = field(default=(), compare=False)
    """The files and folders, such as checkpoints, that a sweep or a list of values gave it."""

    @property
    def is_bot(self) -> bool:
        """Whether it is a user's program, and not a built-in agent."""
        return self.kind != Kind.BUILT_IN

    @property
    def is_object(self) -> bool:
        """Whether it was given as a Python object, which no text can name."""
        return self.kind == Kind.PYTHON_OBJECT

    @property
    def guards_noise(self) -> bool:
        return bool(self.noise and self.guard)

    @property
    def guards_temperature(self) -> bool:
        return bool(self.temperature) and self.guard is not False

    @property
    def weakening(self) -> dict[str, Any]:
        return weakening_options(self.noise, self.temperature, self.guard)

    @property
    def text(self) -> str:
        """The spec in full, without its label."""
        options = {**self.options, **self.weakening}
        listed = ",".join(f"{name}={option_text(value)}" for name, value in options.items())
        return f"{self.source}:{listed}" if listed else self.source


def weakening_options(noise: float, temperature: float, guard: bool | None) -> dict[str, Any]:
    """The harness's options that are in force. A guard alone has nothing to guard."""
    options = {name: value for name, value in (("noise", noise), ("temperature", temperature)) if value}
    return options | {"guard": guard} if options and guard is not None else options


def option_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
