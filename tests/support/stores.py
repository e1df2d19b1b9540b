"""Looking into a store, and tampering with it, behind the engine's back."""

import os
import sqlite3
import subprocess
from contextlib import closing, suppress

import psycopg

from decisis.engine.store import layout
from decisis.engine.store.store import Store
from support import DECISIS, Ran, ids

STORE = ".decisis/store.db"


def location():
    """Of the project's store."""
    return os.environ.get("DECISIS_DB", STORE)


def wait_for_the_lock():
    """A server may still be committing for a client that is dead."""
    with closing(Store(location())) as store, suppress(InterruptedError), store.database.writing():
        raise InterruptedError


def sql(statement, store=None):
    store = str(store or location())
    if "://" not in store:
        with closing(sqlite3.connect(store)) as connection, connection:
            return connection.execute(statement).fetchall()
    url, _, schema = store.partition("?schema=")
    with psycopg.connect(url, options=f"-c search_path={schema or 'decisis'}") as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def without_privileges(*arguments):
    """Root may write anywhere, unless it gives that right up."""
    humble = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    done = subprocess.run([*humble, DECISIS, *arguments, "--json"], capture_output=True, text=True)
    return Ran(done.returncode, done.stdout, done.stderr)


def rows(store=None):
    """Every row of every table, but for the memos that are about where the store is."""
    found = {name: set(sql(table.all_rows, store)) for name, table in layout.tables().items()}
    found["memo"] = {row for row in found["memo"] if row[0] not in ("project", "receipt")}
    return found


def answers(base):
    """A wide sample of what a store says, in the order in which it says it."""
    queries = (
        "entities | sort id",
        "decisions where matches 'ord*'",
        "decisions where date >= 2025-01-01 | sort date desc",
        "entities | count by status",
        "entities | count by aspects",
    )
    return {
        "entities": [base.show(id) for id in ids(base.query("entities", limit=None))],
        "queries": [base.query(text, limit=None) for text in queries],
        "first": base.as_of(1).export(),
        "history": base.history(limit=None),
        "events": base.events(limit=None),
        "conflicts": base.conflicts(),
        "tokens": base.tokens(),
        "check": base.check(),
        "anomalies": base.aspect_anomalies(),
    }
