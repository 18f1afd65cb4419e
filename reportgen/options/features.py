"""Options that find where a model fails: among its inputs, and row by row."""

from dataclasses import dataclass

from reportgen.options.declaration import option


@dataclass(frozen=True, kw_only=True)
class FeatureOptions:
    """Validate a model: where it fails

    reportgen evaluate scores.csv --features '*' --mistakes 20
    """

    features: tuple[str, ...] = option(
        (),
        "Inputs to search for weak segments and to watch between nights, by name or as 'x_*'. "
        "'*' is every column with no other part.",
        "PATTERN",
    )
    mistakes: int | None = option(
        None, "Write the N worst rows of each kind to mistakes.csv.", "N", ge=1, le=100_000
    )
