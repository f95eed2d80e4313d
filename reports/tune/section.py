"""Build a report's section on a tuning."""

from ...bench.commands.tune.conclusions import tuning_conclusions
from ...bench.commands.tune.results import Tuning
from ..contents import Section, Sentence, provenance, tables_and_remarks
from ..tables import frame_rows
from .effect_chart import effect_chart
from .ladder import ladder
from .tables import points_text, preset_sentence, tuning_blocks, tuning_sentence, tuning_title

_ALARMS = ("failed", "forfeits", "out_of_reach", "level")


def tuning_section(tuning: Tuning, name: str) -> Section:
    tables, remarks = tables_and_remarks(tuning_blocks(tuning))
    found = [preset for preset in tuning.manifest.presets if preset.spec]
    alarms = [
        tuning_sentence(tuning.manifest, each) for each in tuning_conclusions(tuning) if each.kind in _ALARMS
    ]
    others = [
        *(preset_sentence(tuning.manifest, each) for each in found),
        *(text for text in remarks if text not in alarms),
    ]
    effects = tuning.manifest.strongest.effects if tuning.manifest.strongest else []
    return Section(
        name,
        tuning_title(tuning.manifest),
        [*(Sentence(text, alarming=True) for text in alarms), *map(Sentence, others)],
        tables,
        [*(effect_chart(each, at) for at, each in enumerate(effects, 1) if each.curve), ladder(tuning)],
        {"presets": frame_rows(tuning.summary), "candidates": frame_rows(tuning.candidates)},
        {"Tolerance": points_text(tuning.manifest, tuning.manifest.tolerance)} | provenance(tuning.manifest),
    )
