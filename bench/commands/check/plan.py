"""What a check will do for one game. All that can be refused is refused here, before any agent plays."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from ....agents.builtin import agent as built_in
from ....agents.registry import resolve_agents
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError, quoted
from ....engine.feedback import log
from ....engine.game import Game
from ....engine.registry import BUILT_IN
from ...config import Config, read_config
from ...job import Job, JobOptions, load_job
from ...settings import Settings, StrPath, flag, resolved
from ...storage.journal import Journal, Row
from ...suites.request import ALL, SuiteRequest, suite_request
from .baseline import Baseline, is_run_folder, read_baseline
from .changed_rules import confirm_answers, has_same_rules
from .identity import is_of
from .limits import LIMITS
from .options import CheckOptions, check_options, check_table

BASELINES = "baselines"
DEFAULT_GAMES = 100
# Its noise makes the games differ even against a deterministic agent. The budget is for games of many moves.
DEFAULT_OPPONENT = "negamax:depth=2,nodes=5000,noise=0.25"


@dataclass(frozen=True)
class Plan:
    job: Job
    options: CheckOptions
    request: SuiteRequest
    specs: Sequence[AgentSpec]
    limits: Mapping[str, Mapping[str, Any]]
    """The limits by agent's label, and then by name."""
    path: Path | None
    baseline: Baseline | None
    """Under `update`, the one that is to be replaced."""
    update: bool
    versus: AgentSpec | None
    reference: AgentSpec | None
    opponent: AgentSpec | None
    """The opponent in the baseline's whole games, if there are any."""
    games: int
    """How many of those there are in each seat."""
    folder: Path | None = None
    """Where it is stored, if that was asked for."""

    @property
    def game(self) -> Game:
        return self.job.game

    @property
    def settings(self) -> Settings:
        return self.job.settings

    def place(self, part: str, spec: AgentSpec) -> Path | None:
        """Return where one agent's answers in one part of the check are stored."""
        return self.folder and self.folder / f"agent-{list(self.limits).index(spec.label) + 1}-{part}"

    def journal(self, part: str, spec: AgentSpec, row: type[Row]) -> Journal[Row] | None:
        place = self.place(f"{part}.csv", spec)
        return place and Journal(place, row)

    @cached_property
    def kept(self) -> Baseline | None:
        """Return the baseline, unless an update must solve it again for changed rules or a user's oracle."""
        old = self.baseline
        if old and self.update and (self.game.user_oracle or not has_same_rules(old, self.game)):
            return None
        return old

    @property
    def oracle(self) -> str:
        """Return the name of the user's own oracle, if the right moves come from it."""
        solver = self.game.user_oracle
        return self.kept.oracle if self.kept else solver.name if solver else ""


def _has_new_oracle(game: Game, baseline: Baseline) -> bool:
    """Return whether the user's oracle is not the one that made the baseline, or was edited since."""
    solver = game.user_oracle
    return solver is not None and (solver.name, solver.version) != (baseline.oracle, baseline.oracle_version)


def plan_games(game: Any, given: Mapping[str, Any], update: bool) -> list[Plan]:
    """Plan a check of the given game, or else the baseline's game, or else each configured game."""
    games = [game] if game is not None else _games_meant(given.get("config"), given.get("baseline"), update)
    jobs = [load_job(each, cast(JobOptions, given)) for each in games]
    if update and all(check_options(given, check_table(job.config)).baseline is False for job in jobs):
        raise PlymarkError("--update writes a baseline, so it cannot go with --no-baseline.")
    if update and given.get("partial"):
        raise PlymarkError("--update records every agent anew, so it cannot go with --partial.")
    plans = [_plan(job, given, update) for job in jobs]
    paths = [plan.path.resolve() for plan in plans if plan.path]
    for path in paths:
        if paths.count(path) > 1:
            raise PlymarkError(f"Two games have the baseline {path}. Give each its own `baseline`.")
    return plans


