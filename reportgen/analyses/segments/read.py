"""Which features can be searched."""

from reportgen.analyses.sampling.record import Giveaways
from reportgen.analyses.segments.measure import Clustered
from reportgen.analyses.segments.record import SegmentSearch
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import folded
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    """A repeating id that the user names as a feature stays one."""
    if not options.features:
        return dataset
    repeats = next(note.repeats for note in dataset.notes if isinstance(note, Giveaways))
    searched = dataset
    if repeats and repeats.column and folded(repeats.column) not in map(folded, options.features):
        searched = dataset.clustered_by(repeats.column)
    search = SegmentSearch(features=list(searched.features.kinds), skipped=searched.features.skipped)
    return dataset.noting(search).noting(Clustered(searched)) if searched.cluster else dataset.noting(search)


READER = AnalysisReader(_prepare)
