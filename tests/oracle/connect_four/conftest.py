import random

import pytest

from reference import connect_four as reference


@pytest.fixture(scope="session")
def endings():
    """Late positions with the reference's verdict on each move, most of them with no win in one."""
    rng, found = random.Random(2), {}
    while len(found) < 150:
        played = reference.long_game(rng, rng.randint(31, 41))
        wins_at_once = any(reference.outcome(played + move) == -1 for move in reference.moves(played))
        if not wins_at_once or len(found) % 10 == 0:
            found[played] = reference.verdicts(played)
    return found
