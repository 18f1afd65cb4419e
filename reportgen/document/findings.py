"""A finding's title and body.

Every field of its evidence is offered to the catalog, worded by its type. A finding needs a function only for
further values, or to choose a `variant` of its wording. Those that any evaluation can have are here.
"""

import datetime
import shlex
from collections.abc import Callable
from functools import singledispatch
from typing import Any

from reportgen import registry
from reportgen.document.blocks import Note
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.records.evidence.data import ClassImbalance, FewExamples, RowsDropped, SimilarLabels
from reportgen.records.evidence.decisions import ClassRegression, WorseThanReference
from reportgen.records.evidence.input import DoubtfulInput, LabelContradictsScore
from reportgen.records.evidence.models import AccuracyParadox, LabelsEvidence, SkillEvidence
from reportgen.records.findings import Evidence, Finding
from reportgen.result import ModelResult

Placeholders = dict[str, Any]


def tell(subject: Subject, finding: Finding) -> Note:
    list(registry.modules("show"))  # which register their findings' words
    if finding.typed is None:  # a newer reportgen may have stored a finding that this one has no words for
        return Note(finding.severity, finding.code, "")
    if finding.typed.topic == "change":
        subject = subject.as_measured
    elif finding.setting not in (None, subject.setting):
        subject = subject.today if finding.setting == "today" else subject.moved
    return as_note(finding.typed, subject, subject.model(finding.model), finding.severity)


@singledispatch
def as_note(evidence: Evidence, subject: Subject, model: ModelResult, level: str) -> Note:
    say, values = subject.say, {"unit": subject.unit, **worded_fields(subject, evidence)}
    values |= further_values(evidence, subject, model)
    for_task = f"finding.{evidence.code}.{subject.result.task}_"
    key = for_task if say.has(f"{for_task}title") else f"finding.{evidence.code}.{values.get('variant', '')}"
    return Note(level, say(f"{key}title", **values), say(f"{key}body", **values), evidence.section)


def worded_fields(subject: Subject, evidence: Evidence) -> Placeholders:
    say = subject.say
    writers: dict[object, Callable[[Any], str]] = {
        "share": say.numbers.share,
        "class": subject.kind,
        int: say.numbers.count,
        float: say.numbers.quantity,
        str: subject.quoted,
        datetime.date: say.date,
    }
    kinds = {name: [*type(evidence).model_fields[name].metadata, type(value)][0] for name, value in evidence}
    return {name: writers.get(kinds[name], str)(value) for name, value in evidence}


@singledispatch
def further_values(evidence: Evidence, subject: Subject, model: ModelResult) -> Placeholders:
    return {}


@further_values.register
def _(evidence: WorseThanReference, subject: Subject, model: ModelResult) -> Placeholders:
    return {"metric": subject.say.metric_inline(evidence.criterion)}


@further_values.register
def _(evidence: ClassRegression, subject: Subject, model: ModelResult) -> Placeholders:
    value, other = subject.say.values("recall", evidence.value, evidence.reference_value)
    return {"value": value, "other": other, "cases": subject.cases(evidence.rows, evidence.label)}


@further_values.register
def _(evidence: ClassImbalance, subject: Subject, model: ModelResult) -> Placeholders:
    baseline = subject.say.show("accuracy", subject.focus.metrics["accuracy"]).baseline
    majority = subject.answer(evidence.majority_label)
    return {"majority_share": baseline, "majority": majority, "instead": subject.by_task("judge_by")}


@further_values.register
def _(evidence: FewExamples, subject: Subject, model: ModelResult) -> Placeholders:
    cases = (
        subject.rows(evidence.rows)
        if evidence.label is None
        else subject.cases(evidence.rows, evidence.label)
    )
    if evidence.clustered:
        cases = subject.clusters(evidence.rows)
        if evidence.label:
            cases = subject.say("format.clusters_with", clusters=cases, kind=subject.kind(evidence.label))
    return {"variant": "many_" if evidence.classes > 1 else "", "cases": cases}


@further_values.register
def _(evidence: RowsDropped, subject: Subject, model: ModelResult) -> Placeholders:
    return {"n": evidence.rows, "reasons": drop_reasons(subject)}


def drop_reasons(subject: Subject) -> str:
    dropped = subject.result.source.dropped.items()
    return subject.say.listed((subject.say(f"dropped.{reason}", n=n) for reason, n in dropped if n), 6)


@further_values.register
def _(evidence: SimilarLabels, subject: Subject, model: ModelResult) -> Placeholders:
    return {"variant": "merged_" if evidence.merged else "", "labels": subject.quoted_list(evidence.labels)}


@further_values.register
def _(evidence: DoubtfulInput, subject: Subject, model: ModelResult) -> Placeholders:
    """What the reader is to type stands whole, and is quoted only as a shell needs it."""
    variant = "marked_quantity" if evidence.kind == "marker" and not subject.result.classes else evidence.kind
    typed = {
        "column": evidence.column,
        "value": evidence.value,
        "pair": f"{evidence.column}={evidence.value}",
    }
    return {"variant": f"{variant}_", "option": evidence.option} | {
        f"typed_{name}": shlex.quote(shorten(text, 80)) if text else "" for name, text in typed.items()
    }


@further_values.register
def _(evidence: LabelContradictsScore, subject: Subject, model: ModelResult) -> Placeholders:
    variant = "" if subject.result.positive is None else "threshold_"
    return {"rows": subject.rows(evidence.rows), "variant": variant}


@further_values.register
def _(evidence: AccuracyParadox, subject: Subject, model: ModelResult) -> Placeholders:
    if not subject.result.classes:  # its task has words of its own
        shares = {"accuracy": evidence.accuracy, "baseline": evidence.baseline, "recall": evidence.recall}
        return {name: subject.say.numbers.share(share) for name, share in shares.items() if share is not None}
    accuracy = subject.say.show("accuracy", model.metrics["accuracy"])
    return {
        "variant": "" if evidence.found else "none_",
        "accuracy": accuracy.value,
        "baseline": accuracy.baseline,
        "majority": subject.answer(max(subject.result.truth.classes, key=lambda share: share.share).label),
        "instead": subject.by_task("judge_by"),
    }


@further_values.register
def _(evidence: SkillEvidence, subject: Subject, model: ModelResult) -> Placeholders:
    say, shown = subject.say, subject.say.show(evidence.metric, model.metrics[evidence.metric])
    value, baseline = say.with_range(shown), shown.baseline or "–"
    return {"metric": say.metric_inline(evidence.metric), "value": value, "baseline": baseline}


@further_values.register
def _(evidence: LabelsEvidence, subject: Subject, model: ModelResult) -> Placeholders:
    labels = subject.quoted_list(map(subject.label, evidence.labels), total=evidence.classes)
    return {"labels": labels, "rows": subject.rows(evidence.rows)}
