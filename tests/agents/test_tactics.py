from pathlib import Path

import numpy as np
import pytest

from plymark.agents.builtin.distributions import distributions
from plymark.agents.tactics import sound_moves
from plymark.engine import load_game
from plymark.engine.position import plies_left

from reference import whole_games

SMALL = Path(__file__).parents[1] / "games" / "small.py"


def assert_agree(game, positions, rule):
    moves, by_clock, blunders = distributions(game), {}, 0
    for position in positions:
        if (left := plies_left(position)) not in by_clock:
            by_clock[left] = moves.sound(left)
        first = moves.table.first[moves.table.index(position)]
        legal = np.array(position.moves())
        sound = legal[by_clock[left][first : first + len(legal)]].tolist()
        assert sound == rule(position), position
        blunders += len(legal) - len(sound)
    assert blunders


@pytest.mark.slow
def test_the_tables_blunders_are_the_positions_in_all_of_shift_three():
    game = load_game("shift-three")
    assert_agree(game, map(game.table().position, game.table().reachable_live.tolist()), sound_moves)


@pytest.mark.parametrize("rule", [sound_moves, whole_games.sound_moves])
@pytest.mark.parametrize("name", ["Maze", "CappedMaze"])
def test_they_are_the_same_with_extra_turns_and_at_a_cap(name, rule):
    game = load_game(f"{SMALL}:{name}")
    seen, new = set(), {game.start()}
    while new:
        seen |= new
        new = {position.play(move) for position in new for move in position.moves()} - seen
    assert any(each.play(move).player == each.player for each in seen for move in each.moves())
    assert_agree(game, [position for position in seen if position.moves()], rule)
