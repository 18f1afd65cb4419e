"""How the documents of a Result look, kept in it so that they can be rendered again from it alone."""

from reportgen.config import Options
from reportgen.result.measures import Record


class Presentation(Record):
    language: str = "en"
    title: str | None = None
    unit: str | None = None
    class_names: dict[str, str] = {}
    """Keyed by the labels in `Result.classes`."""


def presentation(options: Options, class_names: dict[str, str]) -> Presentation:
    return Presentation(
        language=options.language, title=options.title, unit=options.unit, class_names=class_names
    )
