"""Drawing a suite. The same seed gives the same suite on any machine, with any number of workers."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...agents.seeding import digest
from ...engine.errors import PlymarkError, unknown
from ...engine.feedback import log, progress
from ...engine.game import Game
from ...oracle.protocol import Solution, Value, advice
from ...oracle.registry import has_solver, load_oracle
from ...oracle.retrograde import table_oracle
from ...oracle.suite_file import grouped, in_turn
from ..inputs.positions import distinct_live, listed_positions
from ..settings import Settings
from .endgames import endgame_solutions
from .request import OWN, SuiteRequest
from .solutions import fresh_solutions, solve_all
from .suite import Keeps, Suite

Admits = Callable[[Solution], bool]
_ADMITS: dict[str, Admits] = {
    "uniform": lambda solution: True,
    "decisive": lambda solution: solution.decisive,
    "deep": lambda solution: solution.decisive,
    "won": lambda solution: solution.value == Value.WIN,
    "play": lambda solution: True,
    "standard": lambda solution: True,
    "balanced": lambda solution: True,
}
SAMPLES = tuple(_ADMITS)

# A sample that is spread evenly is picked from this many times as many proved positions.
_SURPLUS = 3
_CHECKED = 50


def build_suite(game: Game, settings: Settings, request: SuiteRequest, keeps: Keeps | None = None) -> Suite:
    if isinstance(request.positions, Path | list):
        return _from_list(game, settings, request.positions, keeps)
    wanted = request.positions if isinstance(request.positions, int) else None
    sample, seed = request.sample or game.study.sample, settings.seed
    if sample == OWN:
        raise PlymarkError("--sample own takes an agent's own games, so it is for run, check and tune.")
    if sample not in SAMPLES:
        raise unknown("sample", sample, [*SAMPLES, OWN])

    def admits(solution: Solution) -> bool:
        return _ADMITS[sample](solution) and (not keeps or keeps(game.read(solution.position)))

    if sample == "standard":
        suite = _from_standard(game, wanted, seed, admits)
    elif sample == "balanced" and game.has_table():
        suite = _balanced_from_table(game, wanted, seed, admits)
    elif sample == "balanced" and load_oracle(game).shipped_suite("balanced"):
        suite = _balanced_from_shipped(game, wanted, seed, keeps)
    elif game.has_table() and sample != "play":
        suite = _from_table(game, wanted, sample, seed, admits)
    elif wanted is None:
        raise PlymarkError(f"A {sample} sample of {game.name} has no end. Give --positions a number.")
    elif has_solver(game):
        suite = _from_games(game, settings, wanted, sample, keeps)
    else:
        suite = _from_endgames(game, settings, wanted, sample, admits)
    if game.has_table() or sample == "standard":
        suite = replace(suite, covers=1.0)
    if game.user_oracle:
        # Where the positions came from our own proofs, it has not been put to the test yet.
        solve_all(game, settings, [game.read(text) for text in suite.texts[:_CHECKED]])
    if not suite:
        raise PlymarkError(_why_empty(game, suite.sample, bool(keeps)))
    if wanted is not None and len(suite) < wanted and not suite.census:
        cause = ": the wins, draws or losses ran out" if sample == "balanced" else ""
        log.warning(f"The {sample} sample has only {len(suite):,} positions, not {wanted:,}{cause}.")
    return suite


def _why_empty(game: Game, sample: str, leaves_out: bool) -> str:
    wants = {"decisive": "in which some move is a mistake", "won": "that is won"}
    wanted = wants.get("decisive" if sample == "deep" else sample)
    text = f"Found no position of {game.name} {wanted or f'for a {sample} sample'}."
    if leaves_out:
        return f"{text} Leave out less, or choose another --sample."
    if not game.has_table():
        text += f" The game is too large to solve, so only proved positions count. {advice([])}"
    return f"{text} --sample play takes any position." if wanted else text


def suite_of(game: Game, solutions: Sequence[Solution], sample: str, **left_out: int) -> Suite:
    stages, diagrams, sides = [], [], []
    for solution in solutions:
        position = game.read(solution.position)
        stages.append(game.stage(position))
        sides.append(game.sides[position.player])
        diagram = "" if game.draw else game.diagram(position)
        diagrams.append("" if diagram == solution.position else diagram)
    standard = load_oracle(game).shipped_suite("standard") if any(each.kind for each in solutions) else None
    counts = {cause: count for cause, count in left_out.items() if count}
    kinds = standard.kinds if standard else ()
    return Suite(solutions, stages, diagrams, sample, False, counts, kinds, game.stages, sides=sides)


def _from_list(game: Game, settings: Settings, source: Path | Sequence[str], keeps: Keeps | None) -> Suite:
    listed = listed_positions(source, game)
    live, left_out = distinct_live(listed)
    if keeps:
        kept = list(filter(keeps, live))
        live, left_out = kept, left_out | {"left out": len(live) - len(kept)}
    # A shipped suite may have been proved with far more than the default budget.
    oracle = load_oracle(game, settings.budget)
    shipped = filter(None, [oracle.shipped_suite("balanced"), oracle.shipped_suite("standard")])
    known = {each.position: each for suite in shipped for each in suite.solutions}
    rest = [position for position in live if str(position) not in known]
    known |= {each.position: each for each in solve_all(game, settings, rest)}
    solved = [known[str(position)] for position in live]
    unproved = _count_unproved([each for each in solved if not each.proved])
    suite = suite_of(game, [each for each in solved if each.proved], "file", unproved=unproved, **left_out)
    if not suite:
        causes = "".join(f", {count} {cause}" for cause, count in suite.left_out.items())
        raise PlymarkError(f"No position is left to play: {len(listed)} given{causes}.")
    return suite


def _count_unproved(unproved: Sequence[Solution]) -> int:
    if unproved:
        log.info(f"{len(unproved):,} of the positions could not be proved. {advice(unproved)}")
    return len(unproved)


def _shuffled(count: int, seed: int) -> np.ndarray:
    # Sorting raw bits keeps the order in every NumPy version, which `permutation` does not promise.
    return np.argsort(np.random.PCG64(digest("suite", seed)).random_raw(count), kind="stable")


def _from_standard(game: Game, wanted: int | None, seed: int, admits: Admits) -> Suite:
    standard = load_oracle(game).shipped_suite("standard")
    if standard is None:
        raise PlymarkError(f"{game.name} ships no standard suite. Choose another --sample.")
    mixed = (standard.solutions[at] for at in _shuffled(len(standard.solutions), seed).tolist())
    solutions = list(itertools.islice(filter(admits, mixed), wanted))
    return suite_of(game, solutions, "standard", unproved=standard.unproved)


def _from_table(game: Game, wanted: int | None, sample: str, seed: int, admits: Admits) -> Suite:
    oracle = table_oracle(game)
    table = oracle.table
    order = table.reachable_live[_shuffled(len(table.reachable_live), seed)]
    if sample != "uniform":
        order = order[oracle.values[order] >= 0]

    def admitted(indices: np.ndarray) -> Iterator[Solution]:
        return filter(admits, oracle.solutions(indices))

    if sample == "deep":
        distances = oracle.plies[order]
        found = in_turn([admitted(order[distances == plies]) for plies in np.unique(distances)])
    else:
        found = admitted(order)
    solutions = []
    with progress("Drawing positions", min(wanted or len(order), len(order))) as advance:
        for solution in itertools.islice(found, wanted):
            solutions.append(solution)
            advance(1)
    return replace(suite_of(game, solutions, sample), census=next(found, None) is None)


def _from_games(game: Game, settings: Settings, wanted: int, sample: str, keeps: Keeps | None) -> Suite:
    players = game.study.players if sample in ("play", "deep") else ("random",)
    count = wanted * _SURPLUS if sample == "deep" else wanted
    solutions, unproved = fresh_solutions(game, settings, count, players, _ADMITS[sample], keeps)
    if sample == "deep":
        by_distance = grouped(solutions, lambda each: each.plies or (each.value, each.kind))
        solutions = list(itertools.islice(in_turn(by_distance), wanted))
    return suite_of(game, solutions, sample, unproved=_count_unproved(unproved))


def _from_endgames(game: Game, settings: Settings, wanted: int, sample: str, admits: Admits) -> Suite:
    # Nothing is uniform over a game that cannot be listed, and most endgames allow no mistake.
    sample = "deep" if sample == "uniform" else sample
    count = wanted * _SURPLUS if sample == "balanced" else wanted
    solutions, games, stretch = endgame_solutions(
        game, settings, count, lambda each: _ADMITS[sample](each) and admits(each)
    )
    solutions = _balanced(game, solutions, wanted) if sample == "balanced" else solutions
    return replace(
        suite_of(game, solutions, sample), stretch=stretch, covers=stretch.covers, source_games=games
    )


def _balanced_from_table(game: Game, wanted: int | None, seed: int, admits: Admits) -> Suite:
    oracle = table_oracle(game)
    order = oracle.table.reachable_live[_shuffled(len(oracle.table.reachable_live), seed)]
    # A move cap may turn a win into a draw, so the solutions are sorted by value again.
    alike = (filter(admits, oracle.solutions(order[oracle.values[order] == value])) for value in (1, 0, -1))
    some = [each for found in alike for each in itertools.islice(found, wanted and wanted * _SURPLUS)]
    return suite_of(game, _balanced(game, some, wanted), "balanced")


# A training loop asks for the same suite in every epoch.
@functools.lru_cache(maxsize=2)
def _balanced_from_shipped(game: Game, wanted: int | None, seed: int, keeps: Keeps | None) -> Suite:
    """Take a win, a draw and a loss from each stage in turn, so that no stage or side gives away a value."""
    shipped = load_oracle(game).shipped_suite("balanced")
    assert shipped
    threes = kept_threes(game, shipped.solutions, keeps)
    mixed = [threes[at] for at in _shuffled(len(threes), seed).tolist()]
    by_stage = grouped(mixed, lambda three: game.stage(game.read(three[0].position)))
    solutions = [each for three in in_turn(by_stage) for each in three][:wanted]
    suite = suite_of(game, solutions, "balanced", unproved=shipped.unproved)
    return replace(suite, kind_order=shipped.kinds)


def kept_threes(game: Game, solutions: Sequence[Solution], keeps: Keeps | None) -> list[Sequence[Solution]]:
    threes = (solutions[at : at + 3] for at in range(0, len(solutions), 3))
    return [three for three in threes if not keeps or all(keeps(game.read(each.position)) for each in three)]


def _balanced(game: Game, solutions: Sequence[Solution], wanted: int | None) -> list[Solution]:
    """Take won, drawn and lost positions in turn, from each stage in turn, until one value runs out."""
    by_value = [
        in_turn(grouped(alike, lambda each: game.stage(game.read(each.position))))
        for alike in grouped(solutions, lambda each: each.value)
    ]
    return list(itertools.islice(itertools.chain.from_iterable(zip(*by_value, strict=False)), wanted))
