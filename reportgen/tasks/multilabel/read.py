"""The labels are all that are true, predicted or have a score."""

from collections.abc import Collection
from dataclasses import replace

from reportgen.errors import InputError, listed, named
from reportgen.loading import limits
from reportgen.loading.cells.label_sets import NO_LABEL
from reportgen.loading.cells.labels import canonical, identifier, in_order
from reportgen.loading.columns.roles import Model, Probabilities
from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader
from reportgen.tallies.rows import ModelPlan


def _recipe(planning: Planning) -> Recipe:
    recipe, options, roles = planning.recipe, planning.options, planning.recipe.reading.roles
    if options.map_prediction:
        raise InputError(
            "--map-prediction does not go with several labels. Tie codes to names with --class-names.",
            "map_prediction",
            "class_names",
        )
    true = _spellings(planning, Probabilities(roles.truth))
    if not true:
        raise InputError(f"{planning.file}: no row has a true label. Check --truth.", "truth")
    every = [*true, *(text for source in planning.survey.classes for text in _spellings(planning, source))]
    identify = identifier(every, options.class_names)
    names = {identify(text): canonical(text) for text in reversed(every)}  # as the truth spells them
    labels = in_order(names.values())
    if len(labels) > limits.CLASSES:
        raise InputError(f"{planning.file} has {len(labels):,} labels; the limit is {limits.CLASSES:,}.")
    places = {label: place for place, label in enumerate(labels)}
    recipe = replace(
        recipe,
        indexes={NO_LABEL: 0} | {text: places[names[identify(text)]] for text in every},
        class_names={
            names[identify(code)]: name
            for code, name in options.class_names.items()
            if identify(code) in names
        },
    )
    models = tuple(_model(model, true, replace(planning, recipe=recipe)) for model in roles.models)
    planning.check_thresholds(models)
    return replace(recipe, plan=replace(recipe.plan, labels=tuple(labels), models=models))


def _spellings(planning: Planning, source: Probabilities) -> list[str]:
    return sorted(planning.survey.classes.get(source, frozenset()) - {NO_LABEL})


def _model(model: Model, true: Collection[str], planning: Planning) -> ModelPlan:
    """Its own labels count, unless it has none or a threshold is given."""
    options, places = planning.options, planning.recipe.indexes
    if model.score and not (model.prediction and planning.recipe.reading.roles.inferred):
        raise InputError(
            f"{named(model.score)} is one score, and each label needs its own. Name them with "
            "--probabilities, as in p_{class}.",
            "probabilities",
        )
    is_margin = options.score_kind == "margin"
    labelled = Probabilities(model.prediction) if model.prediction else None
    for source in filter(None, (model.probabilities, labelled)):
        own = _spellings(planning, source)
        given = {places[text] for text in own}
        lacking = [text for text in true if places[text] not in given]
        # A label without a probability has 0, but no margin is the lowest.
        if own and lacking and (len(lacking) == len(true) or (is_margin and source is model.probabilities)):
            raise InputError(
                f"{planning.file}: {named(source.pattern)} has {listed(own)}, but not the true labels "
                f"{listed(lacking)}. Name scores with --probabilities, and tie codes to names with "
                "--class-names CODE=NAME.",
                "probabilities",
                "class_names",
            )
    if not model.probabilities:
        return ModelPlan(model.name)
    threshold = options.thresholds.get(model.name, options.thresholds.get(None))
    if threshold is None and not model.prediction:
        threshold = 0.0 if is_margin else 0.5
    if threshold is not None and not (is_margin or 0 <= threshold <= 1):
        raise InputError(
            f"--threshold cannot be {threshold:g}. A probability is within 0 and 1.", "threshold"
        )
    return ModelPlan(model.name, "margin" if is_margin else "probability", threshold)


READER = TaskReader(recipe=_recipe)
