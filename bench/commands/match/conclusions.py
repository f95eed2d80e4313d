"""Draw the conclusions of a match."""

import collections
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...measure.matches.pairings import Pair, Standing
from ...statistics.ratings import Rating
from ..conclusion import Conclusion
from .results import Match


class Forfeits(NamedTuple):
    """One agent's forfeits of one kind."""

    agent: str
    ending: str
    detail: str
    """The cause of the first of them."""


MatchConclusion = Conclusion[
    Literal["forfeits", "sprt", "leaders", "exact_score", "clear_lead", "unclear_lead"],
    Forfeits | Sequence[Rating | Standing] | Pair,
]

_MOST_PAIRS = 6


def match_conclusions(match: Match) -> Iterator[MatchConclusion]:
    """Yield the forfeits, and then the results. Leads are given for the side ahead, if pairs are few."""
    yield from forfeit_conclusions(match)
    pairs = match.manifest.pairs
    for pair in pairs:
        if pair.sprt:
            yield Conclusion("sprt", pair)
    if len(match.manifest.standings) > 2:
        yield Conclusion("leaders", _leaders(match))
    for pair in pairs if len(pairs) <= _MOST_PAIRS else ():
        if pair.score < 0.5:
            elo, low, high = (elo and -elo for elo in (pair.elo, pair.elo_high, pair.elo_low))
            pair = Pair(
                pair.opponent, pair.agent, 1 - pair.score, 1 - pair.high, 1 - pair.low, elo, low, high
            )
        sampled = "clear_lead" if pair.low > 0.5 else "unclear_lead"
        yield Conclusion("exact_score" if match.manifest.exact else sampled, pair)


def forfeit_conclusions(match: Match) -> Iterator[Conclusion[Literal["forfeits"], Forfeits]]:
    details = collections.defaultdict(list)
    for game in match.rows:
        if game.forfeiter:
            details[game.forfeiter, game.ending].append(game.detail)
    for (agent, ending), each in details.items():
        played = sum(agent in (game.first, game.second) for game in match.rows)
        yield Conclusion("forfeits", Forfeits(agent, ending, each[0]), len(each), played, alarming=True)


def _leaders(match: Match) -> Sequence[Rating | Standing]:
    """Return the best agent, and all that are not clearly behind it."""
    manifest = match.manifest
    if manifest.ratings:
        return [each for each in manifest.ratings if not each.behind]
    # Format 1 has no ratings.
    top = max(manifest.standings, key=lambda row: row.score)
    if manifest.exact:
        return [row for row in manifest.standings if math.isclose(row.score, top.score)]
    beaten = {pair.opponent for pair in manifest.pairs if pair.agent == top.agent and pair.low > 0.5}
    beaten |= {pair.agent for pair in manifest.pairs if pair.opponent == top.agent and pair.high < 0.5}
    return [row for row in manifest.standings if row.agent not in beaten]
