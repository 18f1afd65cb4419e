"""A finding's title and body.

Every field of its evidence is offered to the catalog, worded by its type. A finding needs a function only for
further values, or to choose a `variant` of its wording.
"""

import datetime
from collections.abc import Callable
from functools import singledispatch
from typing import Any

from reportgen import registry
from reportgen.document.blocks import Note
from reportgen.document.text.subject import Subject
from reportgen.records.findings import Evidence, Finding
from reportgen.result import ModelResult

Placeholders = dict[str, Any]


def tell(subject: Subject, finding: Finding) -> Note:
    list(registry.modules("show"))  # which register their findings' words
    if finding.typed is None:  # a newer reportgen may have stored a finding that this one has no words for
        return Note(finding.severity, finding.code, "")
    return as_note(finding.typed, subject, subject.model(finding.model), finding.severity)


@singledispatch
def as_note(found: Evidence, subject: Subject, model: ModelResult, level: str) -> Note:
    say = subject.say
    values = {"unit": subject.unit, **worded_fields(subject, found), **further_values(found, subject, model)}
    for_task = f"finding.{found.code}.{subject.result.task}_"
    key = for_task if say.has(f"{for_task}title") else f"finding.{found.code}.{values.get('variant', '')}"
    return Note(level, say(f"{key}title", **values), say(f"{key}body", **values), found.section)


def worded_fields(subject: Subject, found: Evidence) -> Placeholders:
    say = subject.say
    writers: dict[object, Callable[[Any], str]] = {
        "share": say.numbers.share,
        "class": subject.kind,
        int: say.numbers.count,
        float: say.numbers.quantity,
        str: subject.quoted,
        datetime.date: say.date,
    }
    kinds = {name: [*type(found).model_fields[name].metadata, type(value)][0] for name, value in found}
    return {name: writers.get(kinds[name], str)(value) for name, value in found}


@singledispatch
def further_values(found: Evidence, subject: Subject, model: ModelResult) -> Placeholders:
    return {}
