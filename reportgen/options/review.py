"""Options that add what a validator asks for."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option

Appendix = Literal["credit", "clinical"]


@dataclass(frozen=True, kw_only=True)
class ReviewOptions:
    """Validate a model: what a reviewer asks for

    reportgen evaluate scores.csv --protected sex --appendix credit
    """

    protected: tuple[str, ...] = option(
        (), "A slice column, such as sex, whose groups are also set against a reference group.", "COL"
    )
    reference_group: dict[str, str] = option(
        {}, "A protected column's reference group. The largest if not given.", "COL=VALUE"
    )
    appendix: tuple[Appendix, ...] = option(
        (), "Further pages and metrics for a binary model: credit or clinical.", "NAME"
    )
    about: dict[str, str] = option(
        {}, "A line of the model's record, such as owner, version, intended_use or limits.", "KEY=TEXT"
    )
