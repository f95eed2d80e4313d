import pytest

from plymark.agents.protocol import Status
from plymark.agents.registry import resolve_agents
from plymark.bench.execution.pool import open_pool
from plymark.bench.measure.answer_cache import AnswerCache
from plymark.bench.measure.answers import Answer, ask
from plymark.bench.measure.failure_limit import USUAL_LIMIT, FailureCount, FailureLimit
from plymark.bench.measure.game_loop import Fixture, HandOver, play_game, random_opponent, seated
from plymark.bench.measure.games import GameRow, SeatGame, play
from plymark.bench.measure.truth import BLUNDER_HORIZON, LOSS, WIN, Truth, find_truth
from plymark.bench.settings import Settings
from plymark.bench.storage.journal import Journal
from plymark.engine import load_game

GAME = load_game("shift-three")
START = str(GAME.start())


@pytest.fixture
def pool():
    agents = resolve_agents(["random", "perfect", "negamax:depth=2,temperature=1"], GAME)
    with open_pool(GAME, Settings(jobs=1), agents) as opened:
        yield opened


def positions(count):
    table = GAME.table()
    return [str(table.position(index)) for index in table.reachable_live[::97][:count].tolist()]


def test_stored_answers_come_back_whole_and_are_not_asked_again(pool, tmp_path):
    texts, path = positions(20), tmp_path / "answers.csv"
    first = ask(pool, 2, texts[:10], Journal(path, Answer))
    again = ask(pool, 2, texts, Journal(path, Answer))
    assert again[:10] == first  # With their times, which a second call would change.
    assert all(answer.scores and answer.move in answer.scores for answer in again)
    assert pool.calls == {2: 30}


@pytest.mark.parametrize(
    ("limit", "pattern", "last"),
    [
        (USUAL_LIMIT, [Status.CRASH], 50),
        (USUAL_LIMIT, [Status.TIMEOUT], 10),
        (USUAL_LIMIT, [Status.TIMEOUT, Status.OK], None),
        (FailureLimit(timeouts=3), [Status.TIMEOUT, Status.OK], 5),
        (FailureLimit(allowed=1), [Status.TIMEOUT, Status.OK], 3),
        (FailureLimit(allowed=1), [Status.CRASH, Status.OK], 103),
    ],
)
def test_an_agent_is_given_up_on_at_its_limit(limit, pattern, last):
    count = FailureCount(limit)
    assert next((at for at, each in enumerate(pattern * 99, 1) if count.gives_up_after(each)), None) == last


def test_a_game_reads_alike_from_both_seats_and_its_calls_are_counted(pool, tmp_path):
    fixtures = [Fixture(seated(1, seed % 2, 0), START, seed, number=seed) for seed in range(6)]
    rows = play(pool, fixtures, Journal(tmp_path / "games.csv", GameRow))
    assert list(Journal(tmp_path / "games.csv", GameRow).read()) == rows
    assert all(SeatGame(row, 0).outcome == -SeatGame(row, 1).outcome for row in rows)
    assert sum(SeatGame(row, row.game % 2).outcome for row in rows) > 0
    assert pool.calls.total() == sum(row.plies for row in rows)


def test_a_game_against_a_script_is_cut_off_at_its_calls(pool):
    [row] = play(pool, [Fixture(seated(0, 1, lambda _: random_opponent(0)), START, 0, max_calls=1)])
    assert (row.ending, row.plies, SeatGame(row, 1).calls, SeatGame(row, 1).result) == ("cut_off", 3, 1, None)


def test_a_seat_is_handed_over_only_where_that_applies(pool):
    after_the_start = HandOver(0, 1, lambda plies, position: plies > 0)
    game = play_game(pool.here, Fixture((0, 2), START, 0, max_plies=4, hand_over=after_the_start))
    assert [turn.agent for turn in game.turns] == [0, 2, 1, 2]


def test_the_rules_alone_find_the_blunders_that_the_oracle_proves(pool):
    texts = positions(300)
    whole, near = (find_truth(pool, texts, Truth.of, horizon=each) for each in (None, BLUNDER_HORIZON))
    assert any(truth.ends for truth in near)
    for proved, found in zip(whole, near, strict=True):
        wins = {move: WIN for move, end in proved.ends.items() if end == (WIN, 1)}
        losses = {move: LOSS for move, end in proved.ends.items() if end in ((LOSS, 1), (LOSS, 2))}
        assert {move: end[0] for move, end in found.ends.items()} == (wins or losses)


def test_the_cache_asks_about_each_position_once():
    cache, asked = AnswerCache(), []
    for keys in ("aba", "bc"):
        cache.fill(keys, lambda missing: asked.extend(missing) or [key.upper() for key in missing])
    assert (asked, cache) == (["a", "b", "c"], {"a": "A", "b": "B", "c": "C"})
