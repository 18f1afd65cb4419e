"""Columns that suggest a kind of model which reportgen cannot judge."""

import re

from reportgen.loading.dataset import Dataset
from reportgen.loading.names import loose
from reportgen.records.source import Doubt

_UPLIFT = re.compile(r"(is)?(treat(ed|ment)?|control)(group|flag|arm)?|.*uplift.*|cate(pred|score|hat)?")

_SURVIVAL = re.compile(r".*(censor|hazard|survival|timetoevent).*|tte")

_EVENT, _DURATION = re.compile(r"event(observed)?|status"), re.compile(r"duration|(fu|followup|event)?time")


def other_kind(dataset: Dataset) -> Doubt | None:
    """It is raised only if the model then seems reversed or useless."""
    header = dataset.input.engine.tables[0].header

    def named(pattern: re.Pattern[str]) -> str | None:
        return next((name for name in header if pattern.fullmatch(loose(name))), None)

    if column := named(_UPLIFT):
        return Doubt(kind="uplift", column=column)
    column = named(_SURVIVAL) or (named(_EVENT) and named(_DURATION))
    return Doubt(kind="survival", column=column) if column else None
