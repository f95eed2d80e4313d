"""A run's ratings in whole games, as tables and sentences."""

from collections.abc import Iterator

from ...bench.commands.run.results import Run
from ...bench.measure.ladder import LadderRating, StageRatings
from ...bench.statistics.ratings import Elo
from ..blocks import column_table
from ..figures import NOTHING, counted, listed
from ..tables import Table
from .rows import table_order

RATING_METHOD = (
    "Each agent played pairs of whole games, from random openings, against the nearest rungs of a fixed "
    "ladder of built-in agents. Random play is 0 Elo, and a lead of 200 Elo scores 76%. The ladder's own "
    "ratings define the scale, so the 95% interval is for the agent's games alone. A failed move loses."
)


def rating_text(rating: Elo) -> str:
    return f"{rating.elo:,.0f} Elo ({_interval(rating)})" if rating.low < rating.high else "0 Elo"


def _interval(rating: Elo) -> str:
    return f"{rating.low:,.0f} to {rating.high:,.0f}" if rating.low < rating.high else NOTHING


def rungs_text(rating: LadderRating) -> str:
    lower, upper = (each and f"{each.spec} ({each.elo:,})" for each in (rating.lower_rung, rating.upper_rung))
    if not rating.games:
        return "the lowest rung"
    if lower and upper:
        return f"between {lower} and {upper}"
    return f"above the top rung, {lower}" if lower else f"below {upper}"


def rating_table(run: Run) -> Table | None:
    if not (ratings := {each.agent: each.rating for each in table_order(run) if each.rating}):
        return None
    columns = {
        "agent": list(ratings),
        "Elo": [f"{each.elo:,.0f}" for each in ratings.values()],
        "95% interval": [_interval(each) for each in ratings.values()],
        "games": [f"{each.games:,}" for each in ratings.values()],
    }
    for name, side in (("rung below", "lower_rung"), ("rung above", "upper_rung")):
        rungs = (getattr(each, side) if each.games else None for each in ratings.values())
        columns[name] = [f"{rung.spec.partition(':')[2] or rung.spec}" if rung else NOTHING for rung in rungs]
    specs = (rung.spec for each in ratings.values() for rung in (each.lower_rung, each.upper_rung) if rung)
    search = next((spec.partition(":")[0] for spec in specs if ":" in spec), "built-in agents")
    return column_table(f"{run.manifest.title}: rating in whole games, on a ladder of {search}", columns)


def stage_table(run: Run) -> Table | None:
    if not (staged := run.manifest.stage_ratings):
        return None
    stages = max((list(each.ratings) for each in staged.values()), key=len)
    columns = {"agent": list(staged), "the rung's\nElo": [f"{each.helper.elo:,}" for each in staged.values()]}
    for stage in stages:
        found = (each.ratings.get(stage) for each in staged.values())
        columns[stage] = [f"{it.elo:,.0f} ±{(it.high - it.low) / 2:.0f}" if it else NOTHING for it in found]
    return column_table(
        "Elo by stage: the agent plays one stage, and a rung near its level the rest", columns
    )


def weak_stage_sentence(label: str, staged: StageRatings) -> str:
    rated = [f"{stage} {each.elo:,.0f}" for stage, each in staged.ratings.items()]
    length = f" The first two stages are {staged.plies} plies each." if staged.plies else ""
    return (
        f"{label} is clearly weak in the {listed(staged.weak_stages())}. "
        f"Its Elo when it plays only one stage: {listed(rated, len(rated))}.{length}"
    )


def rating_notes(run: Run) -> Iterator[str]:
    """Yield what a reader must know before trusting the ratings, or their absence."""
    ratings = run.manifest.ratings
    for label, rating in ratings.items():
        if rating.games and not (rating.lower_rung and rating.upper_rung):
            yield f"{label} is {rungs_text(rating)}. Its rating is less certain the further off it is."
        if rating.forfeits:
            games = counted(rating.games, "rating game")
            yield f"{label} lost {rating.forfeits:,} of its {games} by a failed move."
    if ratings and (unrated := [agent.agent for agent in run.agents if not agent.rating]):
        yield f"Not rated, after too many failed moves: {listed(unrated)}."
    if run.suite.stretch:
        advice = (
            "Compare agents by rating."
            if ratings
            else "plymark match shows the rest."
            if run.is_on_own_games
            else "A rating in whole games (--rate, about 120 games an agent) shows the rest."
        )
        yield f"The optimal-move rates say nothing about play before the endgame. {advice}"
