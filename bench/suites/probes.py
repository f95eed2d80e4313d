"""Probes: positions chosen to break a bot, not to rate it. They need no oracle and no move table."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ...agents.tactics import loses_at_once, sound_moves, wins_at_once
from ...engine.game import Game
from ...engine.position import Position, plies_left
from ..measure.truth import has_rules_in_node
from .board_features import Feature, empty_mark, line_features, marks, side_and_stage


class ProbeKind(StrEnum):
    START = "start"
    OPENING = "opening"
    WIN_IN_ONE = "win_in_one"
    BLOCK = "block"
    """No move wins at once, and some but not all lose within two plies."""
    LOST = "lost"
    """Every move loses within two plies."""
    ONE_MOVE = "one_move"
    LAST_CELLS = "last_cells"
    NEAR_CAP = "near_cap"
    PASS_OR_EXTRA_TURN = "pass_or_extra_turn"


@dataclass(frozen=True)
class Probe:
    position: str
    kind: ProbeKind
    """What it was chosen for."""
    player: int
    plies: int
    line: tuple[str, ...]
    """The moves from the start."""
    sound: tuple[str, ...]
    """The moves that are no blunder."""
    moves: tuple[str, ...]
    kinds: frozenset[ProbeKind]
    """Every kind that it is of: the last cells may also be lost, or hold a win in one."""
    features: tuple[Feature, ...]
    """`side`, `stage`, `move` (the only sound one), and the deciding line's `direction` and each `edge`."""


_SHARES = {
    ProbeKind.OPENING: 0.07,
    ProbeKind.WIN_IN_ONE: 0.35,
    ProbeKind.BLOCK: 0.33,
    ProbeKind.LOST: 0.08,
    ProbeKind.ONE_MOVE: 0.03,
    ProbeKind.LAST_CELLS: 0.06,
    ProbeKind.NEAR_CAP: 0.04,
    ProbeKind.PASS_OR_EXTRA_TURN: 0.04,
}
_OPENING_PLIES = 4
_CAP_PLIES = 3
_LONGEST_GAME_PLIES = 400
_MAX_MOVES_TAKEN_BACK = 20
# Work is counted in moves played, never timed, so that probes repeat. These are for each probe asked for.
_SEARCH_STEPS = 200
_JUDGING_STEPS = 800
_CANDIDATES = 3
# Rules in another language answer through a pipe, and get this many times fewer steps.
_PIPE_COST = 10


def build_probes(game: Game, seed: int = 0, count: int = 600) -> list[Probe]:
    """Return at most `count` distinct live positions, shortest lines first. A seed always gives the same.

    There are fewer where a game lacks some kind, or has so many moves that judging a position is dear.
    """
    scale = count / (_PIPE_COST if has_rules_in_node(game) else 1)
    search = _Search(game, random.Random(seed))
    search.run(_SEARCH_STEPS * scale, _CANDIDATES * count)
    queues = {kind: _spread(search.found[kind].values()) for kind in _SHARES}
    start = search.start
    probes = {start.position: search.probe(start, ProbeKind.START)} if start.position.moves() else {}
    taken, steps = Counter[ProbeKind](), 0
    while queues and len(probes) < count and steps < _JUDGING_STEPS * scale:
        kind = min(queues, key=lambda kind: taken[kind] / _SHARES[kind])
        # A kind that is short gives its room to the others, but none grows past twice its share.
        if taken[kind] >= 2 * _SHARES[kind] * count or (found := next(queues[kind], None)) is None:
            del queues[kind]
        elif found.position not in probes:
            probe = search.probe(found, kind)
            steps += len(probe.moves) ** (1 if ProbeKind.WIN_IN_ONE in probe.kinds else 2)
            if kind in probe.kinds:
                probes[found.position] = probe
                taken[kind] += 1
    return sorted(probes.values(), key=lambda probe: probe.plies)


@dataclass(frozen=True)
class _Candidate:
    position: Position
    line: tuple[str, ...] = ()
    features: frozenset[Feature] = frozenset()

    def after(self, move: str) -> "_Candidate":
        return _Candidate(self.position.play(move), (*self.line, move))


