"""Whatever reads the release's JSON, CSV or frames finds each key and column."""

import contextvars
import csv
import io
import json
from pathlib import Path

import pytest

from plymark.bench import check, load_match, load_run, load_tuning, verify
from plymark.cli.app import app
from plymark.engine import PlymarkError

CHECK = "check pile.py --positions all --baseline base.json"
COMMANDS = {
    "run": "run shift-three -a negamax:depth=2 --positions 40",
    "run with a failing bot": "run pile.py -a bot.py:illegal --positions 3",
    "solve": "solve shift-three d2 d1",
    "match": "match pile.py random perfect negamax:depth=2 --games 6 --openings 3",
    "exact match": "match pile.py random negamax:depth=2 --exact",
    "tune": "tune pile.py -a negamax:depth=1..8 --target easy=0.6 --tolerance 0.02",
    "tune out of reach": "tune pile.py -a negamax:depth=1 --target top=0.99",
    "audit": "tune pile.py -a one=negamax:depth=1 -a two=negamax:depth=2 -a best=perfect",
    "check": f"{CHECK} -a mine=random --min-optimal 0.9 --min-score 0.9 --versus perfect --max-p95-ms 9000",
    "verify": "verify pile.py --games 2",
    "verify with a fault": "verify pile.py --against heap.py --by-order --games 2",
}
FRAMES = {
    "run": (load_run, "summary moves"),
    "match": (load_match, "summary pairs scores games"),
    "tune": (load_tuning, "summary candidates"),
}


def keys(value, path="$", found=None):
    """For the path of each object, its `key:type`s. A null has no type."""
    found = {} if found is None else found
    if isinstance(value, list):
        for item in value:
            if not isinstance(item, dict | list | None):
                found.setdefault(f"{path}[]", {})[type(item).__name__] = None
            keys(item, f"{path}[]", found)
    elif isinstance(value, dict):
        for key, item in value.items():
            name = "N" if key.isdigit() else key.replace(" ", "_")
            found.setdefault(path, {})[f"{name}:{'' if item is None else type(item).__name__}"] = None
            keys(item, f"{path}.{name}", found)
    return found


def columns(frame):
    return [f"index={frame.index.name}", *frame]


def header(text):
    return next(csv.reader(io.StringIO(text)))


@pytest.fixture
def printed(capfd):
    def command(line):
        capfd.readouterr()
        try:
            contextvars.copy_context().run(app, line.split(), standalone_mode=False)
        except PlymarkError:
            assert "top=0.99" in line
        return capfd.readouterr().out

    return command


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_keys_and_columns(name, printed, kept):
    verb = COMMANDS[name].split()[0]
    line = COMMANDS[name] + " --jobs 1" * (verb != "verify")
    if verb == "check":
        printed(f"{CHECK} -a mine=perfect --update --jobs 1")
    outs = [f"--out {folder}" if verb in FRAMES else "" for folder in ("out", "again")]
    data = json.loads(printed(f"{line} --format json {outs[0]}"))
    today = keys(data) | {"--format csv": header(printed(f"{line} --format csv {outs[1]}"))}
    if verb in FRAMES:
        load, frames = FRAMES[verb]
        result = load("out")
        assert keys(json.loads(json.dumps(result.to_dict()))) == keys(data)
        today |= {f".{frame}": columns(getattr(result, frame)) for frame in frames.split()}
        today |= {file.name: header(file.read_text(encoding="utf-8")) for file in Path("out").glob("*.csv")}
    if verb == "run":
        today |= {f".breakdown({by})": columns(result.breakdown(by)) for by in ("distance", "kind", "stage")}
    kept(name, today)


def test_checks_and_verifications_keep_their_keys_in_python(kept):
    checked = check("pile.py", "bot.py:illegal", baseline=False, min_optimal=0.5, positions=3, jobs=1)
    kept("Check.to_dict", keys(json.loads(json.dumps(checked.to_dict()))))
    kept("Verification.to_dict", keys(verify("heap.py", games=1).to_dict()))
