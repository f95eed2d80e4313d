"""Run a match, from its arguments to its results."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple, Unpack

from ....agents.bots.calls import current_calls
from ....agents.registry import Agents
from ....agents.seeding import digest
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError
from ....engine.feedback import log
from ....engine.game import Game
from ...config import Config
from ...execution.pool import Pool
from ...job import CountedOptions, command, open_job
from ...measure.answers import Answer
from ...measure.balance import Balance
from ...measure.game_loop import ply_limit
from ...measure.games import GameRow
from ...measure.matches.bot_moves import BotMoves, check_askable
from ...measure.matches.folder import ANSWER_COLUMNS, ANSWERS, GAME_COLUMNS, GAMES, MatchManifest
from ...measure.matches.meetings import MatchRules, Meeting, check_games, play_games, seatings_of
from ...measure.matches.pairings import Pair, Pairing, exact_pair, sampled_pair, sampled_pairing, standings
from ...measure.matches.scores import exact_pairings
from ...measure.random_openings import Openings
from ...settings import Settings
from ...statistics.ratings import Ratings, exact_ratings, sampled_ratings
from ...statistics.sprt import SPRT_GAMES, Hypotheses, SequentialTest, read_hypotheses
from ...storage.folder import Folder
from ...storage.journal import Journal, JournalOfRounds
from ...suites.openings import MAX_OPENINGS, build_openings, sprt_openings
from ...suites.request import Positions
from .results import Match, load_match

DEFAULT_GAMES = 100
MAX_ENTRANTS = 64


@command
def match(
    game: str | Game | type,
    agents: Agents = None,
    *,
    games: int | None = None,
    exact: bool = False,
    openings: Positions | None = None,
    balanced: bool = False,
    sprt: str | Sequence[float] | None = None,
    gauntlet: bool = False,
    review: bool = True,
    max_plies: int | None = None,
    batch: int | None = None,
    in_process: bool | None = None,
    calls: int | None = None,
    **options: Unpack[CountedOptions],
) -> Match:
    """Play whole games between agents, each pair in both seatings.

    The arguments are the options of `plymark match`, and `agents` and `in_process` are as for `run`. An agent
    that is listed twice plays itself. Nothing is stored without `out`, and no `plymark.toml` is read without
    `config`.
    """
    if games is not None:
        check_games(games)
    hypotheses = None if sprt is None else read_hypotheses(sprt)
    if exact and (other := "--games" if games else "--sprt" if hypotheses else None):
        raise PlymarkError(f"--exact plays no games, so it cannot go with {other}. Leave one out.")
    current_calls().restrict(limit=calls)
    with open_job(game, options) as job:
        specs, meetings = _entrants(job.config, agents, gauntlet)
        if not exact:
            job, specs = job.in_batches(specs, batch, in_process)
        game, settings = job.game, job.settings
        limit = ply_limit(game, max_plies)
        for spec in specs if exact else ():
            check_askable(spec, game)
        if hypotheses and any(first == second for first, second in meetings):
            raise PlymarkError(
                "--sprt compares two agents. To test one against itself, give it two names: a=SPEC b=SPEC."
            )
        balance = Balance(game, settings.budget) if balanced else None
        if hypotheses:
            games = games or SPRT_GAMES
            starts = sprt_openings(game, openings, games, settings.seed, balance)
        else:
            if balanced and openings is None:
                openings = min(games or DEFAULT_GAMES, MAX_OPENINGS)
            starts = build_openings(game, openings, settings.seed, balance)
            count = len(starts.positions)
            games = count * _whole_rounds(games or (DEFAULT_GAMES if openings is None else count), count)
        texts = [str(start) for start in starts.positions]
        request = {
            "exact": exact,
            "sprt": hypotheses and list(astuple(hypotheses)),
            "gauntlet": gauntlet,
            "balanced": balanced,
            "games": games,
            "openings": f"{len(texts)} with the digest {digest(starts.drawn, *texts) >> 64:016x}",
            "review": review,
            "batch": batch and int(batch),
            "max_plies": limit,
            "seatings": f"{len(meetings)} with the digest {digest(meetings) >> 64:016x}",
        }
        terms = {
            "exact": exact,
            "max_plies": limit,
            "openings": None if openings is None and not hypotheses else texts[:games],
            "random_openings": starts.drawn,
            "balanced": balanced,
            "unproved_openings": balance.unproved if balance else 0,
        }
        with job.folder(
            MatchManifest, specs, request=request, **terms, pairings=[], pairs=[], standings=[]
        ) as folder:
            if folder.path and folder.manifest.complete:
                return load_match(folder.path)
            if exact:
                found = _exact_results(game, settings, specs, meetings, starts, limit, folder)
            else:
                with job.pool(specs) as pool:
                    folder.save()
                    rules = MatchRules(limit, review)
                    journal = folder.path and Journal(folder.path / GAMES, GameRow, GAME_COLUMNS)
                    found = _sampled_results(pool, meetings, starts, games, rules, hypotheses, journal)
            ratings, first_move = found.ratings or ([], None)
            manifest = folder.save(
                complete=True,
                pairings=found.pairings,
                pairs=found.pairs,
                standings=standings([spec.label for spec in specs], found.pairs),
                ratings=ratings,
                first_move=first_move,
            )
    return Match(manifest, folder.path, found.rows)


class _Found(NamedTuple):
    pairings: list[Pairing]
    pairs: list[Pair]
    ratings: Ratings | None
    rows: list[GameRow]


def _exact_results(
    game: Game,
    settings: Settings,
    specs: list[AgentSpec],
    meetings: list[Meeting],
    starts: Openings,
    max_plies: int,
    folder: Folder[MatchManifest],
) -> _Found:
    def journal() -> Journal[Answer] | None:
        folder.save()  # Only now, so that a bot that is refused leaves the folder free.
        return folder.path and JournalOfRounds(folder.path / ANSWERS, Answer, ANSWER_COLUMNS)

    bots = BotMoves(game, settings, journal)
    seatings = [seating for meeting in meetings for seating in seatings_of(meeting)]
    pairings = exact_pairings(game, specs, seatings, starts.positions, max_plies, bots)
    seated = dict(zip(seatings, pairings, strict=True))
    pairs = [exact_pair(seated[a, b], seated[b, a]) for a, b in meetings if a != b]
    labels = [spec.label for spec in specs]
    scores = {(each.first, each.second): each.first_win_rate + each.draw_rate / 2 for each in pairings}
    return _Found(pairings, pairs, exact_ratings(labels, scores) if len(labels) > 2 else None, [])


def _sampled_results(
    pool: Pool,
    meetings: list[Meeting],
    starts: Openings,
    games: int,
    rules: MatchRules,
    hypotheses: Hypotheses | None,
    journal: Journal[GameRow] | None,
) -> _Found:
    tests = [SequentialTest(hypotheses, starts.drawn) for _ in meetings] if hypotheses else []
    stops = [test.is_over_after for test in tests]
    played = play_games(pool, meetings, starts.cycled(games), rules, journal, stops)
    pairings, pairs, rows = [], [], []
    for seated, sprt in itertools.zip_longest(played, [test.result() for test in tests]):
        rows += itertools.chain.from_iterable(zip(*seated, strict=True))
        wanted = len(seated[0]) if sprt and (sprt.verdict != "open" or sprt.exhausted) else games
        pairings += [sampled_pairing(each, wanted, starts.drawn) for each in seated]
        if len(seated) == 2:
            pairs.append(sampled_pair(seated[0], seated[1], starts.drawn, sprt))
    labels, seatings = [spec.label for spec in pool.specs], list(itertools.chain.from_iterable(played))
    return _Found(
        pairings, pairs, sampled_ratings(labels, seatings, starts.drawn) if len(labels) > 2 else None, rows
    )


def _entrants(file: Config, agents: Agents, gauntlet: bool) -> tuple[list[AgentSpec], list[Meeting]]:
    specs = file.agents(agents, list(file.game.presets))
    if len(specs) > MAX_ENTRANTS:
        raise PlymarkError(f"A match takes at most {MAX_ENTRANTS} agents, not {len(specs)}.")
    listed = specs
    if isinstance(agents, list | tuple):
        listed = [spec for entry in agents for spec in file.agents([entry])]
    places = [specs.index(spec) for spec in listed]
    pairs = itertools.product(places[:1], places[1:]) if gauntlet else itertools.combinations(places, 2)
    if not (meetings := list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))):
        raise PlymarkError(f"A match needs two agents. To have {specs[0].label} play itself, name it twice.")
    return specs, meetings


def _whole_rounds(games: int, openings: int) -> int:
    rounds = -(-games // openings)
    if (rounded := rounds * openings) != games:
        log.info(f"Playing {rounded:,} games in each seating, so that all {openings:,} openings count alike.")
    return rounds
