"""Options that say where reports go and when a run fails."""

import datetime
from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option


@dataclass(frozen=True, kw_only=True)
class NightlyOptions:
    """Watch a model nightly (in a config only)

    reportgen init scores.csv && reportgen run && reportgen schedule
    """

    keep_days: int | None = option(
        None, "Delete dated documents this many days old. The history's numbers are always kept.", "N", gt=0
    )
    baseline_since: datetime.date | None = option(
        None,
        "Judge only against rows from this date on, which accepts a decline or a change as the new normal.",
        "DATE",
    )
    truth_after: int | None = option(
        None,
        "The truth is complete after this many days: judge that date, and watch tonight's rows.",
        "N",
        gt=0,
        le=3650,
    )
    window: int | None = option(None, "Judge the files of this many dates together.", "N", gt=0, le=366)
    deliver: tuple[str, ...] = option(
        (), "An Apprise address to send the report to. ${NAME} is read from the environment.", "URL"
    )
    deliver_when: Literal["always", "trouble"] = option(
        "always", "Trouble is a failed evaluation or gate, a critical finding, or a change from earlier runs."
    )


@dataclass(frozen=True, kw_only=True)
class OperatingOptions(NightlyOptions):
    """Run it in a pipeline

    reportgen evaluate scores.csv --out build --gate 'recall>=0.8'
    """

    name: str | None = option(None, "The evaluation's name. The file's stem if not given.", "NAME")
    out: str | None = option(None, "The folder to write into.", "FOLDER")
    as_of: datetime.date | None = option(None, "The report's date. Today if not given.", "DATE")
    gate: tuple[str, ...] = option(
        (), "A rule such as 'recall>=0.8' or 'no weak_slice'; exit 3 if it fails.", "RULE"
    )
