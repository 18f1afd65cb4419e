"""The history: one SQLite file in the output folder, with a row for each evaluation and date.

Its format is a promise. Every later version must open this one, and this one refuses later ones.
"""

import datetime
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pydantic

from reportgen.errors import InputError
from reportgen.nightly.record import Failure
from reportgen.nightly.run import Past, Run
from reportgen.options.dates import today
from reportgen.result.stored import check_format

HISTORY_FILE = "history.sqlite"

FORMAT = 1

_APPLICATION_ID = int.from_bytes(b"rpgn")

_REMEMBERED_RUNS, _PROFILED_RUNS = 180, 63

_WITHOUT_PROFILES = "json_remove(run, '$.profiles')"
"""They are most of a run, and only judging the next one needs them."""

_SCHEMA = (
    """CREATE TABLE runs (
        name TEXT NOT NULL,
        date TEXT NOT NULL,             -- ISO 8601
        fingerprint TEXT,
        degraded INTEGER,
        error TEXT,                     -- why the latest try at this date failed
        delivered TEXT,                 -- while a message is owed: digests of the addresses reached, as JSON
        delivery_error TEXT,
        run TEXT,                       -- a Run as JSON; NULL if this date never succeeded
        PRIMARY KEY (name, date)
    )""",
    "CREATE INDEX runs_by_content ON runs (name, fingerprint, date)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)

_LATER_COLUMNS = {"failure": "TEXT", "result": "TEXT", "recorded": "TEXT"}
"""Added by the first write. Earlier versions pass over them, so the format stays the same."""

_DIGESTS = "CREATE TABLE IF NOT EXISTS digests (date TEXT PRIMARY KEY, delivered TEXT, delivery_error TEXT)"
"""A row for each digest that the job has owed. Its columns mean what those of a run do."""

DIGEST = ""
"""The name under which a digest's message is kept. No evaluation can have it."""

_STILL_OWED = """delivered = coalesce(excluded.delivered, delivered),
    delivery_error = CASE WHEN excluded.delivered IS NULL THEN delivery_error END"""
"""A rerun that sends nothing leaves an undelivered message owed."""


@dataclass(frozen=True)
class Entry:
    name: str
    date: datetime.date
    run: Run | None
    error: str | None
    """Beside a run, this is from a rerun that failed."""
    delivered: tuple[str, ...] | None
    """None unless a message is still owed to some address."""
    delivery_error: str | None
    failure: Failure | None = None
    """The kind of error."""
    recorded: datetime.date | None = field(default=None, compare=False)
    """When it was really made, which for a backfill is long after its date."""


@dataclass(frozen=True)
class History:
    """Each call is one transaction on its own connection, so threads and processes can share the file."""

    out: Path

    @property
    def path(self) -> Path:
        return self.out / HISTORY_FILE

    def check(self) -> None:
        """Refuse a file that is damaged, foreign or of a newer format, before anything is written."""
        self._read("SELECT 1 FROM runs LIMIT 1")

    def past(self, name: str, date: datetime.date) -> Past:
        """The latest runs before a date, and the latest good ones however long ago they were."""
        earlier = "FROM runs WHERE name = :name AND date < :date AND run IS NOT NULL"

        def among(runs: int) -> str:
            latest = f"ORDER BY date DESC LIMIT {runs}"
            return f"""(date IN (SELECT date {earlier} {latest})
                OR date IN (SELECT date {earlier} AND NOT degraded {latest}))"""

        runs = self._read(
            f"""SELECT CASE WHEN {among(_PROFILED_RUNS)} THEN run ELSE {_WITHOUT_PROFILES} END
                {earlier} AND {among(_REMEMBERED_RUNS)} ORDER BY date""",
            {"name": name, "date": date.isoformat()},
        )
        return Past(runs=[self._run(text) for (text,) in runs])

    def same_content(self, name: str, date: datetime.date, fingerprint: str) -> datetime.date | None:
        """The first earlier date on which the input had this fingerprint."""
        same = self._read(
            "SELECT date FROM runs WHERE name = ? AND fingerprint = ? AND date < ? ORDER BY date LIMIT 1",
            [name, fingerprint, date.isoformat()],
        )
        return datetime.date.fromisoformat(same[0][0]) if same else None

    def newest_date(self, name: str, until: datetime.date) -> datetime.date | None:
        """Of the runs that made a report."""
        ((date,),) = self._read(
            "SELECT max(date) FROM runs WHERE name = ? AND run IS NOT NULL AND date <= ?",
            [name, until.isoformat()],
        ) or [(None,)]
        return datetime.date.fromisoformat(date) if date else None

    def dates_after(self, name: str, date: datetime.date) -> list[datetime.date]:
        rows = self._read(
            "SELECT date FROM runs WHERE name = ? AND date > ? ORDER BY date", [name, date.isoformat()]
        )
        return [datetime.date.fromisoformat(text) for (text,) in rows]

    def dates_with_a_run(self, name: str) -> set[datetime.date]:
        rows = self._read("SELECT date FROM runs WHERE name = ? AND run IS NOT NULL", [name])
        return {datetime.date.fromisoformat(text) for (text,) in rows}

    def has_result(self, name: str, digest: str) -> bool:
        """Whether the very result that has this digest was recorded."""
        rows = self._read("SELECT * FROM runs WHERE name = ?", [name])  # an older history lacks the column
        return any(dict(row).get("result") == digest for row in rows)

    def names(self) -> list[str]:
        return [name for (name,) in self._read("SELECT DISTINCT name FROM runs ORDER BY name")]

    def entries(
        self, name: str, last: int | None = None, until: datetime.date = datetime.date.max
    ) -> list[Entry]:
        """Oldest first."""
        return self._entries("name = ? AND date <= ?", [name, until.isoformat()], last)

    def entry(self, name: str, date: datetime.date) -> Entry | None:
        return next(iter(self._entries("name = ? AND date = ?", [name, date.isoformat()])), None)

    def undelivered(self, name: str) -> list[Entry]:
        if name != DIGEST:
            return self._entries("name = ? AND delivered IS NOT NULL", [name])
        if not self._read("SELECT 1 FROM sqlite_master WHERE name = 'digests'"):
            return []
        rows = self._read("SELECT * FROM digests WHERE delivered IS NOT NULL ORDER BY date")
        return [
            Entry(DIGEST, datetime.date.fromisoformat(date), None, None, tuple(json.loads(reached)), error)
            for date, reached, error in rows
        ]

    def owe_digest(self, date: datetime.date) -> None:
        """Unless that date's has been owed before."""
        self._write("INSERT OR IGNORE INTO digests VALUES (?, ?, NULL)", [date.isoformat(), _owed(True)])

    def record(self, name: str, run: Run, result: str | None = None, *, to_deliver: bool = False) -> None:
        """Add the run, in place of any other of its date."""
        bad = "degraded" in run.findings or "not_comparable" in run.findings
        text = run.model_dump_json(exclude_defaults=True)
        self._write(
            f"""INSERT INTO runs (name, date, fingerprint, degraded, delivered, run, result, recorded)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (name, date) DO UPDATE SET fingerprint = excluded.fingerprint, run = excluded.run,
                degraded = excluded.degraded, result = excluded.result, error = NULL, failure = NULL,
                {_STILL_OWED}""",
            [name, run.date.isoformat(), run.fingerprint, bad, _owed(to_deliver), text, result, str(today())],
        )

    def record_failure(self, entry: Entry) -> None:
        """Note the error, and keep whatever an earlier run of that date recorded."""
        self._write(
            f"""INSERT INTO runs (name, date, error, failure, delivered, recorded) VALUES (?, ?, ?, ?, ?, ?)
                ON CONFLICT (name, date) DO UPDATE
                SET error = excluded.error, failure = excluded.failure, {_STILL_OWED}""",
            [
                entry.name,
                entry.date.isoformat(),
                entry.error,
                entry.failure,
                _owed(entry.delivered is not None),
                str(today()),
            ],
        )

    def forget(self, name: str, date: datetime.date) -> None:
        self._write("DELETE FROM runs WHERE name = ? AND date = ?", [name, date.isoformat()])

    def record_delivery(
        self, name: str, date: datetime.date, reached: Sequence[str] | None, error: str | None = None
    ) -> None:
        """`reached` is None once nobody is owed the message."""
        values = [None if reached is None else json.dumps(list(reached)), error, date.isoformat()]
        change = "SET delivered = ?, delivery_error = ? WHERE date = ?"
        if name == DIGEST:
            self._write(f"UPDATE digests {change}", values)
        else:
            self._write(f"UPDATE runs {change} AND name = ?", [*values, name])

    def _entries(self, where: str, values: Sequence[str], last: int | None = None) -> list[Entry]:
        rows = self._read(
            f"SELECT *, {_WITHOUT_PROFILES} AS brief FROM runs WHERE {where} ORDER BY date DESC LIMIT ?",
            [*values, last or -1],
        )
        return [
            Entry(
                name=row["name"],
                date=datetime.date.fromisoformat(row["date"]),
                run=self._run(row["brief"]) if row["run"] else None,
                error=row["error"],
                delivered=tuple(json.loads(row["delivered"])) if row["delivered"] else None,
                delivery_error=row["delivery_error"],
                failure=row.get("failure"),
                recorded=datetime.date.fromisoformat(row["recorded"]) if row.get("recorded") else None,
            )
            for row in map(dict, reversed(rows))
        ]

    def _run(self, text: str) -> Run:
        try:
            return Run.model_validate_json(text)
        except pydantic.ValidationError:
            raise InputError(
                f"{self.path} holds a run that cannot be read. Restore it from a backup."
            ) from None

    def _read(self, query: str, values: Any = ()) -> list[Any]:
        if not self.path.exists():
            return []
        with self._transaction("DEFERRED") as connection:
            return connection.execute(query, values).fetchall() if self._has_schema(connection) else []

    def _write(self, statement: str, values: Sequence[Any]) -> None:
        with self._transaction("IMMEDIATE") as connection:
            if not self._has_schema(connection):
                for definition in _SCHEMA:
                    connection.execute(definition)
            columns = {
                column for (column,) in connection.execute("SELECT name FROM pragma_table_info('runs')")
            }
            for column in _LATER_COLUMNS.keys() - columns:
                connection.execute(f"ALTER TABLE runs ADD COLUMN {column} {_LATER_COLUMNS[column]}")
            connection.execute(_DIGESTS)
            connection.execute(statement, values)

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute(f"BEGIN {kind}")
                yield connection
                connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            damaged = not isinstance(error, sqlite3.OperationalError)
            remedy = " Restore it from a backup, or move it away to have it rebuilt." if damaged else ""
            raise InputError(f"Cannot use the history {self.path}: {error}.{remedy}") from error

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        application, version, tables = connection.execute(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
               FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        check_format(version, FORMAT, f"The history {self.path}")
        if tables and application != _APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database. Choose another output folder.")
        return bool(tables)


def _owed(to_deliver: bool) -> str | None:
    """A message is marked as owed with the run itself, so that a kill before sending does not lose it."""
    return "[]" if to_deliver else None
