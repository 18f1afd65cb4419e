"""Rules about the data, whatever the model."""

from functools import partial

from reportgen.engine.rules.rule import Judgement, Passed, data_rule
from reportgen.records.evidence.data import (
    ClassImbalance,
    FewExamples,
    OneClassOnly,
    RowsDropped,
    SimilarLabels,
)
from reportgen.records.truth import ClassShare
from reportgen.result import Result

FEW_EXAMPLES = 30


def rarest_class(result: Result) -> ClassShare:
    present = [share for share in result.truth.classes if share.rows]
    return min(present, key=lambda share: (share.share, share.label != result.positive))


def has_one_class(result: Result) -> bool:
    return sum(share.rows > 0 for share in result.truth.classes) == 1


@data_rule
def one_class_only(result: Result) -> Judgement:
    """Every row has the same true class, so nothing shows whether a model tells classes apart."""
    if not result.classes:
        return None
    if not has_one_class(result):
        return Passed()
    return OneClassOnly(label=rarest_class(result).label, rows=result.rows)


@data_rule
def class_imbalance(result: Result) -> Judgement:
    """The rarest class has under `rare_share` of an even share (20% of the rows with two classes).

    Metrics that this flatters carry the caveat `imbalance`.
    """
    if not result.classes or has_one_class(result):
        return None
    if not result.truth.imbalanced:
        return Passed()
    rarest = rarest_class(result)
    commonest = max(result.truth.classes, key=lambda share: share.share)
    return ClassImbalance(
        label=rarest.label,
        rows=rarest.rows,
        share=rarest.share,
        majority_label=commonest.label,
        majority_share=commonest.share,
    )


@data_rule
def few_examples(result: Result) -> Judgement:
    """A class has under 30 rows or clusters, or there are under 30 in all, so its ranges are wide."""
    counts = {share.label: min(share.rows, share.clusters or share.rows) for share in result.truth.classes}
    small = {label: count for label, count in counts.items() if 0 < count < FEW_EXAMPLES}
    evidence = partial(FewExamples, limit=FEW_EXAMPLES, clustered=result.clusters is not None)
    if small:
        label = min(small, key=small.__getitem__)
        return evidence(label=label, rows=small[label], classes=len(small))
    every = result.clusters or result.rows
    return evidence(label=None, rows=every, classes=0) if every < FEW_EXAMPLES else Passed()


@data_rule
def rows_dropped(result: Result) -> Judgement:
    """Rows were left out for a missing value or an unmatched id. Only a note when under 1% were."""
    if not result.rows_dropped:
        return Passed()
    share = result.rows_dropped / (result.rows + result.rows_dropped)
    return RowsDropped(rows=result.rows_dropped, share=share, reasons=result.source.dropped)


@data_rule
def similar_labels(result: Result) -> Judgement:
    """Labels differ only in letter case. A note if they were taken as one class, a warning if kept apart."""
    if not result.classes:
        return None
    return [
        SimilarLabels(labels=similar.labels, merged=similar.merged)
        for similar in result.source.similar_labels
    ]


RULES = (one_class_only, class_imbalance, few_examples, rows_dropped, similar_labels)
