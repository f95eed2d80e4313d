"""Bots that answer in batches, with policies and values."""

import asyncio
import csv
import io
import json
import math
import os
import random
import threading
from pathlib import Path

import numpy as np
import pytest

from plymark.bench import load_run, match, run
from plymark.bench.statistics.intervals import mean
from plymark.engine import PlymarkError, load_game
from plymark.oracle import load_oracle
from plymark.reports.run.tables import run_blocks
from plymark.reports.tables import to_markdown

ORDER = ("d1", "d2", "d3", "l1", "l2", "l3", "r1", "r2", "r3")
NUMBERS = {"win": 1, "draw": 0, "loss": -1}
GAME = "shift-three"


def guess(position):
    rng = random.Random(str(position))
    weights = [rng.random() ** 3 for _ in ORDER]
    return {"policy": np.array(weights) / sum(weights), "value": rng.uniform(-1, 1)}


class Net:
    """It cannot be pickled, so it plays where it is or not at all."""

    def __init__(self, answer=guess):
        self.answer, self.sizes, self.lock = answer, [], threading.Lock()

    def choose_batch(self, positions):
        self.sizes.append(len(positions))
        return [self.answer(position) for position in positions]


def written(tmp_path, text, name="net.py"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return str(tmp_path / name)


def printed(result, *breakdowns):
    return to_markdown(run_blocks(result, breakdowns))


def test_every_figure_is_what_a_plain_loop_over_the_oracle_gives(tmp_path):
    result = run(GAME, Net(), positions=150, sample="balanced", out=tmp_path)
    game, rows = load_game(GAME), []
    for text, move in zip(result.moves.position, result.moves.move, strict=True):
        position = game.parse(text)
        truth, said = load_oracle(game).solve(position), guess(position)
        chances = dict(zip(ORDER, said["policy"], strict=True))
        assert move == max(position.moves(), key=chances.get)
        mass, legal = (sum(chances[each] for each in moves) for moves in (truth.optimal, truth.moves))
        rows.append(
            (mass, 1 - legal, len(truth.optimal) / len(truth.moves), NUMBERS[truth.value], said["value"])
        )
    mass, illegal, even, true, said = np.array(rows).T
    decided = true != 0
    expected = {
        "policy_mass": mass.mean(),
        "policy_mass_constant": even.mean(),
        "cross_entropy": np.mean([-math.log(max(each, 1e-6)) for each in mass]),
        "cross_entropy_constant": -np.log(even).mean(),
        "illegal_mass": illegal.mean(),
        "value_error": ((true - said) ** 2).mean(),
        "value_error_constant": true.var(),
        "sign_accuracy": (true * said > 0)[decided].mean(),
        "sign_accuracy_constant": max((true == sign)[decided].mean() for sign in (1, -1)),
    }
    for each in (result, load_run(tmp_path)):
        assert each.summary.iloc[0][list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)
    [agent] = json.loads(json.dumps(result.to_dict()))["agents"]
    assert (agent["policy_mass"], agent["value_error"]) == pytest.approx(
        (mass.mean(), expected["value_error"])
    )
    for stage, scores in agent["value"]["by_stage"].items():
        inside = (result.moves.stage == stage).to_numpy()
        assert scores["error"]["mean"] == pytest.approx(((true - said) ** 2)[inside].mean())
    drawn = agent["policy"]["by_distance"]["draw"]["mass"]
    assert (drawn["of"], drawn["mean"]) == pytest.approx((50, mass[~decided].mean()))
    top = agent["value"]["calibration"][-1]
    assert (top["predicted"], top["true"]["mean"]) == pytest.approx(
        (said[said >= 0.8].mean(), true[said >= 0.8].mean())
    )
    assert "Sign accuracy, by plies to the end" in printed(result, "distance")


def test_a_bot_with_neither_has_null_figures():
    [agent] = run(GAME, "random", positions=5).to_dict()["agents"]
    assert (agent["policy_mass"], agent["value_error"], agent["batch"]) == (None, None, None)


@pytest.mark.parametrize(
    ("draw", "most"),
    [
        (lambda rng, size: 1.0 * (rng.random(size) < 0.99), 1),
        (lambda rng, size: rng.beta(2, 0.2, size), 1),
        (lambda rng, size: -np.log(np.maximum(rng.beta(0.8, 0.2, size), 1e-6)), 13.82),
        (lambda rng, size: (2 * rng.beta(0.3, 3, size)) ** 2, 4),
    ],
)
@pytest.mark.parametrize("size", [10, 300, 3000])
def test_the_interval_of_a_mean_holds_the_truth_about_19_times_in_20(draw, most, size):
    rng = np.random.default_rng(size)
    truth = draw(rng, 400_000).mean()
    found = [mean(draw(rng, size), 0, most) for _ in range(300)]
    covered = np.mean([each.low <= truth <= each.high for each in found])
    assert 0.9 < covered <= (0.985 if size == 3000 else 1)


def test_an_object_is_asked_where_it_is_in_batches_and_its_times_are_marked():
    net = Net()
    result = run(GAME, {"net": net, "random": "random"}, positions=600, jobs=2)
    assert net.sizes == [256, 256, 88]
    assert list(result.moves.batch[[0, 599]]) == [256, 88]
    assert result.moves.ms[:256].nunique() == 1
    own, other = (line for line in printed(result).splitlines()[4:6])
    assert (own.count("s\\*"), other.count("s\\*")) == (3, 0)
    assert "equal share of a batch of up to 256" in printed(result)
    with pytest.raises(PlymarkError, match="cannot be pickled"):
        run(GAME, net, positions=5, in_process=False)
    with pytest.raises(PlymarkError, match="--batch must be from 1"):
        run(GAME, net, batch=0)


def test_grading_leaves_the_callers_random_numbers_alone_and_repeats():
    def draws():
        return random.random(), np.random.random()

    def choose_batch(positions):
        return [{"move": random.choice(each.moves()), "value": np.random.random()} for each in positions]

    random.seed(1), np.random.seed(1)
    expected = [draws(), draws()]
    random.seed(1), np.random.seed(1)
    results, found = [], []
    for _ in expected:
        results.append(run(GAME, choose_batch, positions=20).moves[["move", "predicted_value"]])
        found.append(draws())
    assert found == expected
    assert results[0].equals(results[1])


def test_a_plain_function_can_stay_in_the_process_too():
    seen = set()
    result = run(
        GAME, lambda position: seen.add(os.getpid()) or position.moves()[0], positions=30, in_process=True
    )
    assert (seen, result.agents[0].failures, result.agents[0].batch) == ({os.getpid()}, 0, None)


def test_a_failure_in_the_callers_process_is_narrowed_down_too():
    texts = list(run(GAME, "random", positions=40).moves.position)
    net = Net(lambda position: 1 / 0 if str(position) == texts[17] else guess(position))
    result = run(GAME, net, positions=40)
    assert [at for at, status in enumerate(result.moves.status) if status != "ok"] == [17]
    assert "ZeroDivisionError" in result.moves.detail[17] and "test_networks.py" in result.moves.detail[17]
    assert len(net.sizes) <= 13
    assert "a usable value in only 39 of 40 positions" in printed(result)


def test_a_batch_that_is_only_too_large_costs_no_move(caplog):
    class Small(Net):
        def choose_batch(self, positions):
            answers = super().choose_batch(positions)
            if len(positions) > 20:
                raise MemoryError("out of memory")
            return answers

    assert run(GAME, net := Small(), positions=128, batch=64).agents[0].failures == 0
    assert net.sizes == [64, 32, *[16] * 8]
    assert "batches are now of 16. MemoryError: out of memory" in caplog.text


@pytest.mark.parametrize(
    ("answer", "move", "mass", "illegal", "value", "warning"),
    [
        (
            {"policy": {"d1": 0.25, "d2": 0.5, "zz": 0.25}, "value": np.array([0.5])},
            "d2",
            0.75,
            0.25,
            0.5,
            "",
        ),
        ({"policy": np.eye(9)[1].reshape(3, 3), "move": "d1"}, "d1", 1, 0, None, ""),
        ({"policy": [10, 30, 0, 0, 0, 0, 0, 0, 0]}, "d2", 1, 0, None, "divided by its sum"),
        ({"policy": [-3, -2, -1, -9, -9, -9, -9, -9, -9]}, "d3", None, None, None, "Logits need a softmax"),
        ({"policy": [1, 0], "move": "d1"}, "d1", None, None, None, "must have 9 numbers, not 2"),
        ({"policy": {0: 1.0}, "move": "d1"}, "d1", 0, 1, None, "names no legal move"),
        (
            {"policy": "yes", "move": "d1", "value": -1},
            "d1",
            None,
            None,
            -1,
            "must map moves to probabilities",
        ),
        ({"move": "d1", "value": 900}, "d1", None, None, None, "from -1 to 1"),
        ({"move": "d1", "value": math.nan}, "d1", None, None, None, "from -1 to 1"),
    ],
)
def test_what_is_unusable_is_not_graded_and_the_move_stands(
    caplog, answer, move, mass, illegal, value, warning
):
    moves = run(GAME, Net(lambda position: answer), positions=["start"]).moves
    row = moves.astype(object).where(moves.notna(), None).iloc[0]
    legal_mass = sum(json.loads(row.policy).values()) if row.policy else None
    assert (row.move, legal_mass, row.illegal_mass, row.predicted_value) == (move, mass, illegal, value)
    assert warning in caplog.text if warning else not caplog.text


def test_a_value_on_the_wrong_scale_or_for_the_wrong_side_is_pointed_out():
    oracle = load_oracle(load_game(GAME))

    def valued(value_of):
        net = Net(lambda position: {"move": position.moves()[0], "value": value_of(position)})
        return printed(run(GAME, net, positions=120, sample="balanced"))

    assert "With o to move" in valued(lambda each: NUMBERS[oracle.solve(each).value] * (1 - 2 * each.player))
    assert "whose view" not in valued(lambda each: NUMBERS[oracle.solve(each).value])
    assert not {"view", "chance"} & set(valued(lambda each: 1).split())
    assert "a chance of winning" in valued(lambda each: abs(guess(each)["value"]))
    assert "a chance of winning" not in valued(lambda each: guess(each)["value"])


def test_temperature_draws_from_a_policy_that_comes_with_no_move():
    net = {"use": Net(lambda position: {"policy": {"d1": 0.8, "d2": 0.2}}), "temperature": 1, "guard": False}
    games = match(GAME, {"net": net, "random": "random"}, games=400, max_plies=1, review=False).games
    assert (games[games["first"] == "net"].moves == "d1").mean() == pytest.approx(0.8, abs=0.06)


LUCKY = """
def choose_batch(positions, rng):
    return [{"policy": rng.dirichlet([1] * 9), "value": rng.uniform(-1, 1)} for _ in positions]
"""


def break_off(folder, rows, without=()):
    header, *lines = csv.reader(io.StringIO((folder / "moves.csv").read_text()))
    kept = [at for at, name in enumerate(header) if name not in without]
    with (folder / "moves.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [[row[at] for at in kept] for row in [header, *lines[:rows]]]
        )
    manifest = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(manifest | {"complete": False}))
    return (folder / "moves.csv").read_bytes()


