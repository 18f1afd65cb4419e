"""Columns and cells that look like people's identifiers. A pattern such as '*' takes none for a feature."""

import re

import polars as pl

from reportgen.loading.names import folded

_PERSON = (
    "patient|subject|customer|cust|client|user|account|acct|member|person|student|participant|employee"
    "|applicant|borrower|subscriber|visitor|passenger|guest|buyer|seller|driver|agent|doctor|physician"
    "|teacher|manager|owner|author|sender|recipient|holder|contact|rep|reviewer|annotator|candidate"
)
_BY_NAME = re.compile(
    rf"(^|_)(({_PERSON}|emp)_?(id|no|nr|num|number|key|code|ref|name)|(first|last|full|given|family|middle|nick"
    r"|sur|fore)_?name|(card|phone|mobile|policy|licen[cs]e|passport|security|insurance)_?(no|nr|num|number)"
    r"|(device|session|cookie|national|tax)_?id|ssn|mrn|iban|imei|msisdn)$"
    r"|氏名|名前|(顧客|会員|患者|社員|口座|電話)(名|番号|id|コード)"
)
_IF_MANY = re.compile(
    rf"^({_PERSON}|name|id)$|(^|_)(e_?mail|phone|telephone|tel|mobile|address|login|handle|passport|by)$|住所"
)
"""Also the names of flags and of kinds, as in phone = yes."""
_BY_VALUE = (
    r"(?i)[^\s@]@[^\s@]+\.[a-z]{2}|^@\w+$"  # mail addresses and handles
    r"|^(\+\d[\d ().-]{7,}|\(?\d{2,4}\)?[ .-]\d{2,4}[ .-]\d{4}|(\d{4}[ -]){3}\d+|0\d{1,4}[ /-]?[\d ]{6,})$"
    r"|^(\d{1,3}\.){3}\d{1,3}$|^([0-9a-f]{0,4}:){3,}[0-9a-f]{1,4}$|^[0-9a-f-]{16,}$"  # networks and hashes
    r"|^[a-z]{2}\d\d( ?[a-z\d]{4}){3,}[ \d]*$"  # IBAN
    rf"|^({_PERSON})[ _#-]?\d+$"
)
_CODE = r"^[A-Za-z]{0,6}[_#-]?\d{4,}$"
_FULL_NAME = (
    r"^\p{Lu}[\p{L}'’.-]*,?( (\p{Lu}[\p{L}'’.-]*|de|van|von|der|da|bin)){1,3}$|^\p{Han}{1,3}\s\w{1,4}$"
)
_WORD_OF_A_KIND = (
    r"(?i)\b((north|south|east|west)(ern)?|central|new|united|san|los|asia|card|bank|type|plan|class|tier"
    r"|very|too|not?|high|low|full|part|self|one|year|store|app|search)\b"
)
_FEW = 4
"""So many values are flags or kinds, whatever their column is called."""
_MANY = 8


def is_identifier(texts: pl.Series) -> pl.Series:
    """The cells that could hardly be anything else."""
    return texts.str.contains(_BY_VALUE) & ~texts.str.contains(r"^-?([1-9]\d*|\d+\.\d+)$")


def identifies_people(name: str, texts: pl.Series) -> bool:
    """`texts` are some of the column's cells, without the missing ones."""
    name = re.sub(r"[\W_]+", "_", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))
    values = texts.str.strip_suffix(".0").unique()
    if _BY_NAME.search(name) and not values.is_in(["0", "1", "true", "false"]).all():
        return True

    def mostly(fits: pl.Series, share: float = 0.8) -> bool:
        return fits.sum() > share * len(values)

    if mostly(is_identifier(values), 0.5):
        return True
    if values.cast(pl.Float64, strict=False).null_count():
        if _IF_MANY.search(name) and len(values) > _FEW:
            return True
        fitting = values.str.contains(f"{_FULL_NAME}|{_CODE}")
        return mostly(fitting) and (len(values) > _MANY or not values.str.contains(_WORD_OF_A_KIND).any())
    if re.fullmatch(f"{_PERSON}|id", name):
        return len(values) > _FEW and mostly(values.str.contains(r"^\d+$"))
    # Amounts differ in length, or are round, or hardly ever recur.
    alike = mostly(values.str.contains(r"^\d{6,}$")) and values.str.len_chars().n_unique() == 1
    recurring = _FEW < len(values) <= len(texts) / 2 and not mostly(values.str.ends_with("0"), 0.5)
    return alike and (recurring or bool(_IF_MANY.search(name)))
