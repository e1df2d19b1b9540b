"""Finding damage in a store, and repairing the part that is derived."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Literal

from ...ontology.errors import StoreError
from ...queries.memory import Overlay
from ..core import arguments
from ..core.context import Context
from ..store import layout, schema
from ..store.database import Connection, Row
from ..store.graph import StoredGraph
from ..store.integrity import differences, log_faults
from ..store.log import REBUILD
from ..store.reindex import derive, rebuild_index, scratch_store
from ..store.store import Store
from ..store.writer import ChangeInfo
from .results import Damage, Verified

_EXAMPLES = 5


class _Report:
    def __init__(self) -> None:
        self.parts: dict[str, Damage] = {}
        self.transactions: int | None = None

    def add(self, part: str, repair: Literal["rebuild", "restore"], faults: Iterable[str]) -> None:
        for fault in faults:
            damage = self.parts.setdefault(
                part, Damage(part=part, count=0, examples=[], repair=repair)
            )
            damage["count"] += 1
            if len(damage["examples"]) < _EXAMPLES:
                damage["examples"].append(fault)
            if repair == "restore":
                damage["repair"] = repair

    @property
    def needs_restore(self) -> bool:
        return any(damage["repair"] == "restore" for damage in self.parts.values())


def verify(context: Context, rebuild: bool) -> Verified:
    store = context.writable_store() if rebuild else context.store("Verifying")
    # Looking takes no lock, so a sound store keeps no writer waiting.
    report, repaired = _inspect(context, store), []
    if rebuild and report.parts and not report.needs_restore:
        _rebuild(context, store, set(report.parts))
        found, report = report, _inspect(context, store)
        repaired = [damage for part, damage in found.parts.items() if part not in report.parts]
    return Verified(
        ok=not report.parts,
        store=store.name,
        transactions=report.transactions,
        problems=list(report.parts.values()),
        repaired=repaired,
    )


def _inspect(context: Context, store: Store) -> _Report:
    report = _Report()
    try:
        with store.snapshot() as graph:
            report.transactions = graph.tx
            context.progress("Checking the database", 0, None)
            # The snapshot of an older store may be a copy, whose pages say nothing.
            with store.database.reading() as connection:
                faults = store.database.faults(connection)
            for fault in faults:
                report.add("database", "rebuild" if fault.is_of_index else "restore", [fault.text])
            for name in sorted(layout.tables().keys() - graph.connection.tables()):
                repair = "rebuild" if name in schema.DERIVED else "restore"
                report.add(name, repair, ["the table is missing"])
            # The rest would be read through what has just been found damaged.
            if not report.parts:
                _inspect_contents(context, graph, report)
    except StoreError as error:
        if error.code != "store-damaged":
            raise
        report.add("database", "restore", [error.message])
    return report


def _inspect_contents(context: Context, graph: StoredGraph, report: _Report) -> None:
    context.progress("Checking the log", 0, None)
    report.add("log", "restore", log_faults(graph.connection))
    with scratch_store() as derived:
        derive(graph, derived, context.progress, lambda f: report.add("document", "restore", [f]))
        if report.needs_restore:
            return
        for done, name in enumerate(schema.DERIVED):
            context.progress("Comparing", done, len(schema.DERIVED))
            table = layout.tables()[name]
            found = differences(table, graph.connection, derived)
            first = [
                f"{how}: {_describe_row(derived, graph, table, row)}"
                for how, row in islice(found, _EXAMPLES)
            ]
            report.add(name, "rebuild", chain(first, (how for how, _ in found)))


def _describe_row(
    derived: Connection, graph: StoredGraph, table: layout.TableDefinition, row: Row
) -> str:
    cells = {n: v for n, v in zip(table.columns, row, strict=True) if isinstance(v, int | str)}
    if table.name == "fact":
        # A person knows the predicate and the entity by name, where those can be found.
        for key, source, names in (("p", derived, "term"), ("s", graph.connection, "node")):
            for (text,) in source.execute(
                f"SELECT text FROM {names} WHERE n = ?", [cells.get(key)]
            ):
                cells[key] = text
    return " ".join(f"{name}={value!r:.80}" for name, value in cells.items())


def _rebuild(context: Context, store: Store, parts: set[str]) -> None:
    """Rebuilds the index in one transaction. It is logged, so that servers drop their copies."""
    actor = arguments.text(context.actor, "The actor")
    with store.writing() as transaction:
        connection = transaction.connection
        if "database" in parts:
            store.database.reindex(connection)
        rebuild_index(connection, store.name, store.database.column_types, context.progress)
        transaction.append(
            Overlay(transaction.graph, {}), ChangeInfo(context.clock(), actor, REBUILD, None)
        )