def test_a_run_that_resumes_in_mid_batch_ends_as_an_unbroken_one_and_older_columns_are_kept(tmp_path, caplog):
    options = {"positions": 50, "batch": 16, "out": (folder := tmp_path / "run")}
    whole = run(GAME, bot := written(tmp_path, LUCKY), **options).moves.drop(columns=["ms", "stalled_ms"])
    break_off(folder, 21)
    assert run(GAME, bot, resume=True, **options).moves.drop(columns=["ms", "stalled_ms"]).equals(whole)
    with pytest.raises(PlymarkError, match="--batch was 16"):
        run(GAME, bot, resume=True, **options | {"batch": 8})

    older = break_off(
        folder, 21, ["guarded", "batch", "policy", "policy_mass", "illegal_mass", "predicted_value"]
    )
    resumed = run(GAME, bot, resume=True, **options)
    assert (folder / "moves.csv").read_bytes().startswith(older)
    assert list(resumed.moves.move) == list(whole.move)
    assert resumed.agents[0].policy_mass is load_run(folder).agents[0].policy_mass is None
    assert "began before policies and values were stored" in caplog.text


@pytest.mark.parametrize("edit", [{"policy_mass": "0.123"}, {"policy": '{"zz":1}'}, {"predicted_value": "7"}])
def test_a_stored_policy_that_contradicts_itself_is_refused(tmp_path, edit):
    run(GAME, Net(), positions=3, out=tmp_path)
    first, *rest = csv.DictReader(io.StringIO((tmp_path / "moves.csv").read_text()))
    with (tmp_path / "moves.csv").open("w", newline="") as file:
        (writer := csv.DictWriter(file, list(first))).writeheader()
        writer.writerows([first | edit, *rest])
    with pytest.raises(PlymarkError, match=f"damaged.*{next(iter(edit))}"):
        load_run(tmp_path)


