"""AIs as the web has them. Set PLYMARK_NODE to run these with another version of Node."""

import subprocess

import pytest

from plymark.agents.protocol import Status
from plymark.agents.seeding import digest
from plymark.engine import PlymarkError
from plymark.engine.hosting.dependencies import recording, source_paths
from plymark.engine.hosting.node import find_node

ASK = "const choose = (p) => new Promise((done) => { w.onmessage = (e) => done(e.data); w.postMessage(p); });"
SECOND = "onmessage = (e) => postMessage(e.data.moves[1]);"
UMD = "if (typeof module === 'object') module.exports = '9'; else window.two = '2';"
# The first file is the bot. Each plays column 2, and uses all its files.
PROJECTS = {
    "page": {
        "index.html": """<!-- <script>const a = 0</script> -->
            <script type="module">import { c } from "./js/c"; window.log += c;</script>
            <SCRIPT defer src='js/d.js?v=1'></SCRIPT><script type="text/template"><b></script>
            <script src=js/umd.js></script><script data-x="a>b">var log = "a"; const a = 1;</script>
            <script>log += "b"; function choose() { return log === "abcd" ? two : log; }</script>""",
        "js/c.js": "export const c = 'c';",
        "js/d.js": "log += 'd'; document.querySelector('#x').addEventListener('click', alert);",
        "js/umd.js": UMD,
    },
    "page that imports from its site's root": {
        "index.html": "<script type=module src='/src/main.js'></script>",
        "src/main.js": "import { two } from '/src/two.js'; window.choose = () => two;",
        "src/two.js": "export const two = '2';",
    },
    "page that tidies up first": {
        "index.html": """<script>while (document.body.hasChildNodes()) document.body.lastChild.remove();
            localStorage.clear(); const small = /Android/.test(navigator.userAgent) || screen.width < 600;
            const choose = () => "2";</script>"""
    },
    "module with a command line": {
        "bot.js": "exports.choose = () => '2'; if (!module.parent) process.exit(3);"
    },
    "adapter of a page": {
        "bot.js": "importScripts('index.html'); exports.choose = () => two;",
        "index.html": "<script src='/umd.js'></script>",
        "umd.js": UMD,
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
    "worker in a script element": {
        "index.html": f"""<script id="ai" type="javascript/worker">{SECOND}</script><script>
            const w = new Worker(URL.createObjectURL(new Blob([document.getElementById("ai").textContent])));
            {ASK}</script>"""
    },
    "page code beside require": {
        "bot.js": "document.title = 1; const choose = require('./ui');",
        "ui.js": "window.localStorage.getItem('a'); module.exports = () => '2';",
    },
    "page code in an import": {
        "bot.mjs": "export { choose } from './ui.mjs';",
        "ui.mjs": "import './a.css'; import n from './n.json';"
        "document.title = 1; export const choose = () => n;",
        "a.css": "b { color: red }",
        "n.json": '"2"',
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
    "page with a worker": {
        "index.html": "<script type=module src=/src/main.ts></script>",
        "src/main.ts": f"import W from './w?worker'; const w: Worker = new W(); export {ASK}",
        "src/w.ts": "self.onmessage = (e: MessageEvent) => postMessage(e.data.moves[1]); export {};",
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


def test_a_page_goes_on_after_a_script_that_throws_and_says_so(start, write, four, caplog):
    page = """<script src="https://a.invalid/chart.js"></script><script src="//a.invalid/jquery"></script>
    <script>new Chart();</script>
    <script>$("#a").hide(); function choose(p) { return p.player ? p.no.more : "2"; }</script>"""
    bot = start(write("index.html", page))
    assert bot.choose(four.start(), 0).move == "2"
    assert "index.html:3" in bot.choose(four.parse("1"), 0).detail
    assert ["Chart is not defined" in text and "chart.js" in text for text in caplog.messages] == [True]


def test_a_bot_that_reads_a_setting_from_its_page_is_warned_of_once(start, write, four, caplog):
    page = """<input id="depth" value="4"><script>document.querySelector("#note").value = "ready";
    const choose = (p) => (p.text === "1" && +document.getElementById("depth").value, "2");</script>"""
    bot = start(write("index.html", page))
    assert (bot.choose(four.start(), 0).move, caplog.messages) == ("2", [])
    assert [bot.choose(four.parse(text), 0).move for text in "12"] == ["2", "2"]
    assert ["`.value` of a page's control" in text for text in caplog.messages] == [True]


def test_a_workers_randomness_follows_the_seed(start, write, four):
    write("w.js", "onmessage = () => postMessage({ move: '1', scores: { 1: Math.random() } });")
    bot = start(write("bot.js", f"const w = new Worker('w.js'); {ASK}"))
    first, other, again = (bot.choose(four.start(), digest(n)).scores for n in (1, 2, 1))
    assert first == again != other


@pytest.mark.parametrize(
    "source", ["onmessage = async () => nothing;", f"const w = new Worker('w.js'); {ASK}"]
)
def test_an_error_in_a_worker_is_a_crash_with_its_cause(start, write, four, source):
    write("w.js", "onmessage = () => nothing;")
    reply = start(write("bot.js", source)).choose(four.start(), 0)
    assert reply.status is Status.CRASH
    assert "nothing is not defined" in reply.detail
