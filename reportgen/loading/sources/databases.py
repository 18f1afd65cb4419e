"""A query's rows. It runs once, and they stream into temporary Parquet files, which every pass then reads."""

import datetime
import itertools
import re
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import polars as pl

from reportgen.characters import printable
from reportgen.errors import InputError, cited, listed
from reportgen.loading.names import tidy
from reportgen.loading.sources import formats
from reportgen.loading.sources.frames import Frame, from_list
from reportgen.loading.sources.statements import for_sqlalchemy, has_date, refuse_writing
from reportgen.loading.sources.table import Chunk, check_width
from reportgen.options.databases import database_name, with_variables, without_secrets
from reportgen.options.names import typed_path

_FETCHED_VALUES = 200_000
_FIRST_ROWS = 16
_BATCH_BYTES = 20_000_000
_CONNECT_SECONDS = 10
_SQLITE_URL = re.compile(r"sqlite(\+pysqlite)?:///(?P<path>[^?]*)\??(?P<settings>.*)", re.IGNORECASE)
_FLOATS = re.compile(r"FLOAT\[\d*]")
_OPENED_READ_ONLY = ("postgresql", "duckdb")
_LOGIN = re.compile(r"authentication|password|access denied|login failed|role \S+ does not", re.IGNORECASE)

Fetch = Callable[[int], Sequence[Sequence[Any]]]
Cursor = tuple[Sequence[Sequence[Any]], Fetch]
"""The driver's description of the columns, and how to get so many more rows."""


@dataclass(frozen=True)
class Queried:
    """A new part starts where a column changes its type, as from whole numbers to text."""

    name: str
    header: tuple[str, ...]
    parts: Sequence[Frame]
    height: int

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for part in self.parts:
            yield from part.chunks(names, rows)


def run_query(source: str, query: str, date: datetime.date, cleanup: ExitStack) -> Queried:
    if re.search(r"(?i)\{\s*date", query):
        raise InputError("--query takes the date as :date, without quotes, and not as {date}.", "query")
    name, cursor = _opened(source, query, date)
    try:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")))
        with cursor as (columns, fetch):
            table = _stored(name, columns, fetch, folder)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"The rows of {name} cannot be kept in a temporary file: {cited(error)}") from None
    if not table.height:
        dated = f" for {date}" if has_date(query) else ""
        remedy = " For the date, write :date without quotes." if "':date'" in query and not dated else ""
        raise InputError(f"The query on {name} gave no rows{dated}.{remedy}", "query")
    return table


def needs_query(location: str, name: str, mark: bytes) -> InputError:
    if formats.is_duckdb(mark):
        return InputError(
            f"{name} is a DuckDB database. Install reportgen's sql extra and duckdb-engine, and say which "
            "rows with --query; or export them as Parquet.",
            "query",
        )
    with _sqlite(
        Path(location), name, "select name from sqlite_master where type != 'index'", {}, {}
    ) as cursor:
        tables = listed([row[0] for row in cursor[1](13)], 12) or "no table"
    return InputError(f"{name} is an SQLite database with {tables}. Say which rows with --query.", "query")


def _opened(source: str, query: str, date: datetime.date) -> tuple[str, AbstractContextManager[Cursor]]:
    url, settings = with_variables(source), {}
    if sqlite := _SQLITE_URL.fullmatch(url):  # whatever it asks for, it is opened read-only
        url, settings = sqlite["path"], dict(parse_qsl(sqlite["settings"]))
        url = unquote(urlsplit(url).path) if "uri" in settings and url.startswith("file:") else url
    elif "://" in url:
        name = database_name(url)
        return name, _sqlalchemy(url, name, query, date)
    path = typed_path(url)
    try:
        with path.open("rb") as file:
            mark = file.read(formats.MARK_BYTES)
    except OSError as error:
        # The source as typed: what a variable holds may be a connection string with a password.
        raise InputError(f"{source!r} is neither a database URL nor a file: {error.strerror}.") from None
    name = printable(path.name)
    if formats.is_duckdb(mark):
        return name, _sqlalchemy(f"duckdb:///{path}", name, query, date)
    if mark != formats.SQLITE:
        raise InputError(
            f"--query needs a database, and {name} is none. --where picks a file's rows.", "query"
        )
    return name, _sqlite(path, name, query, {"date": date.isoformat()}, settings)


