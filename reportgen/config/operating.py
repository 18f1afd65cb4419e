"""Options that say where reports go and when a run fails."""

import datetime
from dataclasses import dataclass

from reportgen.config.declaration import option


@dataclass(frozen=True, kw_only=True)
class OperatingOptions:
    """Running"""

    name: str | None = option(None, "The evaluation's name. The file's stem if not given.", "NAME")
    out: str | None = option(None, "The folder to write into.", "FOLDER")
    as_of: datetime.date | None = option(None, "The report's date. Today if not given.", "DATE")
    gate: tuple[str, ...] = option((), "A rule such as 'recall>=0.8'; exit 3 if it fails.", "RULE")
