"""Games whose rules are not ours: users' Python and JavaScript, and OpenSpiel's.

Each source gives a `Rules`. From that, `games.game_of` makes a `Game` that is checked, explored and cached
when first needed.
"""
