"""The arguments and options that several commands share. None means: as configured, or the default."""

import contextlib
import datetime
import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.feedback import log


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def option(metavar: str, help: str, *flags: str, **more: Any) -> Any:
    """Declare an option. Without `flags`, it is named after its parameter."""
    return typer.Option(*flags, metavar=metavar, help=help, **more)


def choice(values: type[StrEnum], help: str, *flags: str) -> Any:
    return option("|".join(values), help, *flags, case_sensitive=False)


def switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


def _config_file(given: Path | None) -> Path | None:
    default = Path("plymark.toml")
    return given or (default if default.is_file() else None)


Command = Callable[..., None]
GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="shift-three, qubic, connect-four, FILE.py:CLASS, FILE.js or openspiel:NAME."
    ),
]
AgentSpecs = Annotated[
    list[str] | None,
    option("SPEC", "An agent, such as negamax:depth=2..8 or bot.py:choose. Repeatable.", "--agent", "-a"),
]
PositionsOption = Annotated[
    str | None, option("N|all|FILE", "How many positions to draw, or a file of them.")
]
Sample = Annotated[
    str | None,
    option("KIND", "How to draw them: uniform, decisive, deep, won, play, balanced, standard or own."),
]
Seed = Annotated[int | None, option("N", "The seed for the sample and all random choices. [default: 0]")]
Jobs = Annotated[
    int | None, option("N", "Workers; -1 is one a core. [default: physical cores, up to 8]", "--jobs", "-j")
]
Timeout = Annotated[float | None, option("SECONDS", "The deadline for a move. [default: 10]")]
Budget = Annotated[
    int | None, option("NODES", "What the oracle may spend on a position. [default: the oracle's own]")
]
Batch = Annotated[int | None, option("N", "Positions in a call of a bot's choose_batch. [default: 256]")]
Concurrency = Annotated[
    int | None, option("N", "For a slow or paid bot: keep N calls running, and make no extra one.")
]
CallLimit = Annotated[int | None, option("N", "Stop after N calls to your bots. --resume asks the rest.")]
MaxPositions = Annotated[int | None, option("N", "Where exploring your own game stops. [default: 5000000]")]
OracleOption = Annotated[
    str | None, option("FILE.py:NAME", "Your own solver: a function from a position to its value.")
]
Out = Annotated[Path | None, option("DIR", "Where to store the results. [default: a new folder in runs/]")]
Resume = Annotated[bool, switch("--resume", "Finish the job that was interrupted in --out.")]
Cluster = Annotated[str | None, option("ADDRESS", "A Dask scheduler to run on.")]
Config = Annotated[
    Path | None,
    option("FILE", "Settings and agents. [default: plymark.toml, if it is here]", callback=_config_file),
]
FormatOption = Annotated[Format, choice(Format, "How to print the results.")]

# What every long job takes.
SETTINGS = {
    "seed": Seed,
    "jobs": Jobs,
    "timeout": Timeout,
    "budget": Budget,
    "max_positions": MaxPositions,
    "oracle": OracleOption,
    "cluster": Cluster,
    "config": Config,
}
COUNTED = {"concurrency": Concurrency} | SETTINGS


def passing_on(options: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Give a command these options too, as its last parameter `**settings`. Each is None unless given."""

    def extended(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
        more = [keyword(name, annotation=annotation) for name, annotation in options.items()]
        vars(command)["__signature__"] = inspect.Signature(own + more)
        return command

    return extended


@contextlib.contextmanager
def out_folder(given: Path | None, name: str, resume: bool = False) -> Iterator[Path | None]:
    """Yield `--out`, or else a new folder in `runs/` that is removed if it stays empty, or else None."""
    from ..bench.storage.folder import is_unfinished, remove_if_unused

    folder = given or (None if resume else _new_folder(name))
    try:
        yield folder
    except KeyboardInterrupt:
        advice = f" To go on, repeat the command with --out {folder} --resume"
        log.info("Interrupted." + (advice if folder and is_unfinished(folder) else ""))
        raise
    finally:
        if folder and not given:
            remove_if_unused(folder)
            with contextlib.suppress(OSError):
                folder.parent.rmdir()


def _new_folder(name: str) -> Path | None:
    slug = re.sub(r"[^\w-]+", "-", Path(name).name, flags=re.ASCII).strip("-")[:40]
    stem = f"{slug}-{datetime.datetime.now():%Y%m%d-%H%M%S}"
    try:
        Path("runs").mkdir(exist_ok=True)
        for folder in (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1)):
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                return folder
    except OSError as error:
        log.warning(f"Cannot make a folder in runs/ ({error.strerror}), so nothing is stored. Give --out.")
    return None
