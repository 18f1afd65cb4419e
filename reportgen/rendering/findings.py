"""The values that fill each finding's title and body in the catalogs."""

import datetime
from collections.abc import Callable
from typing import Any

from reportgen.rendering.advice import expected, switch_note
from reportgen.rendering.blocks import Note
from reportgen.rendering.subject import Subject, recommended
from reportgen.result.measures import Metric
from reportgen.result.report import Finding, ModelResult

Evidence = dict[str, Any]
Telling = tuple[str, dict[str, Any]]
"""Which of a finding's wordings applies, and its values."""


def tell(subject: Subject, finding: Finding) -> Note:
    say, model = subject.say, subject.model(finding.model)
    if finding.code == "poor_threshold":
        return switch_note(subject, model, finding.severity)
    if finding.code not in TELLERS:
        # A newer reportgen may have stored a finding that this one has no words for.
        return Note(finding.severity, finding.code, "")
    wording, values = TELLERS[finding.code](subject, model, finding.evidence)
    title, body = (say(f"finding.{finding.code}.{wording}{part}", **values) for part in ("title", "body"))
    if finding.code == "threshold_outside_scores" and subject.finding("poor_threshold", model):
        return Note(finding.severity, title, say.sentences(body, expected(subject, model)), "thresholds")
    return Note(finding.severity, title, body, _SECTIONS.get(finding.code))


def _class_imbalance(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "", {
        "share": subject.say.numbers.share(found["share"]),
        "majority_share": subject.say.show("accuracy", subject.focus.metrics["accuracy"]).baseline,
        "kind": subject.kind(found["label"]),
        "majority": subject.answer(found["majority_label"]),
        "unit": subject.unit,
        **_instead(subject),
    }


def _instead(subject: Subject) -> dict[str, str]:
    return {"instead": subject.say(f"finding.judge_by.{subject.result.task}")}


def _accuracy_paradox(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    accuracy = subject.say.show("accuracy", model.metrics["accuracy"])
    majority = max(subject.result.truth.classes, key=lambda share: share.share)
    return "" if found["found"] else "none_", {
        "accuracy": accuracy.value,
        "baseline": accuracy.baseline,
        "kind": subject.kind(found["label"]),
        "majority": subject.answer(majority.label),
        "share": subject.say.numbers.share(found["share"]),
        "unit": subject.unit,
        **_instead(subject),
    }


def _skill(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    shown = subject.say.show(found["metric"], model.metrics[found["metric"]])
    value = subject.say.with_range(shown)
    return "", {
        "metric": subject.say.metric_inline(found["metric"]),
        "value": value,
        "baseline": shown.baseline or "–",
    }


def _worse_than_chance(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    return "" if subject.result.task == "binary" else "multiclass_", _skill(subject, model, found)[1]


def _one_class_only(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "", {"kind": subject.kind(found["label"])}


def _few_examples(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    label, rows = found["label"], found["rows"]
    cases = subject.rows(rows) if label is None else subject.cases(rows, label)
    wording = "many_" if found["classes"] > 1 else ""
    return wording, {"cases": cases, "limit": found["limit"], "classes": found["classes"]}


def _rows_dropped(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    share = subject.say.numbers.share(found["share"])
    return "", {"n": found["rows"], "share": share, "reasons": drop_reasons(subject)}


def drop_reasons(subject: Subject) -> str:
    dropped = subject.result.source.dropped.items()
    return subject.say.listed((subject.say(f"dropped.{reason}", n=n) for reason, n in dropped if n), 6)


def _similar_labels(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "merged_" if found["merged"] else "", {"labels": subject.quoted_list(found["labels"])}


def _labels(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    labels = subject.quoted_list(map(subject.label, found["labels"]), total=found["classes"])
    return "", {"labels": labels, "rows": subject.rows(found["rows"])}


def _class_never_predicted(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    return "binary_" if subject.result.task == "binary" else "", _labels(subject, model, found)[1]


def _biased_predictions(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    ends = sorted((abs(found["low"]), abs(found["high"])))
    shown = subject.say.show("bias", Metric(value=abs(found["bias"]), low=ends[0], high=ends[1]))
    return "low_" if found["bias"] > 0 else "high_", {"amount": shown.value, "range": shown.range}


def _miscalibrated(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    predicted, observed = subject.say.numbers.apart("percent", [found["predicted"], found["observed"]])
    wording = "" if subject.result.task == "binary" else "multiclass_"
    return wording, {"predicted": predicted, "observed": observed, "kind": subject.positive}


def _threshold_outside_scores(subject: Subject, model: ModelResult, found: Evidence) -> Telling:
    numbers, choice = subject.say.numbers, recommended(model)
    lowest, highest, _ = numbers.apart("quantity", [found["lowest"], found["highest"], found["threshold"]])
    option = f"{found['option']} {choice.printed}" if choice else found["option"]
    wording = "all_" if found["threshold"] <= found["lowest"] else "none_"
    return wording, {
        "threshold": numbers.exact(found["threshold"]),
        "lowest": lowest,
        "highest": highest,
        "option": option,
    }


def _in_slice(subject: Subject, found: Evidence, rival: float | None) -> dict[str, str]:
    value, other = subject.say.values(found["metric"], found["value"], rival or 0)
    return {
        "slice": subject.slice_name(found["column"], found["slice"]),
        "metric": subject.say.metric_inline(found["metric"]),
        "rows": subject.rows(found["rows"]),
        "value": value,
        "other": other,
    }


def _weak_slice(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "", _in_slice(subject, found, found["others"])


def _slice_regression(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "", {
        "reference": subject.quoted(found["reference"]),
        **_in_slice(subject, found, found["reference_value"]),
    }


def _degraded(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    say = subject.say
    value, usual = say.values(found["metric"], found["value"], found["usual"])
    since = say.date(datetime.date.fromisoformat(found["since"]))
    metric = say.metric_inline(found["metric"])
    return "", {"metric": metric, "value": value, "usual": usual, "n": found["runs"], "since": since}


def _target_shift(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    label = found["label"]
    value, usual = subject.say.numbers.apart(
        "quantity" if label is None else "percent", [found["value"], found["usual"]]
    )
    return "mean_" if label is None else "", {"kind": subject.kind(label), "value": value, "usual": usual}


def _stale_data(subject: Subject, _: ModelResult, found: Evidence) -> Telling:
    return "", {"date": subject.say.date(datetime.date.fromisoformat(found["same_as"]))}


TELLERS: dict[str, Callable[[Subject, ModelResult, Evidence], Telling]] = {
    "class_imbalance": _class_imbalance,
    "accuracy_paradox": _accuracy_paradox,
    "no_skill": _skill,
    "worse_than_chance": _worse_than_chance,
    "suspiciously_perfect": _skill,
    "one_class_only": _one_class_only,
    "few_examples": _few_examples,
    "rows_dropped": _rows_dropped,
    "similar_labels": _similar_labels,
    "class_never_predicted": _class_never_predicted,
    "unknown_predicted_class": _labels,
    "biased_predictions": _biased_predictions,
    "miscalibrated": _miscalibrated,
    "threshold_outside_scores": _threshold_outside_scores,
    "weak_slice": _weak_slice,
    "slice_regression": _slice_regression,
    "degraded": _degraded,
    "target_shift": _target_shift,
    "stale_data": _stale_data,
}
_SECTIONS = {
    "weak_slice": "slices",
    "slice_regression": "slices",
    "miscalibrated": "calibration",
    "biased_predictions": "residuals",
    "degraded": "trend",
}
