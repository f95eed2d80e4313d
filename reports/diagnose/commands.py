"""The command that shows a finding again."""

from typing import Any

from ...bench.checks.finding import Finding, Kind
from ...bench.commands.diagnose.results import CALLS, DiagnosisManifest
from ..commands import agent_words, command_line, has_spec, limit_words, timeout_words


def command(manifest: DiagnosisManifest, agent: int, finding: Finding) -> str:
    """Return the command for the folder where the diagnosis began, if a command can name the bot."""
    header: Any = manifest
    own = agent_words(header, manifest.specs[agent])
    other = agent_words(header, manifest.specs[-1]) if finding.kind is Kind.DISAGREES else None
    if not (own and other != [] and has_spec(manifest.game)):
        return ""
    words = ["plymark", "diagnose", manifest.game, own[-1], *(["--against", other[-1]] if other else [])]
    words += own[:-2] or (other or [])[:-2]
    words += ["--noisy"] if manifest.request.get("noisy") else []
    if finding.alone and manifest.agents[agent].graded_on == "suite":
        words += ["--position", finding.position]
    elif (calls := manifest.request.get("calls", CALLS)) != CALLS:
        words += ["--calls", calls]
    return command_line(
        [*words, "--seed", manifest.seed, *timeout_words(header), *limit_words(header, "max_positions")]
    )
