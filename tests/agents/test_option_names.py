import sys
import threading
import tomllib
from pathlib import Path

import pytest

from plymark.agents.registry import Named, resolve_agents
from plymark.bench import run, tune
from plymark.engine.errors import PlymarkError
from plymark.engine.registry import load_game
from plymark.reports.commands import agent_words

GAME = load_game("connect-four")
SAMPLER = "def choose(position, temperature=1): return position.moves()[0 if temperature == 1 else -1]"
FIRST = "return position.moves[0]; }"


@pytest.fixture
def sampler(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sampler.py").write_text(SAMPLER)
    return "sampler.py:choose"


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", "def choose(position, noise=0): pass"),
        ("a.py", "def choose(position, **options):\n try: options.get('noi' + 'se')\n except: pass"),
        ("a.py", f"def choose(position, **o):\n if str(position) == {str(GAME.start())!r}: o['noise']"),
        ("a.py", "class choose:\n def __init__(s, **o): vars(s).update(o)\n def choose(s, p): s.noise"),
        ("a.js", "function choose(position, { options: { noise } }) {}"),
        ("a.js", "function choose(position, { options }) { return { noise: 0, ...options }.noise > 0; }"),
        ("a.js", "class choose { constructor(options) { this.noise = options.noise; } choose() {} }"),
    ],
)
def test_a_bare_name_that_the_bot_declares_or_reads_is_refused_with_both_spellings(tmp_path, file, source):
    (tmp_path / file).write_text(source)
    with pytest.raises(PlymarkError, match=r"ambiguous.* bot\.noise=0\.1 .* plymark\.noise=0\.1 "):
        resolve_agents(f"{tmp_path / file}:choose:noise=0.1", GAME)


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", "def choose(position, **options): noise = options.get('depth')  # options['noise']"),
        ("a.js", "function choose(position, { options }) { ({ ...options }).depth; /* .noise */ " + FIRST),
    ],
)
def test_a_bare_name_that_only_the_source_text_has_is_plymarks(tmp_path, file, source):
    (tmp_path / file).write_text(source)
    [spec] = resolve_agents(f"{tmp_path / file}:choose:noise=0.1,depth=2", GAME)
    assert (spec.options, spec.noise) == ({"depth": 2}, 0.1)


def test_an_object_that_cannot_be_copied_is_watched_where_it_is():
    class Model:
        def __init__(self):
            self.lock = threading.Lock()

        def choose(self, position, **options):
            options.get("temperature")
            return position.moves()[0]

    assert resolve_agents({"mine": {"use": Model(), "noise": 0.1}}, GAME)[0].noise == 0.1
    with pytest.raises(PlymarkError, match="ambiguous"):
        resolve_agents({"mine": {"use": Model(), "temperature": 1}}, GAME)


def test_an_engine_declares_an_option_in_its_handshake(tmp_path):
    example = Path(__file__).parents[2] / "examples" / "bots" / "ugi_engine.py"
    (engine := tmp_path / "engine.py").write_text(example.read_text().replace("name Column", "name Guard"))
    table = {"command": [sys.executable, str(engine)], "noise": 0.1}
    with pytest.raises(PlymarkError, match=r"bot\.guard=true"):
        resolve_agents({"mine": table | {"guard": True}}, GAME)
    [spec] = resolve_agents({"mine": table | {"bot.guard": 3, "plymark.guard": True}}, GAME)
    assert (spec.options, spec.guards_noise) == ({"guard": 3}, True)


def test_each_owner_gets_its_option_and_the_stored_command_says_the_same(sampler):
    own, both = f"{sampler}:bot.temperature=0.7", f"{sampler}:bot.temperature=1,plymark.temperature=2"
    result = run(GAME, [own, both], positions=["4"], jobs=1)
    assert result.played[0].move[0] == "7"
    assert [(spec.options, spec.temperature) for spec in result.manifest.specs] == [
        ({"temperature": 0.7}, 0),
        ({"temperature": 1}, 2),
    ]
    assert [agent_words(result.manifest, spec)[-1] for spec in result.manifest.specs] == [own, both]


def test_dotted_keys_of_toml_and_sweeps_take_the_prefixes(sampler):
    named = Named(tomllib.loads(f'mine = {{ use = "{sampler}", bot.temperature = 3, plymark.noise = 1 }}'))
    specs = resolve_agents("mine", GAME, named, "plymark.temperature=1,2")
    assert [spec.label for spec in specs] == ["mine[plymark.temperature=1]", "mine[plymark.temperature=2]"]
    assert specs[1].text == f"{sampler}:bot.temperature=3,plymark.noise=1,plymark.temperature=2"
    swept = resolve_agents([sampler, "negamax"], GAME, sweep="bot.temperature=1,2")
    assert [spec.options for spec in swept] == [{"temperature": 1}, {"temperature": 2}, {}]
    with pytest.raises(PlymarkError, match="ambiguous"):
        resolve_agents(sampler, GAME, sweep="temperature=1,2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("negamax:bot.noise=1", "Unknown negamax option 'bot.noise'"),
        ("negamax:plymark.depth=1", "Choose from: plymark.noise"),
        ("negamax:depth=1,bot.depth=2", "given twice"),
    ],
)
def test_a_prefix_that_fits_no_option_is_refused(text, message):
    with pytest.raises(PlymarkError, match=message):
        resolve_agents(text, GAME)


@pytest.mark.slow
def test_a_tuned_preset_reads_back_where_the_bot_has_the_same_option(sampler):
    tuning = {"agents": sampler, "positions": 40, "tolerance": 0.5, "weaken": "temperature", "jobs": 1}
    tune("shift-three", {"mine": 0.7}, save="saved.toml", **tuning)
    agents = tomllib.loads(Path("saved.toml").read_text())["games"]["shift-three"]["agents"]
    assert ":plymark.temperature=" in agents["mine"]
    assert resolve_agents(agents, load_game("shift-three"))[0].temperature > 0
