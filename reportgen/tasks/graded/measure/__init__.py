"""The graded task: what is tallied and measured, and what leads the report."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.engine.features import Analysis
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import Imbalance, MetricDeclaration
from reportgen.engine.rules.rule import Judgement, Passed, model_rule
from reportgen.engine.task import Task
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.records.measures import Direction, Metric
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.parts import loss_moments, ranked_bins
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output
from reportgen.tallies.scales import Scales
from reportgen.tasks.graded.measure.marks import describe_grades
from reportgen.tasks.graded.measure.metrics import marks_of, mean_grade, paired_marks
from reportgen.tasks.graded.record import FailedAnswers, MarkKind


@dataclass(frozen=True)
class Graded(Task):
    name = "graded"
    reads = "marks"
    implied_by = ("grade",)
    parts = (ranked_bins, loss_moments, paired_marks)
    metrics = (mean_grade,)
    skill_metrics = ("mean_grade",)
    example_gate = "mean_grade>=0.8"

    better: Direction = "higher"
    pass_fail: bool = False
    """Whether every mark is 0 or 1."""
    grade_name: str | None = None
    currency: str | None = None

    @property
    def declared(self) -> dict[str, MetricDeclaration[Any]]:
        mean = replace(mean_grade, better=self.better)
        return {mean.name: replace(mean, unit="percent", bounds=(0, 1)) if self.pass_fail else mean}

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        return score[np.newaxis]

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        return np.zeros((1, len(score)), bool)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        assert output.score is not None
        return {"mark": output.score}

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        return Truth(effective_rows=marks_of(measured).moments.effective_rows)

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        return ["mean_grade"]

    def details(self, measured: Measured) -> dict[str, Any]:
        return {}

    def joint_details(self, group: MeasuredGroup) -> dict[str, Any]:
        one_means: MarkKind = "right" if self.better == "higher" else "flagged"
        grades = describe_grades(group, one_means if self.pass_fail else "number", self.better)
        return {"grades": grades.model_copy(update={"name": self.grade_name, "currency": self.currency})}

    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        """The reference's mean mark stands for how hard the questions are."""
        mean = mean_grade.estimate(marks_of(measured))
        assert isinstance(mean, Estimate)
        return {None: mean}

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {}


@model_rule
def failed_answers(model: ModelResult, result: Result) -> Judgement:
    """Answers in a tool's log ended in an error, and count as failures. Only a note when under 1% did."""
    if (rows := result.source.failures.get(model.name)) is None:
        return None
    return FailedAnswers(rows=rows, share=min(rows / result.rows, 1)) if rows else Passed()


TASK = Graded()
ANALYSIS = Analysis(rules=(failed_answers,))