class _Search:
    """Plays seeded games, and keeps the positions that may be probes of each kind."""

    def __init__(self, game: Game, rng: random.Random) -> None:
        self._game, self._rng, self._steps = game, rng, 0
        self.start = _Candidate(game.start())
        self.found: dict[ProbeKind, dict[Position, _Candidate]] = defaultdict(dict)
        self._empty = empty_mark(game)

    def run(self, steps: float, enough: int) -> None:
        """Give each sort of playout its share of the steps. A sort stops early once it finds nothing new."""
        sorts = ((self._guarded_playout, 0.6), (self._long_playout, 0.15), (self._random_playout, 0.25))
        for playout, share in sorts:
            limit, barren, before = self._steps + share * steps, 0, self._size()
            while (
                self._steps < limit and barren < 30 and (size := self._size()) < before + share * enough * 2
            ):
                playout(limit)
                barren = 0 if self._size() > size else barren + 1

    def probe(self, found: _Candidate, kind: ProbeKind) -> Probe:
        position = found.position
        moves, sound = tuple(position.moves()), tuple(sound_moves(position))
        kinds = self._plain_kinds(found)
        if wins_at_once(position, sound[0]):
            kinds.add(ProbeKind.WIN_IN_ONE)
        elif len(sound) < len(moves):
            kinds.add(ProbeKind.BLOCK)
        elif loses_at_once(position, sound[0]):
            kinds.add(ProbeKind.LOST)
        features = {feature for feature in found.features if feature[0] in ("direction", "edge")}
        features |= side_and_stage(self._game, position)
        if len(sound) == 1 < len(moves):
            features.add(("move", sound[0]))
        return Probe(
            position=str(position),
            kind=kind,
            player=position.player,
            plies=len(found.line),
            line=found.line,
            sound=sound,
            moves=moves,
            kinds=frozenset(kinds),
            features=tuple(sorted(features)),
        )

    def _guarded_playout(self, limit: float) -> None:
        """Play without allowing a win in one. Each move taken back for that shows a win and a block."""
        at = self.start
        while len(at.line) < _LONGEST_GAME_PLIES and self._steps < limit:
            untried, threat = self._shuffled(at.position), None
            while untried:
                following = at.after(move := untried.pop())
                replies = following.position.moves()
                self._steps += 1 + len(replies)
                wins = _wins(following.position)
                if replies and not wins:
                    break
                if threat is None:
                    threat = self._note_win(following, wins) if wins else set()
                # The cell that wins is most often the one that blocks.
                untried.sort(key=wins.__contains__)
            else:
                self._note(ProbeKind.LOST, at)
                return
            if threat is not None:
                self._note(ProbeKind.BLOCK, at, {*threat, ("move", move)})
            at = following
            if len(at.line) <= _OPENING_PLIES:
                self._note(ProbeKind.OPENING, at, {("plies", str(len(at.line)))})

    def _long_playout(self, limit: float) -> None:
        """Play without ending the game if possible, so that the board fills or the cap is reached."""
        path, longest, retreats = [self.start], [self.start], 0
        while len(path) < _LONGEST_GAME_PLIES and self._steps < limit:
            for move in self._shuffled(path[-1].position):
                self._steps += 2
                if (following := path[-1].after(move)).position.outcome() is None:
                    path.append(following)
                    break
            else:
                longest = max(longest, path, key=len)
                if (retreats := retreats + 1) > _MAX_MOVES_TAKEN_BACK or len(path[-1].position.moves()) < 2:
                    break
                path = longest[: max(1, len(longest) - self._rng.randint(1, 12))]
        self._note_path(max(longest, path, key=len))

    def _random_playout(self, limit: float) -> None:
        """Play a random game, which works even with too many moves to guard against, and shorten its win."""
        path = [self.start]
        while (moves := path[-1].position.moves()) and len(path) < _LONGEST_GAME_PLIES:
            path.append(path[-1].after(self._rng.choice(moves)))
        self._steps += 2 * len(path)
        if moves or len(path) < 3:
            return
        last = path[-2].position
        self._steps += len(last.moves())
        if not (wins := _wins(last)):
            return
        shortest = self._shortened(path[:-1], wins[0], limit)
        self._steps += len(shortest[-1].position.moves())
        threat = self._note_win(shortest[-1], _wins(shortest[-1].position))
        if len(shortest) > 1:
            self._note(ProbeKind.BLOCK, shortest[-2], threat)

    def _shortened(self, path: list[_Candidate], win: str, limit: float) -> list[_Candidate]:
        """Return the path without each pair of moves that its final win does not need."""
        for cut in range(len(path) - 3, -1, -2):
            if self._steps >= limit:
                break
            shorter = path[: cut + 1]
            for move in path[-1].line[cut + 2 :]:
                self._steps += 2
                if move not in shorter[-1].position.moves():
                    break
                shorter.append(shorter[-1].after(move))
            else:
                if win in (end := shorter[-1].position).moves() and wins_at_once(end, win):
                    path = shorter
        return path

    def _note_path(self, path: list[_Candidate]) -> None:
        self._steps += len(path)
        for at, following in zip(path, [*path[1:], None], strict=True):
            if following is not None and following.position.player == at.position.player:
                self._note(ProbeKind.PASS_OR_EXTRA_TURN, at)
                self._note(ProbeKind.PASS_OR_EXTRA_TURN, following)
            if len(moves := at.position.moves()) == 1:
                self._note(ProbeKind.ONE_MOVE, at)
            if any(map(is_pass, moves)):
                self._note(ProbeKind.PASS_OR_EXTRA_TURN, at)
            if 0 < len(at.line) <= _OPENING_PLIES:
                self._note(ProbeKind.OPENING, at, {("plies", str(len(at.line)))})
        for at in path[-2 * _CAP_PLIES :]:
            if self._is_nearly_full(at.position):
                self._note(ProbeKind.LAST_CELLS, at, {("plies", str(len(at.line)))})
            if _is_near_cap(at.position):
                self._note(ProbeKind.NEAR_CAP, at, {("plies", str(len(at.line)))})

    def _note_win(self, at: _Candidate, wins: list[str]) -> set[Feature]:
        """Record a win, and return the features that all its lines share, since any one line is enough."""
        lines = (line_features(self._game, at.position, at.position.play(move)) for move in wins[:4])
        shared = set.intersection(*lines) if len(wins) <= 4 else set()
        self._steps += 5 * len(wins[:4])
        self._note(ProbeKind.WIN_IN_ONE, at, shared | ({("move", wins[0])} if len(wins) == 1 else set()))
        return shared

    def _note(self, kind: ProbeKind, at: _Candidate, features: Iterable[Feature] = ()) -> None:
        known = self.found[kind].get(at.position)
        if (known is None or len(at.line) < len(known.line)) and at.position.moves():
            every = frozenset({*features, *side_and_stage(self._game, at.position)})
            self.found[kind][at.position] = _Candidate(at.position, at.line, every)

    def _plain_kinds(self, at: _Candidate) -> set[ProbeKind]:
        position, moves = at.position, at.position.moves()
        children = map(position.play, moves)
        holds = {
            ProbeKind.START: not at.line,
            ProbeKind.OPENING: 0 < len(at.line) <= _OPENING_PLIES,
            ProbeKind.ONE_MOVE: len(moves) == 1,
            ProbeKind.LAST_CELLS: self._is_nearly_full(position),
            ProbeKind.NEAR_CAP: _is_near_cap(position),
            ProbeKind.PASS_OR_EXTRA_TURN: position in self.found[ProbeKind.PASS_OR_EXTRA_TURN]
            or any(map(is_pass, moves))
            or any(child.player == position.player and child.outcome() is None for child in children),
        }
        return {kind for kind, held in holds.items() if held}

    def _is_nearly_full(self, position: Position) -> bool:
        if self._empty is None or (board := marks(self._game, position)) is None:
            return False
        return bool(np.count_nonzero(board == self._empty) <= max(2, board.size // 8))

    def _shuffled(self, position: Position) -> list[str]:
        moves = list(position.moves())
        self._rng.shuffle(moves)
        return moves

    def _size(self) -> int:
        return sum(map(len, self.found.values()))


def _wins(position: Position) -> list[str]:
    return [move for move in position.moves() if wins_at_once(position, move)]


def is_pass(move: str) -> bool:
    return "pass" in move.lower().split()


def _is_near_cap(position: Position) -> bool:
    return (left := plies_left(position)) is not None and left <= _CAP_PLIES


def _spread(candidates: Iterable[_Candidate]) -> Iterator[_Candidate]:
    """Yield candidates for each side and each feature in turn: the smallest with the rarest value."""
    waiting: dict[tuple[int, str], dict[str, list[_Candidate]]] = defaultdict(lambda: defaultdict(list))
    for found in sorted(candidates, key=lambda found: -len(found.line)):
        for name, value in sorted(found.features):
            waiting[found.position.player, name][value].append(found)
    given, seen = set[Position](), Counter[tuple[int, str, str]]()
    for player, name in itertools.cycle(sorted(waiting, key=lambda turn: turn[::-1])):
        if not any(waiting.values()):
            return
        values = waiting[player, name]
        while values:
            value = min(values, key=lambda value: seen[player, name, value])
            found = values[value].pop()
            if not values[value]:
                del values[value]
            if found.position not in given:
                given.add(found.position)
                seen.update((player, *feature) for feature in found.features)
                yield found
                break
