"""What must be known of all the lists before any is scored: how they were judged, and what is popular."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from reportgen.errors import InputError, NoTruthError
from reportgen.tasks.ranking.measure import Ranked
from reportgen.tasks.ranking.read.rankers import Ranker
from reportgen.tasks.ranking.read.rows import Parts

_CHOSEN = 0.05
"""A model that lacks this share of the relevant items chose its results, and was not merely given them."""


@dataclass(frozen=True)
class Census:
    task: Ranked
    popularity: pl.DataFrame | None
    """Each `item` that is relevant anywhere, and in how many lists: its `count`."""
    items: int | None
    """How many there are in all, if the baseline draws from those."""


def judgments(part: pl.DataFrame) -> pl.DataFrame:
    """An item that is judged twice in a list, as one that was shown twice, has the higher relevance."""
    judged = part.select("list", "item", pl.col("relevance").clip(0)).drop_nulls()
    return judged.group_by("list", "item").agg(pl.col("relevance").max())


def with_items(part: pl.DataFrame) -> pl.DataFrame:
    """Without a column for them, each row is an item of its own."""
    return part if "item" in part.columns else part.with_row_index("item")


def take_census(parts: Parts, rankers: Sequence[Ranker], top: int, has_items: bool, file: str) -> Census:
    counted, relevant = zip(*parts.map(partial(_count, rankers)), strict=True)
    models = (
        pl.concat(counted)
        .group_by("model")
        .agg(
            pl.col("longest", "highest").max(),
            pl.col("lowest").min(),
            pl.col("results", "judged", "sought", "found").sum(),
        )
    )
    lowest, highest = (models[end].drop_nulls().to_list() for end in ("lowest", "highest"))
    if not models["results"].sum():
        raise InputError(f"{file} has no usable rows: no result has a score.")
    if not models["judged"].sum():
        raise NoTruthError(
            f"No result in {file} has a truth. Check that the lists and items have the same ids."
        )
    if max(highest) == 0:
        raise InputError(f"Nothing in {file} has a relevance above 0, so no order is better than another.")
    has_unjudged = bool((models["judged"] < models["results"]).any())
    choosers = models.filter(pl.col("found") < (1 - _CHOSEN) * pl.col("sought"))
    if min(lowest) == max(highest) > 0 and not has_unjudged and choosers.is_empty():
        raise InputError(
            f"Every row of {file} is equally relevant, so any order is perfect. Add the other results."
        )
    popularity = pl.concat(relevant).group_by("item").agg(pl.col("count").sum()) if has_items else None
    if popularity is not None and not (popularity["count"] > 1).any():
        popularity = None
    # Shuffling results that all lie within the top would credit the baseline with finding them.
    from_all = has_items and bool((choosers["longest"] <= top).any())
    task = Ranked(
        top=top,
        longest=max(models["longest"]),
        random_among="items" if from_all else "results",
        popular_among=None if popularity is None else "results" if choosers.is_empty() else "items",
        has_items=has_items,
        has_unjudged=has_unjudged,
        only_relevant=min(lowest) > 0,
    )
    return Census(task, popularity, pl.concat(parts.map(_items)).n_unique() if from_all else None)


def _items(part: pl.DataFrame) -> pl.Series:
    return part["item"].unique()


def _count(rankers: Sequence[Ranker], part: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A line for each model, and one for each relevant item."""
    part = with_items(part)
    truth = judgments(part)
    relevant, lines = truth.filter(pl.col("relevance") > 0), []
    for ranker in rankers:
        results = ranker.rows(part).select("list", "item")
        sizes, judged = results["list"].value_counts(), results.join(truth, ["list", "item"])
        counts = {
            "longest": max(sizes["count"].top_k(1), default=0),
            "results": results.height,
            "judged": judged.height,
            "sought": relevant.join(sizes, "list", "semi").height,
            "found": judged.filter(pl.col("relevance") > 0).n_unique(),
        }
        ends = truth.select(lowest=pl.col("relevance").min(), highest=pl.col("relevance").max())
        lines.append(
            ends.with_columns(
                model=pl.lit(ranker.name), **{n: pl.lit(v, pl.Int64) for n, v in counts.items()}
            )
        )
    return pl.concat(lines), relevant["item"].value_counts()
