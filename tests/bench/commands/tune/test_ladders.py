import json
import shutil
import subprocess
from pathlib import Path

import pytest

from plymark.agents.registry import resolve_agents
from plymark.bench import load_run, load_tuning, match, run, tune
from plymark.bench.commands.tune.census import Census
from plymark.bench.commands.tune.conclusions import tuning_conclusions
from plymark.engine import PlymarkError, load_game
from plymark.reports.run.tables import run_blocks
from plymark.reports.tables import to_markdown
from plymark.reports.tune.tables import out_of_reach, tuning_blocks

from reference import whole_games

TESTS = Path(__file__).parents[3]
PRESETS = TESTS.parent / "examples" / "presets"
MAZE = f"{TESTS / 'games' / 'small.py'}:CappedMaze"
BOTS = """
def first(position):
    return position.moves()[0]

def lucky(position, rng):
    return position.moves()[int(rng.random() < 0.2) % len(position.moves())]

def own(position, guard=False):
    return first(position)

def crashes(position, rng):
    return "none" if str(position) == str(START) else lucky(position, rng)

from plymark.engine import load_game
START = load_game("shift-three").start()
"""

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="there is no Node")


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def tuned(targets=None, game="shift-three", **options):
    usual = {"jobs": 1, "positions": 100, "games": 5, "agents": "negamax:depth=1..3", "versus": "random"}
    return tune(game, targets, **usual | options)


def kinds(result):
    return [finding.kind for finding in tuning_conclusions(result)]


def test_the_guard_is_used_where_it_reaches_the_target_and_is_named_where_it_does_not(tmp_path):
    targets, saved = {"easy": 0.75, "hard": 0.93}, tmp_path / "presets.json"
    plain = tuned(targets, max_blunders=1, agents="negamax:depth=1,guard=false")
    assert "lacks_guard" not in kinds(plain) and "guard=true" not in plain.specs["easy"]
    held = tuned(targets, save=saved, out=tmp_path / "out")
    assert "guard" not in held.specs["easy"] and held.specs["hard"].endswith("guard=true")
    assert held.summary.loc["hard", "achieved"] == pytest.approx(0.93, abs=0.005)
    assert kinds(held) == ["lacks_guard", "rising"]
    assert "easy cannot reach its target with the guard" in to_markdown(tuning_blocks(held))
    assert json.loads(saved.read_text())["games"]["shift-three"]["agents"]["hard"]["guard"] is True
    assert load_tuning(tmp_path / "out").to_dict() == held.to_dict()
    (hard,) = run("shift-three", held.specs["hard"], positions=1000, jobs=1).agents
    assert hard.missed_wins.count == hard.missed_blocks.count == 0 < hard.guarded


def test_presets_that_are_level_in_games_are_named_and_so_is_the_nearest_to_a_target_out_of_reach():
    result = tuned({"easy": 0.95, "medium": 0.951, "hard": 1}, agents="negamax:depth=2..3")
    text = to_markdown(tuning_blocks(result))
    assert "medium does not clearly beat easy in games" in text
    assert "The nearest was negamax:depth=3, at" in text


def test_plain_noise_serves_up_to_the_ceiling_and_the_range_ends_there():
    low = tuned({"low": 0.6}, max_blunders=0.3).manifest.presets[0].reachable.low
    targets = {"inside": low + 0.002, "outside": low - 0.01}
    inside, outside = tuned(targets, max_blunders=0.3, tolerance=0.001).manifest.presets
    assert "guard" not in inside.spec and 0.28 < inside.blunders.rate <= 0.3 and outside.spec is None


def test_every_level_is_under_the_ceiling_for_all():
    levels = tuned(levels=3, max_blunders=0).summary
    assert levels["on_target"].all() and (levels["blunders"] == 0).all()


def test_a_ceiling_that_no_candidate_meets_is_said():
    options = {"agents": "negamax:depth=1", "weaken": "none", "max_blunders": 0}
    assert "every candidate blunders more" in out_of_reach(tuned({"any": 0.9}, **options))[0]
    with pytest.raises(PlymarkError, match="stays under --max-blunders"):
        tuned(levels=2, **options)


def test_an_audit_names_a_preset_over_its_ceiling():
    result = tuned(agents=["blind=negamax:depth=1", "sharp=negamax:depth=2"], max_blunders="1%")
    assert [each.about.name for each in tuning_conclusions(result) if each.kind == "over_ceiling"] == [
        "blind"
    ]


