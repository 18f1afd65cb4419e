"""A Result's conveniences that need the showing side or Polars. The Result imports this only when asked."""

from html import escape

import polars as pl

from reportgen import document
from reportgen.result import Result

_FIT_FRAME = "this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'"


def verdict_of(result: Result) -> str:
    return document.summary(result).verdict


def first_page_html(result: Result) -> str:
    """In a frame of its own, so that its styles and the notebook's stay apart."""
    page, title = escape(document.first_page_html(result)), escape(result.name)
    style = "width: 100%; height: 60em; border: 0"
    return f'<iframe title="{title}" srcdoc="{page}" style="{style}" onload="{_FIT_FRAME}"></iframe>'


def metrics_frame(result: Result) -> pl.DataFrame:
    numbers = dict.fromkeys(("value", "low", "high", "baseline"), pl.Float64)
    rows = [
        (model.name, name, *(getattr(metric, field) for field in numbers))
        for model in result.models
        for name, metric in model.metrics.items()
    ]
    return pl.DataFrame(rows, schema={"model": pl.String, "metric": pl.String, **numbers}, orient="row")
