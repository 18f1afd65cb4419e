"""A binary model's four outcomes."""

from collections.abc import Iterator

from reportgen.document.blocks import Block, Cell, Pair, Prose, Table, cells, paired
from reportgen.document.sections.confusion import shade, shading_note
from reportgen.document.text.subject import Subject, counts
from reportgen.records.measures import Amount
from reportgen.result import ModelResult
from reportgen.tasks.binary.show.options import options_table


def two_classes(subject: Subject) -> list[Block]:
    say, models = subject.say, subject.leading
    is_on_page_one = not subject.several or options_table(subject)
    if is_on_page_one and not subject.in_full("confusion"):
        return []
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


def four_outcomes(subject: Subject, model: ModelResult, *, plain: bool) -> Table:
    """`plain` is for page 1: "missed" in place of "false negative"."""
    say, now = subject.say, counts(model)
    words = "outcome" if plain else "term"

    def cells_of(first: str, second: str) -> Iterator[Cell]:
        amounts = getattr(now, first), getattr(now, second)
        total = sum(amounts)
        for outcome, amount, share in zip((first, second), amounts, _shares(subject, *amounts), strict=True):
            told = " · ".join(filter(None, (say(f"{words}.{outcome}"), share)))
            yield Cell(
                say.numbers.count(amount), told, fill=shade(outcome[0] == "t", amount / total if total else 0)
            )

    negative, positive = (subject.short(subject.label(label), 12) for label in subject.result.classes)
    positives, negatives = now.tp + now.fn, now.fp + now.tn
    rows = [
        [Cell(positive, say("format.positive")), *cells_of("tp", "fn")],
        [Cell(negative, say("format.negative")), *cells_of("fp", "tn")],
    ]
    if plain:
        title = say("confusion.missed", n=now.fn, alarms=say("verdict.false_alarms", n=now.fp))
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
        shading_note(subject, "confusion.plain_note" if plain else "confusion.row_shares"),
        "outcomes" + (" plain" if plain else ""),
    )


def _shares(subject: Subject, first: Amount, second: Amount) -> tuple[str, str]:
    """They add up to 100%. The first is a metric, and keeps the digits that it has elsewhere."""
    if not first + second:
        return "", ""
    numbers, share = subject.say.numbers, first / (first + second)
    decimals = numbers.decimals("percent", [share], None)
    rounded = round(share * 100, decimals)
    rest = 1 - share if rounded in (0, 100) else (100 - rounded) / 100
    return numbers.write("percent", share, decimals), numbers.write("percent", rest, decimals)
