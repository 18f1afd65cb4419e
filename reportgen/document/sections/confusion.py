"""Confusion matrices, shaded by row, and the commonest mistakes in words."""

from collections import Counter
from string import ascii_uppercase

from reportgen.document.blocks import Block, Cell, Prose, Table, cells
from reportgen.document.text.subject import Subject
from reportgen.plots.style import GRID, OUTCOMES, tint, widest_word
from reportgen.records.classification import ConfusionMatrix
from reportgen.records.measures import Amount
from reportgen.result import ModelResult

_MOST_CLASSES = 10
_OTHERS = -1
_COLUMNS_WIDTH = 46
"""In ems, on paper, of all but the first."""


def matrices(subject: Subject) -> list[Block]:
    """A lone model's commonest mistakes are on page 1."""
    if not subject.several and not subject.in_full("confusion"):
        return [_matrix(subject, subject.focus)]
    return [block for m in subject.leading for block in (_matrix(subject, m), *_in_words(subject, m))]


def shade(right: bool, share: float) -> str:
    return tint(OUTCOMES["tp" if right else "fn"], 0.05 + 0.5 * share**0.75) if share else tint(GRID, 0.35)


def shading_note(subject: Subject, key: str) -> str:
    return subject.say.sentences(subject.say(key), subject.weighting)


def _with_others(
    subject: Subject, model: ModelResult, matrix: ConfusionMatrix
) -> tuple[list[int], list[int], Counter[tuple[int, int]]]:
    """Rows, columns and cells by index into the labels: the most frequent, and the rest as `_OTHERS`."""
    index = {label: i for i, label in enumerate(matrix.labels)}
    true = [index[c.label] for c in model.per_class]
    order = true + sorted(set(index.values()) - set(true))
    kept = order if len(order) <= _MOST_CLASSES else order[: _MOST_CLASSES - 1]
    shown = subject.in_order([matrix.labels[i] for i in kept if i in true])
    kept = [index[label] for label in shown] + [i for i in kept if i not in true]
    place = {i: i for i in kept}
    amounts: Counter[tuple[int, int]] = Counter()
    for actual, predicted, amount in matrix.cells:
        amounts[place.get(actual, _OTHERS), place.get(predicted, _OTHERS)] += amount  # type: ignore[assignment]
    rows = [i for i in kept if i in true]
    if len(true) > len(kept):
        rows.append(_OTHERS)
    return rows, [*kept, _OTHERS] if len(order) > len(kept) else kept, amounts


def _matrix(subject: Subject, model: ModelResult) -> Table:
    say, matrix = subject.say, model.confusion
    assert isinstance(matrix, ConfusionMatrix)
    actuals, predicteds, amounts = _with_others(subject, model, matrix)
    total = amounts.total()
    f1 = {c.label: say.show("f1", c.metrics["f1"]).value for c in model.per_class}

    def name(index: int, width: float) -> str:
        if index == _OTHERS:
            return say("confusion.others")
        return subject.short(subject.label(matrix.labels[index]), width)

    heads = [name(index, 80 / len(predicteds)) for index in predicteds]
    letters = _letters(heads, predicteds, actuals)
    heads = [letters.get(index, head) for index, head in zip(predicteds, heads, strict=True)]
    rows = []
    for actual in actuals:
        in_row = sum(amounts[actual, predicted] for predicted in predicteds)
        row = [Cell(f"{letters[actual]}: {name(actual, 16)}" if actual in letters else name(actual, 16))]
        for predicted in predicteds:
            amount = amounts[actual, predicted]
            share = amount / in_row if amount else 0
            # Two rare classes taken for each other also land in the others' corner, so it is neither colour.
            fill = "" if actual == predicted == _OTHERS else shade(actual == predicted, share)
            row.append(Cell(say.numbers.count(amount), style="" if amount else "quiet", fill=fill))
        score = "–" if actual == _OTHERS else f1[matrix.labels[actual]]
        rows.append([*row, Cell(subject.share(in_row, total), style="quiet"), Cell(score, style="strong")])
    shares = (subject.share(sum(amounts[a, predicted] for a in actuals), total) for predicted in predicteds)
    rows.append(cells(say("confusion.predicted_share"), *shares, "", "", style="quiet"))
    head = cells(say("confusion.actual_by_predicted"), *heads, say("column.share"), say.metric("f1"))
    told = "macro_f1" if "macro_f1" in model.metrics else model.skill_metric
    shown = say.show(told, model.metrics[told])
    title = subject.of_model(model, say(f"confusion.{told}", value=shown.value, baseline=shown.baseline))
    others = say("confusion.folded") if _OTHERS in predicteds else ""
    note = say.sentences(shading_note(subject, "confusion.matrix_note"), others)
    return Table(title, head, rows, note, "matrix")


def _letters(heads: list[str], predicteds: list[int], actuals: list[int]) -> dict[int, str]:
    """Where a name would have to break within a word, letters head the columns and the rows explain them."""
    if max(map(widest_word, heads)) <= _COLUMNS_WIDTH / (len(heads) + 2):
        return {}
    explained = (index for index in predicteds if index in actuals and index != _OTHERS)
    return dict(zip(explained, ascii_uppercase, strict=False))


def _mistakes(subject: Subject, model: ModelResult, most: int) -> list[tuple[str, str, Amount, str]]:
    """The true label, the predicted label, the amount, and its share of the true class."""
    matrix = model.confusion
    assert isinstance(matrix, ConfusionMatrix)
    totals = {share.label: share.amount for share in subject.result.truth.classes}
    wrong = sorted((cell for cell in matrix.cells if cell[0] != cell[1]), key=lambda cell: -cell[2])[:most]
    named = [(matrix.labels[actual], matrix.labels[predicted], amount) for actual, predicted, amount in wrong]
    return [
        (actual, predicted, amount, subject.share(amount, totals[actual]))
        for actual, predicted, amount in named
    ]


def _in_words(subject: Subject, model: ModelResult) -> list[Block]:
    say, kind = subject.say, subject.kind
    told = [
        say("confusion.taken_for", actual=kind(actual), predicted=kind(predicted), n=amount, share=share)
        for actual, predicted, amount, share in _mistakes(subject, model, 3)
    ]
    return [Prose([say.sentences(*told)])] if told else []


def commonest(subject: Subject, model: ModelResult, most: int) -> list[Block]:
    """The commonest mistakes as a table, if there are any."""
    say, mistakes = subject.say, _mistakes(subject, model, most)
    if not mistakes:
        return []
    rows = [
        [
            Cell(" → ".join(subject.short(subject.label(label), 7) for label in (actual, predicted))),
            *cells(say.numbers.count(amount), share, style="number"),
        ]
        for actual, predicted, amount, share in mistakes
    ]
    head = [
        Cell(say("confusion.actual_to_predicted")),
        *cells(say("column.rows"), say("column.share"), style="number"),
    ]
    actual, predicted = (subject.quoted(subject.short(subject.label(label), 7)) for label in mistakes[0][:2])
    title = say("confusion.commonest", actual=actual, predicted=predicted)
    return [Table(title, head, rows, shading_note(subject, "confusion.commonest_note"), "picture")]
