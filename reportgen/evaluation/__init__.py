"""Data becomes a Result."""

import datetime
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from reportgen.config import Options
from reportgen.evaluation.refusals import refuse_impossible
from reportgen.evaluation.segments import segment_fields
from reportgen.findings import judge
from reportgen.loading import Dataset, open_dataset
from reportgen.loading.features import FeatureRows, feature_rows
from reportgen.loading.gathering import giveaways
from reportgen.loading.plan.protected import protected_columns
from reportgen.loading.timeline.arranging import arranged
from reportgen.loading.timeline.noticing import date_column
from reportgen.measuring import measure
from reportgen.measuring.fairness import describe_fairness
from reportgen.measuring.forecast import describe_forecast
from reportgen.measuring.left_out import describe_labelling, describe_unscored
from reportgen.measuring.measurement import Measurement
from reportgen.measuring.split import describe_split
from reportgen.progress import Progress, silent
from reportgen.result.presentation import presentation
from reportgen.result.report import ModelResult, Result


def evaluate_data(
    data: Any,
    options: Options,
    progress: Progress = silent,
    watch: Callable[[FeatureRows], None] | None = None,
    expected: Collection[str] = (),
) -> Result:
    """The numbers and the findings. Gates and history are the runner's business, for which it may `watch`.

    A feature that is `expected`, as from earlier nights, may be absent.
    """
    with open_dataset(data, options, progress) as dataset:
        refuse_impossible(dataset.plan, options)
        with_features = feature_rows(dataset, options, expected)
        protected = protected_columns(dataset.plan, options)
        rows, timeline = arranged(dataset, options) if options.time else (dataset, None)
        numbers, sample = measure(rows, options)
        numbers |= describe_forecast(sample, timeline, options) | {"date_column": date_column(dataset)}
        if protected:
            numbers |= describe_fairness(sample, protected, numbers)
        numbers |= _beyond_the_sample(rows, sample, numbers["models"], options)
        if options.features:
            searched = replace(with_features, dataset=rows)
            numbers |= segment_fields(searched, sample, numbers["models"], numbers["repeats"], options)
        if watch:
            watch(with_features)
        source = rows.source
        result = Result(
            name=options.name or "evaluation",
            date=options.as_of or datetime.date.today(),
            rows_dropped=sum(source.dropped.values()),
            source=source,
            mistakes=options.mistakes,
            presentation=presentation(options, dataset.class_names),
            **numbers,
        )
    return judge(result)


def _beyond_the_sample(
    dataset: Dataset, sample: Measurement, models: list[ModelResult], options: Options
) -> dict[str, Any]:
    """The fields that come from the training rows, the rows left out, and the columns not asked for."""
    seen = giveaways(dataset, options)
    found: dict[str, Any] = {"repeats": seen.repeats, "training_column": seen.training_column}
    if every_part := dataset.every_part():
        found["split"] = describe_split(every_part, dataset.recipe.reading.holds_out, sample, options)
    if dataset.plan.task.has_positive and (unscored := dataset.left_out("unscored")):
        found["unscored"] = describe_unscored(unscored, sample)
    # Weights may allow for the labelling already.
    if (
        dataset.plan.task.has_positive
        and not dataset.plan.weighted
        and (rows := dataset.left_out("unlabelled"))
    ):
        labellings = zip(models, describe_labelling(rows, sample), strict=True)
        found["models"] = [model.model_copy(update={"labelling": each}) for model, each in labellings]
    return found
