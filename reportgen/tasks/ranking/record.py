"""What a Result holds about lists beyond each model's metrics, and the findings about them."""

from typing import Literal

from reportgen.records.findings import Evidence, Share
from reportgen.records.measures import Amount, Difference, Metric, Record, Severity

Among = Literal["results", "items"]
"""What a baseline puts in order: each list's results, or all the items."""


class Matchup(Record):
    """A model against the reference."""

    wins: Amount
    """The lists on which it has the higher NDCG. Weights are scaled to add up to the lists."""
    ties: Amount
    losses: Amount
    at_worst: float
    """The difference that decides, if the unjudged results that the reference ranks higher were relevant."""
    at_best: float
    """The same if those that the model ranks higher were."""


class ModelLists(Record):
    ndcg: list[float]
    """At each of the depths."""
    random_ndcg: list[float]
    hit_rate: list[float]
    """At each of the depths within the top."""
    random_hit_rate: list[float]
    first_place: float | None
    """The mean place of the first relevant result, in the lists that have one in the top."""
    empty: int
    """The lists for which it returned nothing."""
    repeating: int
    """The lists in which it returned an item twice."""
    tied: float
    """The share of its top results that have the same score as another in their list."""
    over_popular: Difference | None = None
    """Its NDCG minus that of the most popular first."""
    matchup: Matchup | None = None


class Popular(Record):
    """The items in the order of how many other lists they are relevant in."""

    metric: Metric
    """Its NDCG within the top."""
    ndcg: list[float]
    """At each of the depths."""
    among: Among


class Lists(Record):
    depths: list[int]
    random_among: Among
    has_items: bool
    """Whether a column says which item each result is."""
    only_relevant: bool
    """Whether the truth calls no item irrelevant, so that an unjudged result is taken to be so."""
    popular: Popular | None = None
    """None unless some item is relevant in several lists."""
    models: dict[str, ModelLists]


class UnjudgedResults(Evidence):
    topic, section, told_per_model = "comparison", "lists", True
    overturns = {"better": "undecided", "worse": "undecided", "equivalent": "undecided"}
    share: Share
    reference_share: Share
    at_worst: float
    at_best: float


class PopularAsGood(Evidence):
    topic, section, undermines = "skill", "lists", "advice"
    value: float
    popular: float
    beaten: bool
    """Whether the most popular first is clearly better."""

    def graded(self) -> Severity:
        return "critical" if self.beaten else "warning"


class ListsEvidence(Evidence):
    topic, told_per_model = "data", True
    lists: int


class EmptyLists(ListsEvidence): ...


class RepeatedItems(ListsEvidence): ...


class TiedScores(Evidence):
    share: Share
