"""The compiled proof search: depth-first proof-number search (df-pn), without recursion.

A node is a position with no threat on the board, and a goal for its mover. Forced blocks are played out
between nodes, so a child may have either side to move: it is the parent's side just when the goals are equal.

`frames[depth]` is a node of the current line and `children[depth]` are its children, whose numbers are kept
as the parent sees them. Depth 0 holds the question, with the root as its only child. When a slice of nodes
runs out the whole line is written to the table, which is all that the next slice needs.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.games.qubic.geometry import cell_images
from ...engine.games.qubic.tally import ONE, ZERO, Tally, Word, lowest, tally_of, winning_cells, with_mark
from ...engine.kernels.bits import popcount, trailing_zeros
from ...engine.kernels.compiler import kernel
from .proof_table import HOLD, INFINITE, MOVES, WIN, figures, locate, store
from .pruning_rules import estimate, prune

CHILD = np.dtype(
    [(name, np.uint64) for name in ("mine", "theirs", "move")]
    + [(name, np.int64) for name in ("goal", "calm", "proof", "disproof")],
    align=True,
)
FRAME = np.dtype(
    [(name, np.int64) for name in ("goal", "count", "current", "proof_limit", "disproof_limit", "began")],
    align=True,
)
DEPTHS = 67

# With more marks than this, symmetric positions meet too seldom to pay for finding them.
_MAX_SYMMETRY_MARKS = 5
_IMAGES = cell_images()
# Children share much of their work, so beyond the hardest, each counts only in part.
_WIN_SHARE_16THS = 10
_HOLD_SHARE_16THS = 8
# How far the best child may fall behind the next before the search leaves it.
_SWITCH_MARGIN_16THS = 8


@register_jitable
def _image(marks: Word, symmetry: int) -> Word:
    image = ZERO
    while marks:
        image |= _IMAGES[trailing_zeros(marks), symmetry]
        marks &= marks - ONE
    return image


@register_jitable
def _least_image(mine: Word, theirs: Word) -> tuple[Word, Word]:
    first, second = mine, theirs
    for symmetry in range(_IMAGES.shape[1]):
        image = _image(mine, symmetry)
        if image <= first:
            other = _image(theirs, symmetry)
            if image < first or other < second:
                first, second = image, other
    return first, second


@register_jitable
def _fill_child(
    child: Any, mine: Word, theirs: Word, own: Tally, enemy: Tally, goal: int, parent_goal: int
) -> None:
    """Fill in the child that follows from a position whose mover has no win in one."""
    forced = winning_cells(enemy, own, ~(mine | theirs))
    child["calm"] = not forced
    while popcount(forced) == 1:
        mine, theirs, own, enemy = theirs, mine | forced, enemy, with_mark(own, forced)
        goal = WIN + HOLD - goal
        forced = winning_cells(enemy, own, ~(mine | theirs))
    proof, disproof = (INFINITE, 0) if forced else estimate(own, enemy, ~(mine | theirs), goal)
    child["mine"], child["theirs"], child["goal"] = mine, theirs, goal
    _set_numbers(child, proof, disproof, parent_goal)


@register_jitable
def _set_numbers(child: Any, proof: int, disproof: int, parent_goal: int) -> None:
    """Keep a child's own numbers as its parent sees them."""
    child["proof"], child["disproof"] = (
        (proof, disproof) if child["goal"] == parent_goal else (disproof, proof)
    )


@register_jitable
def _is_repeat(children: Any, count: int) -> bool:
    """Turn the newest child into its least image, and say whether an older one is the same."""
    child = children[count]
    child["mine"], child["theirs"] = _least_image(child["mine"], child["theirs"])
    repeat = False
    for older in range(count):
        repeat |= children[older]["mine"] == child["mine"] and children[older]["theirs"] == child["theirs"]
    return repeat