def test_no_checkpoint_of_a_sweep_inherits_anothers_globals(tmp_path):
    written(tmp_path, "model = None", "model_cache.py")
    source = """
import model_cache
def choose_batch(positions, number):
    model_cache.model = model_cache.model or number
    told = {"value": model_cache.model / 10}
    return [{"move": each.moves()[0], **told} for each in positions]
"""
    moves = run(GAME, written(tmp_path, source), sweep={"number": range(1, 3)}, positions=30).moves
    assert list(moves.predicted_value) == [number / 10 for number in range(1, 3) for _ in range(30)]


def test_a_match_shares_calls_among_its_games_and_plays_the_same_ones():
    net, alone = Net(), Net()
    together = match(GAME, {"net": net, "easy": "easy"}, games=40).games
    assert together.equals(match(GAME, {"net": alone, "easy": "easy"}, games=40, batch=1).games)
    assert sum(net.sizes) == len(alone.sizes) > 8 * len(net.sizes)


def test_play_outs_share_calls_too():
    net, alone = Net(), Net()
    together = run(GAME, net, positions=40, play_out=True).play_outs
    assert together == run(GAME, alone, positions=40, play_out=True, batch=1).play_outs
    assert sum(net.sizes) == len(alone.sizes) > 3 * len(net.sizes)


