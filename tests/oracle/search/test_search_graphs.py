"""The search and its twin in Node, on random graphs with cycles, extra turns, draws and a cap."""

import functools
import random
from typing import NamedTuple

import pytest

from plymark.engine import load_game
from plymark.engine.position import plies_left
from plymark.oracle import Value, load_oracle
from plymark.oracle.search import prover
from plymark.oracle.search.analysis import Analysis
from plymark.oracle.search.oracle import SearchOracle
from plymark.oracle.search.searchers import open_searcher

from reference import graph_games

SIZE, AMPLE = 40, 10**9
RANK = {"win": 1, "draw": 0, "loss": -1}


class Graphs(NamedTuple):
    rooms: list
    cap: int
    truth: list
    python: object
    javascript: object

    def positions(self, game, count):
        live = [room for room, (_, doors, _) in enumerate(self.rooms) if doors]
        for room in random.Random(0).sample(live, min(count, len(live))):
            position = game.read(f"{room}/{self.cap}")
            yield position, dict(zip(position.moves(), self.truth[room], strict=True))


def graphs_of(folder, rooms, cap=0):
    games = (load_game(str(file), max_positions=1) for file in graph_games.write(folder, rooms, cap))
    return Graphs(rooms, cap, graph_games.move_verdicts(rooms, cap), *games)


@pytest.fixture(scope="module", params=[0, 6], ids=["endless", "capped"])
def graphs(request, tmp_path_factory):
    return graphs_of(tmp_path_factory.mktemp("graphs"), graph_games.random_rooms(1, 40, SIZE), request.param)


@pytest.fixture
def search_alone(monkeypatch):
    """No reachable part fits, so nothing is solved backwards."""
    monkeypatch.setattr(prover, "GRAPH_BYTES", 0)


def best(moves):
    return max(moves.values(), key=lambda move: (RANK[move[0]], -RANK[move[0]] * (move[1] or 0)))


def check_claims(oracle, position, moves):
    """Nothing false is said. Gives the solution."""
    solution, verdict, choice = oracle.solve(position), oracle.verdict(position), oracle.best_moves(position)
    claims = [(solution.moves[move], moves[move]) for move in moves]
    for claim, fact in [*claims, ((solution.value, solution.plies), best(moves)), (verdict, best(moves))]:
        assert claim in (fact, (fact[0], None), ("unknown", None)), position
    assert verdict.value in (solution.value, Value.UNKNOWN)
    assert choice.moves
    assert not choice.proved or {moves[move][0] for move in choice.moves} == {best(moves)[0]}
    if solution.value == Value.WIN and solution.plies:
        assert all(claim == fact for claim, fact in claims if fact == best(moves))
    return solution


def analysed(game, position, budget, step):
    with open_searcher(game.rules, position, float("inf")) as searcher:
        step(analysis := Analysis(searcher, budget, plies_left(position)))
    return analysis.nodes, analysis.moves


def test_the_naive_solution_is_the_move_tables(tmp_path):
    for seed, cap in enumerate([0, 0, 0, 5]):
        (folder := tmp_path / str(seed)).mkdir()
        rooms = graph_games.random_rooms(seed, 1, SIZE)
        game = load_game(str(graph_games.write(folder, rooms, cap)[0]))
        solution = load_oracle(game).solve(game.start())
        assert game.has_table()
        assert list(solution.moves.values()) == graph_games.move_verdicts(rooms, cap)[0]


@pytest.mark.parametrize("budget", [1, 8, 25, 70])
def test_a_budget_too_small_for_the_graph_says_nothing_false(graphs, budget):
    oracle = SearchOracle(graphs.python, budget, cached=False)
    solutions = [check_claims(oracle, *case) for case in graphs.positions(graphs.python, 300)]
    assert 0 < sum(solution.proved for solution in solutions) < len(solutions)


def test_a_graph_that_fits_in_the_budget_is_proved_with_its_endless_play(graphs):
    oracle, draws = SearchOracle(graphs.python, 4 * SIZE, cached=False), 0
    for position, moves in graphs.positions(graphs.python, 300):
        solution = check_claims(oracle, position, moves)
        draws += solution.value == Value.DRAW
        assert solution.proved
    assert draws > 30


