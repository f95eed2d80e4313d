"""What is known of an agent from its spec alone. Asking runs no user's code, and loads no search."""

from dataclasses import replace

from .builtin import agent as built_in
from .protocol import Capabilities
from .specs.spec import AgentSpec

__all__ = ["Capabilities", "capabilities"]


def capabilities(spec: AgentSpec) -> Capabilities:
    depth = spec.options.get("depth")
    stated = Capabilities(depth if type(depth) is int else None)
    known = stated if spec.is_bot else built_in.declared(spec)
    return replace(known, weakened=bool(spec.noise or spec.temperature))
