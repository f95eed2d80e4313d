"""Run the sequential test of `match --sprt` between two agents, for `check`."""

from ....agents.specs.spec import AgentSpec
from ....engine.game import Game
from ...execution.pool import open_pool
from ...measure.game_loop import ply_limit
from ...measure.games import GameRow
from ...measure.matches.meetings import MatchRules, check_games, play_games
from ...settings import Settings
from ...statistics.sprt import SPRT_GAMES, Hypotheses, SequentialTest, Sprt
from ...storage.journal import Journal
from ...suites.openings import sprt_openings


def sprt_between(
    game: Game,
    settings: Settings,
    specs: tuple[AgentSpec, AgentSpec],
    elo0: float,
    elo1: float,
    games: int = SPRT_GAMES,
    journal: Journal[GameRow] | None = None,
) -> Sprt:
    """Test from random openings whether the first agent leads by `elo0` or by `elo1`.

    `games` is the most in each seat.
    """
    check_games(games)
    hypotheses, openings = Hypotheses(elo0, elo1), sprt_openings(game, None, games, settings.seed)
    test, rules = SequentialTest(hypotheses, openings.drawn), MatchRules(ply_limit(game, None))
    with open_pool(game, settings, specs) as pool:
        play_games(pool, [(0, 1)], openings.cycled(games), rules, journal, [test.is_over_after])
    return test.result()
