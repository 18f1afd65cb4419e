"""Which rows are which model's results, and which way its numbers run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading.shaping.sides import check_number
from reportgen.options import Options
from reportgen.tasks.ranking.read.columns import Columns, meaning_of
from reportgen.tasks.ranking.read.rows import Parts, pair_key

_CLEAR = 2.0
"""Standard errors."""


@dataclass(frozen=True)
class Ranker:
    name: str
    score: str
    """Its column in the parts."""
    side: str | None = None
    """What marks its rows, where the models stand one under another."""
    lowest_first: bool = False
    first_rank: int | None = None
    """Where its numbers are places in the list, the top one."""

    def rows(self, part: pl.DataFrame) -> pl.DataFrame:
        own = part if self.side is None else part.filter(pl.col("side") == self.side)
        return own.drop_nulls(self.score)


def stacked_sides(parts: Parts, columns: Columns, options: Options, *, are_runs: bool) -> list[str]:
    """In the order of their first rows. Without --models-by, only if they plainly answer the same lists."""
    sides = (
        pl.concat(own.cast({"side": pl.String}) for own in parts.map(partial(_sides, bool(columns.items))))
        .group_by("side")
        .agg(pl.col("row").min(), pl.col("rows", "lists", "shared_lists", "shared_items").sum())
        .sort("row", "side")
    )
    by = options.models_by or columns.models_by or "file"
    share_lists = 2 * sides["shared_lists"] >= sides["lists"]
    if not options.models_by:
        # A column such as model may as well describe the items, or name what served each list.
        are_alike = sides["shared_items"].sum() > 0 if columns.items else sides["rows"].n_unique() == 1
        if not (share_lists.any() and (are_runs or are_alike)):
            return []
    check_number(sides["side"].to_list(), by)
    if "" in sides["side"]:
        raise InputError(f"Some results have no {named(by)}, so they belong to no model.", "models_by")
    if sides.height > 1 and not sides["shared_lists"].sum():
        raise InputError(
            f"The models of --models-by {by} have no list in common. For a column, use --slice.", "models_by"
        )
    if sides.height > 1 and not columns.items:
        raise InputError(
            f"The rows hold several models, told apart by {named(by)}. Name the column of items with --id.",
            "id",
        )
    return sides["side"].to_list()


def _sides(has_items: bool, part: pl.DataFrame) -> pl.DataFrame:
    rows = part.drop_nulls("score0")
    lists = rows.group_by("list", "side").agg(pl.col("row").min(), rows=pl.len())
    lists = lists.with_columns(is_shared=pl.col("list").is_duplicated())
    in_shared = rows.join(lists.filter("is_shared"), "list", "semi")
    items = in_shared.select("side", pair=pair_key() if has_items else 0).unique()
    items = items.filter(pl.col("pair").is_duplicated())
    return (
        lists.group_by("side")
        .agg(
            pl.col("row").min(), pl.col("rows").sum(), lists=pl.len(), shared_lists=pl.col("is_shared").sum()
        )
        .with_columns(shared_items=pl.col("side").is_in(items["side"].unique().implode()))
    )


def rankers_of(
    parts: Parts, models: Mapping[str, str], sides: Sequence[str], options: Options
) -> list[Ranker]:
    """`models` gives each one's column as the user knows it."""
    columns = list(models.values()) * max(len(sides), 1)
    plain = [Ranker(side, "score0", side) for side in sides]
    plain = plain or [Ranker(name, f"score{at}") for at, name in enumerate(models)]
    return [_directed(ranker, column, parts, options) for ranker, column in zip(plain, columns, strict=True)]


def _directed(ranker: Ranker, column: str, parts: Parts, options: Options) -> Ranker:
    """As --better says, or else the column's name. Failing both, 1, 2, 3 ... may be ranks or points."""
    meaning = meaning_of(column)
    if options.better == "higher" or (meaning == "score" and not options.better):
        return ranker
    if meaning == "distance":
        return replace(ranker, lowest_first=True)
    seen = pl.concat(parts.map(partial(_numbering, ranker)))
    if meaning is None and not options.better:
        leans_low = seen["lean"].sum() < -_CLEAR * math.sqrt(seen["variance"].sum())
        if not (seen["counts_up"].all() and leans_low):
            return ranker
    lowest = min(seen["lowest"].drop_nulls(), default=1)
    if meaning == "rank" and lowest < 0 and not options.better:
        raise InputError(
            f"The ranks in {named(column)} go down to {lowest:g}. If that stands for a result that was not "
            "returned, add it with --missing. If these are scores, add --better higher.",
            "missing",
            "better",
        )
    are_places = meaning == "rank" and seen["is_whole"].all() and lowest in (0, 1)
    return replace(ranker, lowest_first=True, first_rank=int(lowest) if are_places else None)


def _numbering(ranker: Ranker, part: pl.DataFrame) -> pl.DataFrame:
    """One line: whether each list counts up from its start, and how far up its relevant items are."""
    number, rows = pl.col(ranker.score), ranker.rows(part)
    summary = rows.select(lowest=number.min(), is_whole=(number == number.floor()).all())
    if not summary["is_whole"].item():
        return summary.with_columns(counts_up=False, lean=0.0, variance=0.0)
    is_relevant = pl.col("relevance").fill_null(0) > 0
    if "item" in part.columns:
        relevant = part.filter(is_relevant).select(pair_key()).to_series()
        is_relevant = pair_key().is_in(relevant.implode())
    hit = pl.col("hit")
    lists = (
        rows.with_columns(hit=is_relevant.cast(pl.Float64))
        .group_by("list")
        .agg(
            counts_up=number.min().is_in([0.0, 1.0])
            & (number.n_unique() == pl.len())
            & (number.max() <= pl.len()),
            lean=(hit * number).sum() - hit.sum() * number.mean(),
            variance=hit.var() * number.var() * (pl.len() - 1),
        )
    )
    return summary.hstack(lists.select(pl.col("counts_up").all(), pl.col("lean", "variance").sum()))
