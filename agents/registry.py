"""Turns the agents of a command line, of `plymark.toml` or of a Python call into checked specs."""

import contextlib
import importlib.metadata
import itertools
import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engine.errors import PlymarkError, quoted, unknown
from ..engine.game import Game
from ..engine.options import MAX_AGENTS, read_value
from ..engine.redaction import hide_settings
from . import bots
from .builtin import agent as built_in
from .kinds.python.modules import MODULE_KIND
from .kinds.registry import read_source, split_options
from .specs.options import BOT_PREFIX, HARNESS_OPTIONS, PLYMARK_PREFIX, check_options, setting_name, spelled
from .specs.secret_options import hidden, revealed
from .specs.spec import BUILT_IN, OBJECT, AgentSpec, all_settings, option_text
from .specs.sweeps import Sweeps, Swept, is_file, read_sweeps
from .specs.syntax import join_command, split_label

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
    """Return a spec for each agent, with ranges and sweeps expanded. Paths start from the working folder."""
    resolver = _Resolver(game, named or Named())
    if isinstance(agents, Mapping):
        entries = [(str(label), entry) for label, entry in agents.items()]
    else:
        several = isinstance(agents, Iterable) and not isinstance(agents, str) and not _is_bot(agents)
        entries = [resolver.labelled(entry) for entry in (agents if several else [agents])]
    families = [resolver.family(label, entry) for label, entry in entries]
    written = read_sweeps(sweep) if families else {}
    sweeps, prefixed = _by_setting_name(written)
    takers = {option: _takers(families, option, values[0].value, game) for option, values in sweeps.items()}
    specs: dict[str, AgentSpec] = {}
    for at, (label, entry) in enumerate(entries):
        own = {option: values for option, values in sweeps.items() if at in takers[option]}
        family = _with_spellings(families[at], own, prefixed)
        with _agent_errors(label, entry):
            members = [entry] if isinstance(entry, AgentSpec) and not own else resolver.specs(family, own)
        for spec in members:
            if specs.setdefault(spec.label, spec) != spec:
                raise PlymarkError(
                    f"Two agents are labelled {quoted(spec.label)}. Give each its own label, as in mine=SPEC."
                )
    if not specs:
        raise PlymarkError("No agents were given.")
    return list(specs.values())


def with_clear_names(specs: Sequence[AgentSpec], game: Game, names: Collection[str]) -> list[AgentSpec]:
    """Return the specs, set to write these options as `plymark.NAME` wherever a bare name is ambiguous."""
    firsts = {spec.source: spec for spec in reversed(specs)}
    ambiguous = {
        source: [name for name in names if _is_ambiguous(spec, game, name)] for source, spec in firsts.items()
    }
    return [_with_spellings(spec, ambiguous[spec.source], HARNESS_OPTIONS) for spec in specs]


def _is_ambiguous(spec: AgentSpec, game: Game, name: str) -> bool:
    """Return whether the bot has an option of its own with the name of one of Plymark's."""
    if not spec.is_bot:
        return False
    value = True if name == "guard" else getattr(spec, name) or 1
    return name in spec.options or bool(bots.has_option(spec, game, name, value))


