"""From games, or exact odds, to each pairing's and each pair's figures, as JSON data."""

import collections
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...agents.protocol import Status
from ..statistics import wilson
from .exact import Odds
from .records import CUT_OFF, DRAW, FLAWLESS, PLAYED, SEATS, THROWN, UNKNOWN, Record

_RESULTS = {"first_wins": SEATS[0], "draws": DRAW, "second_wins": SEATS[1]}
_RATES = ("first_win_rate", "draw_rate", "second_win_rate")
_FAILURES = [str(status) for status in Status if status != Status.OK]
# Imagined wins, and as many losses, so that a run of draws does not pass for certainty.
_DOUBT = 2


def exact_pairing(first: str, second: str, odds: Odds) -> dict[str, Any]:
    shares = {
        name: {"count": None, "of": None, "rate": chance, "low": chance, "high": chance}
        for name, chance in zip(_RESULTS, odds, strict=False)
    }
    rest = {"distinct_games": None, "repeats": False, "cut_off_rate": odds.cut_off}
    return _pairing(first, second, None, shares) | rest | {"failures": dict.fromkeys(SEATS, 0)}


def sampled_pairing(first: str, second: str, records: Sequence[Record], asked: int) -> dict[str, Any]:
    """Where most games are repeats, the intervals count only the distinct ones."""
    games = len(records)
    distinct = len({(record.opening, record.moves, record.ending) for record in records})
    repeats = 2 * distinct <= games
    evidence = distinct if repeats else games
    shares = {}
    for name, result in _RESULTS.items():
        count = sum(record.result == result for record in records)
        low, high = wilson(count / games * evidence, evidence)
        shares[name] = {"count": count, "of": games, "rate": count / games, "low": low, "high": high}
    forfeits = [record for record in records if record.ending not in (PLAYED, CUT_OFF)]
    return _pairing(first, second, games, shares) | {
        "distinct_games": distinct,
        "repeats": repeats,
        "cut_off_rate": sum(record.ending == CUT_OFF for record in records) / games,
        "failures": {seat: sum(record.result != seat for record in forfeits) for seat in SEATS},
        "failures_by_kind": {kind: sum(record.ending == kind for record in forfeits) for kind in _FAILURES},
        "not_played": asked - games,
        "mean_plies": sum(len(record.moves) for record in records) / games,
        "unproved": {seat: sum(getattr(record, f"{seat}_unproved") for record in records) for seat in SEATS},
        "review": _reviews(records),
    }


def _pairing(first: str, second: str, games: int | None, shares: Mapping[str, Any]) -> dict[str, Any]:
    rates = {name: share["rate"] for name, share in zip(_RATES, shares.values(), strict=True)}
    return {"first": first, "second": second, "games": games, **rates, **shares}


def _reviews(records: Sequence[Record]) -> dict[str, Any]:
    reviews = [record.review for record in records]
    counts = collections.Counter(review.thrown_by or review.review for review in reviews)
    return {
        THROWN: {seat: counts[seat] for seat in SEATS},
        FLAWLESS: counts[FLAWLESS],
        UNKNOWN: counts[UNKNOWN],
    }


def pair_result(as_first: Mapping[str, Any], as_second: Mapping[str, Any]) -> dict[str, Any]:
    """One agent's mean score over its two seatings against another. A win is 1, and a draw a half."""
    wins = (as_first["first_win_rate"] + as_second["second_win_rate"]) / 2
    losses = (as_first["second_win_rate"] + as_second["first_win_rate"]) / 2
    draws = (as_first["draw_rate"] + as_second["draw_rate"]) / 2
    score = low = high = (wins + draws / 2) / (wins + draws + losses)
    if as_first["games"] is not None:
        sizes = [each["distinct_games" if each["repeats"] else "games"] for each in (as_first, as_second)]
        low, high = score_interval(wins, losses, 4 / sum(1 / size for size in sizes))
    return {
        "agent": as_first["first"],
        "opponent": as_first["second"],
        **{"score": score, "low": low, "high": high},
        **{"elo": _elo(score), "elo_low": _elo(low), "elo_high": _elo(high)},
    }


def score_interval(wins: float, losses: float, games: float) -> tuple[float, float]:
    """Wilson's interval for a mean score, from the shares won and lost. Draws vary less, and so narrow it."""
    won, lost = ((share * games + _DOUBT) / (games + 2 * _DOUBT) for share in (wins, losses))
    lead = (won - lost) ** 2
    worth = games * (1 - lead) / (won + lost - lead)
    return wilson((1 + wins - losses) / 2 * worth, worth)


def _elo(score: float) -> float | None:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def standings(labels: Sequence[str], pairs: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each agent's mean score against all the others, best first."""
    scores: dict[str, list[float]] = {label: [] for label in labels}
    for pair in pairs:
        scores[pair["agent"]].append(pair["score"])
        scores[pair["opponent"]].append(1 - pair["score"])
    rows = [{"agent": label, "score": sum(own) / len(own)} for label, own in scores.items() if own]
    return sorted(rows, key=lambda row: -row["score"])
