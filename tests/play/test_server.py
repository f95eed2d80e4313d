"""What the server answers, and what it refuses."""

import http.client
import json
import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from plymark.engine import PlymarkError

TESTS = Path(__file__).parents[1]
EXAMPLES = TESTS.parent / "examples"
MOVE = {"position": "start", "move": "d2"}


def send(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    try:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def ask(address, question, **body):
    while "pending" in (answer := json.loads(send(address, f"/api/{question}", body)[1])):
        pass
    return answer


def reply(address, agent, position="start", round=1, seed=1):
    return ask(address, "reply", agent=agent, position=position, round=round, seed=seed)


@pytest.fixture
def address(serve):
    return serve("shift-three")


def test_only_its_own_host_and_origin_are_answered(address):
    port = urlsplit(address).port
    assert send(address, "/api/move", MOVE, Origin=address.rstrip("/"))[0] == 200
    assert send(address, "/", Host=f"localhost:{port}")[0] == 200
    for host in ("example.invalid", f"localhost.example.invalid:{port}", ""):
        assert send(address, "/", Host=host)[0] == send(address, "/api/move", MOVE, Host=host)[0] == 403
    for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{port + 1}"):
        assert send(address, "/api/move", MOVE, Origin=origin)[0] == 403
    assert send(address, "/api/move", MOVE, Content_Type="text/plain")[0] == 415


def test_an_oversized_request_is_refused_unread(address):
    assert send(address, "/api/move", "", Content_Length=str(10**12))[0] == 413
    assert send(address, "/api/move", "", Content_Length="-1")[0] == 411


@pytest.mark.parametrize(
    ("question", "body", "cause"),
    [
        ("move", {"position": "d1 d1 d1", "move": "d1"}, "not a legal move"),
        ("move", {"position": "d1 d1 d2 d2 d3", "move": "l1"}, "not a legal move"),
        ("move", {"position": "nonsense", "move": "d1"}, "not a Shift Three position"),
        ("move", {"position": "start", "move": ["d1"]}, "needs `move`"),
        ("reply", {"position": "d1 d1 d2 d2 d3", "agent": "easy"}, "The game is over"),
        ("move", [], "JSON object"),
        ("move", "{", "JSON object"),
        pytest.param("move", "[" * 50_000, "JSON object", id="deep"),
    ],
)
def test_a_bad_question_is_refused_with_the_cause(address, question, body, cause):
    status, text, _ = send(address, f"/api/{question}", body)
    assert status == 400
    assert cause in json.loads(text)["error"]


def test_only_the_agents_on_offer_can_be_named(address):
    for agent in ("random", "negamax:depth=2", f"{EXAMPLES}/bots/lookahead.py:choose"):
        assert reply(address, agent)["error"].startswith("Unknown agent")
        assert ask(address, "warm", agent=agent)["error"].startswith("Unknown agent")
    assert reply(address, "hard", "d1 d1 d2 d2")["move"] == "d3"


def test_only_the_pages_files_are_served_and_they_may_load_nothing_from_outside(address):
    status, _, headers = send(address, "/views/shift.js")
    assert (status, headers.get_content_type()) == (200, "text/javascript")
    assert "default-src 'self'" in send(address, "/")[2]["Content-Security-Policy"]
    assert send(address, "/../routes.py")[0] == 404
    assert send(address, "/../../examples/games/morris.js")[0] == 403


def test_the_users_agents_come_before_the_presets_and_may_replace_one(serve, tmp_path):
    config = tmp_path / "plymark.toml"
    config.write_text('[games.shift-three.agents]\n"My bot" = "random"\nhard = "negamax:depth=3"\n')

    def offered(*args, **options):
        setup = ask(serve("shift-three", *args, **options), "setup")
        return setup["opponent"], {agent["label"]: agent["spec"] for agent in setup["agents"]}

    assert offered()[0] == "medium"
    first, agents = offered(config=config)
    assert (first, list(agents)) == ("My bot", ["My bot", "hard", "easy", "medium"])
    first, agents = offered(["perfect"], config=config)
    assert (first, agents["hard"], "My bot" in agents) == ("perfect", "negamax:depth=3", False)


def test_the_page_is_never_sent_a_bots_secret(serve, tmp_path):
    (bot := tmp_path / "bot.py").write_text("def choose(position, token): raise OSError(f'bad {token}')")
    address = serve("shift-three", [f"{bot}:choose:token=Zq81"])
    setup = ask(address, "setup")
    answer = reply(address, setup["opponent"])
    assert "bad ***" in answer["detail"] and "Zq81" not in json.dumps([setup, answer])


@pytest.mark.slow
def test_a_bot_is_reset_for_each_game_and_a_late_one_plays_on(serve, tmp_path):
    (tmp_path / "counts.py").write_text(
        "import time\n"
        "calls = []\n"
        "def reset(): calls.clear()\n"
        "def choose(position):\n"
        "    time.sleep(600 * (str(position) == '.../.../.x. ccc o 1'))\n"
        "    calls.append(position)\n"
        "    return {'move': position.moves()[0], 'nodes': len(calls)}\n"
    )
    address = serve("shift-three", [f"mine={tmp_path}/counts.py:choose"], timeout=2)
    counts = [reply(address, "mine", round=round, seed=seed)["nodes"] for seed, round in enumerate([1, 1, 2])]
    assert counts == [1, 2, 1]
    assert reply(address, "mine", "d2")["status"] == "timeout"
    assert reply(address, "mine", "d1")["move"] == "d1"


def test_an_edit_to_a_file_that_a_bot_imports_counts_from_its_next_move(serve, tmp_path):
    (tmp_path / "edited.py").write_text("from edited_part import MOVE\ndef choose(position): return MOVE\n")
    (part := tmp_path / "edited_part.py").write_text("MOVE = 'd1'")
    address = serve("shift-three", [f"mine={tmp_path}/edited.py:choose"])
    assert reply(address, "mine", seed=1)["move"] == "d1"
    part.write_text("MOVE = 'd2'\n")
    assert reply(address, "mine", seed=2)["move"] == "d2"


def test_a_fault_in_the_users_rules_is_told_with_its_line(serve, tmp_path):
    (tmp_path / "count.py").write_text(
        "from typing import NamedTuple\n"
        "class Count(NamedTuple):\n"
        "    n: int = 0\n"
        "    player = property(lambda self: self.n % 2)\n"
        "    def moves(self): return ['on'] * (self.n != 3)\n"
        "    def play(self, move): return Count(self.n + 1 + 0 // (self.n + 5))\n"
        "    def outcome(self): return -1 if self.n == 3 else None\n"
        "    def __str__(self): return str(self.n)\n"
        "    parse = classmethod(lambda cls, text: cls(int(text)))\n"
    )
    error = ask(serve(f"{tmp_path}/count.py:Count"), "move", position="-5", move="on")["error"]
    assert re.search(r"ZeroDivisionError.*count\.py, line 6", error)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"position": "d9"}, "not a Shift Three position"),
        ({"line": "d1 d1 d1 d1"}, "Move 4, 'd1', cannot be played"),
        ({"line": "d9 d1"}, "Move 1, 'd9', cannot be played"),
        ({"line": ["d3", "d1"], "position": "d1 d1 d2 d2"}, "Move 2.*the game is over"),
        ({"agents": ["nobody"]}, "Unknown agent"),
        ({"agents": [f"{TESTS}/bots/cannot_start.py:choose"]}, "the weights are missing"),
        ({"port": 70_000}, "--port"),
        ({"budget": 0}, "budget"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_bad_options_are_refused_before_serving(serve, options, cause):
    with pytest.raises(PlymarkError, match=cause):
        serve("shift-three", **options)


def test_a_port_in_use_is_refused(serve, address):
    with pytest.raises(PlymarkError, match="another --port"):
        serve("shift-three", port=urlsplit(address).port)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_opens_the_browser_listens_on_loopback_and_takes_its_bots_with_it(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o755)
    bot = f"mine={EXAMPLES}/bots/lookahead.py:choose"
    command = ["play", "shift-three", "--position", "d2 d1", "-a", bot, "--line", "d3 l1", "--seed", "9" * 40]
    with psutil.Popen(
        [sys.executable, "-m", "plymark.cli", *command],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    ) as server:
        try:
            address = server.stdout.readline().decode().strip()
            assert select.select([server.stdout], [], [], 60)[0]
            assert server.stdout.readline() == f"opened {address}\n".encode()
            setup = ask(address, "setup")
            assert setup["opening"]["text"] == ".../.../ox. ccc x 2"
            assert ([step["move"] for step in setup["line"]], setup["seed"]) == (["d3", "l1"], "9" * 40)
            assert reply(address, "mine")["status"] == "ok"
            assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
            bots = server.children(recursive=True)
        finally:
            server.send_signal(signal.SIGTERM)
        assert b"Traceback" not in server.communicate(timeout=60)[1]
    assert server.returncode == 130
    assert bots and not psutil.wait_procs(bots, timeout=30)[1]
