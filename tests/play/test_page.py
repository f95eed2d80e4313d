"""What the page does around the board: players, undo, the score, the oracle, and bots that fail."""

import itertools
import time
from pathlib import Path

import pytest

from plymark.engine import load_game
from plymark.oracle import load_oracle

TESTS = Path(__file__).parents[1]
KALAH = f"{TESTS.parent}/examples/games/kalah.py:Kalah"
WIN_IN_ONE = ".../oo./xx. ccc x 4"


def bot(name):
    """These take one stone, and misbehave when seven are left."""
    return f"bad={TESTS}/bots/{name}.py:choose"


@pytest.fixture
def stones(tmp_path):
    rules = tmp_path / "stones.py"
    rules.write_text(
        "from typing import NamedTuple\n"
        "class Stones(NamedTuple):\n"
        "    left: int = 8\n"
        "    player: int = 0\n"
        "    def moves(self): return ['1', '<i>2</i>'][:self.left]\n"
        "    def play(self, move): return Stones(self.left - 1 - (move != '1'), 1 - self.player)\n"
        "    def outcome(self): return None if self.left else -1\n"
        "    def __str__(self): return str(self.left) + '.' * (1 - self.player)\n"
    )
    return f"{rules}:Stones"


@pytest.mark.slow
def test_playing_second_lets_the_agent_open_and_undo_takes_back_a_move_of_each(visit):
    me = visit("shift-three", ["perfect"])
    me.page.check("#sides input[value='1']")
    me.wait()
    assert me.moves == ["d2"]
    assert me.page.get_attribute("#undo", "aria-disabled") == "true"
    me.click("d1")
    assert len(me.moves) == 3
    me.page.click("#undo")
    assert (me.played, me.position) == (["d2"], ".../.../.x. ccc o 1")
    me.press("r")
    assert len(me.played) == 3


@pytest.mark.slow
def test_the_score_runs_for_each_opponent_and_outlives_a_reload(visit):
    me = visit("shift-three", position=WIN_IN_ONE)
    me.click("d3")
    assert (me.text("#status"), me.text("#score")) == ("You win!", "1 – 0")
    me.press("u")
    me.click("d3")
    assert me.text("#score") == "1 – 0"
    me.page.click("#restart")
    me.click("d3")
    me.page.reload()
    me.wait()
    assert (me.text("#score"), me.moves) == ("2 – 0", ["d3"])
    me.face("hard")
    assert (me.text("#score"), me.position) == ("0 – 0", WIN_IN_ONE)
    me.page.check("#sides input[value='1']")
    me.wait()
    assert (me.text("#status"), me.text("#score")) == ("hard wins", "0 – 0")
    me.face("medium")
    assert me.text("#score") == "0 – 2"
    me.page.click("#new")
    me.page.check("#sides input[value='0']")
    assert (me.text("#score"), me.position) == ("2 – 0", ".../.../... ccc x")


def test_the_field_opens_a_position_for_the_side_to_move_or_says_why_not(visit):
    me = visit("shift-three")
    me.open("x../.../... ccc o")
    assert "a disc floats" in me.text("#refusal")
    me.open("..o/..x/..x lcc o")
    me.page.wait_for_selector("#refusal:empty", state="attached")
    assert (me.position, me.text("#status")) == ("..o/..x/..x lcc o 5", "Your move")
    assert me.text("#player-1 b") == "You"


def test_the_overlay_gives_each_move_its_true_value(visit):
    me = visit("shift-three")
    me.page.click("#overlay")
    shifts = dict.fromkeys(["l1", "l2", "l3", "r1", "r2", "r3"], "loss")
    assert me.values() == {"d1": "draw", "d2": "win", "d3": "draw", **shifts}
    assert sorted(me.each(".badge", "element.textContent")) == ["D", "D", *["L12"] * 2, *["L14"] * 4, "W13"]
    for name, badge in itertools.product(me.boxes(".arrow .label"), me.boxes(".badge rect")):
        sides = (("left", "right"), ("top", "bottom"))
        assert any(name[low] >= badge[high] or badge[low] >= name[high] for low, high in sides)
    assert me.text("#oracle p") == "A win in 13 plies for you. Best: d2."
    assert me.page.get_attribute("[data-move=d2]", "aria-label").endswith("win in 13 plies")
    me.press("o")
    assert me.each(".badge") == []


def test_the_overlay_shows_what_is_not_proved_as_unknown(visit):
    me, game = visit("qubic", position="112,244,331,413", budget=100), load_game("qubic")
    me.press("o")
    truth = load_oracle(game, 100).solve(game.parse(me.position))
    assert me.values() == {move: verdict.value for move, verdict in truth.moves.items()}
    assert "?" in me.each(".spot text", "element.textContent")
    assert "--budget" in me.text("#oracle .note")


