"""One thing that a result shows, such as a lead or a trend. `reports` makes its sentence."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Kind = TypeVar("Kind", bound=str, covariant=True)
About = TypeVar("About", covariant=True)


@dataclass(frozen=True)
class Conclusion(Generic[Kind, About]):
    kind: Kind
    about: About
    """The part of the result that it concerns, which holds most of its figures."""
    count: int = 0
    of: int = 0
    alarming: bool = False
