"""The classes that only rows without a prediction have. The plan lacks them, as no metric rests on them."""

from dataclasses import replace

from reportgen.analyses.declined.measure import DeclinedClasses
from reportgen.loading.cells.labels import identifier
from reportgen.loading.dataset import Dataset
from reportgen.loading.readers import AnalysisReader
from reportgen.options import Options


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    recipe, unscored = dataset.recipe, dataset.where("unscored")
    # A production rate has a weight for two classes and no more.
    if unscored is None or not recipe.plan.task.has_classes or options.prevalence is not None:
        return dataset
    identify, labels = identifier(recipe.indexes, options.class_names), list(recipe.plan.labels)
    places, indexes = {identify(label): place for place, label in enumerate(labels)}, dict(recipe.indexes)
    for text in sorted(text for text, place in indexes.items() if not place and text not in labels):
        indexes[text] = places.setdefault(identify(text), len(labels))
        if indexes[text] == len(labels):
            labels.append(text)
    rows = replace(unscored, recipe=replace(unscored.recipe, indexes=indexes))
    return dataset.noting(DeclinedClasses(rows, tuple(labels)))


READER = AnalysisReader(_prepare)