@pytest.mark.slow
def test_a_game_too_large_for_a_table_is_played_and_the_page_says_what_is_not_proved(visit):
    me = visit(KALAH, max_positions=9, budget=1, seed=0)
    me.press("o")
    assert set(me.values().values()) == {"unknown"}
    assert "--budget" in me.text("#oracle .note")
    me.click("1")
    assert me.text("#status") == "Your move again"
    while not me.over:
        me.click(me.each(".legal")[0])
    assert "The oracle could not prove" in me.review()


@pytest.mark.slow
def test_the_review_names_the_move_that_threw_it_away_and_goes_back_to_it(visit):
    me = visit("shift-three", ["perfect"])
    me.click("l1")
    while not me.over:
        me.click(me.each(".legal")[0])
    assert me.review() == (
        "Move 1 threw it away: you played l1, and turned a win into a loss. "
        "Playing d2 would have kept the win."
    )
    assert me.each(".slip", "element.textContent") == ["win → loss"]
    lost = me.moves
    me.page.click("#review button")
    assert (me.values()["l1"], me.each(".played")) == ("loss", ["l1"])
    me.click("d2")
    assert (me.moves[0], len(me.moves), me.text("#score")) == ("d2", 2, "0 – 1")
    while not me.over:
        me.values()
        me.click(me.text("#oracle p").partition("Best: ")[2][:2])
    assert (me.text("#status"), me.text("#score")) == ("You win! (not scored)", "0 – 1")
    me.page.click("#games button")
    me.page.wait_for_selector("#games li:first-child [aria-current=true]")
    assert me.moves == lost


@pytest.mark.slow
def test_a_lost_game_is_read_move_by_move_and_outlives_undo_and_a_new_game(visit, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    me = visit("shift-three", ["perfect"], seed=0)
    me.click("d2", "l1")
    while not me.over:
        me.click(me.each(".legal")[-1])
    game = me.moves, me.review(), me.text("#score")
    number = int(game[1].split()[1])
    assert number > 2 and game[2] == "0 – 1"

    page.click("#moves li:nth-child(2) button")
    assert me.text("#status") == f"Move 2: perfect played {game[0][1]}"
    assert me.position == str(load_game("shift-three").replay(game[0][:2]))
    page.click("#review button")
    me.values()
    assert me.text("#status") == f"Before move {number}, where you played {game[0][number - 1]}"
    (rows,), (mistake,) = me.boxes("#moves"), me.boxes("#moves [aria-current=true]:has(.slip)")
    assert rows["top"] <= mistake["top"] and mistake["bottom"] <= rows["bottom"] <= 800
    assert rows["height"] >= 8 * mistake["height"]

    page.click("#undo")
    assert (len(me.played), (me.moves, me.review(), me.text("#score"))) == (number - 3, game)
    me.press("n", "n")
    assert (me.moves, me.text("#score")) == ([], "0 – 1")
    page.reload()
    me.wait()
    me.press("u")
    page.wait_for_selector("#moves li")
    assert (me.moves, me.review(), me.text("#score")) == game


@pytest.mark.slow
def test_arrow_keys_on_the_seats_only_browse_and_a_double_click_plays_once(visit):
    me = visit("shift-three", position="d1 d2")
    me.face("A friend")
    me.page.dblclick("[data-move=d1]", delay=150)
    me.wait()
    assert me.moves == ["d1"]

    me.face("hard")
    me.open(".../o../ox. ccc x 5")
    me.click("l3")
    me.page.click("#undo")
    game = me.moves, me.position
    for control, key in (("#opponent", "ArrowUp"), ("#sides :checked", "ArrowRight")):
        me.page.press(control, key)
        assert (me.moves, me.position, me.text("#player-1 b")) == (*game, "hard")
        assert me.page.is_visible("#apply")
    me.press("Escape")
    assert (me.page.input_value("#opponent"), me.page.input_value("#sides :checked")) == ("hard", "0")
    me.page.press("#opponent", "ArrowUp")
    me.press("Enter")
    assert (me.moves, me.text("#player-1 b")) == (game[0], "medium")


def test_swapping_sides_before_a_loss_scores_no_win(visit, stones):
    me = visit(stones, ["perfect"], position="1 1")
    me.click("1")
    assert me.position == "3."
    me.page.check("#sides input[value='1']")
    me.wait()
    me.click(me.each(".legal")[-1])
    assert (me.text("#status"), me.text("#score")) == ("You win! (not scored)", "0 – 0")


def test_the_review_blames_nobody_for_a_game_won_from_the_start(visit):
    me = visit("shift-three", position=WIN_IN_ONE)
    me.click("d3")
    assert me.review() == "No mistake was made: it was a win for you from the first position."
    me.page.click("#moves button")
    me.press(",")
    assert (me.position, me.text("#status")) == (WIN_IN_ONE, "Before move 5, where you played d3")


def test_the_review_never_blames_a_move_without_a_proof(visit):
    turning_point = """async (values) => {
        const { Oracle } = await import("./oracle.js");
        const oracle = Object.assign(new Oracle(), { worth: (_, index) => values[index] });
        const { after, since, slip, exact, sure } = oracle.turningPoint(values);
        return [after, since, slip && `${slip.side} ${slip.from} ${slip.to}`, exact, sure];
    }"""
    page = visit("shift-three").page
    assert page.evaluate(turning_point, [1, 0, -1, 0, 0]) == [2, 3, "1 win draw", True, True]
    assert page.evaluate(turning_point, [1, None, -1, -1]) == [0, 2, "0 win loss", False, True]
    assert page.evaluate(turning_point, [0, 1, None, 1]) == [0, 1, "1 draw loss", True, False]
    assert page.evaluate(turning_point, [None, None, 1, 1]) == [-1, 2, None, False, True]


@pytest.mark.parametrize(
    ("name", "title", "detail"),
    [("raises", "bad crashed", "no such line"), ("illegal", "bad gave an illegal move", "9")],
)
@pytest.mark.slow
def test_a_failed_bot_is_explained_and_another_opponent_takes_over(visit, stones, name, title, detail):
    me = visit(stones, [bot(name)])
    me.press("o")
    me.page.click("[data-move='1']")
    me.wait("stuck")
    assert me.values() == {"1": "win", "<i>2</i>": "loss"}
    assert me.text("#trouble h2") == title
    assert detail in me.text("#trouble pre")
    with me.page.expect_request("**/api/reply"):
        me.page.click("#trouble button")
    me.wait("stuck")
    me.face("hard")
    assert me.moves == ["1", "1"]
    assert me.page.is_hidden("#trouble")


@pytest.mark.slow
def test_the_page_lives_on_while_a_bot_hangs(visit, stones):
    me = visit(stones, [bot("sleeps")], timeout=600)
    # More often than a browser has connections.
    for _ in range(7):
        me.page.click("[data-move='1']")
        me.wait("thinking", "warming")
        me.page.click("#undo")
    me.press("o")
    assert me.values() == {"1": "loss", "<i>2</i>": "win"}
    me.face("hard")
    me.click("<i>2</i>")
    assert len(me.moves) == 2


@pytest.mark.slow
def test_a_hung_bot_is_called_late_at_its_deadline_and_a_fixed_one_is_loaded(
    visit, stones, tmp_path, monkeypatch
):
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "600")
    file = tmp_path / "mine.py"
    file.write_text("import time\ndef choose(position): time.sleep(600)\n")
    me = visit(stones, [f"mine={file}:choose"], timeout=1.5)
    began = time.monotonic()
    me.page.click("[data-move='1']")
    me.wait("stuck")
    assert time.monotonic() - began > 1.5
    me.page.click("#trouble button")
    me.wait("warming")
    assert "warming up" in me.text("#status")
    me.wait("late")
    assert me.text("#status") == "mine has not moved within 1.5 s"

    for line in ("raise KeyError('first')", "raise KeyError('second')"):
        file.write_text(f"def choose(position):\n    {line}\n")
        me.page.click("#trouble button")
        me.wait("stuck")
        cause, *_, blamed = me.text("#trouble pre").splitlines()
        assert (cause.split()[-1], blamed.strip()) == (line[15:-1], line)
    file.write_text("def choose(position): return '1'\n")
    me.page.click("#trouble button")
    me.wait("person")
    assert me.moves == ["1", "1"]


