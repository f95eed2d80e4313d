"""A baseline: positions, their right moves, which of them each agent missed, and how its games ended.

The file is one JSON object, with a line for each agent and each position so that it diffs well. Nothing
in it depends on the machine or the day. It is only ever read as data.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, cast

from msgspec import Meta, Struct

from ....agents.seeding import digest
from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....oracle.protocol import Solution, Value, Verdict
from ...storage.manifest import RUN, read_stored, to_data
from ...storage.text_files import write_whole
from ...suites.grading.summary import GradedOn
from ...suites.suite import Stretch, Suite
from ..run.results import Run, load_run

FORMAT = 2


class RightMoves(NamedTuple):
    value: Value
    right: tuple[str, ...]


class Record(Struct):
    agent: str
    spec: str
    mean_nodes: Annotated[float, Meta(ge=0, le=1e300)] | None
    blundered: bool = False
    """Whether it blundered in a probe, or in a position that it missed."""
    games: Annotated[str, Meta(pattern=r"\A[WDL]*\Z")] = ""
    """Its result in each whole game. It moves first in the first, and the seats alternate."""
    graded_on: GradedOn = "suite"


class Entry(NamedTuple):
    position: str
    value: Literal["win", "draw", "loss"]
    right: Annotated[tuple[str, ...], Meta(min_length=1)]
    missed_by: list[str]


class ProbeEntry(NamedTuple):
    position: str
    kind: str
    right: tuple[str, ...]
    """The moves that are no blunder; none where every move is sound."""
    missed_by: list[str]


def missed(entries: Iterable[Entry | ProbeEntry], label: str) -> set[str]:
    return {each.position for each in entries if label in each.missed_by}


class Baseline(Struct, dict=True, kw_only=True):
    """The stored file. Every field that has a default is absent from format 1."""

    game: str
    title: str
    rules_version: str
    source: str = ""
    """The main file of a user's game, from the baseline's folder."""
    dependencies: dict[str, str] | None = None
    """The digests of what a user's rules read, by paths that start from that file's folder."""
    oracle: str = ""
    """The name of the user's own oracle, if the right moves came from it."""
    oracle_version: str = ""
    sample: str
    census: bool | None = None
    stretch: Stretch | None = None
    source_games: dict[str, int] = {}
    """As in `Suite`."""
    seed: int
    opponent: str = ""
    """The spec of the built-in agent that the whole games were against."""
    agents: list[Record]
    positions: list[Entry]
    openings: list[Entry] = []
    """The early probes in which the oracle proves some move a mistake."""
    probes: list[ProbeEntry] | None = None

    def __post_init__(self) -> None:
        for entries in (self.positions, self.openings, self.probes or []):
            if len({each.position for each in entries}) < len(entries):
                raise ValueError("a position is listed twice")
            if strangers := {label for each in entries for label in each.missed_by} - self.records.keys():
                raise ValueError(f"{min(strangers)!r} is not among its agents")
        if self.source_games and {each.position for each in self.positions} - self.source_games.keys():
            raise ValueError("a position has no source game")
        if len(self.records) < len(self.agents):
            raise ValueError("an agent is listed twice")
        if {each.position for each in self.openings} - {each.position for each in self.probes or []}:
            raise ValueError("an opening is not among its probes")
        if any(len(record.games) != 2 * self.games for record in self.agents):
            raise ValueError("its agents do not all have the same games in both seats")
        if self.games and not self.opponent:
            raise ValueError("it has games and no opponent")

    @cached_property
    def records(self) -> dict[str, Record]:
        return {record.agent: record for record in self.agents}

    @cached_property
    def answers(self) -> dict[str, RightMoves]:
        return {each.position: RightMoves(Value(each.value), each.right) for each in self.positions}

    @property
    def games(self) -> int:
        """Return the number of whole games in each seat."""
        return len(self.agents[0].games) // 2 if self.agents else 0


def answers_of(suite: Suite) -> dict[str, RightMoves]:
    return {each.position: RightMoves(each.value, tuple(sorted(each.optimal))) for each in suite.solutions}


