"""How the rows were gathered: the parts of a split, clusters, and rows without a truth or a prediction."""

from collections.abc import Iterator

from reportgen.analyses.sampling.record import Overfit, RepeatedRows, SelectiveTruth, Split
from reportgen.analyses.sampling.show.findings import doubts
from reportgen.document.blocks import Block, Cell, Facts, Table, cells
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject, real_recall
from reportgen.document.view import Contribution
from reportgen.result import ModelResult


def sampling(subject: Subject) -> list[Block]:
    say, result = subject.say, subject.result
    tables = (
        [_parts(subject, result.split, model) for model in subject.models]
        if result.split and result.split.parts
        else []
    )
    facts = [
        (say(f"sampling.{key}.title"), say(f"sampling.{key}.text", **values))
        for key, values in _topics(subject)
    ]
    return [*tables, *([Facts(facts)] if facts else [])]


def _topics(subject: Subject) -> Iterator[tuple[str, dict[str, str]]]:
    result, model = subject.result, subject.focus
    repeats = subject.finding(RepeatedRows)
    column = result.source.setting("cluster")
    if result.clusters and (column or repeats):
        same = subject.quoted(subject.column(column)) if column else subject.say("sampling.same_score")
        effective = subject.say.numbers.count(round(result.truth.effective_rows))
        yield "clusters", {"column": same, "rows": subject.rows(result.rows), "effective": effective}
    if repeats:
        yield "refuse" if repeats.allowed_for else "repeats", {}
    if result.unscored and real_recall(subject, model):
        yield (
            "unscored",
            {
                "rows": subject.rows(result.unscored.rows),
                "cases": subject.cases(result.unscored.positives, result.positive),
            },
        )
    if (selective := subject.finding(SelectiveTruth, model)) and selective.flagged_share is not None:
        yield "blind" if selective.recall is None else "labelling", {}


def _parts(subject: Subject, split: Split, model: ModelResult) -> Table:
    say, parts = subject.say, split.parts[:12]
    names = list(dict.fromkeys([model.skill_metric, *(name for name in model.headline if name != "cost")]))[
        :4
    ]
    columns = {
        say.metric(name): metric_cells(
            subject, name, [p.metrics[model.name].get(name) for p in parts], rivals=False
        )
        for name in names
    }
    if all(part.truth for part in parts):
        title, like = ("sampling.share", "recall") if subject.result.classes else ("sampling.mean", "bias")
        columns = {
            say(title): metric_cells(subject, like, [part.truth for part in parts], rivals=False),
            **columns,
        }
    rows = [
        [
            Cell(
                subject.name(part.name),
                say("sampling.held_out") if part.held_out else "",
                "strong" if part.held_out else "",
            ),
            Cell(say.numbers.count(part.rows), style="number"),
            *values,
        ]
        for part, *values in zip(parts, *columns.values(), strict=True)
    ]
    head = [Cell(subject.column(split.column)), *cells(say("column.rows"), *columns, style="number")]
    title = say("sampling.overfit" if subject.finding(Overfit, model) else "sampling.parts")
    return Table(subject.of_model(model, title), head, rows, say("sampling.note"))


SHOW = Contribution(sections={"sampling": sampling}, limits=doubts)
