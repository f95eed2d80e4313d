"""Randomness that depends on what is asked, never on which worker is asked or when."""

import hashlib
from collections.abc import Sequence

import numpy as np


def digest(*parts: object) -> int:
    """Return a 128-bit seed made from numbers and text, the same on every machine."""
    text = "\x1f".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=16).digest(), "little")


class SeededGenerator:
    """One generator that is seeded for each move: making a new one costs more than a shallow search."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        """Make a new generator, and leave the last to the call that still draws from it."""
        self._bits = np.random.PCG64(0)
        self.generator = np.random.Generator(self._bits)
        self._state = self._bits.state

    def seeded(self, seed: int) -> np.random.Generator:
        self._state["state"]["state"] = seed
        self._bits.state = self._state
        return self.generator


def pick(moves: Sequence[str], rng: np.random.Generator) -> str:
    """Return a uniformly random move. `rng.choice` costs more than a shallow search."""
    return moves[int(rng.random() * len(moves))]


def move_seed(game_seed: int, plies: int, position: object) -> int:
    """Return the seed for a move of a whole game. `plies` count from where that game began."""
    return digest(game_seed, plies, position)
