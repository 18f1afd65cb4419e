"""Options for rows that are the results in lists."""

from dataclasses import dataclass

from reportgen.options.declaration import option

USUAL_TOP = 10


@dataclass(frozen=True, kw_only=True)
class RankingOptions:
    """Evaluate a ranking

    reportgen evaluate old.run new.run --truth-file qrels.txt
    """

    rank_within: tuple[str, ...] = option(
        (), "The column that says which list a row is in, such as a query or a user.", "COL"
    )
    top: int | None = option(
        None, f"How far down a list people look. {USUAL_TOP} if not given.", "K", ge=1, le=10_000
    )
