"""Choose the positions where the games of a match begin."""

import itertools
from dataclasses import dataclass, replace

from ...agents.seeding import digest
from ...agents.tactics import wins_at_once
from ...engine.errors import PlymarkError
from ...engine.feedback import log, progress
from ...engine.game import Game
from ...engine.position import Position, identity
from ..inputs.positions import distinct_live, in_words, listed_positions
from .balance import Balance
from .request import Positions, count_file_or_list

MAX_OPENINGS = 100_000

_FEWEST_PLIES = 2
_MOST_PLIES = 60
# Random openings get a ply longer once this many draws in a row were repeats.
_BARREN_DRAWS = 30
# Or once this many in a row were won; ten times as many, at a length that has given a balanced one.
_DECIDED_DRAWS = 50
# Each balanced opening may take a dozen proofs, and all are found before the first game.
_MOST_PROVED = 500


@dataclass(frozen=True)
class Openings:
    positions: list[Position]
    """They are distinct and unfinished, and their clocks are running."""
    drawn: bool = False
    """Whether they are a random sample, which another seed would change."""

    def cycled(self, games: int) -> list[str]:
        """Return the opening of each of this many games."""
        return list(itertools.islice(itertools.cycle(map(str, self.positions)), games))


def build_openings(
    game: Game, openings: Positions | None, seed: int, balance: Balance | None = None
) -> Openings:
    """Return the openings that were asked for, or the start if `openings` is None."""
    if openings is None:
        return Openings([game.start_clock(game.start())])
    asked = count_file_or_list(openings, "--openings", MAX_OPENINGS, "or a file")
    if isinstance(asked, int):
        found = _random_openings(game, asked, seed, balance)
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
        found = _random_openings(game, min(games, _MOST_PROVED if balance else MAX_OPENINGS), seed, balance)
    else:
        found = build_openings(game, openings, seed, balance)
    return replace(found, positions=sorted(found.positions, key=lambda each: digest("order", seed, each)))


def random_line(game: Game, seed: int, plies: int) -> list[Position]:
    """Return the start, and the position after each of up to `plies` random moves."""
    line = [game.start()]
    while len(line) <= plies and (moves := line[-1].moves()):
        line.append(line[-1].play(moves[digest(seed, len(line)) % len(moves)]))
    return line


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


def _random_openings(game: Game, count: int, seed: int, balance: Balance | None) -> Openings:
    """Draw openings of as few random moves as give enough of them, and none with a win in one."""
    found, seen, draws = [], set(), itertools.count()
    with progress("Finding openings", count) as advance:
        for plies in range(_FEWEST_PLIES, _MOST_PLIES):
            barren, patience = 0, _DECIDED_DRAWS
            while len(found) < count and barren < _BARREN_DRAWS and patience:
                position = random_line(game, digest("opening", seed, next(draws)), plies)[-1]
                barren += 1
                if identity(position) in seen or not _is_open(game, position):
                    continue
                seen.add(identity(position))
                barren, patience = 0, patience - 1
                opening = game.start_clock(position)
                if not balance or balance.admits(opening):
                    found.append(opening)
                    patience = 10 * _DECIDED_DRAWS
                    advance(1)
    if seen and not found:
        raise PlymarkError(
            f"Every opening of {game.name} that was tried is won for one side. Leave out --balanced."
        )
    if not found:
        raise PlymarkError(f"Games of {game.name} are too short for random openings. Give a file of them.")
    # Fewer than were asked for are about all that the game has, and so no sample.
    return Openings(found, drawn=len(found) == count)


def _is_open(game: Game, position: Position) -> bool:
    moves = position.moves()
    return bool(moves) and not any(wins_at_once(position, move) for move in moves)
