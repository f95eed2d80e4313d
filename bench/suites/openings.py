"""Choose the positions where the games of a match begin."""

from ...engine.errors import PlymarkError
from ...engine.feedback import log, progress
from ...engine.game import Game
from ...engine.position import Position
from ..inputs.positions import distinct_live, in_words, listed_positions
from ..measure.balance import Balance
from ..measure.random_openings import Openings, random_openings
from .request import Positions, count_file_or_list

MAX_OPENINGS = 100_000

# Each balanced opening may take a dozen proofs, and all are found before the first game.
_MOST_PROVED = 500


def build_openings(
    game: Game, openings: Positions | None, seed: int, balance: Balance | None = None
) -> Openings:
    """Return the openings that were asked for, or the start if `openings` is None."""
    if openings is None:
        return Openings([game.start_clock(game.start())])
    asked = count_file_or_list(openings, "--openings", MAX_OPENINGS, "or a file")
    if isinstance(asked, int):
        found = random_openings(game, asked, seed, balance)
        if not found.drawn:
            log.warning(f"Found only {len(found.positions):,} openings, not {asked:,}.")
        return found
    live, left_out = distinct_live([game.start_clock(each) for each in listed_positions(asked, game)])
    if not live:
        raise PlymarkError("There is no opening to play from: give an unfinished position.")
    if len(live) > MAX_OPENINGS:
        raise PlymarkError(f"There are {len(live):,} openings, and the limit is {MAX_OPENINGS:,}.")
    if counts := in_words(left_out):
        log.warning(f"Openings left out: {counts}.")
    return Openings(_balanced(live, balance) if balance else live)


def sprt_openings(
    game: Game, openings: Positions | None, games: int, seed: int, balance: Balance | None = None
) -> Openings:
    """Return openings in random order, since a test may stop at any. None draws one for each pair."""
    if openings is None:
        found = random_openings(game, min(games, _MOST_PROVED if balance else MAX_OPENINGS), seed, balance)
    else:
        found = build_openings(game, openings, seed, balance)
    return found.shuffled(seed)


def _balanced(listed: list[Position], balance: Balance) -> list[Position]:
    kept = []
    with progress("Proving openings", len(listed)) as advance:
        for opening in listed:
            if balance.admits(opening):
                kept.append(opening)
            advance(1)
    if not kept:
        raise PlymarkError("Every opening is won for one side, so --balanced leaves none. Give others.")
    if decided := len(listed) - len(kept):
        log.info(f"Left out {decided:,} of {len(listed):,} openings, which are won for one side.")
    return kept
