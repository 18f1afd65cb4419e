"""From what the user typed (paths, folders, globs, URLs, "-") to one table per file."""

import codecs
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import unquote

import polars as pl

from reportgen.characters import printable
from reportgen.errors import InputError, named
from reportgen.loading.names import matches
from reportgen.loading.sources import formats
from reportgen.loading.sources.archives import is_eval_log, open_eval_log
from reportgen.loading.sources.bulk import any_column
from reportgen.loading.sources.changes import Digested
from reportgen.loading.sources.databases import needs_query
from reportgen.loading.sources.dialects import open_delimited
from reportgen.loading.sources.formats import suffix_of
from reportgen.loading.sources.frames import open_parquet
from reportgen.loading.sources.headers import Expected, Recognise
from reportgen.loading.sources.lakes import open_delta
from reportgen.loading.sources.listing import expanded
from reportgen.loading.sources.npz import Arrays
from reportgen.loading.sources.records import open_json
from reportgen.loading.sources.streams import Text, is_url
from reportgen.loading.sources.table import Chunk, Column, InputTable, Wrapped
from reportgen.loading.sources.workbooks import open_workbook
from reportgen.options.databases import database_name, is_database_url
from reportgen.options.names import typed_path
from reportgen.options.reading import ReadingOptions

STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class File:
    location: str
    name: str
    """For messages and the report: no more of the path than tells it from the other files."""
    spooled: bool = False
    gathered: bool = False
    """Found through a folder or a glob, so that its folders may stand for columns."""
    source: str = ""
    """What the user gave: this file, or its folder or glob."""
    link: str | None = None
    """Another way to it: Polars and fastexcel cannot open a path that is not UTF-8."""

    @property
    def is_delta(self) -> bool:
        return self.location.endswith("/")

    @property
    def kind(self) -> Literal["workbook", "text", "other"]:
        """Of a file that was opened."""
        if self.is_delta or suffix_of(self.location) in formats.PARQUET:
            return "other"
        mark = b"" if is_url(self.location) else formats.mark_of(self.location, self.name)
        if mark.startswith(formats.WORKBOOK_MARKS):
            return "workbook"
        return "other" if mark.startswith(formats.PAR1) else "text"


@dataclass(frozen=True)
class Partition(Wrapped):
    """A file in folders such as region=EU, which stand for columns that the file itself lacks."""

    constants: dict[str, str | None]

    @property
    def header(self) -> tuple[str, ...]:
        return (*self.table.header, *self.constants)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        own = [name for name in names if name not in self.constants]
        for chunk in self.table.chunks(own or any_column(self.table), rows):
            origin = next(iter(chunk.columns.values())).origin
            added = {
                name: Column(pl.repeat(value, chunk.height, dtype=pl.String, eager=True).alias(name), origin)
                for name, value in self.constants.items()
                if name in names
            }
            yield replace(chunk, columns={**chunk.columns, **added})


def find_files(sources: Sequence[str], cleanup: ExitStack) -> list[File]:
    for source in filter(is_database_url, sources):
        raise InputError(f"{database_name(source)} is a database. Say which rows with --query.", "query")
    found = [(location, source) for source in sources for location in expanded(source)]
    locations = [location for location, _ in found]
    names = [PurePath(location).name for location in locations]
    if len(set(names)) < len(set(locations)):
        paths = [Path(location).absolute() for location in locations]
        shared = os.path.commonpath([path.parent for path in paths])
        names = [path.relative_to(shared).as_posix() for path in paths]
    return [
        _file(location, printable(name), source, cleanup)
        for (location, source), name in zip(found, names, strict=True)
    ]


def _file(location: str, name: str, source: str, cleanup: ExitStack) -> File:
    file = File(location, name, source=printable(source))
    if file.is_delta:
        return file
    file = replace(file, gathered=Path(location) != typed_path(source))
    if is_url(location):
        return file
    if not Path(location).is_file():
        return replace(_spooled(location, cleanup), source=file.source)
    if printable(location) != location:
        return replace(file, link=_linked(location, cleanup))
    return file


