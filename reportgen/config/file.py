"""The TOML config: several evaluations that share defaults and an output folder."""

import datetime
import glob
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from reportgen.config import Options
from reportgen.config.dates import with_date
from reportgen.config.declaration import flag
from reportgen.config.names import check_folder_name, name_for, typed_path
from reportgen.config.validation import parse_options
from reportgen.errors import InputError, suggestion

_OPTIONS = tuple(field.name for field in fields(Options))
_SHARED = ("out", "as_of")


@dataclass(frozen=True)
class Evaluation:
    """Its paths are ready to open, with dates filled in."""

    name: str
    date: datetime.date
    data: tuple[str, ...]
    options: Options


@dataclass(frozen=True)
class Config:
    path: Path
    out: Path
    date: datetime.date
    language: str
    """Of the index."""
    evaluations: tuple[Evaluation, ...]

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
    defaults = _toml(path)
    with faults_in(str(path)):
        _check_keys(defaults, ("evaluation", "data", *_OPTIONS))
        tables = _tables(defaults.pop("evaluation", [{}] if "data" in defaults else []))
        shared = parse_options({key: defaults.get(key) for key in (*_SHARED, "language")} | overrides)
    date = shared.as_of or datetime.date.today()
    evaluations = []
    for number, table in enumerate(tables, 1):
        with faults_in(f"{path}, evaluation {table.get('name', number)!r}"):
            _check_keys(table, ("data", *_OPTIONS))
            for key in table.keys() & set(_SHARED):
                raise InputError(
                    f"{key} is shared by all evaluations: put it above the first [[evaluation]]."
                )
            evaluations.append(_evaluation(defaults | table, overrides, path.parent, date))
    _check_distinct([evaluation.name for evaluation in evaluations], path)
    out = _located(given.out, Path()) if given.out else _located(shared.out or "reports", path.parent)
    languages = {evaluation.options.language for evaluation in evaluations}
    language = languages.pop() if len(languages) == 1 else shared.language
    return Config(path, Path(out), date, language, tuple(evaluations))


@contextmanager
def faults_in(place: str) -> Iterator[None]:
    """Say where in a config an error lies, and spell options as the config does."""
    try:
        yield
    except InputError as error:
        keys = {flag(name): name for name in _OPTIONS}
        message = re.sub(r"(?<![\w'])--[a-z-]+", lambda match: keys.get(match[0], match[0]), str(error))
        raise InputError(f"{place}: {message}") from None


def _toml(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".jsonl", ".xlsx", ".gz"):
        raise InputError(f"{path} is data, not a config. Use 'reportgen evaluate' or 'reportgen init' on it.")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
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
            raise InputError(f"Unknown key {key!r}. {suggestion(key.replace('-', '_'), known)}")


def _tables(value: Any) -> list[dict[str, Any]]:
    tables = value if isinstance(value, list) else [value]
    if not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError('Nothing to evaluate. Add an [[evaluation]] table with data = "predictions.csv".')
    return tables


def _evaluation(
    values: dict[str, Any], overrides: Mapping[str, Any], folder: Path, date: datetime.date
) -> Evaluation:
    data = values.pop("data", None)
    paths = data if isinstance(data, list) else [data]
    if not paths or not all(isinstance(path, str) and path.strip() not in ("", "-") for path in paths):
        raise InputError('data must name a file or a list of files, as in data = "predictions/{date}.csv".')
    options = parse_options(values | dict(overrides))
    name = name_for(paths[0]) if options.name is None else options.name
    check_folder_name(name)
    located: dict[str, Any] = {
        key: _located(with_date(text, date), Path() if key in overrides else folder)
        for key in ("truth_file", "logo", "templates")
        if (text := getattr(options, key))
    }
    files = tuple(_located(with_date(path, date), folder) for path in paths)
    return Evaluation(name, date, files, replace(options, name=name, as_of=date, **located))


def _located(path: str, folder: Path) -> str:
    if "://" in path:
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
