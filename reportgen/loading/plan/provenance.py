"""What the report says about where its rows came from and how they were read."""

import hashlib
from collections.abc import Iterator
from pathlib import PurePath

from reportgen.loading.opening import Input
from reportgen.loading.plan.confidence import score_column
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.readers import task_readers
from reportgen.loading.sources.joining import shown
from reportgen.loading.survey.totals import Survey
from reportgen.options import Options
from reportgen.records.source import Setting, Source
from reportgen.tallies.rows import ModelPlan

_NAMED_FILES = 10


def source_of(given: Input, recipe: Recipe, survey: Survey, options: Options) -> Source:
    # A URL's query may hold a signature.
    files = [PurePath(file.name.partition("?")[0]).name for file in given.files if not file.spooled]
    files = [given.name] if options.query else files
    roles = recipe.reading.roles
    return Source(
        files=files[:_NAMED_FILES],
        file_count=len(files),
        fingerprint=str(survey.fingerprint),
        layout=given.implied.layout or roles.layout,
        settings=[
            Setting(option=name, value=value, inferred=inferred or name in given.implied.values)
            for name, value, inferred in dict.fromkeys(_settings(recipe, options))
            if not (given.is_matrix and name in ("prediction", "count"))
        ],
        positive_rule=recipe.positive_rule,
        dropped=dict(sorted(survey.dropped.items())),
        similar_labels=list(recipe.similar),
        truth_of_other_days=given.matching.other_days if given.matching else 0,
        corrected_truths=given.matching.corrected if given.matching else 0,
        failures=dict(roles.failures),
        where={shown(name): list(values) for name, values in given.conditions.items()},
        query=options.query and hashlib.sha256(" ".join(options.query.split()).encode()).hexdigest()[:8],
    )


def _settings(recipe: Recipe, options: Options) -> Iterator[tuple[str, str, bool]]:
    roles, plan = recipe.reading.roles, recipe.plan
    yield "task", plan.task.name, options.task is None
    if roles.task:
        yield from ((name, value, False) for name, value in roles.stated)
    elif roles.truth:
        yield "truth", shown(roles.truth), options.truth is None
    else:
        better = roles.better or options.better or "higher"
        yield "better", better, options.better != better
    for paired in () if roles.task else roles.models:
        model = paired.renamed(roles.original)
        prefix = f"{model.name}=" if len(roles.models) > 1 and not roles.originals else ""
        score = score_column(paired, recipe.reading) if plan.task.has_positive else None
        score = score and roles.original(score)
        if score:
            yield "score", score if score == model.name else prefix + score, roles.inferred or not model.score
        if model.prediction and model.prediction != score:
            yield (
                "prediction" if roles.truth else "grade",
                ("" if model.prediction == model.name else prefix) + model.prediction,
                roles.inferred,
            )
        if model.probabilities:
            yield "probabilities", prefix + model.probabilities.pattern, roles.inferred
        if model.bounds:
            yield "interval", prefix + ",".join(model.bounds), False
    if plan.task.has_positive:
        yield "positive", plan.labels[1], options.positive is None
        kinds = ["confidence" if recipe.confident else m.score_kind for m in plan.models if m.score_kind]
        yield from (("score_kind", kind, options.score_kind is None) for kind in dict.fromkeys(kinds))
    elif recipe.reading.logits:
        yield "score_kind", "margin", False
    yield from dict.fromkeys(_threshold(m, options) for m in plan.models if m.threshold is not None)
    truth_file = options.truth_file and PurePath(options.truth_file.partition("?")[0]).name
    given = {
        "count": roles.count,
        "weight": roles.weight,
        "truth_file": truth_file,
        "models_by": options.models_by,
        "columns": ",".join(options.columns),
        "sheet": options.sheet,
        "split": roles.split,
        **{name: ",".join(map(shown, getattr(roles, name))) for name in ("time", "series", "cutoff")},
        **{name: str(value) for name in ("lag", "level") if (value := getattr(options, name))},
        **{each.role: each.column for each in roles.further},
    }
    implied = dict(roles.implied)
    yield from ((name, shown(value), False) for name, value in given.items() if value and name not in implied)
    yield from ((name, value, True) for name, value in roles.implied)
    yield from (("id", name, False) for name in options.id)
    yield from (("missing", text, False) for text in options.missing)
    yield from (("where", text, False) for text in options.where)
    yield from (("map_prediction", "=".join(pair), False) for pair in options.map_prediction.items())
    yield from (("holdout", text, False) for text in options.holdout)
    yield from task_readers()[plan.task.name].settings(recipe, options)
    if options.decimal or recipe.reading.commas:
        yield "decimal", options.decimal or "comma", options.decimal is None


def _threshold(model: ModelPlan, options: Options) -> tuple[str, str, bool]:
    own = model.name in options.thresholds
    value = f"{model.name}=" * own + repr(model.threshold).removesuffix(".0")
    return "threshold", value, not own and None not in options.thresholds