def _games_meant(config: StrPath | None, baseline: Any, update: bool) -> list[str]:
    games = list(read_config(config)) if config else []
    if baseline and (Path(baseline).exists() or not update):
        stored = _existing(Path(baseline))
        # A baseline may choose among games that are built in or configured, but never name code to load.
        if stored.game in BUILT_IN or stored.game in games:
            return [stored.game]
        if len(games) != 1:
            raise PlymarkError(f"Name the game: {baseline} is a baseline of {quoted(stored.game)}.")
    if not games:
        raise PlymarkError("Name a game to check, or list your games in plymark.toml.")
    return games


def _plan(job: Job, given: Mapping[str, Any], update: bool) -> Plan:
    file, game, table = job.config, job.game, check_table(job.config)
    options = check_options(given, table)
    path = _baseline_path(file, options, update)
    # A game that is configured to have no baseline is only held to its limits.
    update = update and path is not None
    baseline = path and (_replaced(path, game) if update else _replayed(path, game, given))
    specs = _agents(file, options, baseline)
    limits = options.limits([spec.label for spec in specs])
    if baseline and not update:
        _match_labels(list(limits), baseline, path, options.partial)
    for label, own in limits.items():
        if "max_nodes_ratio" in own and not update:
            _need_nodes(label, baseline)
        if not (path or own):
            raise PlymarkError(
                f"Nothing to check {quoted(label)} against in {game.name}: there is no "
                "baseline and no floor. Record one with --update, or give a floor such as --min-optimal 0.9."
            )
    versus = _partner(file, options, limits, "versus")
    reference = _partner(file, options, limits, "reference")
    # The baseline's seed is the default for a new one, and the only one to replay it with.
    recorded = {"seed": baseline and baseline.seed}
    settings = resolved(Settings, {} if update else recorded, given, table, file.table, recorded)
    # The game's own table is for every command, and does not displace positions chosen for this one.
    is_chosen = baseline and baseline.sample == "file" and not isinstance(file.table.get("positions"), Path)
    shared = {} if is_chosen else file.table
    request = suite_request(given.get("positions"), given.get("sample"), table, shared)
    if path and baseline and not update and not has_same_rules(baseline, game):
        confirm_answers(baseline, path, job)
    rest = versus, reference, *_whole_games(game, options, baseline, update)
    return Plan(
        replace(job, settings=settings), options, request, specs, limits, path, baseline, update, *rest
    )


def _whole_games(
    game: Game, options: CheckOptions, baseline: Baseline | None, update: bool
) -> tuple[AgentSpec | None, int]:
    """Return the opponent, and the number of games in each seat."""
    text, games = (baseline.opponent, baseline.games) if baseline else ("", 0)
    if update:
        games = games if text else DEFAULT_GAMES
        games = games if options.baseline_games is None else options.baseline_games
        text = options.opponent or text or DEFAULT_OPPONENT
    if not text:
        return None, 0
    if not (spec := _built_in("opponent", text, game)):
        raise PlymarkError(
            f"The opponent {quoted(text)} is not one built-in agent, such as {DEFAULT_OPPONENT}, and Plymark "
            "never runs code that a baseline names. To gate on games against a bot, use --versus."
        )
    return spec, games


def _baseline_path(file: Config, options: CheckOptions, update: bool) -> Path | None:
    if options.baseline is not None:
        return None if options.baseline is False else Path(options.baseline)
    game = file.game
    name = re.sub(r"\W+", "-", game.name if game.name in BUILT_IN else game.title).strip("-").lower()
    usual = file.folder / BASELINES / f"{name}.json"
    return usual if update or usual.exists() else None


def _existing(path: Path) -> Baseline:
    if not path.exists():
        raise PlymarkError(f"There is no baseline {path}. Record one with --update.")
    return read_baseline(path)


def _of_this_game(path: Path, game: Game) -> Baseline:
    baseline = _existing(path)
    if not is_of(baseline, path, game):
        name = quoted(baseline.game) + (f" in {quoted(baseline.source)}" if baseline.source else "")
        raise PlymarkError(
            f"{path} is a baseline of {name}, not of {game.name}. Give another --baseline, "
            "or delete it if it is this game's under an old name."
        )
    return baseline


