"""A part's rows become one line of numbers for each list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.tallies.rows import Floats
from reportgen.tasks.ranking.measure.formulas import (
    Placed,
    first_places,
    hit_rate_at,
    list_metrics,
    ndcg_at,
    runs,
)
from reportgen.tasks.ranking.measure.sums import gaps, role_of
from reportgen.tasks.ranking.read.census import Census, judgments, with_items
from reportgen.tasks.ranking.read.rankers import Ranker
from reportgen.tasks.ranking.read.rows import pair_key

_PAIR = ["list", "item"]


@dataclass(frozen=True)
class Scored:
    lists: pl.DataFrame
    """Each one's `list` and `name`, and whether it `has_relevant` items and `has_results`."""
    numbers: dict[str, Floats]
    """By role. The lists run along the first axis."""


def score_lists(rankers: Sequence[Ranker], census: Census, criterion: str, part: pl.DataFrame) -> Scored:
    """`criterion` is the metric on which models are compared."""
    names = part.select("list", "name").unique("list").sort("list").cast({"name": pl.String})
    rows = with_items(part).with_columns(list=names["list"].search_sorted(part["list"]).cast(pl.Int64))
    lists = _Lists(names.height, judgments(rows), census)
    numbers: dict[str, Floats] = {}
    has_results, reference = np.zeros(lists.size, bool), None
    popular = {"popular_curve": lists.curve(lists.popular(rows))} if census.popularity is not None else {}
    for ranker in rankers:
        results = _results(ranker, rows).join(lists.truth, _PAIR, "left")
        own = lists.numbers(results) | popular
        leading = results.filter(pl.col("above") < census.task.top)
        if reference is None:
            reference = leading
        else:
            own["at_worst"] = -lists.lead_at_best(reference, leading, criterion)
            own["at_best"] = lists.lead_at_best(leading, reference, criterion)
        has_results |= own["empty"] == 0
        numbers |= {role_of(name, ranker.name): values for name, values in own.items()}
    return Scored(
        names.with_columns(has_relevant=lists.count(lists.relevant) > 0, has_results=has_results), numbers
    )


def _results(ranker: Ranker, rows: pl.DataFrame) -> pl.DataFrame:
    """Each item once, at its best place, and how many `times` it was returned."""
    score = -pl.col(ranker.score) if ranker.lowest_first else pl.col(ranker.score)
    own = ranker.rows(rows).select(*_PAIR, score=score)
    if own.select(pair_key().n_unique()).item() == own.height:  # quicker than grouping
        results = _in_order(own.with_columns(times=1))
    else:
        results = _in_order(own.group_by(_PAIR).agg(pl.col("score").max(), times=pl.len()))
    if ranker.first_rank is None:
        return results
    # A rank that no row has was taken by something else.
    skipped = (-pl.col("score") - ranker.first_rank - pl.col("above")).clip(0, 1e9).cum_max().over("list")
    return results.with_columns(pl.col("above") + skipped.cast(pl.Int64))


def _in_order(results: pl.DataFrame) -> pl.DataFrame:
    """With the number `above` each one, and that of those `tied` with it, by their `score`."""
    results = results.sort("list", "score", descending=[False, True])
    lists = results["list"].to_numpy()
    start, tied = runs(lists, results["score"].to_numpy())
    return results.with_columns(above=start - runs(lists)[0], tied=tied)


