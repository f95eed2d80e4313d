"""Web AIs that run in Node. Set PLYMARK_NODE to run these with another version of Node."""

import subprocess

import pytest

from plymark.agents.protocol import Status
from plymark.agents.seeding import digest
from plymark.engine import PlymarkError
from plymark.engine.hosting.dependencies import recording, source_paths
from plymark.engine.hosting.node import find_node

ASK = "const choose = (p) => new Promise((done) => { w.onmessage = (e) => done(e.data); w.postMessage(p); });"
SECOND = "onmessage = (e) => postMessage(e.data.moves[1]);"
# The first file is the bot. Each plays column 2, and uses all its files.
PROJECTS = {
    "modules that have a scope each": {
        "bot.cjs": "var n = 1; class Map {} const loop = require('./loop.js');"
        "module.exports = { choose: (p) => (loop(), { move: p.moves[n], scores: { 2: 0 } }) };",
        "loop.js": "const seen = new Map(); module.exports = () => { for (n = 0; n < 3; n++) seen.set(n); };",
    },
    "script that only wires up its page": {
        "bot.js": """while (document.body.hasChildNodes()) document.body.lastChild.remove();
            const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
            pen.clearRect(0, 0, canvas.width / 7, canvas.height); canvas.classList.add("on");
            for (const cell of document.querySelectorAll("td")) cell.addEventListener("click", alert);
            localStorage.setItem("move", 2);
            const choose = () => { document.getElementById("a").style.color = "red";
              return localStorage.getItem("move"); };"""
    },
    "script that finds its page loaded": {
        "bot.js": """class Set {} let n = 1; const setUp = () => (n = 2), choose = () => `${n}`;
            new Image().onload = alert;
            if (document.readyState === "complete") setUp(); else addEventListener("load", setUp);"""
    },
    "module with a command line": {
        "bot.js": "exports.choose = () => '2'; if (!module.parent) process.exit(3);"
    },
    "worker as the bot": {"bot.js": f"'use strict'; {SECOND}"},
    "listening worker with progress": {
        "bot.mjs": "self.addEventListener('message', ({ data }) => {"
        " postMessage({ depth: 1 }); setTimeout(() => self.postMessage({ move: data.moves[1] })); });"
    },
    "started worker": {
        "bot.js": f"const n = 0, w = new Worker('js/w.js'); {ASK}",
        "js/w.js": "importScripts('n.js'); onmessage = function (e) { this.postMessage(e.data.moves[n]); };",
        "js/n.js": "const n = typeof window === 'undefined' ? 1 : 0;",
    },
    "module worker": {
        "bot.mjs": f"const w = new Worker(new URL('w.js', import.meta.url)); export {ASK}",
        "w.js": "import { n } from './n'; self.onmessage = (e) => postMessage(e.data.moves[n]);",
        "n.js": "export const n = 1;",
    },
    "worker from a blob": {
        "bot.js": f"const w = new Worker(URL.createObjectURL(new Blob([{SECOND!r}]))); {ASK}"
    },
    "page code beside require": {
        "bot.js": "document.title = 1; const choose = require('./ui');",
        "ui.js": "window.localStorage.getItem('a'); module.exports = () => '2';",
    },
    "page code in an import": {
        "bot.mjs": "export { choose } from './ui.mjs';",
        "ui.mjs": "import './a.css'; import { n } from './n.json';"
        "document.title = 1; export const choose = () => n;",
        "a.css": "b { color: red }",
        "n.json": '{"n": "2"}',
    },
    "a file that has a way for Node": {
        "bot.js": "// No window. here\nexports.choose = require('./ai');",
        "ai.js": "if (typeof window !== 'undefined') window.ai = 1; else module.exports = () => '2';",
    },
    "require in a module package": {
        "bot.js": "const { two } = require('./h.js'); exports.choose = () => two;",
        "h.js": "exports.two = '2';",
    },
    "import of CommonJS in a module package": {
        "bot.js": "import h, { two } from './h.js'; export const choose = () => h.two && two;",
        "h.js": "exports.two = require('./g');",
        "g.js": "module.exports = '2';",
    },
    "late import in a CommonJS package": {
        "bot.js": "async function choose() { return (await import('./h.js')).two; }",
        "h.js": "export const two = '2';",
    },
}
TYPESCRIPT = {
    "modules": {
        "bot.ts": "import { Column, Disc } from './board'; import { text } from './text.js';"
        "export const choose = (p: Disc): string => text(Column.Second);",
        "board/index.ts": "export interface Disc {} export enum Column { First = 1, Second }",
        "text.ts": "export const text = (n: number) => `${n}`;",
    },
    "script": {"bot.ts": "function choose(p: { moves: string[] }) { return p.moves[1]; }"},
    "required": {
        "bot.js": "exports.choose = require('./ai').best;",
        "ai.ts": "export const best = (): string => '2';",
    },
    "aliases": {
        "src/bot.ts": "import { two } from '@/two'; export const choose = () => two;",
        "src/two.ts": "export { two } from 'lib/old.cjs';",
        "lib/old.cjs": "exports.two = require('@/n');",
        "src/n.js": "module.exports = '2';",
        "tsconfig.json": '{ "extends": "./base" } // A comment',
        "base.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}',
    },
}


