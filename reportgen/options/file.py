"""The TOML config: several evaluations that share defaults and an output folder."""

import datetime
import glob
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, nearest_option, suggestion
from reportgen.options import Options, every_option
from reportgen.options.dates import dates_named, parse_weekday, today, with_date
from reportgen.options.location import ConfigLocation, key_lines
from reportgen.options.names import check_folder_name, name_for, typed_path
from reportgen.options.validation import parse_options

_OPTIONS = tuple(every_option())

_SHARED = ("out", "as_of")
_LOOK = ("language", "logo", "accent", "organisation", "footer", "paper", "templates")
_MOST_DIGEST_DAYS = 366


@dataclass(frozen=True)
class DatedPaths:
    """Paths as the config spells them, and the folder that they start from."""

    patterns: tuple[str, ...]
    folder: Path

    def on(self, date: datetime.date) -> tuple[str, ...]:
        return tuple(_located(with_date(pattern, date), self.folder) for pattern in self.patterns)


@dataclass(frozen=True)
class Evaluation:
    """Its paths are ready to open, with dates filled in."""

    name: str
    date: datetime.date
    data: tuple[str, ...]
    options: Options
    location: ConfigLocation
    dated_data: DatedPaths
    dated_truth: DatedPaths
    """For the files of other dates."""


@dataclass(frozen=True)
class DigestOptions:
    """The [digest] table."""

    weekday: int | None = None
    """Monday is 0. None without the table: the nightly job then makes no digest."""
    days: int = 7
    deliver: tuple[str, ...] = ()


@dataclass(frozen=True)
class Config:
    path: Path
    out: Path
    date: datetime.date
    shared: Options
    """The look of the index and the digest: what all evaluations agree on, or else the top level's."""
    evaluations: tuple[Evaluation, ...]
    digest: DigestOptions

    @property
    def language(self) -> str:
        return self.shared.language

    def only(self, names: Sequence[str]) -> list[Evaluation]:
        """The evaluations with these names, or all if none is given."""
        known = [evaluation.name for evaluation in self.evaluations]
        for name in set(names) - set(known):
            raise InputError(f"{self.path} has no evaluation {name!r}. {suggestion(name, known)}")
        return [evaluation for evaluation in self.evaluations if not names or evaluation.name in names]


