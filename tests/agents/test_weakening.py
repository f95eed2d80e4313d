import collections
import math
import random
from pathlib import Path

import pytest

from plymark.agents import weakening
from plymark.agents.protocol import Reply, Status
from plymark.agents.registry import resolve_agents
from plymark.agents.seeding import digest
from plymark.agents.specs.spec import AgentSpec
from plymark.agents.start import start_agent
from plymark.engine import load_game
from plymark.engine.errors import PlymarkError

from reference.whole_games import sound_moves

SMALL = Path(__file__).parents[1] / "games" / "small.py"
CONNECT_FOUR = load_game("connect-four")


class Fixed:
    def __init__(self, move, scores=None, status=Status.OK):
        self.choose = lambda position, seed, line=None: Reply(move, scores, status=status)


@pytest.fixture(autouse=True)
def nothing_said_yet(monkeypatch):
    weakening._warn_once.cache_clear()


def shares(bot, position, draws=2000, **options):
    agent = weakening.Weakened(bot, AgentSpec("mine", "mine.py", "python", "", **options))
    moves = collections.Counter(
        agent.choose(CONNECT_FOUR.parse(position), digest(n)).move for n in range(draws)
    )
    return {move: count / draws for move, count in moves.items()}


def test_temperature_draws_by_the_softmax_of_the_scores(caplog):
    scores = dict(zip("1234567", [0, 1, 2, 4, 2, -1e18, -3], strict=True))
    weights = {move: math.exp(score / 2) for move, score in scores.items() if move != "6"}
    expected = {move: weight / sum(weights.values()) for move, weight in weights.items()}
    assert shares(Fixed("4", scores), "start", temperature=2) == pytest.approx(expected, abs=0.03)
    assert not caplog.records


def test_noise_is_the_chance_of_a_uniform_move():
    expected = dict.fromkeys("1234567", 0.1) | {"4": 0.4}
    assert shares(Fixed("4"), "start", noise=0.7) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("scores", [None, {"7": 1e18, "1": -1e18}, {"6": 1, "7": 2}])
@pytest.mark.parametrize("position", ["12121", "121212"], ids=["block", "win"])
def test_whatever_the_scores_a_win_or_a_block_is_played(position, scores):
    assert shares(Fixed("7", scores), position, 50, temperature=0.5) == {"1": 1}


def test_only_scored_moves_are_drawn_and_that_is_said_once(caplog):
    assert shares(Fixed("4", {"3": 0, "5": 0}), "start", 300, temperature=1).keys() == {"3", "4", "5"}
    assert [record.message for record in caplog.records] == [
        "mine.py scored only some moves, and temperature draws only from those."
    ]


def test_a_bot_with_no_scores_keeps_its_move_and_that_is_said(caplog):
    assert shares(Fixed("2"), "start", 20, temperature=100) == {"2": 1}
    assert "gave no scores" in caplog.text


def test_a_failed_move_is_not_replaced():
    assert shares(Fixed("9", status=Status.ILLEGAL), "121212", 5, temperature=1) == {"9": 1}


@pytest.mark.parametrize("name", ["shift-three", "connect-four", f"{SMALL}:Maze", f"{SMALL}:CappedMaze"])
@pytest.mark.parametrize("text", ["random:temperature=1", "random:noise=1,guard=true"])
def test_a_guarded_agent_plays_every_sound_move_and_no_other(name, text):
    game, dice, urgent = load_game(name), random.Random(1), 0
    agent = start_agent(resolve_agents(text, game)[0], game)
    position = game.start()
    for _ in range(60):
        played = {agent.choose(position, digest(n)).move for n in range(80)}
        assert played == set(sound_moves(position)), position
        urgent += len(played) < len(position.moves())
        position = position.play(dice.choice(position.moves()))
        position = position if position.moves() else game.start()
    assert urgent >= 5


def test_guarded_noise_is_even_over_the_sound_moves():
    two_wins = shares(Fixed("7"), "223344", 1000, noise=1, guard=True)
    assert two_wins == pytest.approx({"1": 0.5, "5": 0.5}, abs=0.05)


def test_guarded_noise_leaves_the_bots_own_blunder():
    found = shares(Fixed("7"), "12121", 1000, noise=0.4, guard=True)
    assert found == pytest.approx({"7": 0.6, "1": 0.4}, abs=0.05)


def test_noise_beside_a_temperature_is_unguarded_unless_asked():
    assert len(shares(Fixed("7"), "12121", 200, noise=0.5, temperature=1)) == 7
    assert shares(Fixed("7"), "12121", 200, noise=0.5, temperature=1, guard=True) == {"1": 1}


def test_with_no_guard_a_temperature_is_the_plain_softmax():
    found = shares(Fixed("7", {"7": math.log(3), "1": 0}), "12121", 1000, temperature=1, guard=False)
    assert found == pytest.approx({"7": 0.75, "1": 0.25}, abs=0.05)


@pytest.mark.parametrize("option", ["noise=1", "temperature=1"])
@pytest.mark.parametrize("text", ["12121", "223344", "22334", "4"], ids=["block", "wins", "lost", "quiet"])
def test_a_move_counts_as_guarded_just_where_the_unguarded_agent_blunders(option, text):
    specs = resolve_agents([f"random:{option},guard={on}" for on in ("true", "false")], CONNECT_FOUR)
    guarded, plain = (start_agent(spec, CONNECT_FOUR) for spec in specs)
    sound = sound_moves(position := CONNECT_FOUR.parse(text))
    for seed in map(digest, range(30)):
        unguarded = plain.choose(position, seed)
        assert guarded.choose(position, seed).guarded == (unguarded.move not in sound)
        assert not unguarded.guarded


def test_a_guard_is_true_or_false():
    with pytest.raises(PlymarkError, match="guard must be true or false"):
        resolve_agents("random:noise=0.1,guard=1", CONNECT_FOUR)