@pytest.mark.slow
def test_guarded_noise_lifts_a_sampled_bot_to_its_target_and_under_its_ceiling(bots):
    (preset,) = tuned(
        {"mine": 0.85}, agents=f"{bots}:lucky", max_blunders=0.3, positions=300
    ).manifest.presets
    assert preset.spec.endswith("guard=true") and not preset.exact
    assert preset.on_target and preset.blunders.rate <= 0.3


@pytest.mark.slow
def test_the_search_writes_its_guard_apart_from_the_bots_own(bots):
    found = tuned({"mine": 0.85}, agents=f"{bots}:own", max_blunders=0.3, positions=None)
    assert found.specs["mine"].endswith(",plymark.guard=true")


@pytest.mark.slow
def test_a_bots_exact_match_knows_of_the_guard(bots):
    game = load_game(MAZE)
    found = match(game, [f"{bots}:first:noise=1,guard=true", "random"], exact=True, jobs=1)
    same = match(game, ["random:temperature=1", "random"], exact=True, jobs=1)
    assert found.pairs["score"].item() == pytest.approx(same.pairs["score"].item())
    assert found.pairs["score"].item() != pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("is_versus", [True, False])
@pytest.mark.slow
def test_forfeits_are_named_where_they_make_the_range(bots, is_versus):
    sides = {"agents": "negamax:depth=1", "versus": "random"}
    sides["versus" if is_versus else "agents"] = f"{bots}:crashes"
    result = tuned({"far": 0.1 if is_versus else 0.9}, metric="score", weaken="none", **sides)
    (failed,) = result.manifest.failed
    assert (failed.spec, failed.is_versus, failed.unit, failed.count) == (
        f"{bots}:crashes",
        is_versus,
        "games",
        5,
    )
    assert "failed" in kinds(result) and failed.spec in out_of_reach(result)[0]


@pytest.mark.slow
def test_a_run_says_how_many_moves_the_guard_changed(bots, tmp_path):
    warm = f"{bots}:first:temperature=0.001"
    agents = {"plain": f"{bots}:first", "warm": warm, "bare": f"{warm},guard=false"}
    result = run("shift-three", agents, positions=200, jobs=1, out=tmp_path / "out")
    game, moves = load_game("shift-three"), result.moves.query("agent == 'plain'")
    pairs = zip(moves["position"], moves["move"], strict=True)
    blunders = sum(move not in whole_games.sound_moves(game.read(text)) for text, move in pairs)
    assert blunders > 20 and list(load_run(tmp_path / "out").summary["guarded"]) == [0, blunders, 0]
    assert list(result.moves.query("agent == 'bare'")["move"]) == list(moves["move"])
    assert f"guard changed {blunders} of" in to_markdown(run_blocks(result))


def test_a_run_stored_without_the_guards_count_does_not_claim_one():
    assert {agent.guarded for agent in load_run(TESTS / "formats" / "run-1").agents} == {None}


@needs_node
@pytest.mark.slow
def test_the_javascript_example_reaches_the_tuned_rates():
    game = load_game(str(PRESETS.parent / "games" / "morris.js"))
    (saved,) = json.loads((PRESETS / "presets.json").read_text())["games"].values()
    specs, census = resolve_agents(saved["agents"], game), Census(game)
    shipped = {spec.label: f"{PRESETS / 'morris.mjs'}:choose:preset={spec.label}" for spec in specs}
    played = run(game, shipped, positions=1500, jobs=1).agents
    targets = {"easy": 0.7, "medium": 0.94, "hard": 0.99, "varied": 0.89}
    assert [spec.label for spec in specs] == list(targets) and specs[1].guards_noise
    for spec, agent in zip(specs, played, strict=True):
        assert census.rate(spec, "optimal") == pytest.approx(targets[spec.label], abs=0.005)
        wins, blocks = agent.missed_wins, agent.missed_blocks
        counts = {
            "optimal": (agent.optimal.count, agent.optimal.of),
            "blunders": (wins.count + blocks.count, wins.of + blocks.of),
        }
        for name, (count, of) in counts.items():
            chance = census.rate(spec, name)
            assert abs(count - chance * of) <= 4 * (of * chance * (1 - chance)) ** 0.5, (spec.label, name)


@needs_node
def test_the_javascript_example_blocks_in_node_alone():
    script = """
        const { choose, rules } = await import("./morris.mjs");
        const state = ["a1", "a3", "b1"].reduce((at, move) => rules.play(at, move), rules.start());
        const moves = Array.from({ length: 300 }, () => choose({ state }, { options: { preset: "medium" } }));
        console.log([...new Set(moves)].join());
    """
    command = ["node", "--input-type=module", "-e", script]
    ended = subprocess.run(command, cwd=PRESETS, capture_output=True, text=True, timeout=60, check=True)
    assert ended.stdout.strip() == "c1"
