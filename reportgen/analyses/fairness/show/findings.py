"""Protected groups by name, and their finding in words."""

from reportgen.analyses.fairness.record import CROSSED, Disparity, Grouping, ProtectedGroup
from reportgen.analyses.slices.record import WeakSlice
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.subject import Subject
from reportgen.result import ModelResult


def group_label(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> str:
    """ "single × < 27"."""
    parts = (subject.slice(*place) for place in zip(grouping.columns, group.values, strict=True))
    return CROSSED.join(subject.name(subject.slice_value(part)) for part in parts)


def quoted_group(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> str:
    return subject.say("format.quoted", text=group_label(subject, grouping, group))


def columns_name(subject: Subject, grouping: Grouping) -> str:
    return subject.say.listed(map(subject.column, grouping.columns))


def located(subject: Subject, model: ModelResult, found: Disparity) -> tuple[Grouping, ProtectedGroup]:
    return next(
        (grouping, group)
        for grouping in subject.result.fairness
        for group in grouping.others
        if (grouping.model, CROSSED.join(grouping.columns)) == (model.name, found.column)
        and CROSSED.join(group.values) == found.slice
    )


def disparity_sentence(subject: Subject, model: ModelResult) -> str:
    """For the verdict."""
    columns = dict.fromkeys(
        subject.column(column)
        for finding, found in subject.evidence
        if isinstance(found, Disparity) and found.leads and finding.model == model.name
        for column in located(subject, model, found)[0].columns
    )
    if not columns:
        return ""
    who = subject.quoted(model.name) if subject.several else subject.say("verdict.the_model")
    return subject.say("fairness.verdict", who=who, columns=subject.say.listed(columns))


@further_values.register
def _(found: Disparity, subject: Subject, model: ModelResult) -> Placeholders:
    say, (grouping, group) = subject.say, located(subject, model, found)
    value, other = _both(subject, found.metric, grouping, group)
    topics = [_topic(subject, name) for name in group.differences if name != found.metric]
    others = [quoted_group(subject, grouping, g) for g in grouping.others if g.differences and g is not group]
    retuned = any(decision.ours.printed or decision.theirs.printed for decision in subject.decisions)
    return {
        "variant": f"{found.metric}_" if say.has(f"finding.disparity.{found.metric}_title") else "",
        "slice": say(
            "format.slice",
            column=columns_name(subject, grouping),
            value=quoted_group(subject, grouping, group),
        ),
        "reference": quoted_group(subject, grouping, grouping.reference),
        "metric": say.metric_inline(found.metric),
        "kind": subject.positive,
        "negative": subject.negative if subject.result.positive is not None else "",
        "value": value,
        "other": other,
        "more": say.sentences(
            _cause(subject, model, found, grouping, group),
            say("finding.disparity.also_metrics", topics=say.listed(topics)) if topics else "",
            say("finding.disparity.also_groups", groups=say.listed(others, 2)) if others else "",
            say("finding.disparity.today") if retuned else "",
            say("finding.disparity.action"),
        ),
    }


def _both(subject: Subject, name: str, grouping: Grouping, group: ProtectedGroup) -> list[str]:
    """The group's value and the reference's, as the section's table prints them."""
    groups = [each for each in (grouping.reference, *grouping.others) if name in each.metrics]
    shown = subject.say.show_all(name, [each.metrics[name] for each in groups], rivals=False)
    pair = [shown[groups.index(group)].value, shown[0].value]
    values = (each.metrics[name].value or 0 for each in (group, grouping.reference))
    return pair if pair[0] != pair[1] else subject.say.values(name, *values)


def _topic(subject: Subject, name: str) -> str:
    key = f"fairness.topic.{name}"
    return subject.say(key) if subject.say.has(key) else subject.say.metric_inline(name)


def _cause(
    subject: Subject, model: ModelResult, found: Disparity, grouping: Grouping, group: ProtectedGroup
) -> str:
    if found.follows_base_rate is None:
        return ""
    beyond = any(
        isinstance(each, WeakSlice) and finding.model == model.name and found.explains(each, model)
        for finding, each in subject.evidence
    )
    key = "unexplained" if not found.follows_base_rate else "not_wholly" if beyond else "partly"
    value, other = _both(subject, "base_rate", grouping, group)
    return subject.say(f"finding.disparity.{key}", kind=subject.positive, value=value, other=other)
