import sys

import pytest

from plymark.engine import PlymarkError


def test_the_dialogue_follows_the_protocol(start, four, engine, tmp_path):
    log = tmp_path / "$HOME; a.log"
    bot = start((engine, log.name), go="Depth 6", **{"own book": True})
    assert bot.choose(four.start(), 0).move == "1"
    assert bot.choose(four.parse("111111"), 0).move == "2"
    bot.close()
    told = log.read_text().splitlines()
    assert told[:5] == ["ugi", "setoption name Own Book value true", "isready", "uginewgame", "isready"]
    assert told[-9:] == [
        *["uginewgame", "isready"],
        *["position startpos", "isready", "go depth 6"],
        *["position fen 111111", "isready", "go depth 6"],
        "quit",
    ]


@pytest.mark.parametrize(("timeout", "go"), [(10, "go movetime 100"), (0.1, "go movetime 50")])
def test_the_default_limit_fits_the_deadline(start, four, engine, tmp_path, timeout, go):
    start((engine, "told"), timeout=timeout).choose(four.start(), 0)
    assert go in (tmp_path / "told").read_text().splitlines()


def test_info_lines_give_nodes_depth_and_exact_scores(start, four, engine):
    reply = start((engine,), Fault="scores").choose(four.parse("7"), 0)
    assert (reply.nodes, reply.depth) == (7, 3)
    assert reply.scores == {"1": 999_997, "2": -20, "3": -999_998}
    assert start((engine,), Fault="string").choose(four.parse("7"), 0).nodes == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Faul": 1}, "Did you mean Fault"),
        ({"Fault": "a\nquit"}, "one line"),
        ({"go": "infinite"}, "go must be like"),
        ({"go": "nodes 0"}, "go must be like"),
        ({"go": "movetime 20000"}, "Raise --timeout"),
    ],
)
def test_bad_options_are_refused_at_the_start(start, engine, options, message):
    with pytest.raises(PlymarkError, match=message):
        start((engine,), **options)


def test_a_program_that_is_no_engine_is_refused_with_its_output(start, monkeypatch):
    with pytest.raises(PlymarkError, match=r"exited with status 1\.\nusage: other"):
        start((sys.executable, "-c", "raise SystemExit('usage: other')"))
    monkeypatch.setenv("PLYMARK_STARTUP_TIMEOUT", "0.3")
    with pytest.raises(PlymarkError, match="never answered `ugi`"):
        start((sys.executable, "-c", "import sys; sys.stdin.read()"))


@pytest.mark.skipif(sys.platform == "win32", reason="the executable bit")
def test_a_file_that_is_no_program_never_reaches_a_shell(start, write, tmp_path):
    write("engine", "touch ran").chmod(0o755)
    with pytest.raises(PlymarkError, match="Cannot run"):
        start(("./engine",))
    assert not (tmp_path / "ran").exists()