def _replayed(path: Path, game: Game, given: Mapping[str, Any]) -> Baseline:
    baseline = _of_this_game(path, game)
    stored = {"positions": len(baseline.answers), "sample": baseline.sample, "seed": baseline.seed}
    if baseline.census and str(given.get("positions")).lower() == ALL:
        del stored["positions"]
    stored |= {"baseline_games": baseline.games, "opponent": baseline.opponent or "none"}
    if baseline.probes is not None:
        stored["probes"] = len(baseline.probes)
    for name, value in stored.items():
        if str(given.get(name, value)).lower() != str(value):
            log.warning(f"{flag(name)} is used only with --update. The baseline has {value}.")
    if _has_new_oracle(game, baseline):
        log.warning("--oracle is used only with --update. The baseline's right moves are not from this one.")
    return baseline


def _replaced(path: Path, game: Game) -> Baseline | None:
    if is_run_folder(path):
        raise PlymarkError(f"--update writes a file, and never changes a folder such as {path}. Name a file.")
    return _of_this_game(path, game) if path.exists() and path.stat().st_size else None


def _agents(file: Config, options: CheckOptions, baseline: Baseline | None) -> list[AgentSpec]:
    if options.agents is not None or file.table.get("agents") or baseline is None:
        return file.agents(options.agents, list(file.game.presets))
    specs = {label: _built_in(label, record.spec, file.game) for label, record in baseline.records.items()}
    if others := [label for label, spec in specs.items() if spec is None]:
        raise PlymarkError(
            f"The baseline's agent {quoted(others[0])} is not built in, and Plymark never runs code that a "
            "baseline names. Give today's agents with -a, or in plymark.toml."
        )
    return list(filter(None, specs.values()))


def _built_in(label: str, text: str, game: Game) -> AgentSpec | None:
    if text.partition(":")[0] not in (*built_in.NAMES, *game.presets):
        return None
    spec, *others = resolve_agents({label: text}, game)
    return spec if not spec.is_bot and not others else None


def _match_labels(labels: Sequence[str], baseline: Baseline, path: Path | None, partial: bool) -> None:
    if new := [label for label in labels if label not in baseline.records]:
        raise PlymarkError(
            f"The baseline {path} has no agent {_listed(new)}. It has {_listed(list(baseline.records))}. "
            "Agents are matched by label: give one as -a LABEL=SPEC, or record today's with --update."
        )
    if not partial and (absent := [label for label in baseline.records if label not in labels]):
        raise PlymarkError(
            f"The baseline {path} also has {_listed(absent)}, missing from today's agents. Give each "
            "with -a, check only today's with --partial, or record them anew with --update."
        )


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(map(quoted, labels[:10])) + (", …" if len(labels) > 10 else "")


def _need_nodes(label: str, baseline: Baseline | None) -> None:
    if baseline is None:
        raise PlymarkError("--max-nodes-ratio compares with a baseline's nodes. Record one with --update.")
    if not baseline.records[label].mean_nodes:
        raise PlymarkError(
            f"The baseline counts no nodes for {quoted(label)}, so --max-nodes-ratio cannot gate it. "
            "Have the bot return `nodes` and run with --update, or use --max-time-ratio."
        )


def _partner(
    file: Config, options: CheckOptions, limits: Mapping[str, Mapping[str, Any]], name: str
) -> AgentSpec | None:
    """Return the other agent that some limits need, which the option `name` gives."""
    users = [limit for limit, kind in LIMITS.items() if kind.needs == name]
    entry = getattr(options, name)
    given = [limit for limit in users if limit in options.given_limits]
    if (entry is None) == bool(given):
        either = " or ".join(map(flag, given[:1] or users))
        raise PlymarkError(f"{either} and {flag(name)} SPEC go together. Give both.")
    return file.one_agent(entry, name) if any(own.keys() & users for own in limits.values()) else None
