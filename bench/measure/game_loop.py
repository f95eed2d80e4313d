"""Play games move by move in this process, one at a time or side by side."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...agents.protocol import Reply, Status
from ...agents.seeding import digest, move_seed
from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ...engine.lines import Line, line_to
from ...engine.position import Position, plies_left
from ...engine.validation.blame import blaming_rules
from ..execution.worker import WorkerState

DEFAULT_MAX_PLIES = 1000

Opponent = Callable[[int, Position], str | None]
"""Takes the plies played and the position, and returns a move. None or an illegal move stops the game."""
Script = Callable[[WorkerState], Opponent]
"""Makes an opponent in the worker that plays the game."""


class HandOver(NamedTuple):
    """Another agent of the pool, which moves for one seat in the positions where `applies` is true."""

    seat: int
    agent: int
    applies: Callable[[int, Position], bool]
    """Takes the plies played and the position."""


class Fixture(NamedTuple):
    """A game that is to be played."""

    seats: tuple[int | Script, int | Script]
    """Who plays each seat: an agent of the pool, or a script. Seat 0 has the side that opens the game."""
    start: str
    seed: int
    max_plies: int = DEFAULT_MAX_PLIES
    max_calls: float = math.inf
    """The game is also cut off when the agents would be called more often than this."""
    new_process: bool = False
    """Whether to start the agents again before this game."""
    number: int = 1
    may_be_last: bool = True
    """False for the first game of a pair, so that play never stops between the two."""
    hand_over: HandOver | None = None

    @property
    def agents(self) -> list[int]:
        return [player for player in self.seats if isinstance(player, int)]


def seated(agent: int, seat: int, opponent: int | Script) -> tuple[int | Script, int | Script]:
    """Return the `seats` of a fixture that has `agent` in `seat`."""
    return (opponent, agent) if seat else (agent, opponent)


def seat_to_move(game: Game, position: Position) -> int:
    return int(position.player != game.start().player)


def ply_limit(game: Game, given: int | None = None) -> int:
    """Return the ply at which to cut a game off. The default is never before the game's own move cap."""
    if given is not None and given < 1:
        raise PlymarkError(f"--max-plies must be at least 1, not {given}.")
    return given or max(DEFAULT_MAX_PLIES, plies_left(game.start()) or 0)


def dead_end(position: Position) -> PlymarkError:
    return PlymarkError(
        f"The rules have a fault: {quoted(str(position))} has no moves and no outcome. "
        "`plymark verify` looks for the shortest line to it."
    )


def random_opponent(seed: int) -> Opponent:
    def choose(plies: int, position: Position) -> str:
        moves = position.moves()
        return moves[digest("opponent", seed, plies) % len(moves)]

    return choose


class Turn(NamedTuple):
    seat: int
    agent: int
    position: Position
    reply: Reply


class PlayedGame:
    """A game, during play and after it."""

    def __init__(self, game: Game, fixture: Fixture) -> None:
        self.fixture, self._game, opening = fixture, game, game.start()
        start = game.start_clock(game.read(fixture.start))
        self.positions = [start]
        """The last is unfinished after a failure or a cut-off."""
        self.moves: list[str] = []
        self.turns: list[Turn] = []
        """Every call to an agent. Only the last can be a failure."""
        self.failure: Reply | None = None
        self.seat = 0
        """The seat to move in the last position."""
        self._opener = opening.player
        origin = "" if start == opening else str(start)
        self.blaming_rules = functools.partial(blaming_rules, game, self.moves, origin)
        with self.blaming_rules():
            self.is_over = self._ends_at(start)

    @functools.cached_property
    def _opening(self) -> Line | None:
        return line_to(self._game, self._game.read(self.fixture.start))

    def line(self) -> Line | None:
        """Return the moves from the game's own start, if those before the opening are known."""
        return None if self._opening is None else (*self._opening, *self.moves)

    def question(self) -> tuple[Position, int]:
        """Return the position to move in, and the seed for that move."""
        position = self.positions[-1]
        return position, move_seed(self.fixture.seed, len(self.moves), position)

    def take(self, agent: int, reply: Reply) -> None:
        self.turns.append(Turn(self.seat, agent, self.positions[-1], reply))
        if reply.status is Status.OK:
            self.play(reply.move)
        else:
            self.failure, self.is_over = reply, True

    def play(self, move: str) -> None:
        self.moves.append(move)
        self.positions.append(self.positions[-1].play(move))
        self.is_over = self._ends_at(self.positions[-1])

    def _ends_at(self, position: Position) -> bool:
        fixture = self.fixture
        self.seat = int(position.player != self._opener)
        if position.outcome() is not None or len(self.moves) >= fixture.max_plies:
            return True
        if not position.moves():
            raise dead_end(position)
        return len(self.turns) >= fixture.max_calls and isinstance(fixture.seats[self.seat], int)


