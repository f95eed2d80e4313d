"""`perfect` finishes a won game in which it could go round in circles."""

from typing import NamedTuple

from plymark.agents.start import start_agent
from plymark.bench.config import configured

LENGTH = 30


class Corridor(NamedTuple):
    """Player 0 wins by walking to the far end, and may walk back too. Player 1 can only wait."""

    at: int = 0
    player: int = 0

    def moves(self):
        return [] if self.at == LENGTH else ["wait"] if self.player else ["back", "on"]

    def play(self, move):
        return Corridor(max(self.at + {"wait": 0, "back": -1, "on": 1}[move], 0), 1 - self.player)

    def outcome(self):
        return -1 if self.at == LENGTH else None

    def __str__(self):
        return f"{self.at}/{self.player}"

    @classmethod
    def parse(cls, text):
        return cls(*map(int, text.split("/")))


def test_it_finishes_a_win_that_lies_beyond_its_usual_search(monkeypatch):
    monkeypatch.setattr("plymark.oracle.registry.CHECK_BUDGET", 8)
    config = configured(Corridor, None, 10, oracle=lambda position: -1 if position.player else 1)
    agent, position = start_agent(*config.agents("perfect"), config.game), config.game.start()
    for plies in range(4 * LENGTH):
        if position.moves():
            position = position.play(agent.choose(position, plies).move)
    assert position.outcome() == -1