@contextlib.contextmanager
def _agent_errors(label: str | None, entry: Any) -> Iterator[None]:
    """Put the agent's name before an error's message."""
    try:
        yield
    except PlymarkError as error:
        name = label or (entry if isinstance(entry, str) else "")
        if not name or hide_settings(quoted(name)) in str(error):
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
            return replace(entry, options=all_settings(entry.options, {}))
        with _agent_errors(label, entry):
            family = self._family(entry, Path())
            family = replace(family, target=revealed(family.target))
        typed = entry if isinstance(entry, str) else ""
        preset = (label or typed) in self.game.presets
        label, source, typed = map(hide_settings, (label or typed or family.label, family.source, typed))
        return replace(family, label=label, source=source, preset=preset, typed=typed)

    def specs(self, family: AgentSpec, sweeps: Mapping[str, Sequence[Swept]]) -> list[AgentSpec]:
        members = [_checked(spec) for spec in _members(family, sweeps)]
        given = {**family.options, **sweeps}
        for name in HARNESS_OPTIONS:
            if name in given and name not in family.prefixed and _is_ambiguous(members[0], self.game, name):
                value = "VALUES" if len(members) > 1 else option_text(getattr(members[0], name))
                raise PlymarkError(
                    f"The option {name} is ambiguous: Plymark has it, and so does this bot. "
                    f"Write bot.{name}={value} for the bot's, or plymark.{name}={value} for Plymark's."
                )
        return members

    def _family(self, entry: Any, folder: Path) -> AgentSpec:
        """Return a spec whose options are unchecked, go by `setting_name`, and may be lists of values."""
        if isinstance(entry, Mapping):
            return self._from_table(dict(entry), folder)
        if isinstance(entry, str):
            source, options = (entry, {}) if entry in self.named.entries else split_options(entry.strip())
            return _with_options(self._source(source, folder), options)
        if _is_bot(entry):
            name = getattr(entry, "__name__", type(entry).__name__).strip("<>")
            return AgentSpec(name, name, OBJECT, entry, folder=str(folder.resolve()))
        raise PlymarkError(f"{entry!r} is not an agent. Give a spec such as 'negamax:depth=4', or a bot.")

    def _from_table(self, table: dict[str, Any], folder: Path) -> AgentSpec:
        use, command = table.pop("use", None), table.pop("command", None)
        if (use is None) == (command is None):
            raise PlymarkError('Its table needs either `use = "SPEC"` or `command = ["PROGRAM", …]`.')
        if isinstance(command, list) and all(isinstance(word, str) for word in command):
            command = join_command(command)
        if use is None and not isinstance(command, str):
            raise PlymarkError('`command` must be a list of words, such as ["./engine", "--flag"].')
        for prefix in (BOT_PREFIX, PLYMARK_PREFIX):
            # TOML reads `bot.noise = 1` as a table named `bot`.
            if isinstance(table.get(owner := prefix.rstrip(".")), Mapping):
                table |= {prefix + name: value for name, value in table.pop(owner).items()}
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
        if source in built_in.NAMES:
            return AgentSpec(source, source, BUILT_IN, source, folder=str(folder.resolve()))
        if bot := read_source(source, folder):
            return bot
        installed = {point.name: point for point in importlib.metadata.entry_points(group="plymark.agents")}
        if point := installed.get(source):
            target, name = point.module, point.attr or ""
            return AgentSpec(source, source, MODULE_KIND, target, name, folder=str(folder.resolve()))
        if os.path.isfile(folder / source):  # noqa: PTH113 (Path.is_file raises for a very long name)
            raise PlymarkError(
                f"{quoted(source)} is a file, but not a Python or JavaScript bot. If it is a program that "
                "speaks UGI, put ugi: before it. If it has a protocol of its own, copy the adapter "
                "examples/bots/own_protocol.py, as docs/own-games.md shows."
            )
        raise unknown("agent", source, [*built_in.NAMES, *self.game.presets, *self.named.entries, *installed])


def _is_range(value: Any) -> bool:
    return isinstance(value, str) and isinstance(read_value(value), list)


def _with_options(spec: AgentSpec, options: Mapping[str, Any]) -> AgentSpec:
    settings, prefixed = _by_setting_name(options)
    return _with_spellings(replace(spec, options={**spec.options, **settings}), settings, prefixed)


