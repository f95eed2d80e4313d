"""From what users write, on a command line, in `plymark.toml` or in Python, to checked specs."""

import contextlib
import importlib.metadata
import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engine.errors import PlymarkError, quoted, unknown
from ..engine.feedback import log
from ..engine.game import Game
from . import bots
from .builtin import agent as built_in
from .specs.options import HARNESS_OPTIONS, check_options
from .specs.spec import AgentSpec, Kind, option_text
from .specs.sweeps import Sweeps, Swept, is_file, read_sweeps
from .specs.syntax import (
    MAX_AGENTS,
    SCRIPT,
    join_command,
    read_value,
    split_command,
    split_label,
    split_options,
)

Agents = Any
"""A spec or a bot; a list of those; or a mapping from labels to those or to tables like `{"use": …}`."""


@dataclass(frozen=True)
class Named:
    """The agents that a configuration file defines, and the folder that its paths start from."""

    entries: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = Path()


def resolve_agents(
    agents: Agents, game: Game, named: Named | None = None, sweep: Sweeps = None
) -> list[AgentSpec]:
    """A spec for each agent meant, with ranges and sweeps spread out. Paths start from the working folder."""
    resolver = _Resolver(game, named or Named())
    if isinstance(agents, Mapping):
        entries = [(str(label), entry) for label, entry in agents.items()]
    else:
        several = isinstance(agents, Iterable) and not isinstance(agents, str) and not _is_bot(agents)
        entries = [resolver.labelled(entry) for entry in (agents if several else [agents])]
    families = [resolver.family(label, entry) for label, entry in entries]
    sweeps = read_sweeps(sweep) if families else {}
    takers = {option: _takers(families, option, values[0].value, game) for option, values in sweeps.items()}
    specs: dict[str, AgentSpec] = {}
    for at, (label, entry) in enumerate(entries):
        own = {option: values for option, values in sweeps.items() if at in takers[option]}
        with _naming(label, entry):
            members = [entry] if entry is families[at] and not own else resolver.specs(families[at], own)
        for spec in members:
            if specs.setdefault(spec.label, spec) != spec:
                raise PlymarkError(
                    f"Two agents are labelled {quoted(spec.label)}. Give each its own label, as in mine=SPEC."
                )
    if not specs:
        raise PlymarkError("No agents were given.")
    return list(specs.values())


def has_own_guard(spec: AgentSpec, game: Game) -> bool:
    """Whether `guard` in its spec goes to the bot, as it did before the harness had such an option."""
    options = {name: value for name, value in spec.options.items() if name not in HARNESS_OPTIONS}
    return spec.is_bot and bots.names_option(replace(spec, options=options), game, "guard")


@contextlib.contextmanager
def _naming(label: str | None, entry: Any) -> Iterator[None]:
    """An error says which agent it is about."""
    try:
        yield
    except PlymarkError as error:
        name = label or (entry if isinstance(entry, str) else "")
        if not name or quoted(name) in str(error):
            raise
        raise PlymarkError(f"Agent {quoted(name)}: {error}") from None


def _is_bot(entry: Any) -> bool:
    return callable(entry) or hasattr(entry, "choose") or hasattr(entry, "choose_batch")


