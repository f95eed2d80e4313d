"""Score one agent against another, exactly where that is possible."""

from collections.abc import Sequence

from msgspec import Struct

from ....agents.builtin.distributions import why_inexact
from ....agents.specs.spec import AgentSpec
from ....engine.feedback import progress
from ....engine.game import Game
from ....engine.position import Position
from ...execution.pool import open_pool
from ...settings import Settings
from ...storage.journal import Journal
from ..game_loop import ply_limit
from ..games import GameRow
from .bot_moves import BotMoves
from .meetings import MatchRules, Seating, check_games, play_games, seatings_of
from .odds import exact_odds
from .pairings import Pairing, exact_pair, sampled_pair, sampled_pairing

SCORE_GAMES = 200
_MEETING = (0, 1)


class Score(Struct, frozen=True):
    """A win is 1 and a draw a half, over both seats. The counts of games are None where it is exact."""

    score: float
    low: float
    high: float
    exact: bool
    games: int | None
    distinct_games: int | None
    repeats: bool
    failures: int
    versus_failures: int


def exact_pairings(
    game: Game,
    specs: Sequence[AgentSpec],
    seatings: list[Seating],
    starts: list[Position],
    max_plies: int,
    bots: BotMoves | None = None,
) -> list[Pairing]:
    """Return each seating's exact results. Raise InexactError if a bot is random, or fails."""
    pairings, bots = [], bots or BotMoves(game, Settings())
    with bots.asking(specs), progress("Working out the odds", len(seatings)) as advance:
        for first, second in seatings:
            pairings.append(exact_odds(game, (specs[first], specs[second]), starts, max_plies, bots))
            advance(1)
    return pairings


def mean_score(
    game: Game,
    settings: Settings,
    specs: tuple[AgentSpec, AgentSpec],
    games: int = SCORE_GAMES,
    journal: Journal[GameRow] | None = None,
    bots: BotMoves | None = None,
) -> Score:
    """Return the first agent's score from the start: exact if possible, or from `games` in each seat.

    With `bots` it is exact for users' bots too, which are asked.
    """
    check_games(games)
    start, limit = game.start_clock(game.start()), ply_limit(game, None)
    if exact := bots is not None or not any(why_inexact(each, game) for each in specs):
        home, away = exact_pairings(game, specs, seatings_of(_MEETING), [start], limit, bots)
        pair = exact_pair(home, away)
    else:
        with open_pool(game, settings, specs) as pool:
            [played] = play_games(pool, [_MEETING], [str(start)] * games, MatchRules(limit), journal)
        home, away = (sampled_pairing(rows, games, drawn=False) for rows in played)
        pair = sampled_pair(played[0], played[1], drawn=False)
    return Score(
        score=pair.score,
        low=pair.low,
        high=pair.high,
        exact=exact,
        games=(home.games or 0) + (away.games or 0) or None,
        distinct_games=(home.distinct_games or 0) + (away.distinct_games or 0) or None,
        repeats=home.repeats or away.repeats,
        failures=home.failures.first + away.failures.second,
        versus_failures=home.failures.second + away.failures.first,
    )
