"""`plymark play`."""

from typing import Annotated

from . import options
from .options import option, switch
from .output import write


def play(
    game: options.GameName,
    agents: Annotated[
        list[str] | None,
        option(
            "SPEC",
            "An agent to offer beside the presets. Repeatable. [default: those of plymark.toml]",
            "--agent",
            "-a",
        ),
    ] = None,
    position: Annotated[
        str | None, option("TEXT", "Open this position: its notation, or moves from the start.")
    ] = None,
    line: Annotated[
        str | None, option("MOVES", "Open this game to step through: its moves from the start or --position.")
    ] = None,
    seed: Annotated[
        int | None, option("N", "The seed for the agents' random choices. [default: new for each game]")
    ] = None,
    port: Annotated[int | None, option("N", "The port on 127.0.0.1. [default: a free one]")] = None,
    no_browser: Annotated[bool, switch("--no-browser", "Print the address, and do not open it.")] = False,
    timeout: options.Timeout = None,
    budget: options.Budget = None,
    max_positions: options.MaxPositions = None,
    config: options.Config = None,
) -> None:
    """Play an agent or a friend in the browser."""
    from ..play.server import serve

    serve(
        game,
        agents or None,
        position=position,
        line=line or (),
        seed=seed,
        port=port,
        browser=not no_browser,
        timeout=timeout,
        budget=budget,
        max_positions=max_positions,
        config=config,
        announce=lambda address: write(f"{address}\n"),
    )
