"""What a Result holds about a regression model beyond its metrics."""

from reportgen.result.measures import Amount, Record


class Histogram(Record):
    """Equal bins over the bulk of the values; far outliers are counted in `below` and `above`."""

    edges: list[float]
    amounts: list[Amount]
    below: Amount
    above: Amount


class Density(Record):
    x_edges: list[float]
    y_edges: list[float]
    cells: list[tuple[int, int, Amount]]
    """(x bin, y bin, amount), for the cells that are not empty."""
    outside: Amount


class Residuals(Record):
    """A residual is truth minus prediction."""

    histogram: Histogram
    predicted_by_actual: Density
    """x is the truth and y the prediction, on the same edges."""
    residual_by_predicted: Density
    too_high: float
    """The share of predictions above the truth."""
    too_low: float
    within_90: float
    """Nine in ten absolute errors are at most this."""
