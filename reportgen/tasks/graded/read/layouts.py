"""How each tool logs its answers. A text is a dotted path, in a record or in the document around it.

Checked against Inspect 0.3.298 and promptfoo 0.121.
"""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.loading.sources.paths import value_at
from reportgen.loading.sources.records import JsonObject


@dataclass(frozen=True, kw_only=True)
class Log:
    """Of paths that | separates, the first that holds something counts."""

    tool: str
    needs: tuple[str, ...]
    around: tuple[str, ...] = ()
    """The document's fields that count as each record's own."""
    model: tuple[str, ...]
    """Records that differ in any of these are different models'."""
    variants: tuple[str, ...] = ()
    """These tell models apart only where one would otherwise have answered a question twice."""
    number: str
    """Of the question, within its file."""
    epoch: str = ""
    """Without one, a repeated question gets another number, and only its text shows that it is the same."""
    text: tuple[str, ...]
    task: str = ""
    mark: str
    """Where * stands for any name, the first that holds marks."""
    shortcuts: tuple[str, ...] = ()
    """Where else to look for a name that an option gives."""
    errored: Callable[[JsonObject], bool]
    cancelled: Callable[[JsonObject], bool] = lambda record: False
    launch: str = ""
    """Files that share this were started together, and their names are in no lasting order."""
    attempt: str = ""
    """Of files that share this, only the last counts."""
    is_finished: Callable[[JsonObject, int], bool] = lambda about, answers: True

    def completed(self, record: JsonObject, about: JsonObject) -> JsonObject:
        return {key: about.get(key) for key in self.around} | record


def _inspect_finished(about: JsonObject, answers: int) -> bool:
    """A run whose status is error may have gone on to the end."""
    ids, epochs = value_at(about, "eval.dataset.sample_ids"), value_at(about, "eval.config.epochs")
    return about.get("status") == "success" or (isinstance(ids, list) and answers >= len(ids) * (epochs or 1))


def _promptfoo_errored(record: JsonObject) -> bool:
    """Its `error` also holds the reason for a failed assertion."""
    if "failureReason" in record:
        return str(record["failureReason"]) == "2"
    return bool(record.get("error")) and not record.get("gradingResult")


LOGS = (
    Log(
        tool="Inspect",
        needs=("eval.model", "id", "epoch"),
        around=("eval",),
        model=("eval.model",),
        variants=(
            "eval.task",
            "eval.solver",
            "eval.task_args",
            "eval.solver_args",
            "eval.model_generate_config",
        ),
        number="id",
        epoch="epoch",
        text=("input",),
        task="eval.task",
        mark="scores.*.value",
        shortcuts=("scores.*.value", "metadata.*"),
        errored=lambda record: bool(record.get("error")),
        cancelled=lambda record: str(value_at(record, "error.message")).startswith("CancelledError"),
        launch="eval.run_id",
        attempt="eval.task_id",
        is_finished=_inspect_finished,
    ),
    Log(
        tool="promptfoo",
        needs=("provider", "success", "promptIdx|prompt.raw"),
        model=("provider.label|provider.id", "prompt.label|prompt.display|prompt.raw"),
        variants=("promptIdx",),
        number="testIdx",
        text=("testCase.vars|vars", "testCase.description|description"),
        mark="success",
        shortcuts=("namedScores.*", "testCase.vars.*", "vars.*", "testCase.metadata.*", "metadata.*"),
        errored=_promptfoo_errored,
    ),
)
