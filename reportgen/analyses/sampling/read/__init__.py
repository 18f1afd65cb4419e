"""What the rows plainly show about how they were gathered is acted on, without being asked."""

from dataclasses import replace

from reportgen.analyses.sampling.read.copies import allowing_for_copies, copies_in
from reportgen.analyses.sampling.read.kinds import other_kind
from reportgen.analyses.sampling.read.leaks import shared_with_training
from reportgen.analyses.sampling.read.parts import possible_splits, without_training
from reportgen.analyses.sampling.read.repeats import possible_clusters, repeating_column
from reportgen.analyses.sampling.read.sample import sampled
from reportgen.analyses.sampling.record import Giveaways
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import folded
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _settle(dataset: Dataset, options: Options) -> Dataset:
    splits, clusters = possible_splits(dataset, options), possible_clusters(dataset, options)
    sample = sampled(dataset, [*splits, *clusters])
    dataset, training = without_training(dataset, splits, sample, options)
    if dataset.recipe is not sample.recipe:
        clusters = possible_clusters(dataset, options)
        sample = sampled(dataset, clusters)
    repeats = None
    if not (options.cluster or options.time or "cluster" in dataset.plan.columns):
        copies = copies_in(dataset, sample)
        repeats = repeating_column(dataset, clusters, sample, options, copies.rows_each if copies else 0)
        if repeats and repeats.column:
            dataset = dataset.clustered_by(repeats.column).implying(cluster=repeats.column)
        if copies:
            dataset, repeats = allowing_for_copies(dataset, copies, repeats, options)
    seen = Giveaways(
        repeats=repeats,
        training_column=training,
        held_out=list(filter(dataset.recipe.reading.holds_out, dataset.parts)),
        shared=shared_with_training(dataset, clusters, options),
        other_kind=other_kind(dataset),
    )
    return dataset.noting(seen)


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    """The rows' cluster is no feature, unless the user names it as one."""
    name = options.cluster_column
    if name is None or folded(name) in map(folded, options.features):
        return dataset
    return replace(dataset, features=dataset.features.without(name))


READER = AnalysisReader(_prepare, settle=_settle)
