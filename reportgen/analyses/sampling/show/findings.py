"""What the verdict and the findings say about how the rows were gathered."""

from collections.abc import Iterator

from reportgen.analyses.sampling.record import (
    ByToken,
    LeakySplit,
    Overfit,
    RepeatedRows,
    SelectiveTruth,
    SplitShift,
    TrainingRows,
    UnansweredRows,
    UnscoredPositives,
)
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.subject import Subject, real_recall
from reportgen.records.measures import Metric
from reportgen.result import ModelResult


def doubts(subject: Subject, model: ModelResult) -> Iterator[str]:
    say, unscored = subject.say, subject.result.unscored
    selective = subject.finding(SelectiveTruth, model)
    if selective and selective.selection and selective.selection.accuracy:
        accuracy = say.with_range(say.show("accuracy", selective.selection.accuracy))
        yield say("doubt.reweighted_accuracy", accuracy=accuracy)
    elif selective and selective.flagged_share is not None:
        estimate = say.show("recall", Metric(value=selective.recall, low=selective.low, high=selective.high))
        key = "doubt.no_estimate" if selective.recall is None else "doubt.reweighted"
        yield say(key, recall=say.with_range(estimate))
    if unscored and (recall := real_recall(subject, model)):
        cases, shown = subject.cases(unscored.positives, subject.result.positive), say.show("recall", recall)
        yield say(
            "doubt.unscored_by_some" if subject.several else "doubt.unscored",
            cases=cases,
            recall=say.with_range(shown),
        )
    if (repeats := subject.finding(RepeatedRows)) and not repeats.allowed_for:
        yield say("doubt.repeated_rows")
    if subject.finding(ByToken):
        yield say("doubt.by_token")


@further_values.register
def _(found: RepeatedRows, subject: Subject, model: ModelResult) -> Placeholders:
    each = subject.say.numbers.fixed(found.rows_each, 1 if found.rows_each < 3 else 0)
    kind = "oversampled_" if found.oversampled else "" if found.column else "copies_"
    return {
        "variant": f"allowed_{kind}" if found.allowed_for else kind,
        "column": subject.column(found.column or ""),
        "each": each,
        "rate": subject.say.numbers.share(subject.result.prevalence) if subject.result.prevalence else "",
    }


@further_values.register
def _(found: LeakySplit, subject: Subject, model: ModelResult) -> Placeholders:
    return {"column": subject.column(found.column)}


@further_values.register
def _(found: SelectiveTruth, subject: Subject, model: ModelResult) -> Placeholders:
    numbers = subject.say.numbers
    if found.cut_off:
        return {"variant": f"{found.cut_off.side}_", "score": numbers.fixed(found.cut_off.score, 2)}
    if found.selection:
        least, most = map(numbers.share, (found.selection.least, found.selection.most))
        return {"variant": "bands_", "least": least, "most": most}
    shares = {"flagged_share": found.flagged_share, "unflagged_share": found.unflagged_share}
    return {name: numbers.share(share) for name, share in shares.items() if share is not None}


@further_values.register
def _(found: TrainingRows, subject: Subject, model: ModelResult) -> Placeholders:
    return {
        "column": subject.quoted(subject.column(found.column)),
        "variant": "left_out_" if found.left_out else "",
    }


@further_values.register
def _(found: Overfit, subject: Subject, model: ModelResult) -> Placeholders:
    value, training = subject.say.values(found.metric, found.value, found.training)
    return {"metric": subject.say.metric_inline(found.metric), "value": value, "training": training}


@further_values.register
def _(found: SplitShift, subject: Subject, model: ModelResult) -> Placeholders:
    say, is_mean = subject.say, found.label is None
    value, training = say.numbers.apart("quantity" if is_mean else "percent", [found.value, found.training])
    key = ("truth_" if found.of_truth else "output_") + ("mean" if is_mean else "share")
    what = say(f"finding.split_shift.{key}", kind=subject.kind(found.label))
    return {"what": what, "value": value, "training": training}


@further_values.register
def _(found: UnscoredPositives, subject: Subject, model: ModelResult) -> Placeholders:
    return {"rows": subject.rows(found.rows), "kind": subject.positive}


@further_values.register
def _(found: UnansweredRows, subject: Subject, model: ModelResult) -> Placeholders:
    say, names = subject.say, [subject.quoted(model.name), subject.quoted(found.reference)]
    skipper, other = names if found.share > found.reference_share else reversed(names)
    more, fewer = map(say.numbers.share, sorted((found.share, found.reference_share), reverse=True))
    values = {"skipper": skipper, "other": other, "more": more, "fewer": fewer, "unit": subject.unit}
    effect = say(
        "finding.unanswered_rows." + ("wins" if found.answered in ("better", "worse") else "level"), **values
    )
    stands = say("finding.unanswered_rows.stands") if found.answered == found.counted else ""
    return values | {"effect": effect, "stands": stands}