def _stored(name: str, columns: Sequence[Sequence[Any]], fetch: Fetch, folder: Path) -> Queried:
    header, kinds = tuple(tidy(column[0]) for column in columns), [str(column[1]) for column in columns]
    check_width(len(header), name)
    stored: list[tuple[list[pl.DataType], Path, int]] = []
    wanted = _FIRST_ROWS
    while header and (rows := fetch(wanted)):
        by_column = enumerate(zip(*rows, strict=True))
        frame = pl.DataFrame({str(at): _column(cells, kinds[at]) for at, cells in by_column})
        path = folder / f"{len(stored)}.parquet"
        frame.write_parquet(path, compression="lz4", statistics=False)
        stored.append((frame.dtypes, path, frame.height))
        by_size = _BATCH_BYTES * frame.height // max(1, int(frame.estimated_size()))
        wanted = max(1, min(_FETCHED_VALUES // len(header), by_size, 4 * wanted))
    parts, height = [], 0
    for _, alike in itertools.groupby(stored, key=lambda batch: batch[0]):
        _, paths, heights = zip(*alike, strict=True)
        scan = pl.scan_parquet(list(paths), glob=False, hive_partitioning=False)
        parts.append(Frame(name, header, scan, first_place=height + 1, stored_height=sum(heights)))
        height += sum(heights)
    return Queried(name, header, parts, height)


def _column(cells: Sequence[Any], kind: str) -> pl.Series:
    """DuckDB's driver widens FLOAT to 64 bits, which would move a score off the threshold that it equals."""
    if kind == "FLOAT":
        return pl.Series(cells, dtype=pl.Float32)
    return pl.Series(cells, dtype=pl.List(pl.Float32)) if _FLOATS.fullmatch(kind) else from_list(cells)


@contextmanager
def _sqlite(
    path: Path, name: str, query: str, parameters: dict[str, str], settings: dict[str, str]
) -> Iterator[Cursor]:
    refuse_writing(query, read_only=True)
    address = f"{path.absolute().as_uri()}?{urlencode(settings | {'mode': 'ro'})}"
    try:
        with closing(sqlite3.connect(address, float(settings.get("timeout", 5)), uri=True)) as database:
            cursor = database.execute(query, parameters)
            yield cursor.description or (), cursor.fetchmany
    except (sqlite3.Error, ValueError) as error:
        raise InputError(f"The query on {name} failed: {cited(error)}", "query") from None


@contextmanager
def _sqlalchemy(url: str, name: str, query: str, date: datetime.date) -> Iterator[Cursor]:
    """In a transaction that is never committed, and that PostgreSQL makes read-only."""
    try:
        import sqlalchemy
    except ImportError:
        kind = "a DuckDB database" if url.startswith("duckdb") else "a database"
        raise InputError(f"{name} is {kind}. Install reportgen with its sql extra.", "query") from None
    parameters = [sqlalchemy.bindparam("date", date, sqlalchemy.Date)] if has_date(query) else []
    stage = f"The database {name} cannot be reached"
    try:
        address = sqlalchemy.make_url(re.sub(r"^postgres://", "postgresql://", url))
        address = address.difference_update_query(["autocommit", "access_mode"])
        refuse_writing(query, read_only=address.get_backend_name() in _OPENED_READ_ONLY)
        settings: dict[str, Any] = {}
        if address.get_driver_name().startswith("psycopg") and "connect_timeout" not in address.query:
            settings["connect_timeout"] = _CONNECT_SECONDS
        elif address.get_backend_name() == "duckdb":
            settings["read_only"] = True
        engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool, connect_args=settings)
        with engine.connect() as connection:
            stage = f"The query on {name} failed"
            connection.execution_options(stream_results=True, postgresql_readonly=True)
            with connection.execute(sqlalchemy.text(for_sqlalchemy(query)).bindparams(*parameters)) as rows:
                yield rows.cursor.description, rows.fetchmany
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        kind = url.partition("://")[0]
        wanted = (
            "DuckDB's driver, duckdb-engine"
            if kind == "duckdb"
            else f"the driver for {kind} ({cited(error)})"
        )
        raise InputError(f"{name} cannot be read without {wanted}. Install it.", "query") from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError) as error:
        cause = without_secrets(str(getattr(error, "orig", None) or error), url)
        if stage.endswith("reached") and _LOGIN.search(cause):
            stage = f"The database {name} refused the login"
        raise InputError(f"{stage}: {cited(printable(cause))}", "query") from None
