"""Which dates' files a run judges and watches, and which should have come and have not."""

import datetime
from dataclasses import dataclass, field, replace
from functools import cache

from reportgen.nightly.read import is_there
from reportgen.nightly.record.evidence import MissingData
from reportgen.nightly.run import Past
from reportgen.options.dates import dates_named
from reportgen.options.file import Evaluation
from reportgen.records.source import Period

_DAY = datetime.timedelta(1)


@dataclass(frozen=True)
class NightFiles:
    """Dates are those that fill in `{date}`."""

    judged: list[datetime.date]
    early: bool = False
    """Whether tonight's predictions are there to be watched without their truth."""
    missing: list[MissingData] = field(default_factory=list)


def night_files(evaluation: Evaluation, past: Past) -> NightFiles:
    """Where there is nothing to report on, tonight's files are named: opening them says what is wrong."""
    options, date = evaluation.options, evaluation.date
    if not (options.truth_after or options.window):
        return NightFiles([date])

    @cache
    def has_come(day: datetime.date) -> bool:
        return all(is_there(path, options) for path in evaluation.dated_data.on(day))

    def is_day_off(day: datetime.date) -> bool:
        """A week earlier, too, this weekday had no file while the days around it had."""
        then = day - 7 * _DAY
        around = (any(has_come(then + side * days * _DAY) for days in (1, 2, 3)) for side in (-1, 1))
        return not has_come(then) and all(around)

    last = date - (options.truth_after or 0) * _DAY
    wanted = [last - days * _DAY for days in reversed(range(options.window or 1))]
    judged = [day for day in wanted if has_come(day)]
    began = min([date, *judged, *(run.date for run in past.runs[:1])])
    absent = [day for day in wanted if day >= began and day not in judged and not is_day_off(day)]
    if not options.truth_after and (date in absent or not judged):
        return NightFiles([date])
    lacking = "predictions" if last in absent else "some_dates"
    files = NightFiles(judged, missing=[_missing(evaluation, lacking, absent)] if absent else [])
    if not options.truth_after:
        return files
    unlabelled = [
        d for d in judged if not all(is_there(path, options) for path in evaluation.dated_truth.on(d))
    ]
    files = without_truth(files, unlabelled, evaluation, past)
    if has_come(date) or not files.judged:
        return replace(files, early=True)
    tonight = [] if is_day_off(date) else [_missing(evaluation, "tonight", [date])]
    return replace(files, missing=[*tonight, *files.missing])


def without_truth(
    files: NightFiles, dates: list[datetime.date], evaluation: Evaluation, past: Past
) -> NightFiles:
    """The same, when these dates turn out to have no truth."""
    if not dates:
        return files
    lacking = "truth" if any(run.rows for run in past.runs) else "first_truth"
    judged = [date for date in files.judged if date not in dates]
    return replace(files, judged=judged, missing=[_missing(evaluation, lacking, dates), *files.missing])


def period_of(evaluation: Evaluation, dates: list[datetime.date]) -> Period | None:
    """The dates that the rows of these files cover. None where the paths do not say."""
    named = _named(evaluation, dates)
    return Period(first=named[0], last=named[-1]) if named else None


def _named(evaluation: Evaluation, dates: list[datetime.date]) -> list[datetime.date]:
    return sorted({day for date in dates for day in dates_named(evaluation.dated_data.patterns, date)})


def _missing(evaluation: Evaluation, lacking: str, dates: list[datetime.date]) -> MissingData:
    return MissingData.model_validate({"lacking": lacking, "dates": _named(evaluation, dates)})
