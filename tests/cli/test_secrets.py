import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from plymark.agents.registry import resolve_agents
from plymark.bench import load_run, run
from plymark.engine import load_game
from plymark.engine.errors import PlymarkError
from plymark.engine.private_paths import without_private_folders
from plymark.engine.redaction import hide_settings, is_secret
from plymark.reports.run.tables import run_blocks
from plymark.reports.tables import to_markdown

SECRET = "sk-Zq81xVb7Lw0TtYh3"
PIECE = SECRET[3:11]
BOT = f"""
def choose(position, api_key, max_tokens=0, fails=False):
    assert api_key[::-1] == {SECRET[::-1]!r}
    if fails:
        print("signing in with", api_key)
        if len(position.moves()) % 2:
            return api_key
        raise PermissionError(f"401 for {{api_key[:14]}} in {{__file__}}")
    return position.moves()[0]

class Refused:
    def __init__(self, token):
        raise PermissionError(token)
"""
PILE = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Pile:
    left: int = 10
    player: int = 0
    def moves(self): return [str(n) for n in (1, 2, 3) if n <= self.left]
    def play(self, move): return Pile(self.left - int(move), 1 - self.player)
    def outcome(self): return None if self.left else -1
"""
GOOD = f"bot.py:choose:api_key={SECRET},max_tokens=77"
FAILING = f"{GOOD},fails=true"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)
    Path("pile.py").write_text(PILE)


@pytest.mark.slow
def test_no_command_prints_or_stores_a_secret(plymark, tmp_path):
    printed = []

    def command(*words, status=0, env=None):
        done = plymark(*words, status=status, env=env)
        printed.append(done.stdout + done.stderr)
        return printed[-1]

    Path("games.txt").write_text("1 1 1 1 1 1 1 1 1 1\n")
    both, quick = ("-a", GOOD, "-a", FAILING), ("-j", 1)
    assert "api_key=***,max_tokens=77" in command(
        "run", "pile.py", *both, *quick, "--out", "run", "--format", "csv"
    )
    command("run", "pile.py", *both, *quick, "--out", "run", "--resume", "--format", "json")
    command("run", "pile.py", "-a", "bot.py:choose", "--sweep", f"api_key={SECRET},{SECRET}2", *quick)
    command("match", "pile.py", GOOD, FAILING, "--games", 2, *quick, "--out", "match")
    command("diagnose", "pile.py", FAILING, *quick, "--out", "diagnose", status=1)
    command("exploit", "pile.py", FAILING, *quick, "--out", "exploit")
    command("review", "pile.py", "games.txt", *quick, "--out", "review")
    command(
        "tune",
        "pile.py",
        "-a",
        GOOD,
        "--target",
        "mine=0.4",
        "--tolerance",
        0.5,
        "--save",
        "presets.toml",
        *quick,
        "--out",
        "tune",
    )
    gate = ("check", "pile.py", *quick, "--baseline", "base.json", "--summary", "summary.md")
    command(*gate, "-a", GOOD, "--update")
    command(*gate, "-a", GOOD, "--junit", "passed.xml", "--out", "check")
    command(*gate, "-a", f"{GOOD.replace(SECRET, '***')}", env={"PLYMARK_API_KEY": SECRET})
    command(
        "check",
        "pile.py",
        "-a",
        FAILING,
        "--no-baseline",
        "--max-failures",
        0,
        "--junit",
        "failed.xml",
        *quick,
        status=1,
    )
    command(
        "check",
        "pile.py",
        "-a",
        f"bot.py:Refused:token={SECRET}",
        "--no-baseline",
        "--min-optimal",
        0.1,
        "--junit",
        "error.xml",
        status=2,
    )
    command("report", "run", "match", "diagnose", "exploit", "tune", "--image", "svg", "--out", "report")

    preset = ("run", "pile.py", "-a", "mine", "--config", "presets.toml", *quick)
    assert "PLYMARK_API_KEY" in command(*preset, status=2)
    command(*preset, env={"PLYMARK_API_KEY": SECRET})
    for mistake in (
        ["run", "pile.py", GOOD],
        ["solve", GOOD],
        ["verify", GOOD],
        ["play", "pile.py", "-a", f"{GOOD},x"],
    ):
        command(*mistake, status=2)

    assert [text for text in printed if PIECE in text] == []
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if PIECE.encode() in path.read_bytes() or PIECE in path.name] == []
    page = Path("report/report.html").read_text()
    assert "401 for *** in bot.py" in page
    for shared in (page, *(Path(name).read_text() for name in ("failed.xml", "error.xml", "summary.md"))):
        assert str(tmp_path) not in shared


def test_a_bot_gets_its_secret_and_its_errors_lose_it(tmp_path):
    result = run("pile.py", [GOOD, FAILING], jobs=1, out="out")
    assert result.agents[0].failures == 0 < result.agents[1].failures
    shown = json.dumps(result.to_dict()) + to_markdown(run_blocks(result)) + repr(result)
    stored = "".join(path.read_text() for path in Path("out").iterdir())
    assert "401 for *** in bot.py" in stored
    assert PIECE not in shown + stored and str(tmp_path) not in shown + stored


def test_a_bots_error_loses_the_keys_that_it_found_by_itself(monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", SECRET)
    monkeypatch.setenv("PWD", "/projects/connection")

    def choose(position):
        raise OSError(f"No connection with {os.environ['SERVICE_API_KEY']} to /move?key=AB12cd34ef")

    run("pile.py", choose, jobs=1, out="out")
    assert "No connection with *** to /move?key=***" in Path("out/moves.csv").read_text()


@pytest.mark.parametrize("secret", [SECRET, "abc"])
def test_a_folder_from_the_release_is_read_without_its_secrets(secret):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "run-1", "old")
    manifest = json.loads(Path("old/run.json").read_text())
    spec = manifest["specs"][-1]
    label, text = spec["agent"], f"bot.py:choose:token={secret}"
    for name in ("run.json", "moves.csv"):
        Path("old", name).write_text(Path("old", name).read_text().replace(label, text))
    manifest = json.loads(Path("old/run.json").read_text())
    manifest["specs"][-1] |= {"kind": "python", "spec": text, "options": {"token": secret}}
    Path("old/run.json").write_text(json.dumps(manifest))
    result = load_run("old")
    assert result.agents[-1].agent == "bot.py:choose:token=***"
    assert f'"{secret}"' not in (shown := json.dumps(result.to_dict())) and f"={secret}" not in shown


def test_a_secret_in_an_engines_command_is_hidden_and_can_come_from_the_environment(monkeypatch):
    game = load_game("connect-four")
    [spec] = resolve_agents({"mine": {"command": [sys.executable, "--api-key", SECRET]}}, game)
    assert spec.target[-1] == SECRET and spec.text.endswith("--api-key ***") and PIECE not in repr(spec)
    with pytest.raises(PlymarkError, match="PLYMARK_API_KEY"):
        resolve_agents(spec.text, game)
    monkeypatch.setenv("PLYMARK_API_KEY", SECRET)
    assert resolve_agents(spec.text, game)[0].target == spec.target


def test_a_key_inside_an_object_or_cut_by_a_comma_is_hidden():
    client = SimpleNamespace(api_key=SECRET, model="small")
    bot = {"use": lambda position, client: position.moves()[0], "client": client}
    [stored] = run("pile.py", {"mine": bot}, jobs=1).manifest.specs
    assert "small" in stored.spec and PIECE not in repr(stored)
    with pytest.raises(PlymarkError, match="PLYMARK_TOKEN") as refusal:
        run("pile.py", f"bot.py:choose:token=ab,{SECRET}")
    assert PIECE not in str(refusal.value)


def test_a_secret_is_known_by_the_last_words_of_its_name():
    secrets = ["api_key", "apiKey", "OPENAI_API_KEY", "token", "hf_token", "password", "client-secret"]
    others = [
        "max_tokens",
        "maxTokens",
        "tokens",
        "eos_token",
        "tokenizer",
        "key",
        "monkey",
        "author",
        "pass",
    ]
    assert [name for name in secrets + others if is_secret(name, "abc")] == secrets


@pytest.mark.parametrize(
    "text",
    [
        "a.py:choose:password=@,depth=2",
        "a.py:choose:bot.token=@[depth=2]",
        "mine[token=@]",
        "Agent 'a.py:choose:api_key=@': no file.",
        "ugi:./engine --token @ --depth 3",
        "a.py:choose:url=https://me:@@example.com/move?api_key=@&n=1",
        "must be text, not {'api_key': '@'}.",
    ],
)
def test_text_loses_its_secrets_and_nothing_else(text):
    def filled(value):
        return text.replace("@@", "@\0").replace("@", value).replace("\0", "@")

    assert hide_settings(filled("abc")) == filled("***")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/ann lee/ai/bot.py", line 3', 'File "…/bot.py", line 3'),
        (r"No such file: 'C:\\Users\\Ann Lee\\net.pt'", "No such file: '…/net.pt'"),
        ("at choose (file:///home/ann lee/bot.mjs:3:9)", "at choose (…/bot.mjs:3:9)"),
        ("at /home/ann/a (copy)/bot.js:2:9", "at …/bot.js:2:9"),
        ("cannot open /home/ann/book.bin: denied", "cannot open …/book.bin: denied"),
        ("GET https://example.com/v1/move at 3/4/x, a / b / c", None),
    ],
)
def test_an_error_loses_the_users_folders(text, expected):
    assert without_private_folders(text) == (expected or text)
