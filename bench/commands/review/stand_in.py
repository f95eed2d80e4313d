"""The stand-in: the search, noise and guard that explain the players' moves best."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....agents.registry import resolve_agents
from ....agents.seeding import digest, pick
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError, unknown
from ....engine.game import Game
from ....engine.notation import split_line
from ....oracle.protocol import Value
from ...measure.answers import Answer, ask
from ...measure.failure_limit import FIRST_FAILURE
from ...measure.truth import value_for_mover
from ...statistics.intervals import mean_interval
from ...statistics.likelihood import FOLDS, Floats, Model, bits_by_game, ranked
from ...statistics.rates import rate, rate_over_games
from .collection import Collection
from .grades import Graded
from .results import Candidate, Fit, Strength
from .truth import Truth

MOST_MOVES = 4000
DEEPEST = 10
# Odd and even depths play differently, so one or two without a gain say little.
_PATIENCE = 3
# Stop after a search of this many nodes a position. Unlike time, that is the same on every machine.
_COMPILED_NODES = 30_000
_PLAIN_NODES = 300
_SEARCH = "negamax:depth={}"


def _deepening(truth: Truth, positions: Sequence[int]) -> Iterator[dict[int, list[str]]]:
    """Yield the best moves by position for depth 1, 2 and so on, until a search costs too much."""
    game, texts = truth.collection.game, truth.collection.texts(positions)
    is_compiled = game.compiled and (game.has_table() or not game.table)
    for depth in range(1, DEEPEST + 1):
        journal = truth.journal(f"depth-{depth}", Answer)
        answers = ask(truth.pool, depth - 1, texts, journal, FIRST_FAILURE, f"Fitting, depth {depth}")
        if not all(answer.scores for answer in answers):
            return
        yield dict(zip(positions, map(_best_moves, answers), strict=True))
        nodes = np.mean([answer.nodes or 0 for answer in answers])
        if nodes > (_COMPILED_NODES if is_compiled else _PLAIN_NODES):
            return


def search_specs(game: Game) -> list[AgentSpec]:
    # A temperature makes a search score every move, and so show its ties.
    return resolve_agents([_SEARCH.format(f"1..{DEEPEST}") + ",temperature=1,guard=false"], game)


def fitted_plies(collection: Collection, players: Sequence[str], seed: int) -> list[tuple[int, int]]:
    """Return the game and ply of each move to fit: real choices, from whole games drawn at random."""
    names = [name for each in collection.games for name in each.players]
    for name in set(players) - set(names):
        raise unknown("player", name, list(dict.fromkeys(names))[:50])
    plies, games = [], 0
    for number in sorted(range(len(collection.games)), key=lambda number: digest(seed, "fit", number)):
        played = collection.games[number]
        own = [
            (number, ply)
            for ply, (position, seat) in enumerate(zip(played.line[:-1], played.seats, strict=False), 1)
            if (not players or played.players[seat] in players)
            and len(collection.positions[position].moves()) > 1
        ]
        plies, games = plies + own, games + bool(own)
        if len(plies) >= MOST_MOVES and games >= FOLDS:
            break
    if games < FOLDS:
        raise PlymarkError(f"--fit needs at least {FOLDS} games, to hold some out, and there are {games}.")
    return plies


def fit_stand_in(truth: Truth, moves: Sequence[Graded]) -> Fit:
    """Find the agent that explains `moves` best. They come in whole games, in a random order."""
    positions = list(dict.fromkeys(move.position for move in moves))
    legal = {at: list(truth.collection.positions[at].moves()) for at in positions}
    sound = {at: split_line(truth.tactics[at].sound) or legal[at] for at in positions}
    games = np.cumsum([0, *(np.diff([move.game for move in moves]) != 0)])
    uniform, guarded = _chances(moves, legal), _chances(moves, sound)

    best_by_depth, models = {}, list[Model]()
    for depth, best_moves in enumerate(_deepening(truth, positions), 1):
        best_by_depth[depth], searched = best_moves, _chances(moves, best_moves)
        for guard, noisy in ((False, uniform), (True, guarded)):
            models.append(Model(depth, guard, bits_by_game(searched, noisy, uniform, games)))
        if depth - ranked(models)[0].depth >= _PATIENCE:
            break
    if not models:
        raise PlymarkError(
            "Even a search of one ply ran out of time, so nothing was fitted. Raise --timeout."
        )

    best, *_ = order = ranked(models)
    rng = np.random.default_rng(digest(truth.pool.settings.seed, "stand-in"))
    low, high = best.noise_interval(rng)
    own, noise = best_by_depth[best.depth], sound if best.guard else legal
    replies = [pick((noise if rng.random() < best.noise else own)[move.position], rng) for move in moves]
    candidates: dict[str, Candidate] = {}
    for model in order:
        bits = float(model.held_out.sum()) / len(moves)
        candidates.setdefault(_spec(model), Candidate(_spec(model), bits, model.is_worse_than(best)))
    return Fit(
        spec=_spec(best),
        depth=best.depth,
        noise=best.noise,
        noise_low=low,
        noise_high=high,
        guard=best.guard and best.noise > 0,
        players=sorted({move.player for move in moves}),
        games=len(best.bits),
        moves=len(moves),
        bits=candidates[_spec(best)].bits,
        random_bits=float(-np.log2(uniform).mean()),
        deepest=models[-1].depth,
        candidates=list(candidates.values()),
        decisive=_decisive(truth, moves, replies),
        blunders=_strength(
            [
                (move.blunder, reply not in sound[move.position], move.game)
                for move, reply in zip(moves, replies, strict=True)
                if move.blunder is not None
            ]
        ),
    )


def _spec(model: Model) -> str:
    search = _SEARCH.format(model.depth)
    if model.noise == 0:
        return search
    return f"{search},noise={model.noise:g}" + (",guard=true" if model.guard else "")


def _chances(moves: Sequence[Graded], choices: dict[int, list[str]]) -> Floats:
    """Return the probability of each played move, under a uniform pick among its position's `choices`."""
    return np.array([(move.move in choices[move.position]) / len(choices[move.position]) for move in moves])


def _decisive(truth: Truth, moves: Sequence[Graded], replies: Sequence[str]) -> Strength:
    """Compare how often the players and the stand-in keep the value in decisive positions."""
    collection = truth.collection
    asked = [
        (move, collection.number(collection.positions[move.position].play(reply)))
        for move, reply in zip(moves, replies, strict=True)
        if move.decisive
    ]
    truth.prove(after for _, after in asked)
    pairs = []
    for move, after in asked:
        if (value := truth.proofs[after].value) != Value.UNKNOWN:
            reached = value_for_mover(collection.positions[move.position], collection.positions[after], value)
            kept = reached == truth.proofs[move.position].value
            pairs.append((move.optimal, kept, move.game))
    return _strength(pairs)


def _strength(pairs: Sequence[tuple[bool | None, bool, int]]) -> Strength:
    """Compare two rates. Each entry has what the players did, what the stand-in did, and the game."""
    if not pairs:
        return Strength(rate(0, 0), rate(0, 0), differs=False)
    theirs, ours, games = zip(*pairs, strict=True)
    low, high = mean_interval((np.array(theirs, float) - ours + 1) / 2, games, drawn=True)
    return Strength(rate_over_games(theirs, games), rate_over_games(ours, games), not low <= 0.5 <= high)


def _best_moves(answer: Answer) -> list[str]:
    scores = answer.scores or {}
    top = max(scores.values())
    return [move for move in scores if scores[move] == top]
