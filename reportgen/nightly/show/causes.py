"""Why a night was bad, as far as the Result knows, and what to do about it."""

from reportgen.document.text.subject import Subject
from reportgen.nightly.record import RUNS_TO_TELL, UNSCORED, Release
from reportgen.nightly.record.evidence import Account, Degraded, Growth, InputShift, ScoreShift, ShiftEvidence
from reportgen.nightly.show.change import first_bad_day, release_changes, side_by_side
from reportgen.result import ModelResult


def what_moved(subject: Subject, found: ShiftEvidence) -> str:
    if isinstance(found, InputShift):
        return subject.say("shift.values", column=subject.quoted(found.column))
    assert isinstance(found, ScoreShift)
    return subject.say(f"shift.{found.part}")


def how_it_moved(subject: Subject, found: ShiftEvidence) -> str:
    say, cut = subject.say, found.cut or 0.0
    names = map(subject.label, found.categories) if isinstance(found, ScoreShift) else found.categories
    told = say(
        f"shift.{found.move}",
        what=what_moved(subject, found),
        value=say.numbers.share(round(found.value, 3)),
        usual=say.numbers.share(round(found.usual, 3)),
        cut=say.numbers.count(cut) if cut.is_integer() and abs(cut) >= 10_000 else say.numbers.exact(cut),
        names=subject.quoted_list(names),
    )
    if not (isinstance(found, InputShift) and (group := found.group)):
        return told
    value, elsewhere = (say.numbers.share(round(share, 3)) for share in (group.value, group.elsewhere))
    name = slice_named(subject, group.column, group.slice)
    return say.sentences(told, say("shift.group", slice=name, value=value, elsewhere=elsewhere))


def how_errors_grew(subject: Subject, growth: Growth) -> str:
    say = subject.say
    usual_error, error = side_by_side(subject, "mae", growth.usual_error, growth.error)
    usual_share, share = side_by_side(subject, "wape", growth.usual_share, growth.share)
    return say("shift.growth", error=error, usual_error=usual_error, share=share, usual_share=usual_share)


def moved_inputs(subject: Subject, *, early: bool) -> list[InputShift]:
    found = [each for _, each in subject.evidence if isinstance(each, InputShift) and each.early == early]
    return sorted(found, key=lambda each: each.place)


def how_inputs_moved(subject: Subject, *, early: bool) -> str:
    """The largest move in full, and the other inputs by name."""
    first, *others = moved_inputs(subject, early=early)
    columns = subject.quoted_list(each.column for each in others)
    return subject.say.sentences(
        how_it_moved(subject, first), subject.say("shift.also", columns=columns) if others else ""
    )


def causes(subject: Subject, model: ModelResult, found: Degraded) -> list[str]:
    """Sentences, of which the last says what to do."""
    say, trend, account = subject.say, subject.result.trend, found.account
    released, inputs = _released_with(subject, model, found), moved_inputs(subject, early=False)
    scores = [
        e for f, e in subject.evidence if isinstance(e, ScoreShift) and f.model == model.name and not e.early
    ]
    watch = trend.watch if trend else None
    steady = bool(watch and watch.features and watch.runs >= RUNS_TO_TELL and not inputs)
    told = [say("cause.release", changes=release_changes(subject, released))] if released else []
    if account:
        told.append(_where(subject, account, found.metric))
    if inputs:
        told += [
            say("cause.input", column=subject.quoted(inputs[0].column)),
            how_inputs_moved(subject, early=False),
        ]
    elif scores:
        told += [say("cause.scores"), how_it_moved(subject, scores[0])]
    if steady:
        told.append(say("cause.inputs_steady"))
    steps = {
        "mix": account and account.cause == "mix",
        "input": inputs,
        "release": released,
        "job": found.metric == UNSCORED or found.dead,
        "steady": steady and not scores,
        "anything": True,
    }
    return [*told, say(f"cause.check_{next(step for step, applies in steps.items() if applies)}")]


def _released_with(subject: Subject, model: ModelResult, found: Degraded) -> list[Release]:
    """The changes in the decline's first run."""
    trend, began = subject.result.trend, first_bad_day(subject, found)
    return [
        each for each in (trend.releases if trend else []) if (each.model, each.date) == (model.name, began)
    ]


def slice_named(subject: Subject, column: str, value: str) -> str:
    """A decline of several runs may lie in a slice that tonight's rows lack."""
    if any((part.column, part.value) == (column, value) for part in subject.result.models[0].slices):
        return subject.slice_name(column, value)
    return subject.say("format.slice", column=subject.column(column), value=subject.quoted(value))


def _where(subject: Subject, account: Account, metric: str) -> str:
    say = subject.say
    names = [slice_named(subject, account.column, part.slice) for part in account.slices]
    if not names:
        return say(f"cause.{account.cause}", column=subject.quoted(account.column))
    first = account.slices[0]
    if account.cause == "mix":
        share, usual = say.numbers.apart("percent", [first.share, first.usual_share])
        return say("cause.mix", slice=names[0], share=share, usual_share=usual, unit=subject.unit)
    if len(names) > 1 or first.usual is None:
        return say("cause.some", slices=say.listed(names))
    value, usual = say.values(metric, first.value, first.usual)
    return say("cause.some_one", slice=names[0], value=value, usual=usual)
