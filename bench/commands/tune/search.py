"""Find the cheapest agent of a given strength.

Strength is not monotone in depth, so the candidates are taken one by one, and none is ever passed over
for what a neighbour's strength suggests. Only a weakening is narrowed down between two ends.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ....agents.protocol import Status
from ....agents.specs.spec import AgentSpec
from .evaluator import Evaluator, agent_key

# To be cheaper than an agent that searches a tenth as much, one would have to move at random 9 times in 10.
_HOPELESS_COST_RATIO = 10
_WORTH_NO_BLUNDERS_COST_RATIO = 100
_MOST_STEPS = 40
_MOST_SAMPLED_STEPS = 8
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Knob:
    """A weakening, from its least setting to its greatest."""

    option: str
    least: float
    most: float
    logarithmic: bool = False

    def turned(self, spec: AgentSpec, setting: float) -> AgentSpec:
        return replace(spec, **{self.option: int(setting) if setting == int(setting) else setting})

    def between(self, low: float, high: float, share: float) -> float:
        """Return a setting that far from `low` to `high`, with as few digits as keep it between them."""
        if self.logarithmic:
            # Strength is flat at both ends of so wide a range, which would mislead an estimate.
            setting = low * (high / low) ** (share if high < 10 * low else 0.5)
        else:
            setting = low + (high - low) * share
        rounded = (float(f"{setting:.{figures}g}") for figures in range(3, 12))
        return next((each for each in rounded if low < each < high), setting)


KNOBS = {"noise": Knob("noise", 0, 1), "temperature": Knob("temperature", 0.001, 1_000_000, logarithmic=True)}


class Search:
    def __init__(
        self, evaluator: Evaluator, candidates: Sequence[AgentSpec], knob: Knob | None, ceiling: float | None
    ) -> None:
        """`ceiling` is the greatest share of blunders that an agent may have."""
        self._evaluator, self._knob, self._ceiling = evaluator, knob, ceiling
        strongest = [knob.turned(spec, knob.least) if knob else spec for spec in candidates]
        self._candidates = list({(agent_key(spec), spec.guard): spec for spec in strongest}.values())
        self.left_out: dict[str, str] = {}
        """Why a candidate, by its spec, was of no use at any strength."""

    def cheapest(
        self,
        target: float,
        *,
        or_better: bool = False,
        admits: Callable[[AgentSpec], bool] = lambda spec: True,
    ) -> AgentSpec | None:
        """Return the cheapest agent that meets the target. With no ceiling, blunders count before cost."""
        best: AgentSpec | None = None
        minds_blunders = self._ceiling is None and not or_better and not self._evaluator.split.own

        def sloppiness(spec: AgentSpec) -> int:
            """Return 2 if it has unguarded noise, 1 if its own moves blunder, and otherwise 0."""
            if not minds_blunders:
                return 0
            return 2 if spec.noise and not spec.guard else int(self._evaluator.blunders(spec) > _ROUNDING)

        def rank(spec: AgentSpec) -> tuple[int, float]:
            return sloppiness(spec), self.cost(spec)

        def costs_far_more(spec: AgentSpec) -> bool:
            if best and sloppiness(best) == 1:
                return self._search_cost(spec) > _WORTH_NO_BLUNDERS_COST_RATIO * self._search_cost(best)
            return best is not None and self._search_cost(spec) > _HOPELESS_COST_RATIO * self.cost(best)

        for plain in self._usable(costs_far_more):
            for spec in self._with_guards([plain], minds_blunders):
                is_spare = minds_blunders and spec is plain and self._takes_guard(plain)
                lead = sloppiness(best) - (2 if is_spare else sloppiness(spec)) if best else 1
                if lead > 0 or (best and not lead and self._may_undercut(spec, target, self.cost(best))):
                    found = self._fitted(spec, target, or_better)
                    if found and (not best or rank(found) < rank(best)):
                        best = found if self._is_under_ceiling(found) and admits(found) else best
        return replace(best, guard=None) if best and not best.weakening else best

    def extremes(self) -> dict[str, float]:
        """Return the strength of each candidate's least and most weakened forms under the ceiling."""
        specs = self._with_guards(self._usable(lambda spec: False))
        return {end.text: self._evaluator.strength(end) for spec in specs for end in self._ends(spec)}

    def lacks_guard(self, spec: AgentSpec) -> bool:
        """Return whether a result of `cheapest` has unguarded noise only because the guard did not fit."""
        return self._ceiling is None and bool(spec.noise) and self._takes_guard(spec)

    def has_candidates(self) -> bool:
        return any(self._usable(lambda spec: False))

    def cost(self, spec: AgentSpec) -> float:
        """Return the mean cost of a move. A random move is free."""
        return self._search_cost(spec) * (1 - spec.noise)

    @cached_property
    def by_nodes(self) -> bool:
        """Return whether cost is counted in nodes, which repeat exactly. Every candidate must report them."""
        firsts = {spec.source: spec for spec in reversed(self._candidates)}
        return all(self._evaluator.cost(spec).mean_nodes is not None for spec in firsts.values())

    def _takes_guard(self, spec: AgentSpec) -> bool:
        return spec.guard is None and bool(spec.noise or self._knob is KNOBS["noise"])

    def _with_guards(self, specs: Iterable[AgentSpec], always: bool = False) -> Iterator[AgentSpec]:
        """Yield each agent, under a ceiling first with a guard. Unguarded noise reaches lower strengths."""
        for spec in specs:
            if (always or self._ceiling is not None) and self._takes_guard(spec):
                yield replace(spec, guard=True)
            yield spec

    def _is_under_ceiling(self, spec: AgentSpec) -> bool:
        return self._ceiling is None or self._evaluator.blunders(spec) <= self._ceiling + _ROUNDING

    def _ends(self, spec: AgentSpec) -> list[AgentSpec]:
        """Return the agent's least and most weakened forms that are under the ceiling."""
        ends = [spec, self._knob.turned(spec, self._knob.most)] if self._knob else [spec]
        under = [end for end in ends if self._is_under_ceiling(end)]
        if len(under) == 1 and self._ceiling and self._knob is KNOBS["noise"]:
            # Blunders are linear in the noise.
            least, most = map(self._evaluator.blunders, ends)
            under.append(replace(spec, noise=min(max((self._ceiling - least) / (most - least), 0), 1)))
        return under

    def _search_cost(self, spec: AgentSpec) -> float:
        return (self._evaluator.cost(spec).mean_nodes or 0.0) if self.by_nodes else self._mean_ms(spec)

    def _mean_ms(self, spec: AgentSpec) -> float:
        return self._evaluator.cost(spec).ms.mean

    def _usable(self, costs_far_more: Callable[[AgentSpec], bool]) -> Iterator[AgentSpec]:
        """Yield the usable candidates. Once larger options cost too much, still larger ones are not run."""
        measured, too_costly = [], []
        for spec in self._candidates:
            if any(_at_least(spec, other) for other in too_costly):
                continue
            flaw, slow = self._flaw(spec)
            price = self._mean_ms if slow else self._search_cost
            rising = any(_at_least(spec, other) and price(other) < price(spec) for other in measured)
            measured.append(spec)
            if flaw:
                self.left_out[spec.text] = flaw + (", so nothing larger was tried" if slow and rising else "")
            if rising and (slow or costs_far_more(spec)):
                too_costly.append(spec)
            elif not flaw:
                yield spec

    def _flaw(self, spec: AgentSpec) -> tuple[str, bool]:
        """Return why a candidate cannot be used, if so, and whether that is because it is slow."""
        cost, limit = self._evaluator.cost(spec), self._evaluator.goals.max_p95_ms
        if cost.failures:
            cause = cost.first_failures[0].detail.partition("\n")[0].rstrip(".")
            timed_out = cost.failures_by_kind[Status.TIMEOUT] > 0
            return f"it failed on {cost.failures:,} moves ({cause})", timed_out
        if limit is not None and cost.ms.p95 > limit:
            return f"its p95 of {cost.ms.p95:.3g} ms is over the limit", True
        return "", False

    def _may_undercut(self, spec: AgentSpec, target: float, to_beat: float) -> bool:
        """Return whether this agent could be cheaper. A costlier search can be, with enough more noise."""
        if self.cost(spec) < to_beat:
            return True
        if self._knob is not KNOBS["noise"] or not to_beat or self._evaluator.plays_games(spec):
            return False
        as_cheap = replace(spec, noise=1 - to_beat / self._search_cost(spec))
        strength = self._evaluator.strength
        return strength(as_cheap) > target or (bool(spec.guard) and strength(replace(spec, noise=1)) > target)

    def _fitted(self, spec: AgentSpec, target: float, or_better: bool) -> AgentSpec | None:
        slack = self._evaluator.slack(spec)
        excess = self._evaluator.strength(spec) - target
        # Guarded noise lifts an agent that plays worse than it does.
        may_rise = spec.guard and self._knob is KNOBS["noise"]
        if self._knob and (excess > slack or (may_rise and excess < -slack)):
            spec = self._weakened(spec, self._knob, target)
            excess = self._evaluator.strength(spec) - target
        return spec if -slack <= excess <= (math.inf if or_better else slack) else None

    def _weakened(self, spec: AgentSpec, knob: Knob, target: float) -> AgentSpec:
        """Return the weakening nearest to the target. Each setting is measured as it would be saved."""
        sampled = self._evaluator.plays_games(spec)
        near_enough = self._evaluator.slack(spec) / (1 if sampled else 5)
        excess: dict[float, float] = {}

        def measure(setting: float) -> float:
            excess[setting] = self._evaluator.strength(knob.turned(spec, setting)) - target
            return excess[setting]

        low, high = knob.least, knob.most
        if measure(low) * measure(high) < 0:
            for step in range(_MOST_SAMPLED_STEPS if sampled else _MOST_STEPS):
                # Every third step halves the range, since interpolation alone can creep.
                share = 0.5 if step % 3 == 2 else excess[low] / (excess[low] - excess[high])
                setting = knob.between(low, high, share)
                if abs(measure(setting)) <= near_enough:
                    break
                low, high = (setting, high) if excess[setting] * excess[low] > 0 else (low, setting)
        return knob.turned(spec, min(excess, key=lambda setting: abs(excess[setting])))


def _at_least(spec: AgentSpec, other: AgentSpec) -> bool:
    """Return whether `spec` is the same agent as `other`, with no option smaller."""
    if (spec.target, spec.name, spec.options.keys()) != (other.target, other.name, other.options.keys()):
        return False
    pairs = ((value, other.options[name]) for name, value in spec.options.items())
    return all(a == b or ({type(a), type(b)} <= {int, float} and a > b) for a, b in pairs)
