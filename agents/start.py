"""From a spec to a player."""

from ..engine.errors import PlymarkError
from ..engine.game import Game
from .builtin.agent import BuiltIn
from .protocol import DEFAULT_TIMEOUT, Agent
from .specs.spec import AgentSpec
from .weakening import Weakened

_LONGEST_TIMEOUT = 1_000_000


def start_agent(
    spec: AgentSpec,
    game: Game,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    warm_up: bool = True,
    replacing: Agent | None = None,
) -> Agent:
    """The caller closes it. PlymarkError if it cannot start. With `warm_up`, a bot first moves untimed.

    `replacing` is closed first. Its process lives on, if it can serve the new agent.
    """
    check_timeout(timeout)
    spare = None
    if replacing:
        inner = replacing.agent if isinstance(replacing, Weakened) else replacing
        spare = getattr(inner, "hand_over", lambda heir: None)(spec)
        replacing.close()
    if not spec.is_bot:
        agent: Agent = BuiltIn(spec, game, timeout)
    elif spec.in_process:
        from .bots.in_process import InProcessBot

        agent = InProcessBot(spec, game, timeout)
    else:
        from .bots.supervisor import SupervisedBot

        agent = SupervisedBot(spec, game, timeout, spare)
        if not warm_up:
            agent.skip_warm_up()
    return Weakened(agent, spec) if spec.noise or spec.temperature else agent


def check_timeout(timeout: float) -> None:
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise PlymarkError(
            f"The timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds, not {timeout}."
        )
