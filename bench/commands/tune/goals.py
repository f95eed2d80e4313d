"""Read and check the goals of a tuning."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ....engine.errors import PlymarkError, quoted, unknown
from ....engine.feedback import log
from ....engine.game import Game
from ....oracle.registry import has_solver
from ...measure.matches.meetings import MAX_GAMES, check_games

METRICS = ("optimal", "decisive", "score", "rating")
WEAKENINGS = ("noise", "temperature", "none")
DEFAULT_TOLERANCE = 0.005
MAX_PRESETS = 100
_LEAST_TOLERANCE_ELO = 25
MAX = math.inf
"""The target `max`."""
SEARCH_GAMES = 2000
_FEWEST_SEARCH_GAMES = 100

Targets = Mapping[str, float | str] | Sequence[str]
"""Strengths by name, or texts like `easy=0.75` and `hard=max`."""
Ceilings = float | Mapping[str, float] | Sequence[str]
"""One share for every preset; shares by name; or texts like `0.1` and `hard=0`."""

_EVERY = ""
_NAME = r"\s*([\w-]+)\s*="
_SHARE = r"\s*([0-9]*\.?[0-9]+(?:[eE]-?[0-9]+)?)\s*(%?)\s*"


@dataclass(frozen=True)
class Goals:
    targets: Mapping[str, float]
    levels: int | None
    metric: str
    weaken: str
    tolerance: float
    max_p95_ms: float | None
    games: int
    """The games in each seat, if a score is sampled."""
    max_blunders: Mapping[str, float] = field(default_factory=dict)
    """The limits on blunders by preset, from `read_ceilings`."""
    search_games: int | None = None
    """The budget of the search for a target of `max`."""

    def __post_init__(self) -> None:
        if [*self.targets.values()].count(MAX) > 1:
            raise PlymarkError("Only one target can be max. The others are weakened from it.")
        if self.search_games is not None and not _FEWEST_SEARCH_GAMES <= self.search_games <= MAX_GAMES:
            raise PlymarkError(
                f"--games is the budget of a search for max, from {_FEWEST_SEARCH_GAMES} to {MAX_GAMES:,}; "
                f"not {self.search_games}."
            )
        check_games(self.games)
        if self.metric not in METRICS:
            raise unknown("metric", self.metric, METRICS)
        if self.weaken not in WEAKENINGS:
            raise unknown("weakening", self.weaken, WEAKENINGS)
        for name, target in self.targets.items():
            if self.is_rating and 0 < target <= 1:
                raise PlymarkError(f"A target is a rating in Elo here, such as {name}=600; not {target:g}.")
            if 1 < target < MAX and not self.is_rating:
                raise PlymarkError(
                    f"The target {name}={target:g} must be from 0 to 1, such as {name}=0.75 or 75%. "
                    "For a target in Elo, use --metric rating."
                )
        if self.is_rating and not _LEAST_TOLERANCE_ELO <= self.tolerance <= 1000:
            raise PlymarkError(
                f"--tolerance is in Elo here, from {_LEAST_TOLERANCE_ELO} to 1,000; not {self.tolerance:g}."
            )
        if not self.is_rating and not 0 < self.tolerance < 1:
            raise PlymarkError(
                f"--tolerance must lie between 0 and 1, such as 0.005; not {self.tolerance:g}."
            )
        if self.max_p95_ms is not None and not 0 < self.max_p95_ms < math.inf:
            raise PlymarkError(f"--max-p95-ms must be a number above 0, not {self.max_p95_ms:g}.")
        if self.levels is not None and self.targets:
            raise PlymarkError("--levels sets its own targets, so it cannot go with --target. Leave one out.")
        if self.levels is not None and not 2 <= self.levels <= MAX_PRESETS:
            raise PlymarkError(f"--levels must be from 2 to {MAX_PRESETS}, not {self.levels}.")
        if len(self.targets) > MAX_PRESETS:
            raise PlymarkError(f"There are {len(self.targets)} targets, and the limit is {MAX_PRESETS}.")

    @property
    def is_rating(self) -> bool:
        return self.metric == "rating"

    @property
    def is_audit(self) -> bool:
        return not self.targets and self.levels is None

    def ceiling(self, name: str = _EVERY) -> float | None:
        """Return the limit on a preset's blunders: its own, or else the one for all."""
        return self.max_blunders.get(name, self.max_blunders.get(_EVERY))

    def check_ceilings(self, audited: Sequence[str]) -> None:
        names = list(audited if self.is_audit else self.targets or ladder(self.levels or 0, 0, 1))
        for name in self.max_blunders:
            if name not in (_EVERY, *names):
                raise unknown("preset in --max-blunders:", name, names)

    def stored(self) -> dict[str, Any]:
        """Return the goals as the command line would give them."""
        terms = asdict(self)
        targets = terms.pop("targets").items()
        terms["target"] = [f"{name}={'max' if value == MAX else value}" for name, value in targets]
        terms["games"] = terms.pop("search_games") or self.games
        ceilings = sorted(self.max_blunders.items())
        return terms | {"max_blunders": [f"{name}={share}".lstrip("=") for name, share in ceilings] or None}


def usual_metric(game: Game, targets: Mapping[str, float]) -> str:
    """Return the rating where the oracle reaches only endgames, unless the targets are shares."""
    if has_solver(game):
        return "optimal"
    if (fixed := set(targets.values()) - {MAX}) and max(fixed) <= 1:
        log.warning(
            "These targets are shares of optimal moves, which in this game cover only endgames. To tune for "
            "whole games, give targets in Elo, such as easy=600, or --levels."
        )
        return "optimal"
    return "rating"


def read_targets(targets: Targets | None) -> dict[str, float]:
    read: dict[str, float] = {}
    for text in _texts(targets):
        found = re.fullmatch(rf"{_NAME}(?:{_SHARE}|\s*(?i:max)\s*)", text)
        if not found:
            raise PlymarkError(
                f"{quoted(text)} is not a target. Write NAME=VALUE, such as easy=0.75 or hard=max, "
                "with a name of letters, digits, _ and -."
            )
        name, value = found[1], _share(found) if found[2] else MAX
        if name in read:
            raise PlymarkError(f"The target {name} is given twice.")
        read[name] = value
    return read


def read_ceilings(ceilings: Ceilings | None) -> dict[str, float]:
    read: dict[str, float] = {}
    for text in _texts(ceilings):
        found = re.fullmatch(f"(?:{_NAME})?{_SHARE}", text)
        if not found or _share(found) > 1:
            raise PlymarkError(
                f"--max-blunders takes a share from 0 to 1, such as 0.01, 1% or hard=0; not {quoted(text)}."
            )
        if (name := found[1] or _EVERY) in read:
            raise PlymarkError(f"--max-blunders is given twice for {name or 'every preset'}.")
        read[name] = _share(found)
    return read


def _texts(given: Targets | Ceilings | None) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name}={value}" for name, value in given.items()]
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(each) for each in given]
    return [] if given is None else [str(given)]


def _share(found: re.Match[str]) -> float:
    return round(float(found[2]) / (100 if found[3] else 1), 12)


def ladder(levels: int, low: float, high: float) -> dict[str, float]:
    """Return evenly spaced targets above `low`. With noise, `low` itself would be random play."""
    return {f"level-{level}": round(low + (high - low) * level / levels, 4) for level in range(1, levels + 1)}
