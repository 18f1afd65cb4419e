"""Truth and predictions that number their classes in different ways, where the labels alone show it."""

from collections.abc import Collection, Mapping

from reportgen.engine.features import asked_reads
from reportgen.errors import InputError, listed, named
from reportgen.loading import limits
from reportgen.loading.cells.labels import in_order, key, whole_number
from reportgen.loading.columns.roles import Roles
from reportgen.loading.names import tidy
from reportgen.loading.sources.joining import shown
from reportgen.loading.survey.parsing import Reading
from reportgen.loading.survey.totals import Survey, Totals
from reportgen.options import Options

_TWO_CODES = ({0, 1}, {-1, 1}, {1, 2})


def check_codes(
    used: Mapping[str, Totals], reading: Reading, survey: Survey, options: Options, file: str
) -> None:
    """`used` holds each column's labels that some usable row has."""
    roles = reading.roles
    _check_mapping(reading, survey, file)
    true = set(map(key, used[roles.truth]))
    may_be_binary = asked_reads(options) != "classes" and all(
        len(own) <= 2 for own in survey.classes.values()
    )
    for name in (name for name in roles.predictions if name in used):
        own = set(map(key, used[name]))
        _refuse_names_as_codes(own, options, file)
        if may_be_binary and survey.rows >= limits.TELLING_ROWS:
            _refuse_two_codings(true, own, roles, name, file)
    for classes in survey.classes.values():
        _refuse_names_as_codes(set(map(key, classes)), options, file)


def _refuse_two_codings(true: set[str], own: set[str], roles: Roles, name: str, file: str) -> None:
    ours, theirs = ({n for n in map(whole_number, labels) if n is not None} for labels in (true, own))
    if ours == theirs or len(true) + len(own) != 4 or ours not in _TWO_CODES or theirs not in _TWO_CODES:
        return
    (low, high), (own_low, own_high) = sorted(ours), sorted(theirs)
    remedy = f"such as --map-prediction={own_low}={low} --map-prediction={own_high}={high}"
    if own_low == -1:
        remedy += f" or, for an outlier detector, --map-prediction=-1={high} --map-prediction=1={low}"
    raise InputError(
        f"{file}: the truth {named(shown(roles.truth))} holds {low} and {high}, but the prediction "
        f"{named(roles.original(name))} holds {own_low} and {own_high}. Say what the model's codes mean, "
        f"{remedy}. If there really are three classes, add --task multiclass.",
        "map_prediction",
        "task",
    )


def _refuse_names_as_codes(own: Collection[str], options: Options, file: str) -> None:
    """With 1=0 and 2=1, a predicted 0 is plainly a name, but a predicted 1 could be a name or a code."""
    names = {key(tidy(code)): key(tidy(name)) for code, name in options.class_names.items()}
    either = {name for code, name in names.items() if name in names and name != code and name in own}
    if either and any(name in own and name not in names for name in names.values()):
        raise InputError(
            f"{file}: in --class-names, {listed(in_order(either))} could be a code or a name. To say what "
            "the model's codes mean, use --map-prediction FROM=TO, where TO is the truth's label.",
            "class_names",
            "map_prediction",
        )


def _check_mapping(reading: Reading, survey: Survey, file: str) -> None:
    """It holds for every model, and would spoil one that already answers in the truth's terms."""
    only_targets = set(map(key, reading.mapping.values())) - set(reading.mapping)
    changed = {code for code, label in reading.mapping.items() if code != key(label)}
    spoiled = [name for name, codes in survey.codes.items() if codes & only_targets and codes & changed]
    if spoiled and len(spoiled) < len(survey.codes):
        raise InputError(
            f"{file}: --map-prediction holds for every model, but {named(spoiled[0])} seems to use the "
            "truth's labels already. Give all the models the same codes.",
            "map_prediction",
        )
