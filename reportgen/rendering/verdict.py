"""The verdict: what a reader who stops after two sentences should believe."""

from dataclasses import dataclass

from reportgen.rendering.subject import Subject, counts, ratio
from reportgen.result.report import Comparison, ModelResult

# Words for the way from chance (0) to perfect (1), which is 0.95, 0.8 and 0.65 of ROC AUC. They judge the
# low end of the range, so that a small sample is not praised.
_GRADES = ((0.9, "very_well"), (0.6, "well"), (0.3, "fairly"), (0.0, "weakly"))


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str


def verdict(subject: Subject) -> Verdict:
    model, say = subject.focus, subject.say
    who = subject.quoted(model.name) if subject.several else say("verdict.the_model")
    if [gap.verdict for gap in subject.decisive].count("better") == 1:
        who = say("verdict.it")
    headline, detail = _headline(subject, model, who), _detail(subject, model)
    if subject.decisive and not subject.finding("one_class_only"):
        return Verdict(_comparison(subject), say.sentences(headline, detail, _reservation(subject, model)))
    if weak := subject.finding("weak_slice", model):
        where = subject.slice_name(str(weak.evidence["column"]), str(weak.evidence["slice"]))
        detail = say.sentences(detail, say("verdict.weak_slice", slice=where))
    return Verdict(headline, detail)


def pair_verdict(subject: Subject, gap: Comparison) -> str:
    names = {"model": subject.quoted(gap.model), "reference": subject.quoted(gap.reference)}
    return subject.say(f"verdict.pair.{gap.verdict}", **names)


def _comparison(subject: Subject) -> str:
    say = subject.say
    better = [gap for gap in subject.decisive if gap.verdict == "better"]
    best = (better or subject.decisive)[0]
    names = {"model": subject.quoted(best.model), "reference": subject.quoted(best.reference)}
    regression = subject.finding("slice_regression", subject.model(best.model))
    if not better and len(subject.decisive) > 1:
        return say("verdict.none_better", reference=names["reference"])
    if regression and best.verdict != "worse":
        where = subject.slice_name(str(regression.evidence["column"]), str(regression.evidence["slice"]))
        return say(f"verdict.pair_but.{best.verdict}", slice=where, **names)
    if len(better) > 1:
        models = subject.quoted_list(gap.model for gap in better)
        return say("verdict.several_better", models=models, reference=names["reference"])
    return pair_verdict(subject, best)


def _reservation(subject: Subject, model: ModelResult) -> str:
    """A model that is better on the deciding metric can still be worse on one that page 1 shows."""
    say, reference = subject.say, subject.result.models[0]
    for gap in subject.result.comparisons:
        shown = gap.metric in model.headline and not model.metrics[gap.metric].caveat
        if (gap.model, gap.slice_column, gap.verdict) == (model.name, None, "worse") and shown:
            ours, theirs = say.show_all(
                gap.metric, [model.metrics[gap.metric], reference.metrics[gap.metric]]
            )
            values = {"metric": say.metric_inline(gap.metric), "value": ours.value, "other": theirs.value}
            return say("verdict.reservation", reference=subject.quoted(reference.name), **values)
    return ""


def _headline(subject: Subject, model: ModelResult, who: str) -> str:
    say, result = subject.say, subject.result
    if single := subject.finding("one_class_only"):
        return say("verdict.one_class_only", kind=subject.kind(str(single.evidence["label"])))
    if subject.finding("worse_than_chance", model):
        return say("verdict.reversed", who=who)
    if result.task == "binary" and not counts(model).tp:
        return say(
            "verdict.finds_none",
            n=counts(model).fn,
            who=who,
            cases=subject.cases(counts(model).fn, result.positive),
            kind=subject.positive,
        )
    if subject.finding("degraded", model):
        return say("verdict.degraded", who=who)
    if not model.beats_baseline:
        rival = say("verdict.the_mean" if result.task == "regression" else "verdict.guessing")
        skill = model.metrics["r2" if result.task == "regression" else model.skill_metric]
        if skill.high is not None and skill.high < (skill.baseline or 0):
            return say("verdict.harmful", who=who, rival=rival)
        return say(
            "verdict.unproven" if subject.finding("few_examples") else "verdict.no_skill",
            who=who,
            rival=rival,
        )
    if subject.finding("suspiciously_perfect", model) and not subject.finding("poor_threshold", model):
        return say("verdict.suspicious", who=who)
    return {"binary": _binary, "multiclass": _multiclass, "regression": _regression}[result.task](
        subject, model, who
    )


def _grade(subject: Subject, model: ModelResult, metric: str) -> str:
    chance = model.metrics[metric].baseline or 0
    low = max(((model.metrics[metric].low or 0) - chance) / (1 - chance), 0)
    return subject.say("verdict.grade." + next(word for floor, word in _GRADES if low >= floor))


