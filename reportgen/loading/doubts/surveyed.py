"""What a check may look at."""

from dataclasses import dataclass

from reportgen.loading.cells.missing import spellings_in
from reportgen.loading.columns.roles import Model, Roles
from reportgen.loading.opening import Input
from reportgen.loading.plan.confidence import score_column
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.joining import shown
from reportgen.loading.survey.totals import Survey
from reportgen.options import Options
from reportgen.records.source import Doubt, DoubtKind
from reportgen.tallies.rows import Rows


@dataclass(frozen=True)
class Surveyed:
    input: Input
    recipe: Recipe
    survey: Survey
    options: Options
    rows: Rows

    @property
    def roles(self) -> Roles:
        return self.recipe.reading.roles

    def labels(self, column: str | None) -> set[str]:
        """The classes that usable rows have in this column."""
        totals = self.survey.labels.get(column or "", {})
        return {self.recipe.plan.labels[self.recipe.indexes[text]] for text, rows in totals.items() if rows}

    @property
    def guessed_scores(self) -> list[tuple[Model, str]]:
        """The columns of scores for one class whose kind no option states, with their models."""
        if self.options.score_kind or not self.recipe.plan.task.has_positive:
            return []
        columns = ((model, score_column(model, self.recipe.reading)) for model in self.roles.models)
        return [(model, name) for model, name in columns if name and name not in self.recipe.confident]

    def has_no_marker(self, column: str) -> bool:
        """--missing COL= says that only its empty cells are missing."""
        return "" in spellings_in(shown(self.roles.original(column)), self.options.missing)

    def doubt(
        self,
        kind: DoubtKind,
        option: str | None,
        column: str,
        model: Model | None = None,
        value: str | None = None,
    ) -> Doubt:
        name = shown(self.roles.original(column))
        return Doubt(kind=kind, option=option, model=model.name if model else None, column=name, value=value)
