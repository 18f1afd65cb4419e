"""Options for a regression's time, baseline, prediction intervals and costs."""

from dataclasses import dataclass

from reportgen.options.declaration import option


@dataclass(frozen=True, kw_only=True)
class ForecastingOptions:
    """Check a forecast

    reportgen evaluate sales.csv --time day --series shop --lag 7
    """

    time: str | None = option(
        None, "When each row happened, or Year,Month. The baseline is then the best simple rule.", "COL"
    )
    series: str | None = option(None, "Which series a row belongs to, such as shop or shop,item.", "COL")
    cutoff: str | None = option(
        None, "When each forecast was made. Inferred from a column of that name.", "COL"
    )
    lag: int | None = option(
        None, "How many steps old the newest known value was. 1 if not given.", "N", gt=0, le=1_000_000
    )
    baseline: str | None = option(None, "A regression's no-model prediction, in place of the mean.", "COL")
    interval: tuple[str, ...] = option((), "The columns of a prediction interval.", "[NAME=]LOW,HIGH")
    level: float | None = option(
        None, "The share of the truths that the interval promises to hold.", "P", gt=0, lt=1
    )
    cost_over: float | None = option(
        None, "A regression's cost for each unit too high.", "COST", gt=0, lt=1e15
    )
    cost_under: float | None = option(
        None, "A regression's cost for each unit too low.", "COST", gt=0, lt=1e15
    )
