"""Connections that are kept for reuse, and replaced when they turn out to be dead.

psycopg's own pool connects in the background, where a wrong password becomes a mere timeout.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import TransactionStatus

from ....ontology.errors import StoreError
from ..database import Row
from . import failures
from .address import Address

Raw = psycopg.Connection[Row]


class _WholeNumber(Loader):
    """The sum of integers is `numeric`, which would come as a Decimal."""

    def load(self, data: Buffer) -> int:
        return int(bytes(data))


class Pool:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[Raw] = []

    @contextmanager
    def transaction(self, opening: str) -> Iterator[tuple[Raw, Row]]:
        """Begins by `opening`, and gives the row of its last statement. The caller commits."""
        raw, row = self._begin(opening)
        try:
            yield raw, row
        except psycopg.Error as error:
            raise failures.failed(self._address, error, raw.closed) from None
        finally:
            self._take_back(raw)

    def close(self) -> None:
        while raw := self._kept():
            raw.close()

    def _begin(self, opening: str) -> tuple[Raw, Row]:
        while True:
            kept = self._kept()
            raw = kept or self._connect()
            try:
                cursor = raw.execute(opening.encode())
                while cursor.nextset():
                    pass
                return raw, cursor.fetchall()[0]
            except psycopg.Error as error:
                is_lost = raw.closed
                raw.close()
                # Nothing has been done yet, so nothing is repeated by starting again.
                if not (kept and is_lost):
                    raise failures.failed(self._address, error, is_lost) from None
                self.close()

    def _kept(self) -> Raw | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _take_back(self, raw: Raw) -> None:
        with suppress(psycopg.Error):
            raw.rollback()
        if raw.info.transaction_status == TransactionStatus.IDLE:
            self._idle.append(raw)
        else:
            raw.close()

    def _connect(self) -> Raw:
        try:
            # Unprepared, a statement is planned for the tables' present size, and passes a pooler.
            raw = psycopg.connect(
                autocommit=True, prepare_threshold=None, **self._address.parameters
            )
        except psycopg.Error as error:
            raise failures.unreachable(self._address, error) from None
        encoding = raw.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raw.close()
            message = f"The database of {self._address.name} is in {encoding}, not in UTF8."
            hint = "Make one that holds any text: createdb -E UTF8 -T template0 NAME."
            raise StoreError("unsupported-store", message, hint)
        raw.adapters.register_loader("numeric", _WholeNumber)
        return raw