def test_the_search_alone_proves_every_win_and_loss_and_no_endless_draw(graphs, search_alone):
    oracle, unknown = SearchOracle(graphs.python, AMPLE, cached=False), 0
    for position, moves in graphs.positions(graphs.python, 300):
        solution = check_claims(oracle, position, moves)
        unknown += not solution.proved
        assert all(
            solution.moves[move].value == value for move, (value, _) in moves.items() if value != "draw"
        )
    assert bool(unknown) == (not graphs.cap)


def test_wins_in_one_and_losses_in_two_have_their_distances_at_a_budget_of_two_plies(graphs, search_alone):
    oracle, seen = SearchOracle(graphs.python, 4 + 4 * 4, cached=False), set()
    for position, moves in graphs.positions(graphs.python, 300):
        solution = oracle.solve(position)
        for move, fact in moves.items():
            if fact == ("win", 1) or (fact == ("loss", 2) and position.play(move).player != position.player):
                assert solution.moves[move] == fact
                seen.add(fact)
    assert len(seen) == 2


def test_each_best_move_in_a_won_position_shortens_the_win(graphs, search_alone):
    oracle = SearchOracle(graphs.python, 20_000, cached=False)
    won = [
        (position, moves)
        for position, moves in graphs.positions(graphs.python, 300)
        if best(moves)[0] == "win"
    ]
    assert any(best(moves)[1] > 4 for _, moves in won)
    for position, moves in won:
        assert {moves[move] for move in oracle.best_moves(position).moves} == {best(moves)}


@pytest.mark.parametrize("graph_bytes", [0, prover.GRAPH_BYTES])
def test_the_twin_gives_the_same_bounds_after_the_same_nodes(graphs, graph_bytes, monkeypatch):
    monkeypatch.setattr(prover, "GRAPH_BYTES", graph_bytes)
    rng, steps = (
        random.Random(0),
        [Analysis.prove_value, Analysis.prove_every_move, Analysis.prove_best_moves],
    )
    for position, _ in graphs.positions(graphs.python, 150):
        asked = rng.choice([10, 30, 100, 10_000]), rng.choice(steps)
        twin = graphs.javascript.read(str(position))
        assert analysed(graphs.javascript, twin, *asked) == analysed(graphs.python, position, *asked)


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_table_that_is_swept_again_and_again_says_nothing_false(
    graphs, language, search_alone, monkeypatch
):
    game = getattr(graphs, language)
    cases = list(graphs.positions(game, 40))
    spent = functools.partial(analysed, game, budget=600, step=Analysis.prove_every_move)
    roomy = [spent(position) for position, _ in cases]
    monkeypatch.setattr(prover, "TABLE_BYTES", 8000)
    assert [spent(position) for position, _ in cases] != roomy
    solutions = [check_claims(SearchOracle(game, 600, cached=False), *case) for case in cases]
    assert sum(solution.proved for solution in solutions) > 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 12))
def test_larger_graphs_at_every_budget(seed, tmp_path):
    graphs = graphs_of(tmp_path, graph_games.random_rooms(seed, 12, 400), [0, 0, 15][seed % 3])
    for position, moves in graphs.positions(graphs.python, 60):
        twin = graphs.javascript.read(str(position))
        for budget in (30, 300, 1000, 3000):
            solution = check_claims(SearchOracle(graphs.python, budget, cached=False), position, moves)
            assert SearchOracle(graphs.javascript, budget, cached=False).solve(twin) == solution
            assert solution.proved or budget < 4 * 400


def test_a_kept_proof_is_not_given_for_another_clock_that_prints_alike(tmp_path, monkeypatch):
    monkeypatch.setattr("plymark.oracle.search.oracle._MIN_CACHED_NODES", 0)
    # Room 0 may wait, or win in two plies.
    file = graph_games.write(tmp_path, [[0, [0, 1], 0], [0, [2], 0], [0, [], 1]], cap=2)[1]
    file.write_text(file.read_text().replace("`${room}/${clock}`", "`${room}/2`"))
    game = load_game(str(file), max_positions=1)
    oracle, start = SearchOracle(game), game.rules.start()
    later = start.play("m0")
    assert str(later) == str(start)
    assert [oracle.verdict(position).value for position in (start, later)] == ["win", "draw"]