@dataclass(frozen=True)
class _Resolver:
    game: Game
    named: Named

    def labelled(self, entry: Any) -> tuple[str | None, Any]:
        if not isinstance(entry, str):
            return None, entry
        return (entry, entry) if entry in self.named.entries else split_label(entry)

    def family(self, label: str | None, entry: Any) -> AgentSpec:
        if isinstance(entry, AgentSpec):
            return entry
        with _naming(label, entry):
            family = self._family(entry, Path())
        typed = entry if isinstance(entry, str) else ""
        preset = (label or typed) in self.game.presets
        return replace(family, label=label or typed or family.label, preset=preset, typed=typed)

    def specs(self, family: AgentSpec, sweeps: Mapping[str, Sequence[Swept]]) -> list[AgentSpec]:
        members = _members(family, sweeps)
        options = members[0].options
        is_own = "guard" in options and has_own_guard(members[0], self.game)
        if is_own and options.keys() & {"noise", "temperature"}:
            log.info(f"{family.source} names guard itself, so that option goes to it and not to the harness.")
        return [_checked(spec, {"guard"} if is_own else ()) for spec in members]

    def _family(self, entry: Any, folder: Path) -> AgentSpec:
        """A spec whose options are unchecked, and may be lists of values."""
        if isinstance(entry, Mapping):
            return self._from_table(dict(entry), folder)
        if isinstance(entry, str):
            source, options = (entry, {}) if entry in self.named.entries else split_options(entry.strip())
            return _with_options(self._source(source, folder), options)
        if _is_bot(entry):
            name = getattr(entry, "__name__", type(entry).__name__).strip("<>")
            return AgentSpec(name, name, Kind.PYTHON_OBJECT, entry, folder=str(folder.resolve()))
        raise PlymarkError(f"{entry!r} is not an agent. Give a spec such as 'negamax:depth=4', or a bot.")

    def _from_table(self, table: dict[str, Any], folder: Path) -> AgentSpec:
        use, command = table.pop("use", None), table.pop("command", None)
        if (use is None) == (command is None):
            raise PlymarkError('Its table needs either `use = "SPEC"` or `command = ["PROGRAM", …]`.')
        if isinstance(command, list) and all(isinstance(word, str) for word in command):
            command = join_command(command)
        if use is None and not isinstance(command, str):
            raise PlymarkError('`command` must be a list of words, such as ["./engine", "--flag"].')
        ranges = {name: read_value(value) for name, value in table.items() if _is_range(value)}
        return _with_options(self._family(f"ugi:{command}" if use is None else use, folder), table | ranges)

    def _source(self, source: str, folder: Path) -> AgentSpec:
        if source in self.named.entries:
            # Without itself in scope, `easy = "easy:noise=0.1"` means the game's own preset.
            others = {label: entry for label, entry in self.named.entries.items() if label != source}
            inner = _Resolver(self.game, Named(others, self.named.folder))
            return inner._family(self.named.entries[source], self.named.folder)
        if source in self.game.presets:
            return _Resolver(self.game, Named())._family(self.game.presets[source], folder)
        kind, target, name = self._target(source, folder)
        return AgentSpec(source, source, kind, target, name, folder=str(folder.resolve()))

    def _target(self, source: str, folder: Path) -> tuple[Kind, Any, str]:
        scheme, colon, rest = source.partition(":")
        if source in built_in.NAMES:
            return Kind.BUILT_IN, source, ""
        if scheme in ("ugi", "py", "kaggle") and colon and not rest.strip():
            raise PlymarkError(f"Nothing follows `{scheme}:`.")
        if scheme == "ugi" and colon:
            return Kind.UGI, split_command(rest), ""
        if scheme == "py" and colon:
            module, _, name = rest.partition(":")
            return Kind.PYTHON_MODULE, module, name
        if scheme == "kaggle" and colon:
            return Kind.KAGGLE, _existing(rest, folder), ""
        if found := re.fullmatch(rf"({SCRIPT})(?::(.+))?", source):
            kind = Kind.PYTHON_FILE if found[1].lower().endswith(".py") else Kind.JAVASCRIPT
            return kind, _existing(found[1], folder), found[2] or ""
        installed = {point.name: point for point in importlib.metadata.entry_points(group="plymark.agents")}
        if point := installed.get(source):
            return Kind.PYTHON_MODULE, point.module, point.attr or ""
        raise unknown("agent", source, [*built_in.NAMES, *self.game.presets, *self.named.entries, *installed])


def _is_range(value: Any) -> bool:
    return isinstance(value, str) and isinstance(read_value(value), list)


def _existing(path: str, folder: Path) -> str:
    file = (folder / Path(path).expanduser()).resolve()
    if not file.is_file():
        raise PlymarkError(f"There is no file {file}.")
    return str(file)


