import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import oslex
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from plymark.bench import load_run, run
from plymark.bench.commands.run.mistakes import find_mistakes
from plymark.cli.app import app
from plymark.reports.commands import position_command
from plymark.reports.run.commands import run_command
from plymark.reports.run.gallery import plainest

QUBIC = SimpleNamespace(game="qubic", request={})
NIM = Path(__file__).parents[2] / "examples" / "games" / "nim.py"


def assert_reproduced(result, each):
    mistakes = find_mistakes(result)
    assert all(mistakes.values())
    shown = [(spec, one) for spec in result.manifest.specs for one in plainest(mistakes[spec.agent], each)]
    for number, (spec, mistake) in enumerate(shown):
        command = run_command(result.manifest, spec, mistake.solution.position)
        words = [*oslex.split(command)[1:], "--out", f"again-{number}", "--jobs", "1"]
        done = CliRunner().invoke(app, words)
        assert done.exit_code == 0, done.exception
        (row,) = load_run(f"again-{number}").moves.itertuples()
        assert (row.position, row.move) == (mistake.solution.position, mistake.move)


def test_the_command_plays_the_same_mistake_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_reproduced(run("shift-three", ["random", "easy"], positions=60, seed=7, jobs=1), each=3)


def test_it_does_so_in_a_users_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(NIM, "my nim.py")
    assert_reproduced(run("my nim.py:Nim", "random", positions=10, jobs=1), each=1)


def test_it_asks_the_users_own_oracle_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("solvers").mkdir()
    Path("solvers/nim_sum.py").write_text(
        "def value(position):\n    a, b, c, d = position.piles\n    return 1 if a ^ b ^ c ^ d else -1"
    )
    result = run(f"{NIM}:Nim", "random", positions=10, oracle="solvers/nim_sum.py:value", jobs=1)
    assert_reproduced(result, each=1)
    assert load_run("again-0").manifest.oracle == "nim_sum.py:value"
    as_object = replace(result.manifest, oracle_spec="")
    assert run_command(as_object, as_object.specs[0], "start") == ""


@pytest.mark.parametrize(("folder", "words"), [("elsewhere", "plain"), (".", "a, b")])
@pytest.mark.slow
def test_it_does_so_for_an_agent_that_only_its_configuration_file_can_name(
    bots, tmp_path, monkeypatch, folder, words
):
    monkeypatch.chdir(tmp_path)
    Path(folder).mkdir(exist_ok=True)
    shutil.copy(bots, folder)
    config = Path(folder, "bots.toml")
    config.write_text(
        f'[games.shift-three.agents]\n"It\'s mine" = {{ use = "bots.py:worded", words = "{words}" }}'
    )
    assert_reproduced(run("shift-three", positions=20, jobs=1, config=config), each=1)


def test_a_bot_or_a_game_that_was_a_python_object_gets_no_command(study):
    spec = replace(study.manifest.specs[0], kind="object", typed="")
    assert run_command(study.manifest, spec, "start") == ""
    manifest = replace(study.manifest, game="Nim")
    assert run_command(manifest, manifest.specs[0], "start") == position_command(manifest, "start") == ""


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    "text", ["a b", "$(echo no)", "`echo no`", "it's", 'a"b', "a\\", "x;y|z", "*", "~", "", "a\nb"]
)
def test_a_shell_passes_any_position_on_as_it_is(text):
    show = shlex.join([sys.executable, "-S", "-c", "import sys; print(sys.argv[1:])"])
    done = subprocess.run(
        ["sh", "-c", f"{show} {position_command(QUBIC, text)}"], capture_output=True, text=True
    )
    assert done.stdout == f"{['plymark', 'play', 'qubic', '--position', text]}\n"


@pytest.mark.parametrize("text", [r"C:\My Bots\b.py", r"bots\b.py", "it's", "50%", "a&b", "é", "a b", ""])
def test_on_windows_its_shell_does_so_too(monkeypatch, text):
    monkeypatch.setattr(oslex, "quote", oslex.quote_ms)
    assert oslex.split_ms(position_command(QUBIC, text))[3:] == ["--position", text]


def test_a_plain_position_is_quoted_as_every_shell_reads_it():
    assert position_command(QUBIC, "x.o|..x o") == 'plymark play qubic --position "x.o|..x o"'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "file"), [(".", "a b.txt"), (".", "a,b.txt"), ("elsewhere", "a.txt"), ("elsewhere", "a,b.txt")]
)
def test_it_does_so_for_a_swept_file(tmp_path, monkeypatch, folder, file):
    monkeypatch.chdir(tmp_path)
    Path(folder).mkdir(exist_ok=True)
    Path(file).write_text("1")
    Path(folder, "net.py").write_text(
        "def choose(position, ckpt='missing'):\n    return position.moves()[int(open(ckpt).read())]"
    )
    (config := Path(folder, "bots.toml")).write_text('[games.shift-three.agents]\nmine = "net.py"')
    assert_reproduced(run("shift-three", sweep="ckpt=*.txt", positions=15, jobs=1, config=config), each=1)


def test_a_glob_that_the_shell_expanded_is_refused_with_advice():
    done = CliRunner().invoke(app, ["run", "qubic", "--sweep", "ckpt=nets/1.pt", "nets/2.pt"])
    assert "nets/2.pt belongs to no option. If the shell expanded a glob" in str(done.exception)