def _binary(subject: Subject, model: ModelResult, who: str) -> str:
    now, priority = counts(model), subject.result.priority
    grade = _grade(subject, model, model.skill_metric)
    if not now.tn + now.fn:
        key = "flags_all"
    elif poor := subject.finding("poor_threshold", model):
        then = poor.evidence["then"]
        too_high = isinstance(then, dict) and float(str(then["tp"])) > now.tp
        key = "threshold_low" if not too_high else "threshold_most" if now.fn > now.tp else "threshold_high"
    elif now.fp > now.tn:
        key = "flags_most_negatives"
    elif now.fp > now.tp and (priority == "precision" or now.tp >= now.fn):
        key = "mostly_false_alarms"
    else:
        key = "misses_most" if now.fn > now.tp else "separates"
    return subject.say(
        f"verdict.{key}", who=who, grade=grade, positive=subject.positive, negative=subject.negative
    )


def _multiclass(subject: Subject, model: ModelResult, who: str) -> str:
    missed = [c.label for c in model.per_class if (c.metrics["recall"].value or 0) < 0.5]
    if missed:
        classes = subject.quoted_list(map(subject.label, missed), 2)
        return subject.say("verdict.misses_classes", who=who, classes=classes)
    grade = _grade(subject, model, "balanced_accuracy")
    return subject.say("verdict.separates_classes", who=who, grade=grade, n=len(model.per_class))


def _regression(subject: Subject, model: ModelResult, who: str) -> str:
    rmse = model.metrics["rmse"]
    left = ratio(rmse.value or 0, rmse.baseline or 0) or 0
    return subject.say("verdict.smaller_error", who=who, share=subject.say.numbers.share(1 - left))


def _detail(subject: Subject, model: ModelResult) -> str:
    say, result = subject.say, subject.result
    if result.task == "regression":
        return _regression_detail(subject, model)
    told = _binary_detail(subject, model) if result.task == "binary" else _multiclass_detail(subject, model)
    return say.sentences(told, say("format.weighted_counts") if result.weighted else "")


def _binary_detail(subject: Subject, model: ModelResult) -> str:
    say, now, result = subject.say, counts(model), subject.result
    alarms = say("verdict.false_alarms", n=now.fp) if now.fp else say("verdict.no_false_alarms")
    if not now.tp + now.fn:
        return say(
            "verdict.only_alarms", alarms=alarms, cases=subject.cases(now.fp + now.tn, result.classes[0])
        )
    if not now.tp:
        flagged = say("verdict.all_alerts_false", alarms=alarms) if now.fp else say("verdict.flags_nothing")
        hope = "verdict.ranking_has_skill" if model.beats_baseline else "verdict.no_better_than_nothing"
        return say.sentences(flagged, say(hope) if now.tn + now.fp else "")
    caught = say(
        "verdict.catches",
        caught=say.numbers.count(now.tp),
        cases=subject.cases(now.tp + now.fn, result.positive),
        recall=say.show("recall", model.metrics["recall"].model_copy(update={"baseline": None})).value,
        alarms=alarms,
    )
    if now.fp > now.tn:  # where negatives are rare, their count alone would sound harmless
        caught = say.sentences(
            caught,
            say(
                "verdict.most_negatives",
                share=subject.share(now.fp, now.fp + now.tn),
                cases=subject.cases(now.fp + now.tn, subject.result.classes[0]),
            ),
        )
    if result.priority == "recall" and now.fn:
        return say.sentences(caught, say("verdict.misses_matter", n=now.fn))
    if result.priority == "precision" and now.fp:
        return say.sentences(
            caught, say("verdict.alarms_matter", share=subject.share(now.fp, now.tp + now.fp))
        )
    return caught


def _multiclass_detail(subject: Subject, model: ModelResult) -> str:
    say, accuracy = subject.say, model.metrics["accuracy"]
    total = sum(share.amount for share in subject.result.truth.classes)
    right, shown = (accuracy.value or 0) * total, say.show("accuracy", accuracy)
    overall = say(
        "verdict.gets_right",
        right=say.numbers.count(right if subject.result.weighted else round(right)),
        rows=subject.rows(total),
        accuracy=shown.value,
        baseline=shown.baseline,
        majority=subject.kind(model.per_class[0].label),
    )
    weakest = min(model.per_class, key=lambda c: c.metrics["recall"].value or 0)
    recall = weakest.metrics["recall"]
    if recall.value == 1 or len(model.per_class) == 1:
        return overall
    found = say.show("recall", recall).value
    return say.sentences(
        overall, say("verdict.weakest_class", kind=subject.kind(weakest.label), recall=found)
    )


def _regression_detail(subject: Subject, model: ModelResult) -> str:
    say, mae = subject.say, model.metrics["mae"]
    if mae.value is None or model.residuals is None:
        return ""
    within = say.numbers.quantity(model.residuals.within_90)
    typical = say("verdict.typical_error", mae=say.show("mae", mae).value, within=within)
    return say.sentences(
        typical, lean(subject, model) if subject.finding("biased_predictions", model) else ""
    )


def lean(subject: Subject, model: ModelResult) -> str:
    """Whether a regression model runs high or low. A residual is truth minus prediction."""
    bias = model.metrics["bias"]
    if bias.value is None or bias.low is None or bias.high is None or bias.low <= 0 <= bias.high:
        return subject.say("residuals.no_lean")
    amount = subject.say.show("bias", bias).value.removeprefix("−")
    return subject.say("residuals.runs_low" if bias.value > 0 else "residuals.runs_high", amount=amount)
