"""A check's folder, which holds only what the agents answered. The verdicts are always worked out anew."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....engine.errors import PlymarkError
from ...execution.pool import try_agents
from ...settings import StrPath, flag
from ...storage.folder import Folder
from ...storage.manifest import CHECK, Header
from .plan import Plan


class CheckManifest(Header, frozen=True, kw_only=True):
    KIND = CHECK


@contextlib.contextmanager
def stored(plans: Sequence[Plan], out: StrPath | None, resume: bool) -> Iterator[Sequence[Plan]]:
    """Give each plan its folder: `out`, or a numbered one inside it if there are several games."""
    if out is None and not resume:
        yield plans
        return
    places = [Path(out, f"game-{at + 1}") if out and len(plans) > 1 else out for at in range(len(plans))]
    with contextlib.ExitStack() as stack:
        folders = [stack.enter_context(_opened(*each)) for each in zip(plans, places, strict=True)]
        for folder in folders:
            folder.save()
        yield [dataclasses.replace(plan, folder=at.path) for plan, at in zip(plans, folders, strict=True)]
        for folder in folders:
            folder.save(complete=True)


@contextlib.contextmanager
def _opened(plan: Plan, out: StrPath | None) -> Iterator[Folder[CheckManifest]]:
    others = {"versus": plan.versus, "reference": plan.reference, "opponent": plan.opponent}
    specs = [*plan.specs, *(dataclasses.replace(it, label=flag(name)) for name, it in others.items() if it)]
    request = {
        "calls": plan.options.calls,
        "unbeatable": [own.get("unbeatable") for own in plan.limits.values()],
    }
    job = dataclasses.replace(plan.job, options={**plan.job.options, "out": out})
    with job.folder(CheckManifest, specs, request=request) as folder:
        # A bot can change in ways that no digest records, and an old pass would then hide that for good.
        if folder.manifest.complete:
            raise PlymarkError(f"The check in {out} is finished. To check again, choose another --out.")
        try_agents(plan.game, plan.settings, plan.specs)
        yield folder
