"""Every option, declared once. Flags, TOML keys, keywords and their docs all derive from these fields.

This package imports only the standard library until something is validated, so that --help is quick.
"""

import inspect
from dataclasses import Field, dataclass, fields
from typing import Any, NamedTuple

from reportgen.options.features import FeatureOptions
from reportgen.options.forecasting import ForecastingOptions
from reportgen.options.grading import GradingOptions
from reportgen.options.judging import JudgingOptions
from reportgen.options.models import KINDS, Kind, ModelOptions
from reportgen.options.operating import NightlyOptions, OperatingOptions
from reportgen.options.ranking import RankingOptions
from reportgen.options.reading import ReadingOptions
from reportgen.options.review import ReviewOptions
from reportgen.options.sampling import SamplingOptions
from reportgen.options.showing import ShowingOptions


@dataclass(frozen=True, kw_only=True)
class Options(
    OperatingOptions,
    ShowingOptions,
    JudgingOptions,
    FeatureOptions,
    ForecastingOptions,
    SamplingOptions,
    GradingOptions,
    RankingOptions,
    ReadingOptions,
):
    """All that the user says about one evaluation, apart from the data itself."""

    written: tuple[str, ...] = ()
    """No option, but the order in which those of KINDS were given. A flag is listed each time it is."""

    @property
    def outputs(self) -> list[tuple[Kind, str]]:
        """The values of the options that name a model's columns, in the order in which they were written."""
        placed = []
        for kind in KINDS:
            places = [at for at, name in enumerate(self.written) if name == kind] or [len(self.written)]
            for number, text in enumerate(getattr(self, kind)):
                placed.append((places[min(number, len(places) - 1)], kind, text))
        return [(kind, text) for _, kind, text in sorted(placed, key=lambda output: output[0])]

    @property
    def sliced(self) -> tuple[str, ...]:
        """A protected column is a slice column too."""
        return *self.slice, *self.protected


def every_option() -> dict[str, Field[Any]]:
    return {field.name: field for field in fields(Options) if field.metadata}


class OptionGroup(NamedTuple):
    """A class of options. Its docstring names the user's job and gives an example."""

    title: str
    example: str
    options: list[Field[Any]]
    in_config_only: bool


def option_groups() -> list[OptionGroup]:
    """Every option, in the order of --help and the manual."""
    classes = (
        *(ModelOptions, JudgingOptions, NightlyOptions, SamplingOptions, FeatureOptions, ReviewOptions),
        *(GradingOptions, RankingOptions, ForecastingOptions),
        *(ReadingOptions, ShowingOptions, OperatingOptions),
    )
    found = []
    for kind in classes:
        title, example = inspect.cleandoc(kind.__doc__ or "").split("\n\n")
        own = [field for field in fields(Options) if field.name in inspect.get_annotations(kind)]
        found.append(OptionGroup(title, example, own, in_config_only=kind is NightlyOptions))
    return found
