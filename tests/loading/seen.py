"""What loading hands over, as plain lists that a test can compare."""

from dataclasses import dataclass

import pytest

from reportgen.errors import InputError
from reportgen.loading import open_dataset
from reportgen.options.validation import parse_options


@dataclass
class Seen:
    plan: object
    source: object
    class_names: dict
    batches: list

    def _joined(self, pick):
        parts = [pick(batch) for batch in self.batches]
        return None if parts[0] is None else [value for part in parts for value in part.tolist()]

    def _labels(self, indexes):
        return indexes and [self.plan.labels[index] for index in indexes]

    @property
    def truth(self):
        values = self._joined(lambda batch: batch.truth)
        return self._labels(values) if self.plan.task.has_classes else values

    def scores(self, model=0):
        return self._joined(lambda batch: batch.outputs[model].score)

    def predicted(self, model=0):
        return self._labels(self._joined(lambda batch: batch.outputs[model].label))

    def slices(self, column=0):
        values = self.plan.slices[column].values
        return [values[index].value for index in self._joined(lambda batch: batch.slices[column])]

    @property
    def amounts(self):
        return self._joined(lambda batch: batch.count), self._joined(lambda batch: batch.weight)

    @property
    def content(self):
        """Everything but the provenance."""
        models = [(self.scores(index), self.predicted(index)) for index in range(len(self.plan.models))]
        slices = [self.slices(index) for index in range(len(self.plan.slices))]
        return self.plan, self.truth, models, slices, self.amounts, self.source.dropped


def load(data, **options):
    with open_dataset(data, parse_options(options)) as dataset:
        batches = dataset.fold(lambda batch: [batch])
        return Seen(dataset.plan, dataset.source, dataset.recipe.class_names, batches)


def refusal(data, **options):
    with pytest.raises(InputError) as caught:
        load(data, **options)
    return str(caught.value)


def lacking(message, *words):
    """The words that the message should hold and does not, with the message, or nothing."""
    absent = [word for word in words if word not in message]
    return absent and (absent, message)
