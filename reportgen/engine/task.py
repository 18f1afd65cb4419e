"""What every stage may ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from reportgen.engine.deciding import decisions, savings, with_savings
from reportgen.engine.groups import Contrasts, against_the_rest
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import Imbalance, MetricDeclaration
from reportgen.engine.population import Population
from reportgen.engine.ranking import Ranking
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.records.measures import BurdenKind, Metric
from reportgen.records.thresholds import ThresholdChoice
from reportgen.records.truth import Truth
from reportgen.registry import TaskName
from reportgen.result import ModelResult, Result
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.parts import Part
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import ECE_EDGES, Scales
from reportgen.tallies.sums import Extremes

Reads = Literal["marks", "numbers", "two_classes", "classes", "label_sets", "lists"]
"""What the truth is. Marks come without one, and so without a baseline."""


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[TaskName]
    reads: ClassVar[Reads]
    implied_by: ClassVar[tuple[str, ...]] = ()
    """The options that ask for this task without --task."""
    binary_options: ClassVar[tuple[str, ...]] = ()
    """The options for binary models that it takes too."""
    parts: ClassVar[tuple[Part[Any], ...]]
    metrics: ClassVar[tuple[MetricDeclaration[Any], ...]]
    """In the order they are reported."""
    skill_metrics: ClassVar[tuple[str, ...]]
    """The first of these that a model has says how good it is."""
    second_opinion: ClassVar[str | None] = None
    """A group can look weak on the skill metric merely for what its truths are. It must be so on this too."""
    watched: ClassVar[tuple[str, ...]] = ()
    """The metrics on which a night is judged, beside the skill metric."""
    guards_classes: ClassVar[bool] = False
    """Whether a challenger that finds clearly less of some class has paid for its win."""
    by_group: ClassVar[tuple[MetricDeclaration[Any], ...]] = ()
    """What is owed equally to all groups of people. If empty, the skill metric."""
    example_gate: ClassVar[str]

    @property
    def has_truth(self) -> bool:
        return self.reads != "marks"

    @property
    def has_classes(self) -> bool:
        return self.reads in ("two_classes", "classes")

    @property
    def has_positive(self) -> bool:
        """Whether a model looks for one class of two."""
        return self.reads == "two_classes"

    @property
    def declared(self) -> dict[str, MetricDeclaration[Any]]:
        return {metric.name: metric for metric in self.metrics}

    @property
    def ignores(self) -> tuple[str, ...]:
        """The options that mean nothing for it, and are not refused."""
        return (
            ()
            if self.has_classes
            else ("priority", "rare_share", "class_names", "map_prediction", "score_kind")
        )

    @property
    def of_threshold(self) -> set[str]:
        """The metrics that depend on one."""
        return {m.name for m in (*self.metrics, *self.by_group) if m.takes in ("matrix", "spending")}

    @property
    def compared(self) -> list[str]:
        places = {metric.name: metric.compared.place for metric in self.metrics if metric.compared}
        return sorted(places, key=places.__getitem__)

    @property
    def compared_losses(self) -> list[str]:
        return [metric.compared.loss for metric in self.metrics if metric.compared and metric.compared.loss]

    def prepared(self, population: Population, options: Options) -> Population:
        """Before anything is tallied. A task whose losses depend on options puts itself in its place here."""
        return population

    def score_columns(self, plan: Plan, model: ModelPlan) -> int:
        """How many numbers the model gives for each row."""
        return 1

    @abstractmethod
    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        """The columns whose distribution is kept, a line each."""

    @abstractmethod
    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        """For each of the ranked values, whether its row counts as a positive."""

    def influences(self, ranking: Ranking) -> tuple[Floats, Floats]:
        """How a negative, or a positive, at each score moves one class's part in the skill metric."""
        return ranking.influences()

    def landmarks(self, model: ModelPlan, extremes: Extremes) -> Floats:
        """The ranked values at which counts must be exact, however coarse the bins."""
        return ECE_EDGES

    def predicted(self, model: ModelPlan, output: Output) -> Indexes | None:
        """Each row's predicted class."""
        return None

    @abstractmethod
    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        """The numbers of each row whose means and spreads are kept."""

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        """How badly the model did on each row. Only the order counts.

        By default it is the loss on which the skill metric is compared or, if that names none, the first.
        """
        skill = self.declared[self.skill_metrics[0]]
        losses = self.losses(model, batch, output, Scales(()))
        loss = losses[(skill.compared and skill.compared.loss) or next(iter(losses))]
        return loss if skill.better == "lower" else -loss

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        """The rows that may be listed among the worst, by their kind of mistake."""
        return {"worst": np.ones(len(batch.truth), bool)}

    def claims(self, model: ModelPlan, output: Output) -> Floats | None:
        """What the model said of each row, as one number. Rows that are alike in it should fail alike."""
        return None

    def burden(self, measured: Measured) -> tuple[BurdenKind, float] | None:
        """The total harm done on some rows, if it has one."""
        return None

    @abstractmethod
    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth: ...

    def imbalance(self, truth: Truth) -> Imbalance | None:
        """Which metrics the mix of classes flatters."""
        return None

    def skill_score(self, skill_metric: str, metrics: Container[str] = ()) -> str:
        """The metric that sets the skill metric on a scale from its baseline up to a perfect 1."""
        return skill_metric

    def beats_baseline(self, measured: Measured, metrics: dict[str, Metric]) -> bool:
        """Whether the model is clearly better than having none."""
        skill = metrics[self.skill_score(measured.skill_metric, metrics)]
        return skill.low is not None and skill.baseline is not None and skill.low > skill.baseline + 1e-9

    @abstractmethod
    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        """At most four metrics for page 1."""

    @abstractmethod
    def details(self, measured: Measured) -> dict[str, Any]:
        """The task's own fields of a ModelResult."""

    def joint_details(self, group: MeasuredGroup) -> dict[str, Any]:
        """The task's own fields of the Result, which come from all the models together."""
        return {}

    def decide(self, population: Population, today: Result, options: Options) -> Result:
        """With the decision on each challenger, and each model's saving.

        A model that should run at another threshold gets that in `advised`, and is then measured there.
        """
        decided = today.model_copy(update={"decisions": decisions(population, options.decide_on, options)})
        return with_savings(decided, savings(population))

    def projected(self, model: ModelResult, measured: Measured) -> ModelResult:
        """The model in production, with any numbers that only that has."""
        return model

    def on_sample(self, choices: list[ThresholdChoice], sample: Measured) -> list[ThresholdChoice]:
        """Choices that were made in production, with the counts of the rows as they are."""
        return choices

    def error_bounds(self, measured: Measured) -> dict[str, float]:
        """By metric, the most that binning can have moved it."""
        return {}

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        """Each slice of one column against the others."""
        return against_the_rest(slices, [slices[0].skill_metric, *filter(None, [self.second_opinion])])

    def explained_skills(self, groups: list[Measured]) -> list[float | None]:
        """For each group, how bad its skill metric would be for a model that is as sound as in the others."""
        return [None] * len(groups)

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        """The skill score that is left when each slice is measured by itself."""
        return None

    @abstractmethod
    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        """Each class's share or, under None, the mean truth less the scales' centre."""

    @abstractmethod
    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        """The same for what the model says."""
