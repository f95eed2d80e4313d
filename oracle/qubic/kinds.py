"""The sorts of position that results are broken down by."""

from ..protocol import Value

CHAINS = {
    "chain 3-5": range(3, 6),
    "chain 7-11": range(7, 12),
    "chain 13-19": range(13, 20),
    "chain 21+": range(21, 65),
}
"""By the plies of the shortest chain."""
QUIET_WIN, DEFENCE = "quiet win", "defence"
STUDIED = (*CHAINS, QUIET_WIN, DEFENCE)
"""The kinds in the standard suite. The others are trivial, or leave no room for a mistake."""


def chain_kind(plies: int) -> str:
    return next((kind for kind, lengths in CHAINS.items() if plies in lengths), "win in one")


def kind_of(value: Value, chain_plies: int, must_block: bool, decisive: bool) -> str:
    if chain_plies == 1:
        return chain_kind(1)
    if value == Value.LOSS:
        return "loss"
    if must_block:
        return "forced block"
    if chain_plies:
        return chain_kind(chain_plies)
    if value == Value.DRAW:
        return DEFENCE if decisive else "draw"
    return QUIET_WIN if value == Value.WIN else ""
