"""A program or script written against the release finds all that its docs name."""

import importlib
import inspect
import re

import pytest
import typer

from plymark.bench import check, match, run, tune, verify
from plymark.cli.app import app
from plymark.engine import PlymarkError, Position, load_game
from plymark.oracle import Oracle, Value, load_oracle

NAMES = {
    "engine": "load_game Game Position PlymarkError",
    "oracle": "load_oracle Oracle Solution Verdict Value",
    "bench": """run Run load_run match Match load_match tune Tuning load_tuning
        check Check verify Verification""",
    "reports": """report assert_strength plot_before_after plot_cross_table plot_ladder plot_latency
        plot_latency_by_depth plot_mistakes plot_quality plot_quality_by_cost plot_quality_by_depth
        plot_seatings""",
    "play": "serve",
}
MEMBERS = {
    "engine.Game": "name start parse",
    "oracle.Solution": "position value plies moves line optimal decisive proved",
    "oracle.Verdict": "value plies",
    "bench.Run": "summary moves breakdown to_dict _repr_html_",
    "bench.Match": "summary pairs scores games to_dict _repr_html_",
    "bench.Tuning": "summary specs candidates to_dict _repr_html_",
    "bench.Check": "passed to_dict",
    "bench.Verification": "fault passed to_dict",
}


def public(name):
    package, _, member = name.partition(".")
    return getattr(importlib.import_module(f"plymark.{package}"), member)


def arguments(function):
    """Return the places and the names by which the function takes arguments."""
    found = list(inspect.signature(function).parameters.values())
    places = [str(at) for at, each in enumerate(found) if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return [*places, *(each.name for each in found)]


def test_public_functions_take_their_documented_arguments(kept):
    found = {f"{pack}.{name}": public(f"{pack}.{name}") for pack in NAMES for name in NAMES[pack].split()}
    kept("calls", {name: arguments(each) for name, each in found.items() if not inspect.isclass(each)})


def test_results_have_their_documented_members():
    game, few = load_game("heap.py"), {"jobs": 1}
    oracle = load_oracle(game)
    results = [
        *(game, oracle.solve(game.start()), oracle.verdict(game.start()), run(game, "random", **few)),
        *(match(game, ["random", "perfect"], games=2, **few), tune(game, agents="random", **few)),
        *(check(game, "perfect", baseline=False, min_optimal=0.1, **few), verify("heap.py", games=1)),
    ]
    for (name, members), result in zip(MEMBERS.items(), results, strict=True):
        assert isinstance(result, public(name))
        assert [member for member in members.split() if not hasattr(result, member)] == []
    assert tuple(oracle.verdict(game.parse("1"))) == ("win", 5)
    assert all(Value[name.upper()] == name for name in ("win", "draw", "loss", "unknown"))
    assert {"player", "moves", "play", "outcome"} <= set(dir(Position))
    assert {"solve", "verdict"} <= set(dir(Oracle))
    assert issubclass(PlymarkError, ValueError)


@pytest.mark.parametrize("name", ["", "run", "solve", "match", "tune", "check", "report", "verify", "play"])
def test_a_command_keeps_its_flags_arguments_and_choices(name, kept):
    group = typer.main.get_command(app)
    params = (group.commands[name] if name else group).params
    ordered = [each for each in params if each.param_type_name == "argument"]
    today = {f"argument {at}": ["many" if each.nargs < 0 else "one"] for at, each in enumerate(ordered)}
    for each in params:
        if each not in ordered:
            takes = ["switch" if each.is_flag else "value", *["repeatable"] * each.multiple]
            usage = each.get_help_record(typer.Context(group))[0]
            choices = re.findall(r"(?<=\|)[a-z]+|[a-z]+(?=\|)", usage)
            words = [*each.opts, *each.secondary_opts, *takes, *choices]
            today |= dict.fromkeys([flag for flag in each.opts if flag.startswith("--")], words)
    kept(f"plymark {name}".strip(), today)
