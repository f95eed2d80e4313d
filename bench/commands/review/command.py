"""Runs a review: reads the games, grades their moves and stores the results."""

import collections
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Unpack

from ....engine.errors import PlymarkError, unknown
from ....engine.game import Game
from ...inputs.records.record import COLOURS, name_key, player_name
from ...job import JobOptions, command, open_job
from ...settings import StrPath
from .collection import Collection, collect
from .grades import graded_game, with_better_moves
from .results import (
    SHOWN_GAMES,
    GameReview,
    Review,
    ReviewManifest,
    Trap,
    load_review,
    shown_games,
    store_games,
)
from .stand_in import fit_stand_in, fitted_plies, search_specs
from .summary import player_review, player_reviews, traps
from .truth import Truth

EVERYONE = "everyone"


@command
def review(
    game: str | Game | type,
    files: StrPath | Iterable[StrPath],
    *,
    fit: bool = False,
    players: str | Sequence[str] | None = None,
    first: str | None = None,
    **options: Unpack[JobOptions],
) -> Review:
    """Find every mistake in the games of some files, each player's rates, and with `fit` a stand-in.

    The arguments are the options of `plymark review`. `players` are those to fit; by default, all. `first` is
    `"black"` or `"white"`, for files that name players by colour. Nothing is stored without `out`, and no
    `plymark.toml` is read without `config`.
    """
    paths = [Path(each) for each in ([files] if isinstance(files, str | os.PathLike) else files)]
    players = list(map(player_name, [players] if isinstance(players, str) else players or ()))
    if not paths:
        raise PlymarkError("There is nothing to review: give a file of games.")
    if players and not fit:
        raise PlymarkError("--player says whose moves to fit, so it needs --fit.")
    if first is not None and (first := str(first).lower()) not in COLOURS:
        raise unknown("colour for --first:", first, COLOURS)
    with open_job(game, options) as job:
        game = job.game
        # A file that is given twice would narrow the intervals for nothing.
        collection = collect(game, list({path.resolve(): path for path in paths}.values()), first)
        plies = fitted_plies(collection, players, job.settings.seed) if fit else []
        request = {"files": collection.digest(), "fit": fit, "player": sorted(players)}
        with job.folder(ReviewManifest, [], request=request) as folder:
            if folder.path and folder.manifest.complete:
                return load_review(folder.path)
            with job.pool(search_specs(game) if fit else ()) as pool:
                folder.save()
                truth = Truth(pool, folder, collection)
                truth.prove_games()
                truth.find_blunders()
                graded = [graded_game(truth, number) for number in range(len(collection.games))]
                games = with_better_moves(truth, [each for each, _ in graded])
                moves = [move for _, own in graded for move in own]
                found = {
                    "positions": truth.asked,
                    "overall": player_review(truth, EVERYONE, len(graded), moves),
                    "players": player_reviews(truth, moves),
                    "traps": (worst := traps(truth, moves)),
                    "diagrams": _diagrams(game, worst, games),
                }
                if fit:
                    found["fit"] = fit_stand_in(truth, [graded[number][1][ply - 1] for number, ply in plies])
            if folder.path:
                store_games(folder.path, games)
            notices = list(_notices(collection))
            folder.save(complete=True, games=len(games), skipped=collection.skipped, notices=notices, **found)
    return Review(folder.manifest, folder.path, games)


def _diagrams(game: Game, worst: Sequence[Trap], games: Sequence[GameReview]) -> dict[str, str]:
    """Draw the boards that a report shows, since a report runs no user's code."""
    if game.draw:
        return {}
    shown = [*worst, *(each for shown in shown_games(games, SHOWN_GAMES) for each in shown.mistakes)]
    return {each.position: game.diagram(game.read(each.position)) for each in shown}


def _notices(collection: Collection) -> Iterator[str]:
    yield from dict.fromkeys(each.record.notice for each in collection.games if each.record.notice)
    spellings = collections.defaultdict(list)
    for name in dict.fromkeys(name for each in collection.games for name in each.players):
        spellings[name_key(name)].append(name)
    if alike := next((names for names in spellings.values() if len(names) > 1), None):
        yield f"Names that differ only in spelling count as different players: {' and '.join(alike[:3])}."
    told = [each for each in collection.games if each.ending and each.record.result]
    if other := [each.record.source for each in told if each.ending != each.record.result]:
        yield (
            f"In {len(other):,} of {len(told):,} finished games the record gives another result than the "
            f"rules, which are followed. The first is {other[0]}."
        )
