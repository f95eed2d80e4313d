"""A game solved in plain Python, by rounds: round n finds what ends in exactly n plies."""


def solve(children, outcomes):
    """`children[s]` lists (state, whether the same side moves there). Gives state -> (value, plies).

    What is missing from the answer is drawn.
    """
    known = {state: (outcome, 0) for state, outcome in outcomes.items() if outcome}
    undecided = [state for state in children if children[state]]
    for plies in range(1, len(children) + 1):
        found = {}
        for state in undecided:
            values = [known.get(child, (0,))[0] * (1 if same else -1) for child, same in children[state]]
            if max(values) != 0:
                found[state] = (max(values), plies)
        if not found:
            break
        known |= found
        undecided = [state for state in undecided if state not in found]
    return known
