import io
import tarfile

import pytest

from plymark.agents.protocol import Status
from plymark.engine import PlymarkError, load_game


@pytest.fixture
def submit(start, write):
    return lambda source, **options: start(write("submission.py", source), kind="kaggle", **options)


def test_the_last_callable_gets_kaggles_observation_and_configuration(submit, four):
    source = """
def agent(observation, configuration):
    return 0
def act(obs, config):
    assert obs.board == [0] * 31 + [2, 0, 0, 0] + [0, 0, 0, 1, 1, 0, 0] == obs["board"]
    assert (obs.mark, obs.step, obs.get("remainingOverageTime")) == (2, 3, 60)
    assert (config.rows, config["columns"], config.inarow, config.actTimeout) == (6, 7, 4, 2)
    return 6
if __name__ == "__main__":
    raise SystemExit
"""
    reply = submit(source).choose(four.parse("445"), 0)
    assert (reply.move, reply.detail) == ("7", "")


@pytest.mark.parametrize(("options", "expected"), [({}, "121"), ({"reload": False}, "234")])
def test_each_episode_runs_the_file_anew_unless_told_not_to(submit, four, options, expected):
    bot = submit("seen = []\ndef agent(obs):\n    seen.append(obs)\n    return len(seen) - 1", **options)
    moves = bot.choose(four.start(), 0).move + bot.choose(four.start(), 0).move
    bot.reset()
    assert moves + bot.choose(four.start(), 0).move == expected


def test_an_action_must_be_a_free_column_counted_from_zero(submit, four):
    bot = submit("import numpy\ndef agent(obs): return [numpy.int64(0), '3', None, True, -1, 7, 0][obs.step]")
    statuses = [bot.choose(four.replay("1" * plies), 0).status for plies in range(7)]
    assert statuses == [Status.ILLEGAL, Status.ILLEGAL, Status.OK] + [Status.ILLEGAL] * 4


def test_what_is_no_connectx_is_refused(submit):
    with pytest.raises(PlymarkError, match="connect-four, not shift-three"):
        submit("def agent(obs): return 0", game=load_game("shift-three"))
    with pytest.raises(PlymarkError, match="must end with a function"):
        submit("column = 3")
    with pytest.raises(PlymarkError, match="Unknown option 'depth'"):
        submit("def agent(obs): return 0", depth=2)


def test_the_observation_can_be_copied_and_pickled(submit, four):
    source = """
import copy, pickle
def agent(obs, config):
    for twin in (copy.copy(obs), copy.deepcopy(obs), pickle.loads(pickle.dumps(obs))):
        twin.mark = 5
        assert (twin["mark"], obs.mark, twin.board) == (5, 1, obs.board)
    return copy.deepcopy(config).columns - 1"""
    reply = submit(source).choose(four.start(), 0)
    assert (reply.move, reply.detail) == ("7", "")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import numpy; return numpy.int64(3)", "Return int(column)"),
        ("return len(__file__)", "Kaggle does not define __file__"),
        ("import helper", "Import helper at the top"),
        ("open('helper.py')", "a relative path does not start from"),
        ("open('/kaggle_simulations/agent/weights')", "exists only on Kaggle"),
    ],
)
def test_a_move_that_fails_on_kaggle_fails_with_the_cause(submit, write, four, body, cause):
    write("helper.py", "")
    reply = submit(f"def agent(obs): {body}").choose(four.start(), 0)
    assert reply.status is not Status.OK
    assert cause in reply.detail


@pytest.mark.parametrize(
    ("top", "cause"), [("\ufeff", "byte order mark"), ("HERE = __file__\n", "does not define __file__")]
)
def test_a_file_that_cannot_load_on_kaggle_is_refused_with_the_cause(submit, top, cause):
    with pytest.raises(PlymarkError, match=cause):
        submit(f"{top}def agent(obs): return 0")


def test_overage_time_is_spent_over_a_game_and_is_whole_in_the_next(submit, four):
    source = """
import time
def agent(obs):
    time.perf_counter = lambda now=time.perf_counter: now() + 23
    return round(obs.remainingOverageTime / 10)"""
    bot = submit(source, timeout=100, reload=False)
    assert [bot.choose(four.start(), 0).move for _ in range(2)] == ["7", "5"]
    late = bot.choose(four.start(), 0)
    assert late.status is Status.TIMEOUT
    assert "ran out of overage time" in late.detail
    bot.reset()
    assert bot.choose(four.start(), 0).move == "7"


@pytest.mark.parametrize("body", ["board[0]", "'3'", "9"])
def test_a_failure_names_the_callable_that_was_taken(submit, four, body):
    bot = submit(f"def agent(obs): return helper(obs.board)\ndef helper(board): return {body}")
    assert "`helper`" in bot.choose(four.start(), 0).detail


@pytest.fixture
def submit_archive(start, tmp_path):
    def submit_archive(files):
        with tarfile.open(path := tmp_path / "submission.tar.gz", "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                if text.startswith("->"):
                    member.type, member.linkname = tarfile.SYMTYPE, text[2:]
                else:
                    member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        return start(path, kind="kaggle")

    return submit_archive


MAIN = """
import inspect, os
from lib import shift
HERE = os.path.dirname(inspect.currentframe().f_code.co_filename)
def agent(obs): return int(open(os.path.join(HERE, "best")).read()) + shift
"""


@pytest.mark.parametrize("top", ["", "./"])
def test_an_archive_runs_its_main_with_its_other_files(submit_archive, four, top):
    files = {"main.py": MAIN, "lib.py": "shift = 1", "weights": "3", "best": "->weights"}
    bot = submit_archive({top + name: text for name, text in files.items()})
    assert bot.choose(four.start(), 0).move == "5"


def test_an_unsound_archive_is_refused_with_the_cause(submit_archive, start, write):
    with pytest.raises(PlymarkError, match="from inside the folder 'mine'"):
        submit_archive({"mine/main.py": ""})
    with pytest.raises(PlymarkError, match="neither a file nor a link to a file in the archive"):
        submit_archive({"main.py": "", "out": "->..", "out/beside.py": ""})
    with pytest.raises(PlymarkError, match=r"no main\.py"):
        submit_archive({"agent.py": ""})
    with pytest.raises(PlymarkError, match="outside the destination"):
        submit_archive({"main.py": "", "../beside.py": ""})
    with pytest.raises(PlymarkError, match="Cannot unpack"):
        start(write("text.tar.gz", "def agent(obs): return 0"), kind="kaggle")
