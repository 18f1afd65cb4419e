"""Rows in the order of time: their steps, their last known values, and the blocks that ranges rest on."""

from reportgen.analyses.forecast.measure.timeline import UnnamedDates
from reportgen.analyses.forecast.read.arranging import arranged
from reportgen.analyses.forecast.read.noticing import date_column
from reportgen.loading.dataset import Dataset
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    if options.time:
        timed, timeline = arranged(dataset, options)
        return timed.noting(timeline)
    column = date_column(dataset)
    return dataset.noting(UnnamedDates(column)) if column else dataset


READER = AnalysisReader(_prepare)
