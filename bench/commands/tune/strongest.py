"""Search an agent's options for the strongest settings, and confirm them on fresh games.

The search is SPSA in batches, as in Stockfish's fishtest: move every option up or down at random, play that
against its mirror image, and step towards the side that won.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from ....agents.seeding import digest
from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ...statistics.intervals import Floats
from ...statistics.ratings import Elo, performance
from .arena import Arena, Meeting
from .effects import Contrast, effects
from .results import Strongest
from .varied_options import Values, Varied

_CONFIRMING_SHARE_OF_GAMES = 0.2
_MOST_ROUNDS = 20
_DUELS_A_ROUND = 4
_MEETINGS_A_ROUND = _DUELS_A_ROUND + 2
_AVERAGED_SHARE_OF_ROUNDS = 0.3
# These are shares of an option's range. They were chosen on simulated bots of 3 to 12 options.
_FIRST_NUDGE = 0.25
_LAST_NUDGE = 0.1
_FIRST_STEP = 0.5
_SCREEN_POSITIONS = 60
_FINAL_POSITIONS = 300
_MOST_TRIES_AT_LIMITS = 60


def find_strongest(
    arena: Arena, options: Sequence[Varied], start: Values, games: int, seed: int
) -> tuple[Values, Elo, Strongest]:
    """Return the changes to make to `start`, the gain of the search's winner, and the search's record.

    There are no changes unless fresh games show a gain, or `start` breaks a limit.
    """
    searching = round(games / 2 * (1 - _CONFIRMING_SHARE_OF_GAMES))
    pairs = max(2, math.ceil(searching / _MOST_ROUNDS / _MEETINGS_A_ROUND))
    rounds = searching // (pairs * _MEETINGS_A_ROUND)
    openings = arena.openings(games // 2)
    # Two deterministic bots would only repeat a pair of games, so no confirming opening is used twice.
    confirming = min(games // 2 - rounds * pairs * _MEETINGS_A_ROUND, (len(openings) + 1) // 2)
    search = _Search(arena, options, start, seed)
    winner = search.climb(itertools.cycle(openings[confirming:] or openings), rounds, pairs)
    with progress("Confirming on fresh games"):
        [scores] = arena.scores([(winner, {}, openings[:confirming])], 0)
    gain, is_allowed = performance([(0, score) for score in scores]), arena.admits({}, _FINAL_POSITIONS)
    record = Strongest(
        start=arena.spec({}).text,
        winner=arena.spec(winner).text,
        outcome="gain" if gain.low > 0 else "no_gain" if is_allowed else "start_over_limit",
        rung=arena.rung,
        searched_games=search.games,
        fresh_games=2 * len(scores),
        forfeits=arena.forfeits,
        effects=effects(options, search.contrasts, start, winner),
    )
    return {} if record.outcome == "no_gain" else winner, gain, record


class _Search:
    def __init__(self, arena: Arena, options: Sequence[Varied], start: Values, seed: int) -> None:
        self._arena, self._options = arena, options
        self._rng = np.random.default_rng(digest("spsa", seed))
        places = [option.place(start.get(option.name)) for option in options]
        self._start = np.concatenate(places)
        self._owners = np.repeat(range(len(options)), list(map(len, places)))
        self._suspects = list(range(len(options)))
        # A nudge must be able to reach the next value.
        self._least_nudges = np.array([0.6 / options[at].count for at in self._owners])
        self.contrasts: list[Contrast] = []
        self.games = 0

    def climb(self, openings: Iterator[str], rounds: int, pairs: int) -> Values:
        """Return the mean of the last rounds' settings, or else the latest that keep within the limits."""
        path = [self._first_within_limits()]
        step = _FIRST_STEP / math.sqrt(2 * pairs * rounds * _MEETINGS_A_ROUND)
        with progress("Searching for the strongest settings", rounds) as advance:
            for turn, done in enumerate(np.linspace(0, 1, rounds), 1):
                nudges = np.maximum(_FIRST_NUDGE + done * (_LAST_NUDGE - _FIRST_NUDGE), self._least_nudges)
                slope = self._slope(path[-1], nudges, openings, pairs, turn)
                moved = np.clip(path[-1] + step / (1 + 9 * done) ** 0.6 * slope, 0, 1)
                path.append(self._within_limits(moved, path[-1]))
                advance(1)
        mean = np.mean(path[-math.ceil(rounds * _AVERAGED_SHARE_OF_ROUNDS) :], axis=0)
        for values in map(self._values, [mean, *reversed(path)]):
            if self._arena.admits(values, _FINAL_POSITIONS):
                return values
        raise _over_limits()

    def _slope(
        self, centre: Floats, nudges: Floats, openings: Iterator[str], pairs: int, turn: int
    ) -> Floats:
        """Play one round, and return the net wins of moving each coordinate up."""
        shifts = nudges * self._rng.choice([-1, 1], (_DUELS_A_ROUND + 1, len(centre)))
        ends = [[self._within_limits(centre + side * each, centre) for side in (1, -1)] for each in shifts]
        rivals = [(self._values(up), self._values(down)) for up, down in ends]
        meetings: list[Meeting] = [(*each, list(itertools.islice(openings, pairs))) for each in rivals[:-1]]
        # The last two rivals meet an outsider, and not each other: the starting settings, or the rung.
        shared = list(itertools.islice(openings, pairs))
        meetings += [(each, {} if turn % 2 else None, shared) for each in rivals[-1]]
        played = self._arena.scores(meetings, turn)
        self.games += 2 * sum(map(len, played))
        *scores, up, down = map(fmean, played)
        leads = [score - 0.5 for score in scores]
        self.contrasts += [Contrast(*each, score) for each, score in zip(rivals, scores, strict=False)]
        # An option that has the same value on both sides gets no credit.
        differs = [
            [one[option.name] != other[option.name] for option in self._options] for one, other in rivals
        ]
        signs = np.sign(shifts) * np.array(differs)[:, self._owners]
        return 4 * pairs * np.array([*leads, (up - down) / 2]) @ signs

    def _values(self, point: Floats) -> Values:
        return {each.name: each.value_at(point[self._owners == at]) for at, each in enumerate(self._options)}

    def _admits(self, point: Floats) -> bool:
        return self._arena.admits(self._values(point), _SCREEN_POSITIONS)

    def _within_limits(self, point: Floats, allowed: Floats) -> Floats:
        """Put options back to `allowed` until the limits hold. The last one to blame is tried first."""
        if self._admits(point):
            return point
        for at in self._suspects:
            point = np.where(self._owners == at, allowed, point)
            if self._admits(point):
                self._suspects.sort(key=lambda other: other != at)
                break
        return point

    def _first_within_limits(self) -> Floats:
        for reach in np.linspace(0, 1, _MOST_TRIES_AT_LIMITS):
            point = np.clip(self._start + reach * self._rng.uniform(-1, 1, len(self._start)), 0, 1)
            if self._admits(point):
                return point
        raise _over_limits()


def _over_limits() -> PlymarkError:
    return PlymarkError(
        "No settings that were tried keep within --max-p95-ms and --max-blunders without a failed move. "
        "Raise the limit, or start from settings that keep within it."
    )