def test_a_bot_that_may_keep_its_own_board_gets_one_game_at_a_time():
    net = Net()
    match(GAME, {"net": net, "plain": lambda position: position.moves()[0]}, games=4, in_process=True)
    assert set(net.sizes) == {1}


def test_two_checkpoints_of_one_file_play_each_other_as_themselves(tmp_path):
    source = "def choose_batch(positions, at): return [each.moves()[at] for each in positions]"
    bot = written(tmp_path, source)
    games = match(GAME, {"a": f"{bot}:at=0", "b": f"{bot}:at=1"}, games=3, max_plies=2, review=False).games
    assert set(zip(games["first"], games.moves, strict=True)) == {("a", "d1 d2"), ("b", "d2 d1")}


def test_an_async_bot_plays_where_a_loop_is_running_as_in_a_notebook():
    async def choose_batch(positions):
        await asyncio.sleep(0)
        return list(map(guess, positions))

    async def cell():
        return run(GAME, choose_batch, positions=5)

    assert asyncio.run(cell()).agents[0].failures == 0


def test_a_result_shows_its_constants_what_was_graded_and_why_a_bot_failed():
    def wide(position):
        return {"move": position.moves()[0], "value": 3 * guess(position)["value"]}

    def broken(position):
        raise ValueError("<b>shapes</b> differ")

    header = repr(run(GAME, Net(), positions=30)).splitlines()[1].split()
    assert {"policy_mass_constant", "value_error_constant"} < set(header) and "value_error_of" not in header
    assert "value_error_of" in repr(run(GAME, Net(wide), positions=30))
    for result in run(GAME, Net(broken), positions=3), match(GAME, [Net(broken), "random"], games=1):
        assert "ValueError: <b>shapes</b> differ" in repr(result)
        assert "&lt;b&gt;shapes" in result._repr_html_()
    assert '{"policy": …}' in repr(run(GAME, Net(lambda position: np.ones(9)), positions=3))


def test_a_stored_run_of_a_network_opens_with_its_figures():
    folder = Path(__file__).parents[3] / "formats" / "run-1-networks"
    result = load_run(folder)
    stored = json.loads((folder / "run.json").read_text(encoding="utf-8"))["summary"]
    for was, now in zip(stored, result.agents, strict=True):
        assert (now.batch, now.policy_mass, now.value_error) == pytest.approx(
            (was["batch"], was["policy_mass"], was["value_error"])
        )
        assert now.policy.all.illegal_mass == pytest.approx(was["policy"]["all"]["illegal_mass"])
    assert json.loads(result.moves.policy[0]).keys() == result.suite.solutions[0].moves.keys()
    assert "net.py:Net: " in printed(result)