def _by_setting_name(written: Mapping[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """Return the options by `setting_name`, and the names that were written as `plymark.NAME`."""
    settings = {}
    for key, value in written.items():
        if (name := setting_name(key)) in settings:
            raise PlymarkError(f"The option {name} is given twice. For the bot's own, write bot.{name} once.")
        settings[name] = value
    return settings, {name for name in settings if PLYMARK_PREFIX + name in written}


def _with_spellings(spec: AgentSpec, given: Collection[str], prefixed: Collection[str]) -> AgentSpec:
    """Record how Plymark's options are written. Those in `given` replace an earlier spelling."""
    names = [name for name in HARNESS_OPTIONS if name in (prefixed if name in given else spec.prefixed)]
    return replace(spec, prefixed=tuple(names))


def _takers(families: Sequence[AgentSpec], option: str, first: Any, game: Game) -> list[int]:
    """Return the places of the agents that a sweep applies to.

    It applies to a preset, or to an agent that sets the option, only if no other agent takes it.
    """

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
        name = option.removeprefix(BOT_PREFIX)
        member = _checked(_members(spec, {})[0])
        return bots.has_option(member, game, name, revealed({name: first})[name]) is not False

    found = [at for at, spec in enumerate(families) if may_take(spec)]
    # Asking a bot takes starting it. One that is alone refuses an unknown option by itself.
    found = [at for at in found if len(found) == 1 or takes(families[at])]
    if not found:
        labels = ", ".join(spec.label for spec in families)
        raise PlymarkError(f"There is nothing to sweep: no agent has the option {option} ({labels}).")
    ranks = {at: (families[at].preset, option in families[at].options) for at in found}
    return [at for at in found if ranks[at] == min(ranks.values())]


def _members(family: AgentSpec, sweeps: Mapping[str, Sequence[Swept]]) -> list[AgentSpec]:
    """Return an agent for each combination of the listed and the swept values."""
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
    listed, sweeps = _without_secret_names(listed), _without_secret_names(sweeps)
    members = []
    for values in itertools.product(*listed.values(), *sweeps.values()):
        chosen = dict(zip([*listed, *sweeps], values, strict=True))
        member = replace(
            family,
            options={**family.options, **{name: each.value for name, each in chosen.items()}},
            label=_member_label(family, chosen, sweeps),
            preset=family.preset and not sweeps,
            swept={name: chosen[name].name for name in sweeps},
            inputs=tuple(str(each.value) for each in values if each.is_path),
        )
        members.append(member)
    return members


def _without_secret_names(options: Mapping[str, Sequence[Swept]]) -> dict[str, list[Swept]]:
    """Name each value that holds a secret by its place in the list, as in `api_key=#2`."""
    return {
        option: [
            each._replace(name=f"#{at}") if hidden({option: each.value})[option] is not each.value else each
            for at, each in enumerate(values, 1)
        ]
        for option, values in options.items()
    }


def _member_label(family: AgentSpec, chosen: Mapping[str, Swept], swept: Collection[str]) -> str:
    """Return a label with the chosen values, such as `negamax:depth=7` or `mine[depth=7]`."""
    label, untyped = family.label, []
    for option, (written, value) in zip(chosen, spelled(chosen, family.prefixed).items(), strict=True):
        setting = f"{written}={value.name}"
        prefix = re.escape(PLYMARK_PREFIX if option in HARNESS_OPTIONS else BOT_PREFIX)
        replaced = "[^,]+" if option in swept else r"-?\d+\.\.-?\d+"
        if typed := re.search(rf"(?<=[:,])\s*(?:{prefix})?{re.escape(option)}\s*=\s*{replaced}", label):
            label = label[: typed.start()] + setting + label[typed.end() :]
        else:
            untyped.append(setting)
    return f"{label}[{','.join(untyped)}]" if untyped else label


def _checked(spec: AgentSpec) -> AgentSpec:
    """Check the options of one agent, and separate Plymark's from its own."""
    if not spec.label.strip():
        raise PlymarkError("An agent's label cannot be empty.")
    harness = {name: value for name, value in spec.options.items() if name in HARNESS_OPTIONS}
    own = {key.removeprefix(BOT_PREFIX): value for key, value in spec.options.items() if key not in harness}
    check_options(spec.source, harness, HARNESS_OPTIONS)
    if not spec.is_bot:
        check_options(spec.target, own, built_in.module_of(spec.target).OPTIONS)
    return replace(spec, options=revealed(own), **harness)