@dataclass(frozen=True)
class _Lists:
    """They are numbered from 0."""

    size: int
    truth: pl.DataFrame
    census: Census

    @cached_property
    def relevant(self) -> pl.DataFrame:
        return self.truth.filter(pl.col("relevance") > 0)

    @cached_property
    def ideal(self) -> Placed:
        return self._ideal(self.relevant)

    def _ideal(self, relevant: pl.DataFrame) -> Placed:
        return Placed.ideal(self.size, relevant["list"].to_numpy(), relevant["relevance"].to_numpy())

    def _placed(self, results: pl.DataFrame) -> Placed:
        hits = results.filter(pl.col("relevance") > 0, pl.col("above") < self.census.task.depths[-1])
        lists, above, tied = (hits[name].cast(pl.Int64).to_numpy() for name in ("list", "above", "tied"))
        return Placed.of(self.size, lists, above, tied, hits["relevance"].to_numpy())

    def count(self, rows: pl.DataFrame) -> Floats:
        return np.bincount(rows["list"].to_numpy(), minlength=self.size).astype(np.float64)

    def curve(self, placed: Placed) -> Floats:
        return ndcg_at(placed, self.ideal, self.census.task.depths)

    def numbers(self, results: pl.DataFrame) -> dict[str, Floats]:
        top, lengths = self.census.task.top, self.count(results)
        within = [depth for depth in self.census.task.depths if depth <= top]
        placed, shuffled = self._placed(results), self._shuffled(results, lengths)

        def described(own: Placed) -> dict[str, Floats]:
            return list_metrics(own, self.ideal, top) | {
                "curve": self.curve(own),
                "hits": hit_rate_at(own, within),
            }

        leading = results.filter(pl.col("above") < top)
        return {
            **described(placed),
            **{f"random_{name}": values for name, values in described(shuffled).items()},
            "first_place": first_places(placed, top),
            "unjudged": self._share_of_top(leading, pl.col("relevance").is_null()),
            "tied": self._share_of_top(leading, pl.col("tied") > 1),
            "empty": (lengths == 0).astype(np.float64),
            "repeating": self.count(results.filter(pl.col("times") > 1)).clip(0, 1),
        }

    def _share_of_top(self, leading: pl.DataFrame, chosen: pl.Expr) -> Floats:
        def places(rows: pl.DataFrame) -> Floats:
            chance = ((self.census.task.top - rows["above"]) / rows["tied"]).clip(0, 1)
            return np.bincount(rows["list"].to_numpy(), chance.to_numpy(), self.size).astype(np.float64)

        return places(leading.filter(chosen)) / np.maximum(places(leading), 1)

    def _shuffled(self, results: pl.DataFrame, lengths: Floats) -> Placed:
        """A random order is one long tie."""
        if self.census.items:
            return self._placed(self.relevant.with_columns(above=0, tied=self.census.items))
        hits = results.filter(pl.col("relevance") > 0)
        return self._placed(hits.with_columns(above=0, tied=lengths[hits["list"].to_numpy()]))

    def popular(self, rows: pl.DataFrame) -> Placed:
        """A list's own truth never counts towards an item's popularity."""
        popularity = self.census.popularity
        assert popularity is not None
        if self.census.task.popular_among == "items":
            return self._popular_of_all(popularity)
        returned = rows.filter(pl.any_horizontal(pl.col(r"^score\d+$").is_not_null())).select(_PAIR).unique()
        results = returned.join(self.relevant, _PAIR, "left").join(popularity, "item", "left")
        elsewhere = pl.col("count").fill_null(0).cast(pl.Int64) - pl.col("relevance").is_not_null()
        return self._placed(_in_order(results.with_columns(score=elsewhere)))

    def _popular_of_all(self, popularity: pl.DataFrame) -> Placed:
        """Each list's relevant items drop by one among all the counts, and the rest stay where they are."""
        own = self.relevant.join(popularity, "item").with_columns(pl.col("count").cast(pl.Int64) - 1)
        level = own.group_by("list", "count").len("level")
        below = level.select("list", pl.col("count") + 1, below="level")
        own = (
            own.join(level, ["list", "count"])
            .join(below, ["list", "count"], "left")
            .filter(pl.col("count") > 0)
        )
        counts = popularity["count"].sort().to_numpy()
        fewer, as_many = (counts.searchsorted(own["count"].to_numpy(), side) for side in ("left", "right"))
        joining, leaving = own["level"].to_numpy(), own["below"].fill_null(0).to_numpy()
        above, tied = len(counts) - as_many - joining, as_many - fewer + joining - leaving
        return self._placed(own.with_columns(above=above, tied=tied))

    def lead_at_best(self, ours: pl.DataFrame, theirs: pl.DataFrame, criterion: str) -> Floats:
        """If each unjudged result that we rank higher were as relevant as the best item of its list."""
        place = pl.col("above") + pl.col("tied") / 2
        best = self.relevant.group_by("list").agg(pl.col("relevance").max())
        granted = (
            ours.filter(pl.col("relevance").is_null())
            .join(theirs.select(*_PAIR, rival=place), _PAIR, "left")
            .filter(place < pl.col("rival").fill_null(np.inf))
            .select(_PAIR)
            .join(best, "list")
        )
        relevant = pl.concat([self.relevant, granted])
        ideal, top = self._ideal(relevant), self.census.task.top
        first, second = (
            list_metrics(self._placed(own.drop("relevance").join(relevant, _PAIR)), ideal, top)[criterion]
            for own in (ours, theirs)
        )
        return gaps(first, second)
