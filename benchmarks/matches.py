"""An exact match beside playing games, and a tuning beside one run on every position."""

from scoreboard import figure, seconds

from plymark.bench import match, run, tune

GAME = "shift-three"
AGENTS = ["easy", "perfect"]
GAMES = 2000


def main() -> None:
    match(GAME, AGENTS, games=1, jobs=1)
    exact = seconds(lambda: match(GAME, AGENTS, exact=True))
    played = seconds(lambda: match(GAME, AGENTS, games=GAMES, jobs=1))
    figure("Exact match of easy and perfect, both seatings", exact, "s")
    figure("Games played and reviewed a second, in one process", 2 * GAMES / played)
    figure(f"Exact match, over the time of {2 * GAMES:,} games", exact / played, "x", at_most=1)

    sequential = match(GAME, ["medium", "easy"], sprt=(0, 5), games=GAMES, review=False, jobs=1)
    options = {"openings": len(sequential.rows) // 2, "review": False, "jobs": 1}
    fixed = seconds(lambda: match(GAME, ["medium", "easy"], **options))
    tested = seconds(lambda: match(GAME, ["medium", "easy"], sprt=(0, 5), games=GAMES, review=False, jobs=1))
    figure("An SPRT, over a plain match of as many games", tested / fixed, "x", at_most=3)

    tuning = seconds(lambda: tune(GAME, {"easy": 0.75, "medium": 0.9, "hard": 0.995}, jobs=1))
    census = seconds(lambda: run(GAME, "medium", positions="all", jobs=1))
    figure("Tuning three presets", tuning, "s")
    figure("Tuning, over one agent's run on every position", tuning / census, "x", at_most=1)


if __name__ == "__main__":
    main()
