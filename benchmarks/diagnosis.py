"""How often `diagnose` reports a bug in a sound bot, how many planted bugs it names, and what it costs.

`diagnosis.py N` uses N seeds for the sound bots.
"""

import collections
import sys
from pathlib import Path

from scoreboard import figure, seconds

from plymark.bench import diagnose, run

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from zoo import BUGGY, FOUR, QUBIC, SHIFT, SOUND

BUILT_IN = ["easy", *(f"negamax:depth={depth}" for depth in (1, 2, 3, 5))]
BUILT_IN += [
    f"negamax:depth={each}" for each in ("1,noise=0.1", "3,noise=0.02", "3,temperature=20", "9,nodes=300")
]


def false_alarms(seeds: int) -> None:
    bots = collections.defaultdict(dict, {game: {spec: spec for spec in BUILT_IN} for game in (FOUR, SHIFT)})
    bots[QUBIC] = {spec: spec for spec in ("easy", "negamax:depth=1", "negamax:depth=2,noise=0.1")}
    for entry in SOUND:
        if not entry.is_noisy:
            bots[entry.game][f"zoo-{entry.name}"] = entry.spec
    verdicts = []
    for seed in range(1, seeds + 1):
        for game, specs in bots.items():
            for agent in diagnose(game, specs, seed=seed, jobs=1).agents:
                verdicts.append(agent.passed)
                if not agent.passed:
                    print(
                        f"False alarm with seed {seed}: {game}, {agent.agent}: {agent.findings[0].kind}",
                        flush=True,
                    )
    share = 100 * verdicts.count(False) / len(verdicts)
    figure(f"Sound bots called buggy, of {len(verdicts)} diagnoses", share, "%", at_most=1)


def zoo() -> None:
    groups = collections.defaultdict(dict)
    for entry in BUGGY:
        groups[entry.game, entry.twin if entry.against else None][entry.name] = entry
    grades, calls = collections.Counter(), 0
    for (game, against), entries in groups.items():
        specs = {name: entry.spec for name, entry in entries.items()}
        for agent in diagnose(game, specs, against=against, jobs=1).to_dict()["agents"]:
            grades[entries[agent["agent"]].grade(agent["findings"])] += 1
            calls = max(calls, agent["calls"])
    figure(
        f"Planted bugs named rightly, of {len(BUGGY)}", 100 * grades["right"] / len(BUGGY), "%", at_least=70
    )
    figure("Planted bugs named wrongly", grades["wrong"], at_most=1)
    figure("The most calls of one bot", calls, at_most=5000)


def main() -> None:
    own = seconds(lambda: diagnose(FOUR, "negamax:depth=4", jobs=1), repeats=2)
    figure("Diagnosing negamax at depth 4 on Connect Four", own, "s")
    figure("That, over the time of the game's default study", own / seconds(lambda: run(FOUR, jobs=1)), "x")
    bot = f"{Path(__file__).parent.parent / 'examples' / 'tutorial' / 'bot.js'}:choose:depth=4"
    figure("Diagnosing the tutorial's bot", seconds(lambda: diagnose(FOUR, bot), repeats=2), "s", at_most=15)
    zoo()
    false_alarms(int(sys.argv[1]) if sys.argv[1:] else 3)


if __name__ == "__main__":
    main()