@pytest.mark.slow
def test_a_bot_that_hangs_on_import_can_be_fixed_and_tried_again(visit, stones, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "600")
    monkeypatch.setattr("plymark.play.opponent._SLOW_START_SECONDS", 0)
    file, sound = tmp_path / "mine.py", "def choose(position): return '1'\n"
    file.write_text(sound)
    me = visit(stones, [f"mine={file}:choose"])
    file.write_text("import pathlib, time\npathlib.Path(__file__ + '.began').touch()\ntime.sleep(600)\n")
    me.page.click("[data-move='1']")
    me.wait("loading-slowly")
    assert (me.text("#status"), me.text("#trouble h2")) == ("mine has not started yet", "Still starting")
    while not Path(f"{file}.began").exists():
        time.sleep(0.02)
    file.write_text(sound)
    me.page.click("#trouble button")
    me.wait("person")
    assert me.moves == ["1", "1"]


@pytest.mark.slow
def test_the_cause_of_a_crash_is_in_sight_on_any_screen(visit, page, stones):
    me = visit(stones, [bot("raises")])
    page.click("[data-move='1']")
    me.wait("stuck")
    for width, height, parent in ((844, 390, ".stage"), (1280, 800, "aside"), (390, 664, ".stage")):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_selector(f"{parent} #trouble")
        page.evaluate("scrollTo(0, 0)")
        for box in me.boxes("#trouble pre, #trouble button, #status"):
            assert box["top"] >= 0 and box["bottom"] <= height and box["right"] <= width
        assert me.boxes("#trouble pre")[0]["height"] >= 48


def test_labels_and_moves_stay_text(visit, stones):
    label = "<img src=x>"
    me = visit(stones, {label: "random"})
    me.click("<i>2</i>")
    assert (me.text("#player-1 b"), me.moves[0]) == (label, "<i>2</i>")
    assert me.page.locator("main i, img[src=x]").count() == 0
