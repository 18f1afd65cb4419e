"""Rows in the order of time: their steps, their baselines, and the blocks that ranges rest on."""

from reportgen.analyses.forecast.measure.timeline import AssumedLevel
from reportgen.analyses.forecast.read.arranging import arranged
from reportgen.analyses.forecast.read.layouts import assumes_level, implied
from reportgen.analyses.forecast.read.persistence import allowing_for_time
from reportgen.loading.columns.dates import date_column
from reportgen.loading.dataset import Dataset
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    if assumes_level(dataset.input.implied):
        dataset = dataset.noting(AssumedLevel())
    if options.time:
        timed, timeline = arranged(dataset, options)
        return timed.noting(timeline)
    if dataset.plan.task.reads == "numbers" and (column := date_column(dataset)):
        dated, dates = allowing_for_time(dataset, column, options)
        return dated.noting(dates)
    return dataset


READER = AnalysisReader(_prepare, implied)
