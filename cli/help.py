"""A command's `--help`, without the braces and Python types that Typer puts around its arguments."""

import re
from typing import Any

from typer import TyperException
from typer.core import TyperArgument, TyperCommand

from ..engine.redaction import hide_settings

_RANGE = re.compile(r"; x>=\d+(?=]$)")
_WIDEST_FLAGS = 24
"""Longer flags get a line to themselves, which leaves room for the help at 80 columns."""


class PlainCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except TyperException as error:
            # It may quote a spec, as when `-a` is left out.
            error.message = hide_settings(error.message)
            raise

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_usage(each) for each in self.params if isinstance(each, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        params = self.get_params(ctx)
        arguments = [(each.metavar, each.help) for each in params if isinstance(each, TyperArgument)]
        options = [each.get_help_record(ctx) for each in params if not isinstance(each, TyperArgument)]
        with formatter.section("Arguments"):
            formatter.write_dl(arguments)
        with formatter.section("Options"):
            rows = [(flags, " ".join(_RANGE.sub("", text).split())) for flags, text in filter(None, options)]
            formatter.write_dl(rows, col_max=_WIDEST_FLAGS)


def _usage(argument: TyperArgument) -> str:
    name = f"{argument.metavar}" if argument.nargs == 1 else f"{argument.metavar}..."
    return name if argument.required else f"[{name}]"
