import pytest

from plymark.agents.protocol import Status
from plymark.agents.seeding import digest
from plymark.engine import PlymarkError, load_game

FORMS = {
    "commonjs": ("bot.js", "choose", "exports.choose = () => require('./two.cjs');"),
    "commonjs default": ("bot.cjs", "choose", "module.exports = () => '2'; return;"),
    "es module": ("bot.mjs", "choose", "import two from './two.cjs'; export const choose = async () => two;"),
    "es module named js": (
        "bot.js",
        "choose",
        "import { two } from './es'; export const choose = () => two;",
    ),
    "es default": ("bot.js", "pick", "await 0; export default function pick() { return '2'; }"),
    "page script": ("bot.js", "choose", "\ufeffconst choose = () => '2';\r\nwindow.onresize = () => {};"),
    "page wiring": (
        "bot.js",
        "",
        "document.body.append(1); const process = 2; var choose = () => `${process}`;",
    ),
    "page namespace": ("bot.js", "AI.move", "window.AI = { column: '2', move() { return this.column; } };"),
    "class": (
        "bot.js",
        "Bot",
        "class Bot { constructor(o) { this.o = o; } choose() { return this.o.column; } }",
    ),
    "constructor": (
        "bot.js",
        "Bot",
        "(exports.Bot = function () { this.c = '2'; }).prototype.choose = function () { return this.c; };",
    ),
    "timer": ("bot.js", "choose", "const choose = () => new Promise((done) => setTimeout(done, 1, '2'));"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_loads_whatever_the_package_says(start, four, write, form):
    file, name, source = FORMS[form]
    write("package.json", '{"type": "commonjs"}' if form.startswith("es") else '{"type": "module"}')
    write("two.cjs", "module.exports = '2';")
    write("es.js", "export const two = '2';")
    reply = start(write(file, source), name, column="2").choose(four.start(), 0)
    assert (reply.move, reply.detail) == ("2", "")


def test_a_bot_gets_the_games_fields_and_its_options(start, write):
    game = load_game("shift-three")
    position = game.parse("d2 r3 d1")
    source = """
const assert = require("assert");
function choose(position, { options }) {
  assert.deepStrictEqual(position, options.expected);
  return { move: "d1", scores: new Map([["d1", Infinity], ["d2", -0.5]]), nodes: 12n };
}"""
    expected = {
        "text": str(position),
        "player": 1,
        "plies_left": 57,
        "line": ["d2", "r3", "d1"],
        "moves": list(position.moves()),
        "board": [[0, 0, 0], [0, 0, 0], [1, 1, 0]],
        "offsets": [1, 0, 0],
    }
    reply = start(write("bot.js", source), game=game, expected=expected).choose(position, 0)
    assert (reply.detail, reply.scores, reply.nodes) == ("", {"d1": 1e18, "d2": -0.5}, 12)


def test_randomness_follows_the_seed_and_is_uniform(start, four, write):
    source = """
const random = Math.random;
const onLoading = random();
const choose = (position, { rng }) => ({ move: "1", scores: { 1: rng(), 2: random(), 3: onLoading } });"""
    one, other = (start(write("bot.js", source)) for _ in range(2))
    draws = [one.choose(four.start(), digest(n)).scores for n in range(1000)]
    assert other.choose(four.start(), digest(999)).scores == draws[-1]
    ordered = sorted({scores[move] for scores in draws for move in "12"})
    assert len(ordered) == 2000
    assert max(abs(draw - rank / 2000) for rank, draw in enumerate(ordered)) < 0.04


def test_reset_is_called_when_asked(start, four, write):
    bot = start(write("bot.mjs", "let n; export const reset = () => { n = 0; }, choose = () => `${++n}`;"))
    moves = [bot.choose(four.start(), 0).move for _ in range(2)]
    bot.reset()
    assert [*moves, bot.choose(four.start(), 0).move] == ["1", "2", "1"]


def test_an_async_bot_is_timed_until_it_answers(start, four, write):
    bot = start(write("bot.js", "const choose = () => new Promise((done) => setTimeout(done, 50, '2'));"))
    reply = bot.choose(four.start(), 0)
    assert reply.status is Status.OK
    assert reply.ms > 45


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("function think() {}", "no function 'choose'. It has: think"),
        ("\nfunction choose( {", r"(?s)SyntaxError.*bot\.js:2"),
        ("export const a = 1;\nexport function choose( {", r"(?s)bot\.js:2.*SyntaxError"),
        ("require('./gone');", "Cannot find module './gone'"),
        ("const choose = 3;", "not 3"),
    ],
)
def test_a_bot_that_cannot_start_gives_its_own_error(start, write, source, message):
    with pytest.raises(PlymarkError, match=message):
        start(write("bot.js", source))
