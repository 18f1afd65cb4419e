"""Further values for the findings that any evaluation can have."""

from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.records.evidence.data import ClassImbalance, FewExamples, RowsDropped, SimilarLabels
from reportgen.records.evidence.decisions import ClassRegression, WorseThanReference
from reportgen.records.evidence.input import DoubtfulInput, LabelContradictsScore
from reportgen.records.evidence.models import AccuracyParadox, LabelsEvidence, SkillEvidence
from reportgen.result import ModelResult


@further_values.register
def _(found: WorseThanReference, subject: Subject, model: ModelResult) -> Placeholders:
    return {"metric": subject.say.metric_inline(found.criterion)}


@further_values.register
def _(found: ClassRegression, subject: Subject, model: ModelResult) -> Placeholders:
    value, other = subject.say.values("recall", found.value, found.reference_value)
    return {"value": value, "other": other, "cases": subject.cases(found.rows, found.label)}


@further_values.register
def _(found: ClassImbalance, subject: Subject, model: ModelResult) -> Placeholders:
    baseline = subject.say.show("accuracy", subject.focus.metrics["accuracy"]).baseline
    majority = subject.answer(found.majority_label)
    return {"majority_share": baseline, "majority": majority, "instead": subject.by_task("judge_by")}


@further_values.register
def _(found: FewExamples, subject: Subject, model: ModelResult) -> Placeholders:
    cases = subject.rows(found.rows) if found.label is None else subject.cases(found.rows, found.label)
    if found.clustered:
        cases = subject.clusters(found.rows)
        cases = (
            subject.say("format.clusters_with", clusters=cases, kind=subject.kind(found.label))
            if found.label
            else cases
        )
    return {"variant": "many_" if found.classes > 1 else "", "cases": cases}


@further_values.register
def _(found: RowsDropped, subject: Subject, model: ModelResult) -> Placeholders:
    return {"n": found.rows, "reasons": drop_reasons(subject)}


def drop_reasons(subject: Subject) -> str:
    dropped = subject.result.source.dropped.items()
    return subject.say.listed((subject.say(f"dropped.{reason}", n=n) for reason, n in dropped if n), 6)


@further_values.register
def _(found: SimilarLabels, subject: Subject, model: ModelResult) -> Placeholders:
    return {"variant": "merged_" if found.merged else "", "labels": subject.quoted_list(found.labels)}


@further_values.register
def _(found: DoubtfulInput, subject: Subject, model: ModelResult) -> Placeholders:
    """What the reader is to type stands without quotation marks."""
    variant = "marked_quantity" if found.kind == "marker" and not subject.result.classes else found.kind
    typed = {"typed_column": found.column, "typed_value": found.value}
    return {"variant": f"{variant}_", "option": found.option} | {
        k: shorten(v or "", 20) for k, v in typed.items()
    }


@further_values.register
def _(found: LabelContradictsScore, subject: Subject, model: ModelResult) -> Placeholders:
    return {
        "rows": subject.rows(found.rows),
        "variant": "" if subject.result.positive is None else "threshold_",
    }


@further_values.register
def _(found: AccuracyParadox, subject: Subject, model: ModelResult) -> Placeholders:
    accuracy = subject.say.show("accuracy", model.metrics["accuracy"])
    return {
        "variant": "" if found.found else "none_",
        "accuracy": accuracy.value,
        "baseline": accuracy.baseline,
        "majority": subject.answer(max(subject.result.truth.classes, key=lambda share: share.share).label),
        "instead": subject.by_task("judge_by"),
    }


@further_values.register
def _(found: SkillEvidence, subject: Subject, model: ModelResult) -> Placeholders:
    say, shown = subject.say, subject.say.show(found.metric, model.metrics[found.metric])
    value, baseline = say.with_range(shown), shown.baseline or "–"
    return {"metric": say.metric_inline(found.metric), "value": value, "baseline": baseline}


@further_values.register
def _(found: LabelsEvidence, subject: Subject, model: ModelResult) -> Placeholders:
    labels = subject.quoted_list(map(subject.label, found.labels), total=found.classes)
    return {"labels": labels, "rows": subject.rows(found.rows)}
