"""Which sections a report has."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportgen.config.showing import SECTIONS
from reportgen.rendering.blocks import Block, Note, Notes, Prose
from reportgen.rendering.sections import (
    calibration,
    classes,
    comparison,
    confusion,
    explorer,
    gains,
    metrics,
    nightly,
    provenance,
    residuals,
    scores,
    slices,
    thresholds,
)
from reportgen.rendering.subject import Subject


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block | explorer.Explorer]


def contents(subject: Subject, later_notes: list[Note]) -> dict[str, Section]:
    """The sections that were asked for and have something to show."""
    builders: dict[str, Callable[[Subject], Sequence[Block | explorer.Explorer]]] = {
        "notes": _authors_notes,
        "findings": lambda _: [Notes(later_notes)] if later_notes else [],
        "gates": nightly.gates,
        "comparison": comparison.comparison,
        "metrics": metrics.metrics,
        "confusion": confusion.confusion,
        "classes": classes.classes,
        "scores": scores.scores,
        "explorer": explorer.explorers,
        "residuals": residuals.residuals,
        "slices": slices.slices,
        "thresholds": thresholds.thresholds,
        "gains": gains.gains,
        "prevalence": gains.prevalence,
        "calibration": calibration.calibration,
        "trend": nightly.trend,
        "data": provenance.data,
        "methods": provenance.methods,
    }
    # Leaving sections out must not hide a finding, or notes that were written to be read.
    asked = {*(subject.result.presentation.sections or SECTIONS), "findings", "notes"}
    built = {name: builders[name](subject) for name in SECTIONS if name in asked}
    return {
        name: Section(name, subject.say(f"section.{name}"), blocks)
        for name, blocks in built.items()
        if blocks
    }


def _authors_notes(subject: Subject) -> list[Block]:
    notes = (subject.result.presentation.notes or "").strip()
    return [Prose(re.split(r"\n\s*\n", notes))] if notes else []
