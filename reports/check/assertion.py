"""The gate as one line of a test."""

import warnings
from typing import Any

from ...agents.registry import Agents
from ...bench.commands.check.command import check
from ...bench.commands.check.results import Check
from ...bench.statistics.paired import Verdict
from ...engine.game import Game
from ..plain_text import to_text
from .tables import check_blocks


def assert_strength(game: str | Game | type | None = None, agents: Agents = None, **options: Any) -> Check:
    """Run `plymark.bench.check`, and raise AssertionError with its report unless it passes.

    The report of a pass is printed, and that of an inconclusive check comes as a warning.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, not this function.
    result = check(game, agents, **options)
    report = to_text(check_blocks(result))
    if not result.passed:
        # pytest's short summary shows only the first line.
        failed = [agent.agent for each in result.games for agent in each.agents if each.fails(agent)]
        raise AssertionError(f"The check failed for {', '.join(failed)}.\n\n{report}")
    if any(agent.verdict == Verdict.INCONCLUSIVE for each in result.games for agent in each.agents):
        warnings.warn(f"The check was inconclusive.\n\n{report}", stacklevel=2)
    else:
        print(report)
    return result
