"""Draw random positions for games to begin at."""

import itertools
from dataclasses import dataclass, replace

from ...agents.seeding import digest
from ...agents.tactics import wins_at_once
from ...engine.errors import PlymarkError
from ...engine.feedback import progress
from ...engine.game import Game
from ...engine.position import Position, identity
from .balance import Balance

_FEWEST_PLIES = 2
_MOST_PLIES = 60
# Random openings get a ply longer once this many draws in a row were repeats.
_BARREN_DRAWS = 30
# Or once this many in a row were won; ten times as many, at a length that has given a balanced one.
_DECIDED_DRAWS = 50


@dataclass(frozen=True)
class Openings:
    positions: list[Position]
    """They are distinct and unfinished, and their clocks are running."""
    drawn: bool = False
    """Whether they are a random sample, which another seed would change."""

    def cycled(self, games: int) -> list[str]:
        """Return the opening of each of this many games."""
        return list(itertools.islice(itertools.cycle(map(str, self.positions)), games))

    def shuffled(self, seed: int) -> "Openings":
        return replace(self, positions=sorted(self.positions, key=lambda each: digest("order", seed, each)))


def random_line(game: Game, seed: int, plies: int) -> list[Position]:
    """Return the start, and the position after each of up to `plies` random moves."""
    line = [game.start()]
    while len(line) <= plies and (moves := line[-1].moves()):
        line.append(line[-1].play(moves[digest(seed, len(line)) % len(moves)]))
    return line


def random_openings(game: Game, count: int, seed: int, balance: Balance | None = None) -> Openings:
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
