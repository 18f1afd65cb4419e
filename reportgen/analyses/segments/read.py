"""Which features can be searched."""

from reportgen.analyses.segments.record import SegmentSearch
from reportgen.loading.dataset import Dataset
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    search = SegmentSearch(features=list(dataset.features.kinds), skipped=dataset.features.skipped)
    return dataset.noting(search) if options.features else dataset


READER = AnalysisReader(_prepare)
