"""The Python functions. `make docs` writes `evaluate`'s keywords and their help from the options."""

import datetime
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, Protocol

from reportgen.errors import InputError
from reportgen.registry import TaskName

if TYPE_CHECKING:
    from reportgen.result import Result
    from reportgen.runner.run import ConfigRun


class Array(Protocol):
    def __array__(self) -> Any: ...


Values = Array | Sequence[Any]
Columns = str | Values | Mapping[str, str | Values]
"""Names of columns, or the values themselves; several by name in a dict."""
Texts = str | Sequence[str]
Label = str | int | float
FileName = str | os.PathLike[str]
Day = datetime.date | str
Arguments = ParamSpec("Arguments")


def _as_called(function: Callable[Arguments, "Result"]) -> Callable[Arguments, "Result"]:
    """A function with named keywords cannot see their order, which says which model is the reference."""

    @wraps(function)
    def call(*data: Arguments.args, **keywords: Arguments.kwargs) -> "Result":
        if len(data) > 1:
            raise InputError(
                "Name the arrays: evaluate(truth=y, prediction=predicted), or evaluate(truth=y, score=p) for "
                "probabilities. Only a file or a frame goes without a name."
            )
        keywords["written"] = tuple(keywords)
        return function(*data, **keywords)

    return call


@_as_called
def evaluate(
    data: Any = None,
    *,
    classes: Values | None = None,
    # The options:
    truth: Columns | None = None,
    score: Columns | None = None,
    prediction: Columns | None = None,
    probabilities: Columns | None = None,
    task: TaskName | None = None,
    order: Texts | None = None,
    positive: Label | None = None,
    threshold: float | Texts | Mapping[str, float] | None = None,
    slice: Columns | None = None,
    priority: Literal["balanced", "recall", "precision"] | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    max_fpr: float | None = None,
    min_accuracy: float | None = None,
    capacity: int | None = None,
    cost_fp: float | Columns | None = None,
    cost_fn: float | Columns | None = None,
    currency: str | None = None,
    decide_on: str | None = None,
    min_difference: float | None = None,
    prevalence: float | None = None,
    volume: str | None = None,
    rare_share: float | None = None,
    cluster: Columns | None = None,
    split: Columns | None = None,
    holdout: Label | Sequence[Label] | None = None,
    features: Columns | None = None,
    mistakes: int | None = None,
    protected: Columns | None = None,
    reference_group: Mapping[Any, Any] | Texts | None = None,
    appendix: Texts | None = None,
    about: Mapping[Any, Any] | Texts | None = None,
    grade: Columns | None = None,
    better: Literal["higher", "lower"] | None = None,
    grade_name: str | None = None,
    rank_within: Columns | None = None,
    top: int | None = None,
    time: Columns | None = None,
    series: Columns | None = None,
    cutoff: Columns | None = None,
    lag: int | None = None,
    baseline: Columns | None = None,
    interval: Texts | None = None,
    level: float | None = None,
    cost_over: float | None = None,
    cost_under: float | None = None,
    score_kind: Literal["probability", "margin", "confidence"] | None = None,
    map_prediction: Mapping[Any, Any] | Texts | None = None,
    count: Columns | None = None,
    weight: Columns | None = None,
    truth_file: FileName | None = None,
    id: Columns | None = None,
    models_by: Columns | None = None,
    where: Texts | None = None,
    query: str | None = None,
    columns: Texts | None = None,
    missing: Label | Sequence[Label] | Mapping[str, Label] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    class_names: Mapping[Any, Any] | Texts | None = None,
    engine: Literal["local", "spark"] | None = None,
    format: Texts | None = None,
    language: str | None = None,
    title: str | None = None,
    unit: str | None = None,
    column_names: Mapping[Any, Any] | Texts | None = None,
    logo: FileName | None = None,
    accent: str | None = None,
    organisation: str | None = None,
    footer: str | None = None,
    paper: Literal["a4", "letter"] | None = None,
    notes: str | None = None,
    sections: Texts | None = None,
    templates: FileName | None = None,
    name: str | None = None,
    out: FileName | None = None,
    as_of: Day | None = None,
    gate: Texts | None = None,
    **unknown: Any,
) -> "Result":
    """Evaluate one set of predictions. Documents are written only if `out` names a folder.

    An option that names a column also takes the values themselves, as in `evaluate(truth=y, score=p)`, or
    a dict of them by name. The model that is written first is the reference. A failed gate raises nothing:
    see `Result.passed`.

    Args:
        data: A path, a glob or a list of paths; a pandas, Polars or Spark frame; or a dict of arrays.
        classes: The class of each column in an array of `probabilities`, such as `model.classes_`.
        truth: The column of true classes or numbers; one-hot columns, as 'true_{class}'; or the true side of
            a confusion matrix, as rows or columns.
        score: A binary model's score for the positive class. Repeatable.
        prediction: A predicted class or number. Repeatable.
        probabilities: One column per class, as 'p_{class}' or '{class}', or one list column. Repeatable.
        task: The kind of model. Inferred if not given.
        order: The classes from lowest to highest, for task ordinal. Numbers need none. Repeatable.
        positive: The class that a binary model looks for.
        threshold: A row is positive when score >= threshold. 0.5 for probabilities, 0 for margins.
            Repeatable.
        slice: A column by whose values the metrics are broken down. Repeatable.
        priority: recall if a miss is the worse mistake, precision if a false alarm is. Default: balanced.
        min_recall: Goal: the fewest alerts that reach this recall.
        min_precision: Goal: the most recall at this precision.
        max_fpr: Goal: the most recall within this false positive rate.
        min_accuracy: Goal: the most recall at this accuracy; with many classes, the most answers.
        capacity: Goal: the most recall within this many alerts.
        cost_fp: The cost of a false alarm; needs cost_fn.
        cost_fn: The cost of a miss; needs cost_fp.
        currency: Show costs or marks as money in this currency, such as USD.
        decide_on: What decides between models: cost or a metric. Otherwise costs, a goal or skill.
        min_difference: The smallest difference that matters. At most 0.005 for AUC and shares, else 1%.
        prevalence: The share of positives expected in production.
        volume: The real traffic, such as 200000/year. Counts, costs and capacity are then for it.
        rare_share: Classes are imbalanced when the rarest has under this part of an even share. Default: 0.4.
        cluster: Rows that share this value are not independent. Inferred; none says that all are.
        split: The column that says train, test and so on.
        holdout: The part of the split that leads. All but train if not given. Repeatable.
        features: Inputs to search for weak segments and to watch between nights, by name or as 'x_*'. '*' is
            every column with no other part. Repeatable.
        mistakes: Write the N worst rows of each kind to mistakes.csv.
        protected: A slice column, such as sex, whose groups are also set against a reference group.
            Repeatable.
        reference_group: A protected column's reference group. The largest if not given. Repeatable.
        appendix: Further pages and metrics for a binary model: credit or clinical. Repeatable.
        about: A line of the model's record, such as owner, version, intended_use or limits. Repeatable.
        grade: A model's mark on each row, such as right or wrong. There is no truth column. Repeatable.
        better: Which marks are better, or which scores rank first. Higher if not given.
        grade_name: What the marks are, such as NDCG or seconds. With currency they are money.
        rank_within: The column that says which list a row is in, such as a query or a user. Repeatable.
        top: How far down a list people look. 10 if not given.
        time: When each row happened, or Year,Month. The baseline is then the best simple rule.
        series: Which series a row belongs to, such as shop or shop,item.
        cutoff: When each forecast was made. Inferred from a column of that name.
        lag: How many steps old the newest known value was. 1 if not given.
        baseline: A regression's no-model prediction, in place of the mean.
        interval: The columns of a prediction interval. Repeatable.
        level: The share of the truths that the interval promises to hold.
        cost_over: A regression's cost for each unit too high.
        cost_under: A regression's cost for each unit too low.
        score_kind: What a score is. Confidence is the probability of the predicted label; margin also covers
            logits.
        map_prediction: What a model's code means in the truth's terms. Repeatable.
        count: The column that says how many rows each row stands for.
        weight: The column of sampling weights.
        truth_file: A file that holds the truth, joined by id.
        id: A column that identifies a row. It joins the truth file and pairs the models' rows. Repeatable.
        models_by: The rows hold several models, told apart by this column, or by 'file'.
        where: Use only the rows that have this value. Repeatable.
        query: The data is a database URL or an SQLite file, and this its query. :date is the date.
        columns: The file has no header, and these are its columns. Repeatable.
        missing: Another spelling of a missing value, in any column or in one. Repeatable.
        encoding: The encoding of text files, such as cp932 or utf-16. Default: utf-8.
        sheet: The workbook's sheet. The first visible one if not given.
        decimal: The decimal mark, for files in which 1,234 or 1.234 could be read either way.
        date_order: Day first or month first, for slices by dates such as 01/02/2024.
        class_names: The report's name for a class code. Repeatable.
        engine: Where the rows are counted. Default: local.
        format: What to write: html, pdf, json, md, docx, xlsx, junit, summary (a one-page PDF). Default:
            html,pdf,json.
        language: The report's language: en or ja. Default: en.
        title: The report's title. The name if not given.
        unit: The report's word for rows, such as transactions.
        column_names: The report's name for a column. Repeatable.
        logo: A PNG, JPEG or SVG logo for page 1.
        accent: The accent colour, such as '#1d5fa8'.
        organisation: Whose report it is.
        footer: Text for the foot of every page.
        paper: The PDF's page size. Default: a4.
        notes: The author's own notes, as plain text.
        sections: The sections after page 1, each in full; all for every one, usual for the short report.
            Repeatable.
        templates: A folder of templates that override ours.
        name: The evaluation's name. The file's stem if not given.
        out: The folder to write into.
        as_of: The report's date. Today if not given.
        gate: A rule such as 'recall>=0.8' or 'no weak_slice'; exit 3 if it fails. Repeatable.
    """
    options = {name: value for name, value in locals().items() if name not in ("data", "classes", "unknown")}
    from reportgen.runner.arrays import with_arrays
    from reportgen.runner.single import evaluate_once

    outcome = evaluate_once(*with_arrays(data, options | unknown, classes))
    _warn(outcome.warnings, depth=2)
    assert outcome.result is not None
    return outcome.result