def baseline_of(run: Run, suite: Suite) -> Baseline:
    """Record a run on `suite`. An agent that played its own games instead has no missed positions."""
    agents = [agent for part in run.parts for agent in part.agents]
    records = [Record(each.agent, each.spec, each.mean_nodes, graded_on=each.graded_on) for each in agents]
    played = zip(run.agents, run.played, strict=True)
    optimal = {agent.agent: moves.optimal for agent, moves in played if agent.graded_on == "suite"}
    entries = [
        Entry(text, cast(Any, value), right, sorted(label for label in optimal if not optimal[label][at]))
        for at, (text, (value, right)) in enumerate(answers_of(suite).items())
    ]
    header = {name: getattr(run.manifest, name) for name in ("game", "title", "rules_version", "seed")}
    header["oracle"] = run.manifest.oracle or ""
    header["oracle_version"] = run.manifest.request.get("oracle") or ""
    return Baseline(**header, **_drawing(suite), agents=records, positions=entries)


def _drawing(drawn: Suite | Baseline) -> dict[str, Any]:
    alike = {"sample": drawn.sample, "census": bool(drawn.census), "stretch": drawn.stretch}
    return alike | {"source_games": dict(sorted(drawn.source_games.items()))}


def legal_moves(game: Game, text: str, right: Sequence[str]) -> Sequence[str]:
    """Return the legal moves of a stored position, and refuse it unless they include its right ones."""
    if not (legal := game.read(text).moves()):
        raise PlymarkError(f"The game is over in {quoted(text)}.")
    if not set(right) <= set(legal):
        raise PlymarkError(f"{quoted(' '.join(right))} are not all legal moves in {quoted(text)}.")
    return legal


def suite_to_play(game: Game, answers: Mapping[str, RightMoves], drawn: Suite | Baseline) -> Suite:
    """Return a suite that grades without the oracle, in a fixed shuffle.

    In sorted order, like positions come together, and so do failures, which would end the run early.
    """
    solutions = []
    for text in sorted(answers, key=digest):
        value, right = answers[text]
        legal = legal_moves(game, text, right)
        moves = {move: Verdict(value if move in right else Value.UNKNOWN) for move in legal}
        solutions.append(Solution(text, value, None, moves))
    blank = [""] * len(solutions)
    return Suite(solutions, blank, blank, **_drawing(drawn))


def is_run_folder(path: Path) -> bool:
    return path.is_dir() or path.name == RUN.manifest


def read_baseline(path: Path) -> Baseline:
    """Read a baseline file, or make a baseline from a run folder."""
    if is_run_folder(path):
        run = load_run(path if path.is_dir() else path.parent)
        if any(part.is_on_own_games for part in run.parts):
            raise PlymarkError(
                f"{path} graded an agent on its own games, which no later run repeats. "
                "Record a baseline file with --update."
            )
        return baseline_of(run, run.suite)
    stored = read_stored(path, Baseline, FORMAT)
    if not (stored.positions and stored.agents):
        raise PlymarkError(
            f"The baseline {path} has no positions or no agents. Delete it and run with --update."
        )
    return stored


def write_baseline(path: Path, baseline: Baseline) -> None:
    facts = to_data(baseline)
    lists = {"agents": sorted(facts.pop("agents"), key=itemgetter("agent"))}
    lists |= {key: sorted(facts.pop(key)) for key in ("positions", "openings", "probes")}
    parts = [f'"{key}": {json.dumps(value)}' for key, value in {"format": FORMAT, **facts}.items()]
    parts += [f'"{key}": {_listed(items)}' for key, items in lists.items()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlymarkError(f"Cannot write {path}: {error.strerror}.") from None
    write_whole(path, "{\n" + ",\n".join(parts) + "\n}\n")


def _listed(items: Iterable[Any]) -> str:
    return "[" + ",".join("\n" + json.dumps(item, separators=(",", ":")) for item in items) + "\n]"