def _with_options(spec: AgentSpec, options: Mapping[str, Any]) -> AgentSpec:
    return replace(spec, options={**spec.options, **options})


def _takers(families: Sequence[AgentSpec], option: str, first: Any, game: Game) -> list[int]:
    """Whom a sweep applies to. A preset, and an agent that sets the option, only if no other takes it."""

    def may_take(spec: AgentSpec) -> bool:
        if spec.is_bot:
            return True
        return spec.target != "random" and option in {
            *HARNESS_OPTIONS,
            *built_in.module_of(spec.target).OPTIONS,
        }

    def takes(spec: AgentSpec) -> bool:
        if not spec.is_bot or option in HARNESS_OPTIONS or option in spec.options:
            return True
        options = {
            name: value
            for name, value in _members(spec, {})[0].options.items()
            if name not in HARNESS_OPTIONS
        }
        return bots.names_option(replace(spec, options=options | {option: first}), game, option)

    found = [at for at, spec in enumerate(families) if may_take(spec)]
    # Asking a bot takes starting it. One that is alone refuses an unknown option by itself.
    found = [at for at in found if len(found) == 1 or takes(families[at])]
    if not found:
        labels = ", ".join(spec.label for spec in families)
        raise PlymarkError(f"There is nothing to sweep: no agent has the option {option} ({labels}).")
    ranks = {at: (families[at].preset, option in families[at].options) for at in found}
    return [at for at in found if ranks[at] == min(ranks.values())]


def _members(family: AgentSpec, sweeps: Mapping[str, Sequence[Swept]]) -> list[AgentSpec]:
    """An agent for each combination of the listed and the swept values."""
    lists = {name: value for name, value in family.options.items() if isinstance(value, list | range)}
    if not 0 < math.prod(map(len, {**lists, **sweeps}.values())) <= MAX_AGENTS:
        raise PlymarkError(f"Its lists of values must make from 1 to {MAX_AGENTS} agents.")
    listed = {
        name: [Swept(value, option_text(value), is_file(value, family.folder)) for value in values]
        for name, values in lists.items()
        if name not in sweeps
    }
    if family.folder != str(Path().resolve()):
        # A bot runs in the folder of its configuration file, and a sweep's paths start from ours.
        sweeps = {name: [each.anchored() for each in values] for name, values in sweeps.items()}
    members = []
    for values in itertools.product(*listed.values(), *sweeps.values()):
        chosen = dict(zip([*listed, *sweeps], values, strict=True))
        member = replace(
            _with_options(family, {name: each.value for name, each in chosen.items()}),
            label=_member_label(family.label, chosen, sweeps),
            preset=family.preset and not sweeps,
            swept={name: chosen[name].name for name in sweeps},
            inputs=tuple(str(each.value) for each in values if each.is_path),
        )
        members.append(member)
    return members


def _member_label(name: str, chosen: Mapping[str, Swept], swept: Collection[str]) -> str:
    """`negamax:depth=2..9` gives `negamax:depth=7`, and `mine` gives `mine[depth=7]`."""
    untyped = []
    for option, value in chosen.items():
        setting = f"{option}={value.name}"
        replaced = "[^,]+" if option in swept else r"-?\d+\.\.-?\d+"
        typed = re.search(rf"(?<=[:,])\s*{re.escape(option)}\s*=\s*{replaced}", name)
        if typed:
            name = name[: typed.start()] + setting + name[typed.end() :]
        else:
            untyped.append(setting)
    return f"{name}[{','.join(untyped)}]" if untyped else name


def _checked(spec: AgentSpec, own: Collection[str]) -> AgentSpec:
    if not spec.label.strip():
        raise PlymarkError("An agent's label cannot be empty.")
    options = dict(spec.options)
    harness = {name: options.pop(name) for name in HARNESS_OPTIONS if name in options and name not in own}
    check_options(spec.source, harness, HARNESS_OPTIONS)
    if not spec.is_bot:
        check_options(spec.target, options, built_in.module_of(spec.target).OPTIONS)
    return replace(spec, options=options, **harness)
