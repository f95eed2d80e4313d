import sys
import time

import pytest

from plymark.agents.bots import missing_requirement, source_files
from plymark.engine.hosting.dependencies import Dependencies, DependencyFile, recording
from plymark.engine.hosting.process import HostedProcess


def test_a_bots_files_are_those_that_it_loads_in_its_own_process(start, write):
    files = [
        write("bot.py", "import numpy\nfrom search import choose"),
        write("search.py", "choose = lambda p: 1"),
    ]
    write("unused.py", "")
    with recording() as read:
        start(files[0])
    assert list(read.digests()) == [f"source:{file}" for file in files]


def test_an_engines_own_python_reports_what_it_reads(write):
    engine, files = (
        write("engine.py", "import search; print(1)"),
        [write("search.py", "open('net.bin')"), write("net.bin", "")],
    )
    read = Dependencies()
    process = HostedProcess([sys.executable, "engine.py"], str(engine.parent), reads=DependencyFile(read))
    process.line(time.perf_counter() + 60)
    process.close()
    assert list(read.digests()) == [f"source:{files[0]}", f"data:{files[1]}"]


def test_a_module_is_located_without_running_its_package(spec_of, write):
    write("unrun/__init__.py", "raise SystemExit")
    module = write("unrun/bot.py", "")
    spec = spec_of("unrun.bot", kind="py")
    assert (source_files(spec), missing_requirement(spec)) == ([module], None)
    assert "no module unrun.other" in missing_requirement(spec_of("unrun.other", kind="py"))


def test_an_engines_files_are_its_program_and_inputs_but_no_interpreter_or_log(spec_of, write):
    program, weights = write("engine.exe", ""), write("net.bin", "")
    program.chmod(0o755)
    write("engine.log", "")
    command = ("./engine.exe", "--net=net.bin", "--log", "engine.log", "x" * 5000)
    assert source_files(spec_of(command)) == [program, weights]
    scripts = [write("engine.py", "")]
    assert source_files(spec_of((sys.executable, "-u", "engine.py"))) == scripts


def test_missing_node_is_named_with_the_fix(spec_of, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("PLYMARK_NODE", raising=False)
    assert "needs Node.js" in missing_requirement(spec_of("throws.js"))
    monkeypatch.setenv("PLYMARK_NODE", sys.executable)
    assert missing_requirement(spec_of("throws.js")) is None


@pytest.mark.skipif(sys.platform == "win32", reason="the executable bit")
def test_a_missing_file_or_engine_is_named_with_the_fix(spec_of, write):
    assert "no file" in missing_requirement(spec_of("gone.py"))
    assert "no program" in missing_requirement(spec_of(("./my-engine",)))
    program = write("my-engine", "")
    assert "chmod +x" in missing_requirement(spec_of(("./my-engine",)))
    program.chmod(0o755)
    assert "write ./my-engine" in missing_requirement(spec_of(("my-engine",)))
    assert missing_requirement(spec_of(("./my-engine",))) is None
