"""Summarise games or exact odds, for each seating and each pair of agents."""

import collections
from collections.abc import Sequence

from msgspec import Struct

from ....agents.protocol import Status
from ...statistics.intervals import mean_interval
from ...statistics.rates import Rate, exact_rate
from ...statistics.scores import PAIR_SCORES, elo_of, pair_score
from ...statistics.sprt import Sprt
from ..failure_limit import FAILURES
from ..games import CUT_OFF, DRAW, GameRow
from ..last_mistake import FLAWLESS, SEATS, UNKNOWN


class BySeat(Struct, frozen=True):
    first: int = 0
    second: int = 0


class Reviews(Struct, frozen=True):
    thrown: BySeat
    flawless: int
    unknown: int


class Pairing(Struct, frozen=True):
    """Two agents in one seating. Where it is exact, the counts of games are None."""

    first: str
    second: str
    games: int | None
    first_win_rate: float
    draw_rate: float
    second_win_rate: float
    first_wins: Rate
    draws: Rate
    second_wins: Rate
    distinct_games: int | None
    repeats: bool
    cut_off_rate: float
    failures: BySeat
    failures_by_kind: dict[Status, int] = {}
    not_played: int = 0
    mean_plies: float | None = None
    unproved: BySeat = BySeat()
    review: Reviews | None = None


class Pair(Struct, frozen=True):
    """One agent's mean score over its two seatings against another. A win is 1, and a draw a half."""

    agent: str
    opponent: str
    score: float
    low: float
    high: float
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    pentanomial: list[int] | None = None
    """The pairs of games in which it took 0, ½, 1, 1½ and 2 points."""
    sprt: Sprt | None = None


class Standing(Struct, frozen=True):
    agent: str
    score: float


def exact_pairing(first: str, second: str, win: float, draw: float, loss: float, cut_off: float) -> Pairing:
    """`cut_off` is the part of `draw` that was still being played at `max_plies`."""
    wins, draws, losses = map(exact_rate, (win, draw, loss))
    return Pairing(first, second, None, win, draw, loss, wins, draws, losses, None, False, cut_off, BySeat())


def sampled_pairing(rows: Sequence[GameRow], asked: int, drawn: bool) -> Pairing:
    """Summarise one seating's games. `drawn` is whether the openings are a random sample."""
    games, openings = len(rows), [row.opening for row in rows]
    distinct = len({(row.opening, row.moves, row.ending) for row in rows})
    ends = [[row.result == result for row in rows] for result in (SEATS[0], DRAW, SEATS[1])]
    counts = list(map(sum, ends))
    wins, draws, losses = (
        Rate(count, games, count / games, *mean_interval(each, openings, drawn))
        for count, each in zip(counts, ends, strict=True)
    )
    forfeits = [row for row in rows if row.status != Status.OK]
    reviews = collections.Counter(row.thrown_by or row.review for row in rows)
    return Pairing(
        first=rows[0].first,
        second=rows[0].second,
        games=games,
        first_win_rate=counts[0] / games,
        draw_rate=counts[1] / games,
        second_win_rate=counts[2] / games,
        first_wins=wins,
        draws=draws,
        second_wins=losses,
        distinct_games=distinct,
        repeats=2 * distinct <= games,
        cut_off_rate=sum(row.ending == CUT_OFF for row in rows) / games,
        failures=BySeat(*(sum(row.result != seat for row in forfeits) for seat in SEATS)),
        failures_by_kind={kind: sum(row.status == kind for row in forfeits) for kind in FAILURES},
        not_played=asked - games,
        mean_plies=sum(row.plies for row in rows) / games,
        unproved=BySeat(sum(row.first_unproved for row in rows), sum(row.second_unproved for row in rows)),
        review=Reviews(BySeat(*(reviews[seat] for seat in SEATS)), reviews[FLAWLESS], reviews[UNKNOWN]),
    )


def exact_pair(home: Pairing, away: Pairing) -> Pair:
    wins, losses = home.first_win_rate + away.second_win_rate, home.second_win_rate + away.first_win_rate
    draws = home.draw_rate + away.draw_rate
    score = (wins + draws / 2) / (wins + draws + losses)
    return Pair(home.first, home.second, score, score, score, elo_of(score), elo_of(score), elo_of(score))


def sampled_pair(
    home: Sequence[GameRow], away: Sequence[GameRow], drawn: bool, sprt: Sprt | None = None
) -> Pair:
    """Count an opening's two games as one result, so that its advantage for either side cancels."""
    scores = [pair_score(*games) for games in zip(home, away, strict=True)]
    score, (low, high) = (
        sum(scores) / len(scores),
        mean_interval(scores, [row.opening for row in home], drawn),
    )
    counts = [scores.count(each) for each in PAIR_SCORES]
    return Pair(
        home[0].first,
        home[0].second,
        score,
        low,
        high,
        elo_of(score),
        elo_of(low),
        elo_of(high),
        counts,
        sprt,
    )


def standings(labels: Sequence[str], pairs: Sequence[Pair]) -> list[Standing]:
    """Return each agent's mean score against all the others, best first."""
    scores: dict[str, list[float]] = {label: [] for label in labels}
    for pair in pairs:
        scores[pair.agent].append(pair.score)
        scores[pair.opponent].append(1 - pair.score)
    rows = [Standing(label, sum(own) / len(own)) for label, own in scores.items() if own]
    return sorted(rows, key=lambda row: -row.score)
