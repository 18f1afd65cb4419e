"""Rules about whether a model does better than no model."""

from reportgen.engine.features import tasks
from reportgen.engine.rules.data import has_one_class
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.records.evidence.models import AccuracyParadox, NoSkill, SuspiciouslyPerfect, WorseThanChance
from reportgen.records.measures import Confusion, Metric
from reportgen.records.source import UNSUPPORTED
from reportgen.result import ModelResult, Result
from reportgen.statistics.distributions import Z95, critical_z

_USEFUL = 0.1


def may_be(candidate: float, metric: Metric, tests: int) -> bool:
    """Whether the metric's range holds the candidate, once widened for the number of tests."""
    if metric.value is None or metric.low is None or metric.high is None:
        return True
    gap = (candidate - metric.value) * Z95 / critical_z(tests)
    return metric.low - metric.value <= gap <= metric.high - metric.value


@model_rule
def accuracy_paradox(model: ModelResult, result: Result) -> Judgement:
    """Classes are imbalanced, accuracy is at least 80%, and the model finds under half of a smaller class.

    Critical when it finds none.
    """
    if not result.classes or has_one_class(result):
        return None
    accuracy, recalls = model.metrics["accuracy"], recalls_of(model, result)
    if not result.truth.imbalanced or (accuracy.value or 0) < 0.8:
        return Passed()
    smaller = sorted(result.truth.classes, key=lambda share: share.share)[:-1]
    # The class whose neglect is surest, so that one of three rows does not stand for one of thousands.
    missed = [share for share in smaller if (recalls[share.label].value or 0) < 0.5]
    if not missed:
        return TOO_LITTLE if any((recalls[share.label].low or 0) < 0.25 for share in smaller) else Passed()
    worst = min(missed, key=lambda share: recalls[share.label].high or 1)
    recall = recalls[worst.label].value or 0
    return AccuracyParadox(
        label=worst.label,
        share=worst.share,
        accuracy=accuracy.value,
        baseline=accuracy.baseline,
        recall=recall,
        found=recall * worst.amount if result.weighted or result.production else round(recall * worst.amount),
        of=worst.amount,
    )


@model_rule
def no_skill(model: ModelResult, result: Result) -> Judgement:
    """The model is not clearly better than its baseline.

    It is judged on ROC AUC; without scores, on balanced accuracy; for regression, by a paired test of
    its squared errors against those of the baseline. Only a warning while its range leaves room for a
    tenth of the way to a perfect model.
    """
    if not tasks()[result.task].has_truth:
        return None
    skill = model.metrics[model.skill_metric]
    if has_one_class(result):
        return Skipped("one_class_only")
    if model.beats_baseline:
        return Passed()
    score = model.metrics[tasks()[result.task].skill_score(model.skill_metric, model.metrics)]
    return NoSkill(
        unproven=_may_be_useful(score),
        metric=model.skill_metric,
        **skill.model_dump(include={"value", "low", "high", "baseline"}),
    )


def _may_be_useful(score: Metric) -> bool:
    """Of a score that runs from its baseline up to 1. A model that always says the same is exactly at it."""
    if score.value is None or score.baseline is None or score.value == score.baseline:
        return False
    return score.high is None or score.high - score.baseline >= _USEFUL * (1 - score.baseline)


@model_rule
def worse_than_chance(model: ModelResult, result: Result) -> Judgement:
    """The whole range of ROC AUC lies below 0.5: the positive class or the score is probably reversed."""
    is_other_kind = any(doubt.kind in UNSUPPORTED for doubt in result.source.doubts)
    if is_other_kind or not model.skill_metric.endswith("roc_auc"):
        return None
    auc = model.metrics[model.skill_metric]
    if auc.high is None:
        return Skipped("one_class_only")
    # A one-sided test errs half as often, so two models need no correction.
    if auc.high >= 0.5 or may_be(0.5, auc, tests=(len(result.models) + 1) // 2):
        return TOO_LITTLE if (auc.low or 0) < 0.35 else Passed()
    return WorseThanChance(metric=model.skill_metric, value=auc.value, low=auc.low, high=auc.high)


@model_rule
def suspiciously_perfect(model: ModelResult, result: Result) -> Judgement:
    """Next to no error on enough rows to suggest that the answer leaked into the model's inputs.

    That is ROC AUC, balanced accuracy or R² of at least 0.999, on 100 rows or more, 20 of them outside the
    most frequent class.
    """
    if not tasks()[result.task].has_truth:
        return None
    name = tasks()[result.task].skill_score(model.skill_metric, model.metrics)
    value = model.metrics[name].value
    outside_majority = result.rows - max((share.rows for share in result.truth.classes), default=0)
    if value is None or result.rows < 100 or outside_majority < 20:
        return Skipped("too_few_rows")
    return SuspiciouslyPerfect(metric=name, value=value, rows=result.rows) if value >= 0.999 else Passed()


RULES = (worse_than_chance, accuracy_paradox, no_skill, suspiciously_perfect)


def recalls_of(model: ModelResult, result: Result) -> dict[str, Metric]:
    """By the classes in the truth."""
    if isinstance(model.confusion, Confusion):
        return dict(zip(result.classes, (model.metrics["specificity"], model.metrics["recall"]), strict=True))
    return {each.label: each.metrics["recall"] for each in model.per_class}
