"""The positions that a bot is asked about, each with the truth about its moves."""

import random
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ....agents.seeding import digest
from ....agents.tactics import sound_moves, wins_at_once
from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....oracle.registry import has_solver, load_oracle
from ...checks.cases import Case
from ...execution.pool import Pool
from ...measure.truth import LOSS, Truth, find_truth
from ...storage.journal import Journal
from ...suites.board_features import marks
from ...suites.probes import Probe, ProbeKind, build_probes
from ...suites.request import SuiteRequest
from ...suites.samples import build_suite

_PROBES_SHARE_OF_CALLS = 0.16
_LEAD_UPS_SHARE_OF_CALLS = 0.1
_SUITE_SHARE_OF_CALLS = 0.08
_FULL_BOARD_SHARE_OF_CALLS = 0.04
_LAST_PLIES = 8
USUAL_HORIZON = 12
_FAR = 1000
_PROBES_A_GAME = 15

Line = tuple[str, ...]


def judged(
    pool: Pool, texts: Sequence[str], journal: Journal[Truth] | None, effort: int = 1, depth: int = 0
) -> list[Truth]:
    horizon = depth or USUAL_HORIZON
    return find_truth(
        pool, texts, Truth.of, journal, horizon=horizon, effort=effort, title="Judging positions"
    )


def build_cases(pool: Pool, calls: int, journal: Journal[Truth] | None) -> list[Case]:
    """Return probes, the positions that lead up to them, and the game's suite, shuffled by the seed."""
    game, rng = pool.game, random.Random(digest("diagnosis", pool.settings.seed))
    probes = {
        each.position: each
        for each in build_probes(game, pool.settings.seed, int(calls * _PROBES_SHARE_OF_CALLS))
    }
    if not probes:
        raise PlymarkError(f"{game.name} is over at its start, so there is nothing to ask a bot.")
    lines = {text: probe.line for text, probe in probes.items()}
    count = int(len(probes) * _LEAD_UPS_SHARE_OF_CALLS / _PROBES_SHARE_OF_CALLS)
    sharp, quiet = _lead_ups(game, list(probes.values()), count, rng)
    sharp |= _before_a_full_board(game, list(probes.values()), int(calls * _FULL_BOARD_SHARE_OF_CALLS), rng)
    lines = sharp | quiet | lines
    found = dict(zip(lines, judged(pool, list(lines), journal), strict=True))
    found |= _suite(pool, int(calls * _SUITE_SHARE_OF_CALLS))
    cases = [new_case(game, text, truth, lines.get(text), probes.get(text)) for text, truth in found.items()]
    cases = [replace(case, is_sharp=True) if case.text in sharp else case for case in cases]
    rng.shuffle(cases)
    # The start comes first, so that it is asked even if the bot is given up on.
    return sorted(cases, key=lambda case: case.plies != 0)


