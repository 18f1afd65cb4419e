"""A binary model's four outcomes."""

from reportgen.document.blocks import Block, Cell, Pair, Prose, Table, cells, paired
from reportgen.document.sections.confusion import shade, shading_note
from reportgen.document.text.subject import Subject, counts
from reportgen.records.decisions import Standing
from reportgen.records.measures import Amount
from reportgen.result import ModelResult


def two_classes(subject: Subject) -> list[Block]:
    say, models = subject.say, subject.leading
    tables: list[Block] = [four_outcomes(subject, model, plain=False) for model in models]
    if subject.several:
        return paired(tables)
    threshold = models[0].threshold
    rule = (
        say("confusion.by_label")
        if threshold is None
        else say("confusion.by_threshold", threshold=say.numbers.exact(threshold))
    )
    reading = say("confusion.reading", positive=subject.quoted(subject.label(subject.result.positive or "")))
    return [Pair([*tables, Prose([reading, rule], say("confusion.reading_title"))])]


def four_outcomes(
    subject: Subject, model: ModelResult, *, plain: bool, standing: Standing | None = None
) -> Table:
    """`plain` is for page 1: "missed" in place of "false negative". A `standing` moves the threshold."""
    say, now = subject.say, counts(model)
    words, moved = "outcome" if plain else "term", standing and standing.printed
    now = standing.confusion if standing and standing.confusion else now

    def cell(outcome: str, total: Amount) -> Cell:
        amount = getattr(now, outcome)
        told = say(f"{words}.{outcome}") + (f" · {subject.share(amount, total)}" if total else "")
        return Cell(
            say.numbers.count(amount), told, fill=shade(outcome[0] == "t", amount / total if total else 0)
        )

    negative, positive = (subject.short(subject.label(label), 12) for label in subject.result.classes)
    positives, negatives = now.tp + now.fn, now.fp + now.tn
    rows = [
        [Cell(positive, say("format.positive")), cell("tp", positives), cell("fn", positives)],
        [Cell(negative, say("format.negative")), cell("fp", negatives), cell("tn", negatives)],
    ]
    if plain:
        title = say("confusion.missed", n=now.fn, alarms=say("verdict.false_alarms", n=now.fp))
        title = say("confusion.at", threshold=moved, text=title) if moved else title
    else:
        title = say(
            "confusion.wrong",
            wrong=say.numbers.count(now.fn + now.fp),
            rows=subject.rows(positives + negatives),
        )
    head = cells(say("confusion.actual"), say("confusion.flagged"), say("confusion.not_flagged"))
    return Table(
        subject.of_model(model, title),
        head,
        rows,
        shading_note(subject, "confusion.row_shares"),
        "outcomes" + (" plain" if plain else ""),
    )