def _linked(location: str, cleanup: ExitStack) -> str:
    link = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")))
    link /= "input" + printable(suffix_of(location))
    link.symlink_to(Path(location).absolute())
    return str(link)


def open_table(file: File, options: ReadingOptions, recognise: Recognise) -> InputTable:
    table = _by_content(replace(file, location=file.link or file.location), options, recognise)
    table = Digested(table) if is_url(file.location) and not file.is_delta else table
    folders = (folder.partition("=") for folder in PurePath(file.location).parent.parts)
    constants = {
        printable(key): None if value == "__HIVE_DEFAULT_PARTITION__" else printable(unquote(value))
        for key, equals, value in folders
        if file.gathered and key and equals and not matches(key, table.header)
    }
    return Partition(table, constants) if constants else table


def _by_content(file: File, options: ReadingOptions, recognise: Recognise) -> InputTable:
    if file.is_delta:
        return _with_own_names(open_delta(file.location, file.name), options)
    suffix = suffix_of(file.location)
    named_plainly = is_url(file.location) and suffix in formats.PARQUET | formats.DELIMITED | formats.JSON
    mark = b"" if named_plainly else formats.mark_of(file.location, file.name)
    if mark.startswith(formats.PAR1) or (
        suffix in formats.PARQUET and not mark.startswith(formats.WORKBOOK_MARKS)
    ):
        return _with_own_names(open_parquet(file.location, file.name), options)
    members = formats.zip_members(file.location) if mark.startswith(formats.ZIP) else ()
    if members and all(member.endswith(".npy") for member in members):
        return _with_own_names(Arrays(file.location, file.name, members), options)
    if is_eval_log(members):
        return _with_own_names(open_eval_log(file.location, file.name), options)
    if mark == formats.SQLITE or formats.is_duckdb(mark):
        raise needs_query(file.location, file.name, mark)
    if suffix in {*formats.WORKBOOKS, ".npz", formats.EVAL_LOG} and is_url(file.location):
        raise InputError(f"{file.name}: such a file cannot be read from object storage. Copy it here first.")
    if suffix == formats.EVAL_LOG and mark.startswith(formats.ZIP):
        raise InputError(f"{file.name} is no whole log of Inspect. Is it cut off, or still being written?")
    if kind := formats.format_not_read(suffix, mark):
        raise _not_read(file, kind)
    expected = Expected(recognise, options.columns, options.truth)
    if mark.startswith(formats.WORKBOOK_MARKS):
        return open_workbook(file.location, file.name, options.sheet, expected)
    text = Text(file.location, file.name, _checked_encoding(options.encoding))
    beginning = text.beginning()
    if formats.is_arff(beginning):
        raise _not_read(file, "an ARFF file")
    opening = b"".join(beginning.split())
    if (suffix in formats.JSON and opening) or opening.startswith((b'{"', b"[{")):
        return _with_own_names(open_json(text, recognise), options)
    return open_delimited(text, expected)


def _not_read(file: File, kind: str) -> InputError:
    return InputError(
        f"{file.name} is {kind}, and cannot be read. Save it as CSV (also gzipped), Parquet, JSON or xlsx."
    )


def _with_own_names(table: InputTable, options: ReadingOptions) -> InputTable:
    if options.columns:
        raise InputError(f"--columns is for a file without a header, and {table.name} has one.", "columns")
    return table


def _checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        codecs.getincrementaldecoder(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {named(encoding)} is not known. Try utf-8, cp932, cp1252 or utf-16.", "encoding"
        ) from None
    return encoding


def _spooled(location: str, cleanup: ExitStack) -> File:
    """Standard input and pipes can be read only once, and the rows are passed over several times."""
    if location == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("'-' stands for standard input, but nothing is piped in.")
    copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-"))) / "input"
    try:
        source = sys.stdin.buffer if location == "-" else cleanup.enter_context(Path(location).open("rb"))  # noqa: SIM115
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
    except OSError as error:
        raise InputError(
            f"{STANDARD_INPUT} cannot be copied to a temporary file: {error.strerror}."
        ) from None
    return File(str(copy), STANDARD_INPUT, spooled=True)
