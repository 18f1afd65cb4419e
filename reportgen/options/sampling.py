"""Options that say how the rows were gathered."""

from dataclasses import dataclass

from reportgen.options.declaration import option


@dataclass(frozen=True, kw_only=True)
class SamplingOptions:
    """Validate a model: how the rows were gathered

    reportgen evaluate visits.csv --cluster patient --split part
    """

    cluster: str | None = option(
        None, "Rows that share this value are not independent. Inferred; none says that all are.", "COL"
    )
    split: str | None = option(None, "The column that says train, test and so on.", "COL")
    holdout: tuple[str, ...] = option(
        (), "The part of the split that leads. All but train if not given.", "VALUE"
    )

    @property
    def cluster_column(self) -> str | None:
        return None if self.cluster == "none" else self.cluster
