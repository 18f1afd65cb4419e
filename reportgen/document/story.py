"""Findings and advice in the order of telling. Findings with one cause are told as one."""

from dataclasses import replace

from reportgen.document.blocks import Note
from reportgen.document.findings import tell
from reportgen.document.text.subject import MOST_MODELS, Subject
from reportgen.document.verdict import doubt_headline
from reportgen.document.view import contributions
from reportgen.records.evidence.decisions import ClassRegression
from reportgen.records.findings import Evidence, Finding

_LEVELS = ("critical", "warning", "advice", "info")


def story(subject: Subject) -> list[Note]:
    """Worst first and, among equals, what concerns the advised model at its advised setting."""
    subject = subject.advised
    every, focus = subject.every_evidence, subject.focus
    told = [
        (finding, found)
        for finding, found in every
        if not any(
            _explains(subject, cause, finding, found) or _repeats(subject, cause, finding, found)
            for cause in every
        )
        and not _in_the_verdict(subject, finding)
    ]
    ours: list[Note] = []
    others: list[Note] = []
    for group in _groups(told):
        is_ours = any(
            f.model in (None, focus.name) and f.setting in (None, subject.setting) for f, _ in group
        )
        (ours if is_ours else others).append(_note(subject, group))
    ours += [tell(subject, finding) for finding in subject.result.findings if finding.typed is None]
    if not doubt_headline(subject, focus):
        own = [note for feature in contributions() for note in feature.notes(subject, focus)]
        ours += [replace(note, title=subject.of_model(focus, note.title)) for note in own]
    ours.sort(key=lambda note: _LEVELS.index(note.level))
    return sorted(ours + others, key=lambda note: note.level != "critical")


Told = tuple[Finding, Evidence]


def _explains(subject: Subject, cause: Told, effect: Finding, found: Evidence) -> bool:
    owner, settings = cause[0].model, {cause[0].setting, effect.setting}
    if None not in (owner, effect.model) and owner != effect.model:
        return False
    return settings != {"today", "advised"} and cause[1].explains(found, subject.model(owner))


def _repeats(subject: Subject, shown: Told, other: Finding, found: Evidence) -> bool:
    """Whether a finding at the other setting only says again what holds at the page's."""
    if other.setting in (None, subject.setting) or shown[0].setting != subject.setting:
        return False
    return (shown[0].code, shown[0].model, shown[1].of_slice()) == (other.code, other.model, found.of_slice())


def _in_the_verdict(subject: Subject, finding: Finding) -> bool:
    if finding.code == "worse_than_reference":
        return len(subject.result.models) <= MOST_MODELS
    return finding.code == "poor_threshold" and subject.is_moved(subject.model(finding.model))


def _groups(told: list[Told]) -> list[list[Told]]:
    """One model's findings of one case go together, and so do other models' in the very same places."""
    by_model: dict[tuple[object, ...], list[Told]] = {}
    for finding, found in told:
        by_model.setdefault(
            (finding.code, finding.severity, finding.setting, found.case(), finding.model), []
        ).append((finding, found))
    groups: dict[tuple[object, ...], list[Told]] = {}
    for (*topic, model), own in by_model.items():
        places = frozenset(filter(None, (found.of_slice() for _, found in own)))
        groups.setdefault((*topic, places, model if own[0][1].told_per_model else None), []).extend(own)
    return list(groups.values())


def _note(subject: Subject, group: list[Told]) -> Note:
    """One finding in full, with the other slices, labels and models that share it named."""
    say = subject.say
    lead = next((f for f, _ in group if f.model == subject.focus.name and f.setting != "today"), group[0][0])
    note, also = tell(subject, lead), []
    siblings = [found for finding, found in group if finding.model == lead.model and finding is not lead]
    places = [subject.slice_name(*place) for found in siblings if (place := found.of_slice())]
    if places := places or [subject.kind(e.label) for e in siblings if isinstance(e, ClassRegression)]:
        also.append(say("finding.also_slices", slices=say.listed(places, 2)))
    elif siblings:
        also.append(say("finding.also_more", n=len(siblings)))
    others = dict.fromkeys(f.model for f, _ in group if f.model and f.model != lead.model)
    if others and lead.setting in (None, subject.setting):
        also.append(say("finding.also_models", models=subject.quoted_list(others)))
    title = note.title
    if lead.setting not in (None, subject.setting):
        title = say(_label_of_setting(subject, lead), text=title)
    title = subject.of_model(subject.model(lead.model), title) if lead.model else title
    return replace(note, title=title, body=say.sentences(note.body, *also))


def _label_of_setting(subject: Subject, finding: Finding) -> str:
    """Only the reference runs today."""
    if finding.setting == "advised":
        return "advice.of"
    return "today.of" if finding.model == subject.result.models[0].name else "advice.of_unmoved"
