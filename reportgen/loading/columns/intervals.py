"""Which columns hold each model's prediction interval."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import InputError, listed, named, suggestion
from reportgen.loading.columns.roles import Roles, own_name
from reportgen.loading.sources.table import InputTable


def with_intervals(roles: Roles, given: Sequence[str], table: InputTable) -> Roles:
    """Each text is [NAME=]LOW,HIGH. A model is known by its name, or by the column of its prediction."""
    models = {model.name: model for model in roles.models}
    if len(given) == 2 and not any("," in text for text in given):  # a pair, from Python or TOML
        given = [",".join(given)]
    for text in given:
        name, _, columns = text.rpartition("=")
        ends = [end.strip() for end in columns.split(",")]
        if len(ends) != 2 or not all(ends) or ends[0] == ends[1]:
            raise InputError(
                f"--interval cannot be {named(text)}. Give two columns, as 'LOW,HIGH'.", "interval"
            )
        if not name and len(models) > 1:
            raise InputError(
                f"--interval {named(text)} could belong to any of {listed([*models])}. Write NAME={text}.",
                "interval",
            )
        meant = (m for m in models.values() if not name or name.strip() in (m.name, m.prediction))
        if (model := next(meant, None)) is None:
            raise InputError(f"--interval: {named(name)} is no model. {suggestion(name, models)}", "interval")
        if model.low:
            raise InputError(f"--interval is given twice for the model {named(model.name)}.", "interval")
        low, high = (own_name(end, table) for end in ends)
        models[model.name] = replace(model, low=low, high=high)
    return replace(roles, models=tuple(models.values()))
