"""Starts the agent that a spec describes."""

from ..engine.errors import PlymarkError
from ..engine.game import Game
from .bots.calls import current_calls
from .builtin.agent import BuiltIn
from .protocol import DEFAULT_TIMEOUT, Agent
from .specs.spec import AgentSpec
from .weakening import Weakened

_LONGEST_TIMEOUT_SECONDS = 1_000_000


def start_agent(
    spec: AgentSpec, game: Game, timeout: float = DEFAULT_TIMEOUT, *, warm_up: bool = True
) -> Agent:
    """Start an agent, which the caller must close. Raises PlymarkError if it cannot start.

    With `warm_up`, a bot first makes one untimed move.
    """
    check_timeout(timeout := spec.timeout or timeout)
    if not spec.is_bot:
        agent = BuiltIn(spec, game, timeout)
    elif spec.in_process:
        from .bots.in_process import InProcessBot

        agent = InProcessBot(spec, game, timeout)
    else:
        from .bots.supervisor import SupervisedBot

        agent = SupervisedBot(spec, game, timeout)
        if not warm_up:
            agent.skip_warm_up()
    if not isinstance(agent, BuiltIn) and current_calls().concurrency:
        from .bots.paid import PaidBot

        agent = PaidBot(agent, spec, game)
    return Weakened(agent, spec) if spec.noise or spec.temperature else agent


def check_timeout(timeout: float) -> None:
    if not 0 < timeout <= _LONGEST_TIMEOUT_SECONDS:
        raise PlymarkError(
            f"The timeout must be above 0 and at most {_LONGEST_TIMEOUT_SECONDS:,} seconds, not {timeout}."
        )