@pytest.fixture
def plays_two(start, write, four, caplog):
    def plays_two(files, kind="module"):
        write("package.json", f'{{"type": "{kind}"}}')
        paths = [write(name, text) for name, text in files.items()]
        with recording() as read:
            bot = start(paths[0])
        output = bot._process.take_output()
        reply = bot.choose(four.start(), 0)
        assert (reply.move, reply.detail, output, caplog.messages) == ("2", "", "", [])
        assert sorted(source_paths(read.digests())) == sorted(path for path in paths if path.suffix != ".css")

    return plays_two


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_plays_with_no_warning_and_all_its_files_are_known(plays_two, name):
    plays_two(PROJECTS[name], "commonjs" if "CommonJS package" in name else "module")


@pytest.mark.parametrize("name", TYPESCRIPT)
def test_typescript_plays_through_esbuild(plays_two, npm, name):
    npm("esbuild")
    plays_two(TYPESCRIPT[name])


def test_an_error_in_typescript_is_placed_on_its_own_line(start, write, four, npm):
    npm("esbuild")
    bot = start(write("bot.ts", "interface A {\n}\n\nexport function choose() {\n  throw Error('no');\n}"))
    assert "bot.ts:5" in bot.choose(four.start(), 0).detail


def test_without_esbuild_node_strips_what_it_can_or_says_what_to_install(
    start, write, plays_two, monkeypatch
):
    monkeypatch.delenv("NODE_PATH", raising=False)
    with pytest.raises(PlymarkError, match="npm install --save-dev esbuild"):
        start(write("enum.ts", "export enum A { B }"))
    if b"function" in subprocess.check_output(
        [find_node(), "-p", "typeof require('module').stripTypeScriptTypes"]
    ):
        plays_two(
            {"bot.ts": "export { choose } from './ai';", "ai.ts": "export const choose = (): string => '2';"}
        )


@pytest.mark.parametrize(
    ("loading", "playing"),
    [
        ("const depth = +$('depth').value;", ""),
        ("", "if ($('hard').checked);"),
        ("", "if ($('a').textContent === 'X');"),
        ("", "if ($('a').classList.contains('red'));"),
        ("const cells = document.querySelectorAll('td');", "for (const cell of cells);"),
    ],
)
def test_a_bot_that_takes_a_value_from_a_stand_in_is_not_graded(start, write, four, loading, playing):
    source = f"const $ = (id) => document.getElementById(id); {loading} function choose() {{ {playing} }}"
    with pytest.raises(PlymarkError, match=r"It reads `document\..*Name the page"):
        start(write("bot.js", source)).choose(four.start(), 0)


@pytest.mark.parametrize(
    "waiting",
    [
        "window.onload = setUp;",
        "document.addEventListener('DOMContentLoaded', setUp); function reset() {}",
        "document.body.onload = setUp;",
    ],
)
def test_a_bot_that_waits_for_its_page_to_load_is_not_graded(start, write, waiting):
    source = f"let n = 1; const setUp = () => (n = 2), choose = () => `${{n}}`; {waiting}"
    with pytest.raises(PlymarkError, match=r"load event.*Name the page"):
        start(write("bot.js", source))


def test_a_workers_randomness_follows_the_seed_and_is_noticed(start, write, four):
    scores = "{ 1: e.data.player ? 0 : Math.random() }"
    write("w.js", f"onmessage = (e) => postMessage({{ move: '1', scores: {scores} }});")
    bot = start(write("bot.js", f"const w = new Worker('w.js'); {ASK}"))
    first, other, again = (bot.choose(four.start(), digest(n)) for n in (1, 2, 1))
    assert first.scores == again.scores != other.scores
    assert (first.drew_random, bot.choose(four.parse("1"), 0).drew_random) == (True, False)


@pytest.mark.parametrize(
    "source", ["onmessage = async () => nothing;", f"const w = new Worker('w.js'); {ASK}"]
)
def test_an_error_in_a_worker_is_a_crash_with_its_cause(start, write, four, source):
    write("w.js", "onmessage = () => nothing;")
    reply = start(write("bot.js", source)).choose(four.start(), 0)
    assert reply.status is Status.CRASH
    assert "nothing is not defined" in reply.detail
