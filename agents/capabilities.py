"""What an agent's spec tells about it. This runs no user's code, and loads no search."""

from dataclasses import replace

from .builtin import agent as built_in
from .kinds.registry import kind_of
from .protocol import Capabilities
from .specs.spec import AgentSpec

__all__ = ["Capabilities", "capabilities"]


def capabilities(spec: AgentSpec) -> Capabilities:
    depth = spec.options.get("depth")
    if spec.is_bot:
        known = Capabilities(depth if type(depth) is int else None, selective=kind_of(spec).is_selective)
    else:
        known = built_in.declared(spec)
    return replace(known, weakened=bool(spec.noise or spec.temperature))