def new_cases(
    pool: Pool,
    like: Sequence[Sequence[Case]],
    asked: Container[str],
    count: int,
    journal: Journal[Truth] | None,
) -> list[Case]:
    """Return up to `count` new positions: variations of each list of cases, and new probes."""
    game, rng = pool.game, random.Random(digest("confirmation", pool.settings.seed))
    varied = (_variation(game, rng.choice(cases), rng) for _ in range(2 * count) for cases in like)
    texts = [text for text in dict.fromkeys(filter(None, varied)) if text not in asked][: 2 * count // 3]
    probes = build_probes(game, pool.settings.seed + 1, count - len(texts))
    texts = list(dict.fromkeys([*texts, *(each.position for each in probes if each.position not in asked)]))
    found = zip(texts, judged(pool, texts, journal), strict=True)
    return [new_case(game, text, truth, None, sure=True) for text, truth in found]


def _variation(game: Game, case: Case, rng: random.Random) -> str | None:
    """Return a live position like the case's: with one earlier move changed, or else two plies later."""
    position, moves = case.position, [None, None]
    if case.line and rng.random() < 0.7:
        position, moves = game.start(), list[str | None](case.line)
        moves[rng.randrange(max(0, len(moves) - 2 * _LAST_PLIES), len(moves))] = None
    for move in moves:
        if not (legal := position.moves()):
            return None
        position = position.play(move if move in legal and move else rng.choice(legal))
    return str(position) if len(position.moves()) > 1 else None


def live_texts(game: Game, listed: Iterable[str]) -> list[str]:
    positions = {str(position): position for position in map(game.parse, listed)}
    for text, position in positions.items():
        if not position.moves():
            raise PlymarkError(f"The game is over in {quoted(text)}, so there is no move to ask for.")
    return list(positions)


def listed_cases(pool: Pool, texts: Sequence[str], journal: Journal[Truth] | None) -> list[Case]:
    found = zip(texts, judged(pool, texts, journal), strict=True)
    start = str(pool.game.start())
    return [
        new_case(pool.game, text, truth, () if text == start else None, sure=True) for text, truth in found
    ]


def new_case(
    game: Game, text: str, truth: Truth, line: Line | None, probe: Probe | None = None, sure: bool = False
) -> Case:
    """Return a case. For a probe, or if `sure`, its blunders are known however short the search fell."""
    position = game.read(text)
    if not truth.reaches(2) and (probe or sure):
        sound = probe.sound if probe else sound_moves(position)
        if not wins_at_once(position, sound[0]):
            is_lost = probe is not None and ProbeKind.LOST in probe.kinds
            losses = {move: (LOSS, 2) for move in position.moves() if is_lost or move not in sound}
            truth = Truth(losses | truth.ends, 2)
    plies = None if line is None else len(line)
    board = None if plies is not None else marks(game, position)
    size = plies if plies is not None else len(text) if board is None else int(np.count_nonzero(board))
    return Case(text, position.moves(), truth, position, line, probe, size)


def searched_again(
    pool: Pool, cases: Sequence[Case], journal: Journal[Truth] | None, effort: int, depth: int, last: bool
) -> dict[Case, Case]:
    """Map each case to one with the truth of a longer search, if that search went further."""
    found = zip(cases, judged(pool, [case.text for case in cases], journal, effort, depth), strict=True)
    is_final = last and not has_suite(pool.game)
    return {
        case: replace(case, truth=truth, is_final=is_final)
        for case, truth in found
        if truth.reaches(case.truth.horizon or _FAR)
    }


def has_suite(game: Game) -> bool:
    """Return whether a suite is at hand. To prove a new one would take longer than the whole diagnosis."""
    return game.has_table() or (has_solver(game) and load_oracle(game).shipped_suite("standard") is not None)


def _lead_ups(
    game: Game, probes: Sequence[Probe], count: int, rng: random.Random
) -> tuple[dict[str, Line], dict[str, Line]]:
    """Return positions shortly before a loss or an end, and positions early in a line, with their lines."""

    def reached(lines: Iterable[Line], most: int) -> dict[str, Line]:
        return {str(game.replay(line)): line for line in list(dict.fromkeys(lines))[:most]}

    lost = [probe for probe in probes if ProbeKind.LOST in probe.kinds]
    sharp = reached((probe.line[:-back] for probe in lost for back in (1, 2, 3, 4)), count // 2)
    if not has_suite(game):
        # Where the score decides a game, its only short tactics lie at its end.
        endings = (_random_line(game, rng) for _ in range(len(probes) // _PROBES_A_GAME))
        sharp |= reached((line[:-back] for line in endings for back in range(2, 8) if line), count // 2)
    early = (each.line[: rng.randint(0, min(each.plies, 20))] for each in rng.choices(probes, k=2 * count))
    return sharp, reached(early, max(count - len(sharp), count // 2))


def _before_a_full_board(
    game: Game, probes: Sequence[Probe], count: int, rng: random.Random
) -> dict[str, Line]:
    """Return positions with a choice of moves, in the last plies before the board fills."""
    full, found = [probe.line for probe in probes if ProbeKind.LAST_CELLS in probe.kinds], {}
    for line in rng.choices(full, k=count) if full else ():
        line = line[: -rng.randint(1, _LAST_PLIES)]
        position = game.replay(line)
        while len(moves := position.moves()) > 1 and len(found) < count:
            found[str(position)] = line
            line = (*line, rng.choice(moves))
            position = position.play(line[-1])
    return found


def _random_line(game: Game, rng: random.Random) -> Line:
    """Return the moves of a random game, or none if it does not end."""
    position, line = game.start(), list[str]()
    while (moves := position.moves()) and len(line) < _FAR:
        line.append(rng.choice(moves))
        position = position.play(line[-1])
    return () if moves else tuple(line)


def _suite(pool: Pool, count: int) -> dict[str, Truth]:
    game = pool.game
    if not has_suite(game):
        return {}
    try:
        suite = build_suite(
            game, pool.settings, SuiteRequest(count, "deep" if game.has_table() else "standard")
        )
    except PlymarkError:
        return {}  # No move of this game is a mistake.
    return {solution.position: Truth.of(solution) for solution in suite.solutions}
