"""Draw the conclusions of a tuning or an audit."""

from collections.abc import Iterator
from typing import Literal

from ..conclusion import Conclusion
from .results import Alike, Failed, Preset, Tuning, Wasteful

Verdict = Literal["out_of_reach", "alike", "wasteful", "sound_ladder", "top_blunders"]
Ladder = Literal["strongest", "lacks_guard", "level", "rising"]
Doubt = Literal["small_sample", "off_target", "too_slow", "repeats", "forfeits", "over_ceiling", "failed"]
TuningConclusion = Conclusion[Verdict | Ladder | Doubt, Preset | Alike | Wasteful | Failed | None]
# An exact score can be above a half by less than any player would notice.
_LEAST_STEP_SCORE = 0.52


def tuning_conclusions(tuning: Tuning) -> Iterator[TuningConclusion]:
    manifest = tuning.manifest
    for preset in manifest.presets:
        if not preset.spec:
            yield Conclusion("out_of_reach", preset)
        if preset.gain:
            yield Conclusion("strongest", preset)
        if preset.lacks_guard:
            yield Conclusion("lacks_guard", preset)
    scores = [(preset, preset.step.score) for preset in manifest.presets if preset.step]
    level = [preset for preset, score in scores if score.low <= 0.5 or score.score < _LEAST_STEP_SCORE]
    for preset in level:
        yield Conclusion("level", preset)
    if scores and not level:
        yield Conclusion("rising", None)
    for pair in manifest.alike:
        yield Conclusion("alike", pair)
    for waste in manifest.wasteful:
        yield Conclusion("wasteful", waste)
    if manifest.audit and not (manifest.alike or manifest.wasteful):
        yield Conclusion("sound_ladder", None)
    top = max(manifest.presets, key=lambda preset: preset.achieved or 0)
    if top.blunders.rate and top.max_blunders is None:
        yield Conclusion("top_blunders", top)
    widest = max(0 if each.gain else (each.high or 0) - (each.low or 0) for each in manifest.presets)
    if not manifest.audit and manifest.metric != "rating" and widest > 2 * manifest.tolerance:
        yield Conclusion("small_sample", None)
    for preset in manifest.presets:
        if preset.spec and preset.on_target is False:
            yield Conclusion("off_target", preset)
        if manifest.max_p95_ms is not None and (preset.p95_ms or 0) > manifest.max_p95_ms:
            yield Conclusion("too_slow", preset)
        if preset.max_blunders is not None and round(preset.blunders.rate or 0, 11) > preset.max_blunders:
            yield Conclusion("over_ceiling", preset)
        if preset.score and preset.score.repeats:
            yield Conclusion("repeats", preset)
        if preset.score and preset.score.versus_failures:
            yield Conclusion("forfeits", preset, preset.score.versus_failures)
    for failed in manifest.failed:
        yield Conclusion("failed", failed)
