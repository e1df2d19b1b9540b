"""Leases, which let one process at a time call Slack, a webhook or a model.

The lease and the work's progress are memos in the store. No lock is held while a service answers.
"""

import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ...ontology.errors import StoreError
from ..core.context import Context
from ..store.writer import read_memos

_TOPIC = "lease"
# Longer than one call to a service can take. It is also how long a killed holder is missed.
_SECONDS = 30


class _LostError(Exception):
    """The lease ran out, and another process has taken it."""


class Lease:
    def __init__(self, context: Context, name: str) -> None:
        self._context = context
        self._store = context.writable_store()
        self._name = name
        self._holder = uuid.uuid4().hex
        self._until = 0.0
        self._rest = 0.0

    @contextmanager
    def taken(self) -> Iterator[bool]:
        """False while another process is at work, or the service has asked for a rest."""
        if not self._take():
            yield False
            return
        with suppress(_LostError):
            try:
                yield True
            finally:
                self._extend(self._rest)

    @contextmanager
    def kept(self) -> Iterator[bool]:
        """As `taken`, for a call that may outlast the lease: a thread renews it meanwhile."""
        ended = threading.Event()

        def keep() -> None:
            while not ended.wait(_SECONDS / 5):
                with suppress(_LostError, StoreError):
                    self.renew()

        with self.taken() as is_ours:
            if not is_ours:
                yield False
                return
            keeper = threading.Thread(target=keep, daemon=True)
            keeper.start()
            try:
                yield True
            finally:
                ended.set()
                keeper.join()

    def read_memos(self, topic: str) -> dict[str, Any]:
        with self._store.snapshot() as graph:
            return read_memos(graph.connection, topic)

    def write_memos(self, topic: str, values: Mapping[str, Any]) -> None:
        """Saves progress, and renews the lease."""
        self._extend(_SECONDS, topic, values)

    def renew(self) -> None:
        if self._until - self._now() < _SECONDS * 0.9:
            self._extend(_SECONDS)

    def rest(self, seconds: float) -> None:
        """Keeps every process away for this long after the turn ends."""
        self._rest = seconds

    def _take(self) -> bool:
        if self.read_memos(_TOPIC).get(self._name, {}).get("until", 0) > self._now():
            return False
        with self._store.writing() as transaction:
            held = read_memos(transaction.connection, _TOPIC).get(self._name, {})
            if held.get("until", 0) > self._now():
                return False
            transaction.write_memos(_TOPIC, self._lasting(_SECONDS))
        return True

    def _extend(
        self, seconds: float, topic: str = _TOPIC, values: Mapping[str, Any] | None = None
    ) -> None:
        with self._store.writing() as transaction:
            held = read_memos(transaction.connection, _TOPIC).get(self._name, {})
            if held.get("holder") != self._holder:
                raise _LostError
            transaction.write_memos(_TOPIC, self._lasting(seconds))
            transaction.write_memos(topic, values or {})

    def _lasting(self, seconds: float) -> dict[str, Any]:
        self._until = self._now() + seconds
        return {self._name: {"holder": self._holder, "until": self._until} if seconds else None}

    def _now(self) -> float:
        return self._context.clock().timestamp()
