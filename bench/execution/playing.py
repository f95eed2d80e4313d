"""In a worker: the one way to ask an agent about positions, and the one loop that plays a game."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...agents.protocol import Agent, Reply, Status
from ...agents.seeding import digest
from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ...engine.position import Position, plies_left
from ...engine.validation.blame import blaming_rules
from .worker import WorkerState

# Giving up makes a rate a mere lower bound, so it comes late where failing is quick.
GIVE_UP_TIMEOUTS, GIVE_UP_FAILURES = 10, 50
DEFAULT_MAX_PLIES = 1000


@dataclass
class Streak:
    """An agent's failures running, and the rule for giving up on it."""

    most_failures: float = GIVE_UP_FAILURES
    failures: int = 0
    timeouts: int = 0
    last: Status = Status.OK

    def is_hopeless_after(self, status: Status) -> bool:
        self.last = status
        if status == Status.OK:
            self.failures = self.timeouts = 0
            return False
        self.failures += 1
        self.timeouts += status == Status.TIMEOUT
        return self.timeouts >= GIVE_UP_TIMEOUTS or self.failures >= self.most_failures

    def until_hopeless(self, steps: Iterable[Any]) -> Iterator[Any]:
        """Replies or games, each with a `status`, up to the one that we give up on."""
        for step in steps:
            yield step
            if self.is_hopeless_after(step.status):
                return


def ask(
    state: WorkerState,
    agent: int,
    texts: Sequence[str],
    streak: Streak | None = None,
    seeds: Sequence[int] | None = None,
) -> Iterator[Reply]:
    """An agent's reply to each position, each after a reset; with a `streak`, until that is hopeless.

    Unless `seeds` are given, each follows from the job's seed and the position. If the job asks that agent
    in batches, these positions are one.
    """
    seeds = seeds or [digest(state.settings.seed, text) for text in texts]
    asked = list(zip(map(state.game.read, texts), seeds, strict=True))
    player = state.agent(agent)
    replies = player.choose_together(asked) if agent in state.batching else player.choose_each(asked)
    with contextlib.closing(replies):  # pyright: ignore[reportArgumentType]
        yield from streak.until_hopeless(replies) if streak else replies


class PlayedGame(NamedTuple):
    line: list[Position]
    """From the first position to the last, which is unfinished after a failure or a cut-off."""
    moves: list[str]
    failure: Reply | None
    unproved: list[int]
    """For each seat, the moves made without a proof."""


class Player(NamedTuple):
    """As much of an agent as a game needs."""

    choose: Callable[[Position, int], Reply]
    reset: Callable[[], None] = lambda: None


def dead_end(position: Position) -> PlymarkError:
    return PlymarkError(
        f"The rules have a fault: {quoted(str(position))} has no moves and no outcome. "
        "`plymark verify` looks for the shortest line to it."
    )


def ply_limit(game: Game, given: int | None) -> int:
    """Where a game that will not end is stopped. Unless it is given, that is never before the game's cap."""
    if given is not None and given < 1:
        raise PlymarkError(f"--max-plies must be at least 1, not {given}.")
    return given or max(DEFAULT_MAX_PLIES, plies_left(game.start()) or 0)


class Fixture(NamedTuple):
    agents: Sequence[int]
    """By seat: the first has the side that opens the game."""
    start: Position
    seed_at: Callable[[int, Position], int]
    """Gets the plies played."""


def play_game(
    state: WorkerState,
    agents: Sequence[int],
    start: Position,
    seed_at: Callable[[int, Position], int],
    max_plies: float = math.inf,
) -> PlayedGame:
    """The arguments are those of a Fixture."""
    return play_between(state.game, state.players(agents), start, seed_at, max_plies)


def games_together(state: WorkerState, agents: Sequence[int]) -> int:
    """How many of their games go on at once. A bot that does not batch may keep the board of its one game."""
    others = [state.specs[agent] for agent in agents if agent not in state.batching]
    can_share = len(others) < len(agents) and not any(spec.is_bot for spec in others)
    return state.settings.batch if can_share else 1


def play_each(state: WorkerState, fixtures: Sequence[Fixture], max_plies: float) -> Iterator[PlayedGame]:
    """Games between the same agents, in either seating. Where they can, these share each call."""
    if len(fixtures) > 1:
        agents = fixtures[0].agents
        players = dict(zip(agents, state.players(agents), strict=True))
        if games_together(state, agents) > 1 and (
            played := _side_by_side(state, players, fixtures, max_plies)
        ):
            return iter(played)
    return (play_game(state, *fixture, max_plies) for fixture in fixtures)


def _side_by_side(
    state: WorkerState, players: Mapping[int, Agent], fixtures: Sequence[Fixture], max_plies: float
) -> list[PlayedGame] | None:
    """None after a late move: one game at a time, a bot that hangs is given up on far sooner."""
    games = [_Game(state.game, start, seed_at, max_plies) for _, start, seed_at in fixtures]
    while any(game.turn for game in games):
        for agent, player in players.items():
            pairs = zip(games, fixtures, strict=True)
            waiting = [
                (game, turn)
                for game, each in pairs
                if (turn := game.turn) and each.agents[turn.seat] == agent
            ]
            replies = player.choose_together([(turn.position, turn.seed) for _, turn in waiting])
            with contextlib.closing(replies):  # pyright: ignore[reportArgumentType]
                for (game, _), reply in zip(waiting, replies, strict=True):
                    if reply.status is Status.TIMEOUT:
                        return None
                    with game.blaming_rules():
                        game.take(reply)
    return [game.played for game in games]


def play_between(
    game: Game,
    players: Sequence[Agent | Player],
    start: Position,
    seed_at: Callable[[int, Position], int],
    max_plies: float,
) -> PlayedGame:
    for player in players:
        player.reset()
    going = _Game(game, start, seed_at, max_plies)
    with going.blaming_rules():
        while turn := going.turn:
            going.take(players[turn.seat].choose(turn.position, turn.seed))
    return going.played


class _Turn(NamedTuple):
    seat: int
    position: Position
    seed: int


class _Game:
    """A game that is going on. `turn` is None once it is over."""

    def __init__(
        self, game: Game, start: Position, seed_at: Callable[[int, Position], int], max_plies: float
    ) -> None:
        opening = game.start()
        self._opener, self._seed_at, self._max_plies = opening.player, seed_at, max_plies
        self.played = PlayedGame([start], [], None, [0, 0])
        origin = "" if start == opening else str(start)
        self.blaming_rules = functools.partial(blaming_rules, game, self.played.moves, origin)
        with self.blaming_rules():
            self.turn = self._turn_at(start)

    def take(self, reply: Reply) -> None:
        assert self.turn
        if reply.status != Status.OK:
            self.played, self.turn = self.played._replace(failure=reply), None
            return
        line, moves, _, unproved = self.played
        unproved[self.turn.seat] += reply.unproved
        moves.append(reply.move)
        line.append(position := self.turn.position.play(reply.move))
        self.turn = self._turn_at(position)

    def _turn_at(self, position: Position) -> _Turn | None:
        plies = len(self.played.moves)
        if position.outcome() is not None or plies >= self._max_plies:
            return None
        if not position.moves():
            raise dead_end(position)
        return _Turn(int(position.player != self._opener), position, self._seed_at(plies, position))