def render(
    result: "Result | Mapping[str, Any] | FileName",
    out: FileName | None = None,
    *,
    format: Texts | None = None,
    language: str | None = None,
    sections: Texts | None = None,
    templates: FileName | None = None,
    **unknown: Any,
) -> list[Path]:
    """Write the documents of a result, and return their paths.

    Args:
        result: A Result, its dict, or the path of a `report.json`.
        out: The folder to write into. For a file, its own folder if not given.
        format: What to write: html, pdf, json, md, summary. The first three if not given.
        language: The report's language. The one it was made in if not given.
        sections: The sections after page 1, or "all". Those it was made with if not given.
        templates: A folder of templates that override ours.
    """
    from reportgen.runner.documents import render_again

    options = {
        "out": out,
        "format": format,
        "language": language,
        "sections": sections,
        "templates": templates,
    }
    outcome = render_again(result, options | unknown)
    _warn(outcome.warnings)
    return list(outcome.paths)


def run(
    config: FileName = "reportgen.toml",
    *,
    only: str | Iterable[str] = (),
    jobs: int | None = None,
    no_deliver: bool = False,
    out: FileName | None = None,
    as_of: Day | None = None,
    format: Texts | None = None,
    language: str | None = None,
    **options: Any,
) -> "ConfigRun":
    """Run a config's evaluations, record them in the history, and write the index.

    A bad config raises InputError, but one failed evaluation stops no other: see the `results`, `errors`
    and `status` of what is returned.

    Args:
        config: The TOML file.
        only: Just the evaluations with these names.
        jobs: Evaluations at once, each in its own process. The cores, up to 4, if not given. With 1 they
            run in this process.
        no_deliver: Send nothing, as when backfilling.
        out: The output folder, in place of the config's.
        as_of: Run for this date, compared only with earlier ones. Today if not given.
        format: What to write, in place of the config's: html, pdf, json, md, summary.
        language: The reports' language, in place of the config's.
        options: Any other option, in place of the config's.
    """
    from reportgen.runner.run import run_config

    names = [only] if isinstance(only, str) else list(only)
    options |= {"out": out, "as_of": as_of, "format": format, "language": language}
    done = run_config(Path(config), options, only=names, jobs=jobs, deliver=not no_deliver, here=jobs == 1)
    _warn(done.warnings)
    _warn(
        f"{outcome.name}: {text}"
        for outcome in (*done.outcomes, done.digest)
        if outcome
        for text in outcome.problems
    )
    return done


def _warn(messages: Iterable[str], depth: int = 1) -> None:
    """`depth` counts our own calls between the user's line and this one."""
    for message in messages:
        warnings.warn(message, stacklevel=depth + 2)