@register_jitable
def _expand(node: Any, children: Any, table: Any, path: Any, memo: Any, scratch: Any) -> int:
    """Fill in a node's children, and count them. A node proved outright gets one child, which is proved."""
    mine, theirs, goal = node["mine"], node["theirs"], node["goal"]
    own, enemy = tally_of(mine), tally_of(theirs)
    row, known = locate(table, mine, theirs, goal)
    if known:
        proved, moves = figures(table, row)[0] == 0, table[row, MOVES]
    else:
        proved, moves = prune(mine, theirs, own, enemy, goal, node["calm"] != 0, path, memo, scratch)
    if proved:
        children[0]["move"], children[0]["proof"], children[0]["disproof"] = moves, 0, INFINITE
        return 1

    count = 0
    while moves:
        child, cell = children[count], lowest(moves)
        moves ^= cell
        child["move"] = cell
        _fill_child(child, theirs, mine | cell, enemy, with_mark(own, cell), WIN + HOLD - goal, goal)
        if popcount(child["mine"] | child["theirs"]) > _MAX_SYMMETRY_MARKS or not _is_repeat(children, count):
            count += 1
    # In a loop of their own, the waits for memory overlap.
    for number in range(count):
        child = children[number]
        row, known = locate(table, child["mine"], child["theirs"], child["goal"])
        if known:
            proof, disproof, _, _ = figures(table, row)
            _set_numbers(child, proof, disproof, goal)
    return count


@register_jitable
def _combine_children(frame: Any, children: Any, below: Any) -> tuple[int, int, Word]:
    """Return a node's two numbers and its moves for the table, and pick the next child and its limits."""
    proof = runner_up = INFINITE
    best = total = hardest = 0
    moves = ZERO
    for number in range(frame["count"]):
        child = children[number]
        total, hardest = total + child["disproof"], max(hardest, child["disproof"])
        moves |= child["move"] if child["disproof"] else ZERO
        if child["proof"] < proof:
            best, proof, runner_up = number, child["proof"], proof
        else:
            runner_up = min(runner_up, child["proof"])
    child = children[best]
    if proof == 0:
        return 0, INFINITE, child["move"]

    share = _WIN_SHARE_16THS if frame["goal"] == WIN else _HOLD_SHARE_16THS
    disproof = min(hardest + ((total - hardest) * share >> 4), INFINITE - 1)
    proof_limit = min(frame["proof_limit"], runner_up + 1 + (runner_up * _SWITCH_MARGIN_16THS >> 4))
    disproof_limit = frame["disproof_limit"]
    if disproof_limit < INFINITE:
        in_part = child["disproof"] + (disproof_limit - disproof) * 16 // share
        in_full = disproof_limit - ((total - child["disproof"]) * share >> 4)
        disproof_limit = min(in_part, in_full)
    if child["goal"] != frame["goal"]:
        proof_limit, disproof_limit = disproof_limit, proof_limit
    frame["current"], below["proof_limit"], below["disproof_limit"] = best, proof_limit, disproof_limit
    return proof, disproof, moves


def _search(
    mine: Word,
    theirs: Word,
    goal: int,
    limit: int,
    table: Any,
    frames: Any,
    children: Any,
    path: Any,
    memo: Any,
    scratch: Any,
) -> tuple[int, int, Word, int]:
    """Search for up to `limit` nodes, in a position with no line.

    Returns the proof and disproof numbers of the mover's goal, the move that proves it where no threat is on
    the board, and the nodes used.
    """
    own, enemy = tally_of(mine), tally_of(theirs)
    if winning_cells(own, enemy, ~(mine | theirs)):
        return 0, INFINITE, ZERO, 0
    root = children[0, 0]
    _fill_child(root, mine, theirs, own, enemy, goal, goal)
    root["calm"], frames[0]["goal"], frames[0]["current"] = False, goal, 0
    frames[1]["proof_limit"] = frames[1]["disproof_limit"] = INFINITE
    depth, nodes, moves, entering = int(root["proof"] != 0 and root["disproof"] != 0), 0, ZERO, True
    while depth:
        frame, parent = frames[depth], frames[depth - 1]
        node = children[depth - 1, parent["current"]]
        if entering:
            frame["goal"], frame["began"] = node["goal"], nodes
            frame["count"] = _expand(node, children[depth], table, path, memo, scratch)
            nodes += 1
        proof, disproof, moves = _combine_children(frame, children[depth], frames[depth + 1])
        entering = proof < frame["proof_limit"] and disproof < frame["disproof_limit"] and nodes < limit
        if entering:
            depth += 1
        else:
            work = nodes - frame["began"]
            store(table, node["mine"], node["theirs"], frame["goal"], moves, proof, disproof, work)
            _set_numbers(node, proof, disproof, parent["goal"])
            depth -= 1
    return root["proof"], root["disproof"], moves, nodes


search = kernel(_search, allocates=False)
