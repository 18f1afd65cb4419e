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

_LEVELS_WHEN_RETUNED = ("critical", "advice", "warning", "info")
"""The verdict then names a threshold, and the advice says how far to trust it."""


def story(subject: Subject) -> list[Note]:
    """Worst first and, among equals, what concerns the model that page 1 describes."""
    subject = subject.at_rate
    focus, retuned = subject.focus, any(d.ours.printed or d.theirs.printed for d in subject.decisions)
    told = [
        (finding, found)
        for finding, found in subject.evidence
        if not any(_explains(subject, cause, finding, found) for cause in subject.evidence)
        and not _in_the_verdict(subject, finding, retuned)
    ]
    ours = [
        group for group in _groups(told) if any(finding.model in (None, focus.name) for finding, _ in group)
    ]
    notes = [_note(subject, group) for group in ours]
    notes += [tell(subject, finding) for finding in subject.result.findings if finding.typed is None]
    if not doubt_headline(subject, focus):
        own = [note for feature in contributions() for note in feature.notes(subject, focus)]
        notes += [replace(note, title=subject.of_model(focus, note.title)) for note in own]
    levels = _LEVELS_WHEN_RETUNED if retuned else _LEVELS
    notes.sort(key=lambda note: levels.index(note.level))
    others = [_note(subject, group) for group in _groups(told) if group not in ours]
    return sorted(notes + others, key=lambda note: note.level != "critical")


Told = tuple[Finding, Evidence]


def _explains(subject: Subject, cause: Told, effect: Finding, found: Evidence) -> bool:
    owner = cause[0].model
    return (None in (owner, effect.model) or owner == effect.model) and cause[1].explains(
        found, subject.model(owner)
    )


def _in_the_verdict(subject: Subject, finding: Finding, retuned: bool) -> bool:
    if finding.code == "worse_than_reference":
        return len(subject.result.models) <= MOST_MODELS
    return retuned and finding.code == "poor_threshold"


def _groups(told: list[Told]) -> list[list[Told]]:
    """One model's findings of one case go together, and so do other models' in the very same places."""
    by_model: dict[tuple[object, ...], list[Told]] = {}
    for finding, found in told:
        by_model.setdefault((finding.code, finding.severity, found.case(), finding.model), []).append(
            (finding, found)
        )
    groups: dict[tuple[object, ...], list[Told]] = {}
    for (*topic, model), own in by_model.items():
        places = frozenset(filter(None, (found.of_slice() for _, found in own)))
        groups.setdefault((*topic, places, model if own[0][1].told_per_model else None), []).extend(own)
    return list(groups.values())


def _note(subject: Subject, group: list[Told]) -> Note:
    """One finding in full, with the other slices, labels and models that share it named."""
    say = subject.say
    lead = next((finding for finding, _ in group if finding.model == subject.focus.name), group[0][0])
    note, also = tell(subject, lead), []
    siblings = [found for finding, found in group if finding.model == lead.model and finding is not lead]
    places = [subject.slice_name(*place) for found in siblings if (place := found.of_slice())]
    if places := places or [subject.kind(e.label) for e in siblings if isinstance(e, ClassRegression)]:
        also.append(say("finding.also_slices", slices=say.listed(places, 2)))
    elif siblings:
        also.append(say("finding.also_more", n=len(siblings)))
    if others := dict.fromkeys(f.model for f, _ in group if f.model and f.model != lead.model):
        also.append(say("finding.also_models", models=subject.quoted_list(others)))
    title = subject.of_model(subject.model(lead.model), note.title) if lead.model else note.title
    return replace(note, title=title, body=say.sentences(note.body, *also))
