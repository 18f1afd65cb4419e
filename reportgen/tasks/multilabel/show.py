"""How a multilabel model is shown."""

from reportgen.document.blocks import Block, Cell, Table, cells, with_range_columns
from reportgen.document.sections.charts import ruler, share_axis
from reportgen.document.sections.classes import recall_rows
from reportgen.document.sections.tables import metric_column, omitted, rows_column, table_of
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution, TaskView
from reportgen.records.classification import ClassResult
from reportgen.result import ModelResult

_MOST_ROWS, _MOST_IN_CHART, _MOST_SWAPS = 20, 8, 6


def _chosen(model: ModelResult, most: int) -> list[ClassResult]:
    """The most frequent labels and those that are most surely missed, by frequency."""
    weakest = sorted(model.per_class, key=_most_found)
    shown = list(dict.fromkeys(own.label for own in (*model.per_class[: most // 2], *weakest)))[:most]
    return [own for own in model.per_class if own.label in shown]


def _most_found(label: ClassResult) -> float:
    recall = label.metrics["recall"]
    return 1.0 if recall.high is None else recall.high


def _table(subject: Subject, model: ModelResult) -> Table:
    say, shown = subject.say, _chosen(model, _MOST_ROWS)
    columns = [
        cells(say("labels.label"), *(subject.name(subject.label(own.label)) for own in shown)),
        rows_column(subject, (own.rows for own in shown)),
        *(metric_column(subject, name, [own.metrics[name] for own in shown]) for name in shown[0].metrics),
    ]
    never = sum(own.metrics["recall"].value == 0 for own in model.per_class)
    key = "labels.never_found" if never else "labels.all_found"
    title = subject.of_model(model, say(key, never=say.numbers.count(never), n=len(model.per_class)))
    note = omitted(subject, "labels.omitted", len(shown), len(model.per_class))
    return with_range_columns(table_of(title, columns, note), say("column.range"))


def _labels(subject: Subject) -> list[Block]:
    return [_table(subject, model) for model in subject.leading if model.per_class]


def _recall_chart(subject: Subject, model: ModelResult) -> Table:
    say, axis, shown = subject.say, share_axis(subject, "recall"), _chosen(model, _MOST_IN_CHART)
    rows = recall_rows(subject, axis, shown, 12)
    ends = [own.metrics["recall"].defined for own in model.per_class]
    low, high = say.values("recall", min(ends), max(ends))
    title = say("labels.found_alike" if low == high else "labels.found_between", low=low, high=high)
    head = [Cell(say("labels.label")), Cell(say("column.found"), style="number"), ruler(subject, axis)]
    note = say.sentences(say("labels.chart_note"), omitted(subject, "labels.omitted", len(shown), len(ends)))
    return Table(subject.of_model(model, title), head, rows, note, "picture")


def _swaps(subject: Subject, model: ModelResult) -> list[Block]:
    say, swaps = subject.say, model.tagging.swaps[:_MOST_SWAPS] if model.tagging else []
    if not swaps:
        return []
    rows = [
        [
            Cell(" → ".join(subject.short(subject.label(label), 12) for label in (swap.missed, swap.given))),
            *cells(say.numbers.count(swap.amount), say.numbers.share(swap.share), style="number"),
        ]
        for swap in swaps
    ]
    head = [Cell(say("labels.swap")), *cells(say("column.rows"), say("column.share"), style="number")]
    missed, given = (subject.quoted(subject.label(label)) for label in (swaps[0].missed, swaps[0].given))
    title = subject.of_model(model, say("labels.commonest_swap", missed=missed, given=given))
    return [Table(title, head, rows, say("labels.swaps_note"), "picture")]


def _section(subject: Subject) -> list[Block]:
    """A comparison takes the place of the swaps on page 1."""
    return [*_labels(subject), *(_swaps(subject, subject.focus) if subject.several else [])]


class MultilabelView(TaskView):
    sections = {"labels": _section}

    def fact(self) -> str:
        assert self.result.truth.mean is not None
        return self.say("labels.fact", n=len(self.model.per_class), mean=f"{self.result.truth.mean:.2g}")

    def alarm(self, who: str) -> str:
        finds_none = self.model.metrics["micro_recall"].value == 0
        return self.say("labels.finds_none", who=who) if finds_none else ""

    def answers_as_well_as_it_ranks(self) -> bool:
        f1 = self.model.metrics["micro_f1"].value
        return f1 is not None and f1 >= 0.9

    def headline(self, who: str) -> str:
        recall, precision = (
            self.say.show(name, self.model.metrics[name]).value
            for name in ("micro_recall", "micro_precision")
        )
        told = self.say("labels.headline", who=who, recall=recall, precision=precision)
        gains = self.model.metrics["micro_f1"].clearly_above_baseline
        return told if gains else self.say.sentences(told, self.say("labels.no_gain"))

    def detail(self) -> str:
        say, tagging = self.say, self.model.tagging
        assert tagging is not None
        exact = say.show("exact_match", self.model.metrics["exact_match"])
        counts = {"found": tagging.found, "true": tagging.found + tagging.missed, "wrong": tagging.wrong}
        return say.sentences(
            say("labels.counts", **{name: say.numbers.count(count) for name, count in counts.items()}),
            say("labels.exact", exact=exact.value, baseline=exact.baseline, unit=self.subject.unit),
            self.subject.weighting,
        )

    def pictures(self) -> list[Block]:
        if not self.model.per_class:
            return []
        return [_recall_chart(self.subject, self.model), *_swaps(self.subject, self.model)]


SHOW = Contribution(view=MultilabelView)
