"""Arrays as clean rows, so that the statistics can be tested without reading anything."""

import datetime

import numpy as np

from reportgen.engine.describing import describe
from reportgen.engine.features import tasks
from reportgen.engine.population import Population
from reportgen.options.validation import parse_options
from reportgen.records.source import Source
from reportgen.tallies.rows import Batch, InMemory, ModelPlan, Output, Plan, SlicePlan, SliceValue


def rows_of(task, truth, *outputs, slices=(), count=None, weight=None, threshold=0.5, parts=None, kind=None):
    """An output of whole numbers is a predicted label. `parts` lists the rows of each batch."""
    truth, outputs = np.asarray(truth), [np.asarray(output) for output in outputs]
    is_label = [task != "regression" and output.dtype.kind == "i" for output in outputs]
    models = tuple(
        ModelPlan(f"m{index}")
        if label or task == "regression"
        else ModelPlan(f"m{index}", kind or "probability", threshold if task == "binary" else None)
        for index, label in enumerate(is_label)
    )
    classes = {"binary": 2, "regression": 0}.get(task)
    if classes is None:
        classes = max(truth.max() + 1, *(o.shape[1] if o.ndim == 2 else o.max() + 1 for o in outputs))
    columns = tuple(
        SlicePlan(f"s{index}", "category", tuple(SliceValue(str(v)) for v in range(max(codes) + 1)))
        for index, codes in enumerate(slices)
    )
    plan = Plan(tasks()[task], models, tuple(map(str, range(classes))), columns, weight is not None)

    def batch(rows):
        return Batch(
            truth[rows],
            tuple(
                Output(label=output[rows]) if label else Output(score=output[rows].astype(float))
                for output, label in zip(outputs, is_label, strict=True)
            ),
            tuple(np.asarray(codes)[rows] for codes in slices),
            *(None if line is None else np.asarray(line, float)[rows] for line in (count, weight)),
        )

    return InMemory(plan, [batch(rows) for rows in parts or [slice(None)]])


def result_of(rows, notes=(), **options):
    options, source = parse_options(options), Source(files=[], file_count=0, fingerprint="")
    known = {"name": "test", "date": datetime.date(2026, 1, 1), "rows_dropped": 0, "source": source}
    return describe(Population.of(rows, options, notes), options, **known)


def codes(result):
    return {finding.code for finding in result.findings}