def play_game(
    state: WorkerState, fixture: Fixture, seed_at: Callable[[int, Position], int] | None = None
) -> PlayedGame:
    """Play one game. `seed_at` replaces the usual seed of each move, given the plies played."""
    if fixture.new_process:
        state.close()
    other = fixture.hand_over
    numbers = [*fixture.agents, other.agent] if other else fixture.agents
    agents = state.players(numbers)
    for agent in agents:
        agent.reset()
    scripts = {seat: each(state) for seat, each in enumerate(fixture.seats) if not isinstance(each, int)}
    game = PlayedGame(state.game, fixture)
    with game.blaming_rules():
        while not game.is_over:
            position, plies = game.positions[-1], len(game.moves)
            if script := scripts.get(game.seat):
                if (move := script(plies, position)) is None or move not in position.moves():
                    break
                game.play(move)
                continue
            is_handed_over = other and other.seat == game.seat and other.applies(plies, position)
            at = -1 if is_handed_over else 0 if scripts else game.seat
            seed = seed_at(plies, position) if seed_at else move_seed(fixture.seed, plies, position)
            line = game.line() if state.specs[numbers[at]].is_bot else None
            game.take(numbers[at], agents[at].choose(position, seed, line))
    return game


def games_at_once(state: WorkerState, fixture: Fixture) -> int:
    """Return how many games between these players can be played side by side.

    Only a bot that batches gains by it. A user's bot that does not may keep the board of its one game.
    """
    agents = fixture.agents
    others = [state.specs[agent] for agent in agents if agent not in state.batching]
    can_share = len(others) < len(agents) == 2 and not any(spec.is_bot for spec in others)
    return (state.concurrency or state.batch) if can_share and not fixture.hand_over else 1


def play_each(state: WorkerState, fixtures: Sequence[Fixture]) -> Iterator[PlayedGame]:
    """Play games between the same two players, in either seating. Where they can, the games share calls."""
    if len(fixtures) > 1:
        state.players(fixtures[0].agents)  # Whether an agent batches is known only once it has started.
        if games_at_once(state, fixtures[0]) > 1 and (games := _side_by_side(state, fixtures)):
            return iter(games)
    return (play_game(state, fixture) for fixture in fixtures)


def _side_by_side(state: WorkerState, fixtures: Sequence[Fixture]) -> list[PlayedGame] | None:
    """Return None after a timeout: a bot that hangs is given up on far sooner one game at a time."""
    players = dict(zip(fixtures[0].agents, state.players(fixtures[0].agents), strict=True))
    games = [PlayedGame(state.game, fixture) for fixture in fixtures]
    while not all(game.is_over for game in games):
        for agent, player in players.items():
            waiting = [game for game in games if not game.is_over and game.fixture.seats[game.seat] == agent]
            with contextlib.closing(player.choose_together([game.question() for game in waiting])) as replies:
                for game, reply in zip(waiting, replies, strict=True):
                    if reply.status is Status.TIMEOUT and not state.concurrency:
                        return None
                    with game.blaming_rules():
                        game.take(agent, reply)
    return games
