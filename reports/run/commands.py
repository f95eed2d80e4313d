"""The commands that play a stored move again."""

from ...agents.specs.sweeps import sweep_text
from ...bench.storage.manifest import StoredSpec
from ...bench.study import RunManifest
from ...bench.suites.request import OWN
from ..commands import agent_words, game_command, limit_words, swept_settings, timeout_words


def run_command(manifest: RunManifest, spec: StoredSpec, position: str) -> str:
    """Return the command that replays a move, or "" if it needs its game or only Python can name it."""
    agent = agent_words(manifest, spec) or _sweep_words(manifest, spec)
    if not agent or manifest.suite.sample == OWN or (manifest.oracle and not manifest.oracle_spec):
        return ""
    words = [*agent, "--position", position, "--seed", manifest.seed]
    words += ["--oracle", manifest.oracle_spec] if manifest.oracle else []
    words += ["--concurrency", 1] if manifest.concurrency else []
    return game_command(manifest, "run", *words, *timeout_words(manifest), *limit_words(manifest, "budget"))


def _sweep_words(manifest: RunManifest, spec: StoredSpec) -> list[str]:
    """Name an agent by a sweep, which can hold what a spec cannot: a comma, or a UGI engine's option."""
    swept = swept_settings(spec)
    if not (swept and spec.typed) or any(
        name.startswith("#") or not isinstance(value, str | int | float)
        for name, value in zip(spec.swept.values(), swept.values(), strict=True)
    ):
        return []
    config = ["--config", manifest.config] if manifest.config else []
    sweeps = [word for item in swept.items() for word in ("--sweep", sweep_text(*item))]
    return [*config, "-a", spec.typed, *sweeps]


def diagnose_command(manifest: RunManifest, spec: StoredSpec) -> str:
    if not (agent := agent_words(manifest, spec)):
        return ""
    *config, _, text = agent
    # With --concurrency, a diagnosis would not find out that the bot needs its own games.
    is_paid = manifest.concurrency and manifest.suite.sample != OWN
    paid = ["--concurrency", str(manifest.concurrency)] if is_paid else []
    return game_command(manifest, "diagnose", text, *config, *paid, *timeout_words(manifest))
