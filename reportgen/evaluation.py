"""Data becomes a Result."""

import datetime
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from reportgen.engine.describing import applicable, describe
from reportgen.engine.population import Population
from reportgen.idle_options import idle_options, without_idle
from reportgen.loading import Dataset, open_dataset
from reportgen.loading.features import feature_columns
from reportgen.loading.readers import analysis_readers, settled
from reportgen.options import Options
from reportgen.progress import Progress, silent
from reportgen.records.presentation import presentation
from reportgen.result import Result


def evaluate_data(
    data: Any,
    options: Options,
    progress: Progress = silent,
    watch: Callable[[Dataset], None] | None = None,
    expected: Collection[str] = (),
    last_cluster: str | None = None,
) -> Result:
    """The numbers and the findings. Gates and history are the runner's business, for which it may `watch`.

    A feature that is `expected`, as from earlier nights, may be absent.
    """
    with open_dataset(data, options, progress) as dataset:
        options = dataset.input.implied.added_to(options)
        applicable(dataset.plan, options)  # so that a wrong option is refused before any further reading
        dataset = settled(replace(dataset, last_cluster=last_cluster), options)
        options = dataset.input.implied.added_to(options)
        idle = idle_options(dataset, options)
        dataset, options = without_idle(idle, dataset, options)
        given = replace(dataset.input, roles=dataset.recipe.reading.roles)
        prepared = dataset = replace(dataset, features=feature_columns(given, options, expected))
        for reader in analysis_readers():
            prepared = reader.prepare(prepared, options)
        population = replace(Population.of(prepared, options, prepared.notes), progress=progress)
        result = describe(
            population.plan.task.prepared(population, options),
            options,
            name=options.name or "evaluation",
            date=options.as_of or datetime.date.today(),
            rows_dropped=sum(prepared.source.dropped.values()),
            source=prepared.source,
            idle_options=idle,
            mistakes=options.mistakes,
            presentation=presentation(options, dataset.recipe.class_names if dataset.plan.labels else {}),
        )
        if watch:
            watch(dataset)
    return result
