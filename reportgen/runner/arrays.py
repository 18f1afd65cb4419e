"""Arrays given in place of column names become columns of the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from reportgen.engine.features import usual_task
from reportgen.errors import InputError
from reportgen.loading.sources.frames import pandas_columns
from reportgen.options import every_option
from reportgen.options.declaration import names_columns
from reportgen.options.models import KINDS


def with_arrays(data: Any, values: Mapping[str, Any], classes: Any) -> tuple[Any, dict[str, Any]]:
    """The data with those columns added, and the options with their names."""
    options, added = dict(values), dict[str, Any]()
    for name in (name for name, field in every_option().items() if names_columns(field)):
        value = options.get(name)
        if isinstance(value, Mapping):
            options[name] = [_named(name, str(key), each, classes, added) for key, each in value.items()]
        elif _is_array(value, alone=data is None):
            options[name] = _named(name, None, value, classes, added)
    matrices = [name for name in added if name.startswith("probabilities")]
    if classes is not None and not matrices:
        raise InputError("classes names the columns of an array of probabilities, and none was given.")
    if not added:
        if data is None:
            raise InputError("Give the data, or arrays, as in evaluate(truth=y, score=p).")
        return data, options
    if matrices and len({name.rpartition(": ")[2] for name in matrices}) == 2:
        options["task"] = options.get("task") or usual_task("two_classes").name
    own = _columns_of(data)
    for name in added.keys() & own.keys():
        raise InputError(f"The data has a column {name!r} already. Name that column, or leave it out.")
    return own | added, options


def _is_array(value: Any, *, alone: bool) -> bool:
    """Beside other data, a list holds the names of columns."""
    return bool(getattr(value, "shape", ())) or (alone and isinstance(value, list | tuple | range))


def _named(option: str, key: str | None, value: Any, classes: Any, added: dict[str, Any]) -> str:
    """Add the values to `added`, and return what the option must say to find them."""
    is_model = option in KINDS
    column: str = value
    if not isinstance(value, str):
        own_name = getattr(value, "name", None)
        fits = not is_model and isinstance(own_name, str) and own_name and own_name not in added
        column = f"{option} of {key}" if key and is_model else key or (str(own_name) if fits else option)
        if option == "probabilities":
            added |= {f"{column}: {label}": line for label, line in _by_class(value, classes).items()}
            column += ": {class}"
        else:
            added[column] = value
    return f"{key}={column}" if key and is_model else column


def _by_class(probabilities: Any, classes: Any) -> dict[Any, Any]:
    matrix = probabilities if np.ma.isMaskedArray(probabilities) else np.asarray(probabilities)
    if matrix.ndim != 2 or matrix.shape[1] < 2:
        raise InputError(
            f"probabilities has the shape {matrix.shape}, not a column per class. One column is a score."
        )
    labels = list(getattr(probabilities, "columns", range(matrix.shape[1])) if classes is None else classes)
    if len(set(labels)) != matrix.shape[1] or len(labels) != matrix.shape[1]:
        raise InputError(f"probabilities has {matrix.shape[1]} columns, so classes must name as many.")
    if hasattr(probabilities, "iloc"):  # its index is checked against the other columns'
        return {label: probabilities.iloc[:, place] for place, label in enumerate(labels)}
    return dict(zip(labels, matrix.T, strict=True))


def _columns_of(data: Any) -> dict[Any, Any]:
    if isinstance(data, pl.DataFrame):
        return data.to_dict()
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return dict(pandas_columns(data))
    if data is None or hasattr(data, "items"):
        return {} if data is None else dict(data.items())
    raise InputError("Arrays can be added only to a pandas or Polars frame, or a dict. Name columns instead.")
