"""Options that say how to read the data."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option
from reportgen.options.models import ModelOptions


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(ModelOptions):
    """Read other files and layouts

    reportgen evaluate old.csv new.csv --models-by file --id id
    """

    score_kind: Literal["probability", "margin", "confidence"] | None = option(
        None,
        "What a score is. Confidence is the probability of the predicted label; margin also covers logits.",
    )
    map_prediction: dict[str, str] = option({}, "What a model's code means in the truth's terms.", "FROM=TO")
    count: str | None = option(None, "The column that says how many rows each row stands for.", "COL")
    weight: str | None = option(None, "The column of sampling weights.", "COL")
    truth_file: str | None = option(None, "A file that holds the truth, joined by --id.", "FILE")
    id: tuple[str, ...] = option(
        (), "A column that identifies a row. It joins the truth file and pairs the models' rows.", "COL"
    )
    models_by: str | None = option(
        None, "The rows hold several models, told apart by this column, or by 'file'.", "COL"
    )
    where: tuple[str, ...] = option((), "Use only the rows that have this value.", "COL=VALUE")
    query: str | None = option(
        None, "The data is a database URL or an SQLite file, and this its query. :date is the date.", "SQL"
    )
    columns: tuple[str, ...] = option((), "The file has no header, and these are its columns.", "A,B,C")
    missing: tuple[str, ...] = option(
        (), "Another spelling of a missing value, in any column or in one.", "[COL=]TEXT"
    )
    encoding: str = option("utf-8", "The encoding of text files, such as cp932 or utf-16.", "NAME")
    sheet: str | None = option(None, "The workbook's sheet. The first visible one if not given.", "NAME")
    decimal: Literal["point", "comma"] | None = option(
        None, "The decimal mark, for files in which 1,234 or 1.234 could be read either way."
    )
    date_order: Literal["dmy", "mdy"] | None = option(
        None, "Day first or month first, for slices by dates such as 01/02/2024."
    )
    class_names: dict[str, str] = option({}, "The report's name for a class code.", "CODE=NAME")
    engine: Literal["local", "spark"] = option("local", "Where the rows are counted.")
