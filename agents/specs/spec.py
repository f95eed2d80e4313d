"""An agent as data: parsed, checked, and ready to send to a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...engine.hosting.environment import chosen_variables
from ...engine.redaction import hide_settings
from .options import own_setting, spelled
from .secret_options import hidden, secrets_of

BUILT_IN = "built-in"
OBJECT = "object"


@dataclass(frozen=True)
class AgentSpec:
    label: str
    source: str
    """The spec without its label and options, as typed. A preset has the source of its agent."""
    kind: str
    """BUILT_IN, or the name of a kind of bot in `agents/kinds`."""
    target: Any = field(repr=False)
    """The name of a built-in agent, or what its kind needs: a path, a module, a command or an object."""
    name: str = ""
    """The function or class in `target`, or empty if the spec names none."""
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The agent's own options. Only this and `target` hold secrets in full, so neither is ever shown."""
    noise: float = 0.0
    temperature: float = 0.0
    guard: bool | None = field(default=None, kw_only=True)
    """Whether noise and temperature avoid blunders. If it is not given, only temperature does."""
    prefixed: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """The options of Plymark that its text writes as `plymark.NAME`."""
    folder: str = ""
    """The absolute folder that the spec's paths were relative to."""
    preset: bool = False
    in_process: bool = field(default=False, kw_only=True)
    """Whether a Python object plays in the caller's process, and not as a copy in its own."""
    timeout: float | None = field(default=None, kw_only=True)
    """The seconds that it has for a move, if not the job's."""
    watched: bool = field(default=False, kw_only=True, compare=False)
    """Whether to observe the bot's random draws and state for its replies. That slows each call a little."""
    variables: Mapping[str, str] = field(
        default_factory=chosen_variables, kw_only=True, compare=False, repr=False
    )
    """The environment variables, such as thread counts, that go with a bot to any worker."""
    typed: str = field(default="", compare=False)
    """The spec as typed, with its ranges. It is empty for a table or an object."""
    swept: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The options that a sweep gave it, each with a short name for its value."""
    inputs: tuple[str, ...] = field(default=(), compare=False)
    """The files and folders, such as checkpoints, that a sweep or a list of values gave it."""

    @property
    def is_bot(self) -> bool:
        """Return whether it is a user's program, and not a built-in agent."""
        return self.kind != BUILT_IN

    @property
    def is_object(self) -> bool:
        """Return whether it was given as a Python object, which no text can name."""
        return self.kind == OBJECT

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
    def settings(self) -> dict[str, Any]:
        """Return all of its options as a spec writes them, secrets in full."""
        return spelled(all_settings(self.options, self.weakening), self.prefixed)

    @property
    def secrets(self) -> set[str]:
        return secrets_of([dict(self.options), self.target])

    @property
    def text(self) -> str:
        """Return the whole spec without its label, and with its secrets hidden."""
        # An object among the options may show a key of its own, as in `Client(api_key='…')`.
        return hide_settings(spec_text(self.source, hidden(self.settings)))


def spec_text(source: str, settings: Mapping[str, Any]) -> str:
    listed = ",".join(f"{name}={option_text(value)}" for name, value in settings.items())
    return f"{source}:{listed}" if listed else source


def all_settings(options: Mapping[str, Any], weakening: Mapping[str, Any]) -> dict[str, Any]:
    """Return a bot's options and Plymark's in one mapping, each under its `setting_name`."""
    return {own_setting(name): value for name, value in options.items()} | dict(weakening)


def weakening_options(noise: float, temperature: float, guard: bool | None) -> dict[str, Any]:
    """Return the options of Plymark that have an effect. A guard alone has none."""
    options = {name: value for name, value in (("noise", noise), ("temperature", temperature)) if value}
    return options | {"guard": guard} if options and guard is not None else options


def option_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
