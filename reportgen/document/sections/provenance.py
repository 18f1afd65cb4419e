"""The last page: the data, and the formulas and methods."""

from reportgen.document.blocks import Block, Facts, Pair, Prose
from reportgen.document.findings import drop_reasons
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.options.declaration import flag

_FOR_EVERY_READER = ("ranges", "weights", "decisions", "production")
"""The methods that change how a number is read. The others say how it was computed."""


def data(subject: Subject) -> list[Block]:
    say, result, source = subject.say, subject.result, subject.result.source
    files = [shorten(name, 40) for name in source.files]
    dropped = (
        say("format.aside", text=say.numbers.count(result.rows_dropped), aside=drop_reasons(subject))
        if result.rows_dropped
        else say("data.none")
    )
    is_brief = not subject.in_full("data")
    similar = [subject.quoted_list(variants.labels) for variants in source.similar_labels]
    facts = {
        "files": say.listed(files, 10, source.file_count) if files else say("data.no_file"),
        "query": source.query and say("data.query_digest", digest=source.query),
        "fingerprint": source.fingerprint,
        "layout": source.layout,
        "rows": say.numbers.count(result.rows),
        "dropped": "" if is_brief and not result.rows_dropped else dropped,
        "corrected": source.corrected_truths and say("data.corrected_rows", n=source.corrected_truths),
        "weights": result.weighted and say("data.effective", n=round(result.truth.effective_rows)),
        "given": _settings(subject, inferred=False),
        "inferred": _settings(subject, inferred=True),
        "positive": _positive(subject),
        "labels": say.listed(similar, 6) if similar else "",
        "exactness": "" if is_brief and result.exact else _exactness(subject),
    }
    return [Facts([(say(f"data.{key}"), text) for key, text in facts.items() if text])]


def _settings(subject: Subject, *, inferred: bool) -> str:
    settings = (setting for setting in subject.result.source.settings if setting.inferred == inferred)
    return " · ".join(f"{flag(s.option)}\u00a0{shorten(s.value, 40)}" for s in settings)


def _positive(subject: Subject) -> str:
    rule, positive = subject.result.source.positive_rule, subject.result.positive
    if rule is None or positive is None:
        return ""
    return subject.say(
        "format.aside", text=subject.quoted(positive), aside=subject.say(f"positive_rule.{rule}")
    )


def _exactness(subject: Subject) -> str:
    say = subject.say
    if subject.result.exact:
        return say("data.exact")
    bounds: dict[str, float] = {}
    for model in subject.result.models:
        for name, bound in model.error_bounds.items():
            bounds[name] = max(bound, bounds.get(name, 0))
    told = [f"{say.metric(name)} ±{bound:.2g}" for name, bound in bounds.items()]
    return say.sentences(say("data.binned"), say("data.bounds", bounds=say.listed(told, 9)) if told else "")


def methods(subject: Subject) -> list[Block]:
    say, names, used = subject.say, subject.metric_names, _methods_used(subject)
    if not subject.in_full("methods"):
        leading = {*subject.focus.headline, *(decision.criterion for decision in subject.decisions)}
        names = [name for name in names if name in leading]
        used = [*(key for key in used if key in _FOR_EVERY_READER), "more"]
    formulas = [say(f"metric.{name}.formula") for name in names]
    if any("TP" in formula or "TN" in formula for formula in formulas) and not subject.in_full("methods"):
        used.insert(0, "letters")
    told = [(say(f"methods.{key}.title"), say(f"methods.{key}.text")) for key in used]
    half = (len(formulas) + 1) // 2
    return [Pair([Prose(formulas[:half]), Prose(formulas[half:])]), Facts(told)]


def _methods_used(subject: Subject) -> list[str]:
    result, models = subject.result, subject.result.models
    used = {
        "ranges": True,
        result.task: True,
        "scores": any(model.score_kind for model in models),
        "weights": result.weighted,
        "comparison": bool(result.comparisons),
        "decisions": any(decision.stated for decision in result.decisions),
        "production": result.prevalence is not None,
        "slices": bool(result.slice_columns),
        "thresholds": any(model.thresholds for model in models),
        "calibration": any(model.calibration for model in models),
        "history": bool(result.trend and result.trend.points),
    }
    return [key for key, applies in used.items() if applies]