def read_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read and check a whole config. `overrides` replace its values, with paths from the current folder."""
    path = typed_path(path)
    overrides = {key: value for key, value in (overrides or {}).items() if value is not None}
    given = parse_options(overrides)
    defaults, (top, *own_lines) = _toml(path)
    with ConfigLocation(str(path), top).faults():
        _check_keys(defaults, ("evaluation", "digest", "data", *_OPTIONS))
        digest = _digest(defaults.pop("digest")) if "digest" in defaults else DigestOptions()
        tables = _tables(defaults.pop("evaluation", [{}] if "data" in defaults else []))
        shared = parse_options({key: defaults.get(key) for key in (*_SHARED, *_LOOK)} | overrides)
    date = shared.as_of or today()
    evaluations = []
    for number, table in enumerate(tables, 1):
        lines = top | (own_lines[number - 1] if len(own_lines) == len(tables) else {})
        location = ConfigLocation(
            str(path), {k: n for k, n in lines.items() if k not in overrides}, table.get("name", number)
        )
        with location.faults():
            _check_keys(table, ("data", *_OPTIONS))
            for key in table.keys() & set(_SHARED):
                raise InputError(
                    f"{key} is shared by all evaluations: put it above the first [[evaluation]].", key
                )
            inherited = {key: value for key, value in defaults.items() if key not in table}
            evaluations.append(_evaluation(inherited | table, overrides, location, date))
    _check_distinct([evaluation.name for evaluation in evaluations], path)
    out = _located(given.out, Path()) if given.out else _located(shared.out or "reports", path.parent)
    look: dict[str, Any] = {
        key: _located(with_date(text, date), Path() if key in overrides else path.parent)
        for key in ("logo", "templates")
        if (text := getattr(shared, key))
    }
    for key in _LOOK:
        if len(values := {getattr(evaluation.options, key) for evaluation in evaluations}) == 1:
            look[key] = values.pop()
    return Config(path, Path(out), date, replace(shared, **look), tuple(evaluations), digest)


def checked_days(days: object, option: str) -> int:
    if type(days) is not int or not 1 <= days <= _MOST_DIGEST_DAYS:
        raise InputError(f"{option} cannot be {days!r}. Give a number from 1 to {_MOST_DIGEST_DAYS}.")
    return days


def _digest(table: Any) -> DigestOptions:
    try:
        if not isinstance(table, dict):
            raise InputError('It must be one table, with keys such as weekday = "monday".')
        _check_keys(table, [field.name for field in fields(DigestOptions)])
        return DigestOptions(
            weekday=parse_weekday(str(table.get("weekday", "monday")), "weekday"),
            days=checked_days(table.get("days", DigestOptions.days), "days"),
            deliver=parse_options({"deliver": table.get("deliver")}).deliver,
        )
    except InputError as error:
        raise InputError(f"In [digest]: {error.marked}", "digest") from None


def _toml(path: Path) -> tuple[dict[str, Any], list[dict[str, int]]]:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".jsonl", ".xlsx", ".gz"):
        raise InputError(f"{path} is data, not a config. Use 'reportgen evaluate' or 'reportgen init' on it.")
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text), key_lines(text)
    except FileNotFoundError:
        nearby = sorted(str(other) for other in path.parent.glob("*.toml") if other.name != "pyproject.toml")
        remedy = suggestion(str(path), nearby) or "'reportgen init FILE' writes one."
        raise InputError(f"There is no config {path}. {remedy}") from None
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as a TOML file must be.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _check_keys(table: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"Unknown key {key!r}. {nearest_option(key.replace('-', '_'), known)}", key)


def _tables(value: Any) -> list[dict[str, Any]]:
    tables = value if isinstance(value, list) else [value]
    if not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError('Nothing to evaluate. Add an [[evaluation]] table with data = "predictions.csv".')
    return tables


def _evaluation(
    values: dict[str, Any], overrides: Mapping[str, Any], location: ConfigLocation, date: datetime.date
) -> Evaluation:
    data, folder = values.pop("data", None), Path(location.file).parent
    paths = data if isinstance(data, list) else [data]
    if not paths or not all(isinstance(path, str) and path.strip() not in ("", "-") for path in paths):
        raise InputError(
            'data must name a file or a list of files, as in data = "predictions/{date}.csv".', "data"
        )
    options = parse_options(values | dict(overrides))
    name = name_for(paths[0]) if options.name is None else options.name
    check_folder_name(name)
    located: dict[str, Any] = {
        key: _located(with_date(text, date), Path() if key in overrides else folder)
        for key in ("truth_file", "logo", "templates")
        if (text := getattr(options, key))
    }
    for key in ("truth_after", "window"):
        if getattr(options, key) and not all(dates_named([path], date) for path in paths):
            raise InputError(
                f'{key} needs a file for each date, as in data = "predictions/{{date}}.csv".', key, "data"
            )
        if getattr(options, key) and dates_named(options.where, date):
            raise InputError(f"{key} reads other dates too, so where cannot hold {{date}}.", key, "where")
    located["where"] = tuple(with_date(text, date) for text in options.where)
    files = DatedPaths(tuple(paths), folder)
    truth = DatedPaths(
        tuple(filter(None, [options.truth_file])), Path() if "truth_file" in overrides else folder
    )
    options = replace(options, name=name, as_of=date, **located)
    return Evaluation(name, date, files.on(date), options, location, files, truth)


def _located(path: str, folder: Path) -> str:
    if "://" in path or path.startswith("${"):
        return path
    own = typed_path(path)
    if glob.has_magic(path) and not (folder / own).exists():
        folder = Path(glob.escape(str(folder)))  # brackets in the config's own folder are no pattern
    return str(folder / own)


def _check_distinct(names: Sequence[str], path: Path) -> None:
    # Some file systems ignore letter case and Unicode form.
    folded = [unicodedata.normalize("NFC", name).casefold() for name in names]
    for index, name in enumerate(folded):
        if name in folded[:index]:
            raise InputError(f"{path}: two evaluations are named {names[index]!r}. Give each its own name.")
