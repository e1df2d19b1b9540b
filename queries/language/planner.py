"""Runs a query as bitmap operations and batched reads, cheapest and most selective first."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from pyroaring import BitMap

from ...ontology import facts
from ...ontology.errors import InputError, NotFoundError, did_you_mean
from ...ontology.keywords import as_name, parse_keyword
from ...ontology.text import plain
from ...ontology.vocabulary import LINKS
from .. import empty
from .. import graph as read
from ..aspects import notes_on_unused, with_aspect
from ..fulltext import matching, notes_on_absent
from ..graph import Graph, Nodes
from ..in_force import in_force, in_force_on, notes_on_dates
from ..names import Locate, resolve
from . import tree
from .dates import Period
from .explain import explain_part, explain_step
from .fields import (
    Comparable,
    Literal,
    aspect_namespace,
    column,
    is_indexed,
    kind_of,
    last_part,
    spellings,
)
from .parser import nearest_type_name

if TYPE_CHECKING:
    from ..results import PlanStep

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# What a condition costs for each entity that is still in the running.
_BITMAP, _NEIGHBOURS, _COLUMN, _DOCUMENT, _DATED = range(5)
_ABSENT = (None,)
_MOST_COMBINATIONS = 1_000_000


class QueryAnswer(NamedTuple):
    nodes: Nodes | list[int]
    """A list if it was sorted."""
    fields: list[str] | None = None
    """What `select` asks for."""
    rows: list[dict[str, Any]] | None = None
    """What `count by` gives."""
    counted: bool = False


@dataclass(slots=True)
class _PlanStep:
    """A step of the plan, put into words only for those who ask."""

    depth: int
    explain: Callable[[Any], str]
    part: Any
    count: int = 0


class Planner:
    """Answers queries on one graph, gathering notes for the reader and the plan it followed."""

    def __init__(self, graph: Graph, locate: Locate = str, absent_is_empty: bool = False) -> None:
        self._graph = graph
        self._absent_is_empty = absent_is_empty
        self._locate = locate
        self._depth = 0
        self._undated, self._asked_by_date = BitMap(), BitMap()
        self._plan_steps: list[_PlanStep] = []
        self._looked_up: dict[int, tuple[tree.Condition, Nodes | None]] = {}

    @property
    def plan(self) -> list[PlanStep]:
        return [
            {"depth": step.depth, "step": step.explain(step.part), "count": step.count}
            for step in self._plan_steps
        ]

    def run(self, query: tree.Query, within: Nodes | None = None) -> QueryAnswer:
        """Runs a query. With `within`, the answer has only those entities."""
        for part in _queries(query):
            if isinstance(part.source, tree.One):
                part.source.node = self._resolve(part.source.name, part is query)
        if within is None:
            return self._pipe(query, self._start(query))
        if query.filters is not None:
            return self._pipe(query, self._start(query) & within)
        return QueryAnswer(_as_set(self._pipe(query, self._start(query)).nodes) & within)

    def notes(self, query: tree.Query) -> list[str]:
        """Returns notes on why the answer may be smaller than expected."""
        notes = []
        for condition in _conditions(query):
            match condition:
                case tree.Aspect(keyword):
                    notes += notes_on_unused(self._graph, [keyword])
                case tree.Matches(text):
                    notes += notes_on_absent(self._graph, text)
                case tree.Compare(field, "=", values):
                    notes += self._notes_on_values(field, values)
                case tree.Compare(field, _, [Literal("today")]) if kind_of(field) != "date":
                    notes.append(
                        f"{field} is not known to be a date, so `today` is only a word beside it. "
                        "Write `today + 0 days` for the date."
                    )
        if self._asked_by_date:
            notes += notes_on_dates(self._graph, self._asked_by_date)
        if count := len(self._undated):
            subject = "1 decision is" if count == 1 else f"{count:,} decisions are"
            named = ", ".join(sorted(self._graph.ids(self._undated[:3]).values()))
            if count > 3:
                named += " and more"
            reason = "for want of a start or end date"
            notes.append(f"{subject} left out of `in force on` {reason}: {named}.")
        return list(dict.fromkeys(notes))

    def notes_on_empty(self, query: tree.Query) -> list[str]:
        """For an empty answer: what the query asks of that the graph has none of."""
        queries, conditions = _queries(query), list(_conditions(query))
        types = [q.source.type for q in queries if isinstance(q.source, tree.Every)]
        named = [c.field for c in conditions if isinstance(c, tree.Has | tree.Compare)]
        parts = [*conditions, *(step for each in queries for step in each.steps)]
        links = [part.link for part in parts if isinstance(part, tree.Linked | tree.Follow)]
        return empty.notes_on_types(self._graph, filter(None, types)) or [
            *empty.notes_on_fields(self._graph, named),
            *empty.notes_on_links(self._graph, [*links, *filter(LINKS.__contains__, named)]),
        ]

    def _notes_on_values(self, field: str, values: list[Literal]) -> Iterator[str]:
        for value in values:
            if namespace := aspect_namespace(field):
                yield from notes_on_unused(self._graph, [f"{namespace}/{value.text}"])
            elif field in facts.POSTED and not value.is_period and not self._equal(field, [value]):
                hint = did_you_mean(value.text, sorted(self._graph.counts(field)), " ")
                yield f"Nothing has {field} = {value.text}. {hint}".strip()

    def _resolve(self, name: str, is_start: bool) -> int:
        try:
            return resolve(self._graph, name, self._locate, suggest=not self._absent_is_empty)
        except NotFoundError as error:
            # A link to something absent is kept, so it can be asked for.
            for node in self._graph.numbers([parse_keyword(name) or ""]).values():
                if not is_start and any(self._graph.inbound(k, BitMap([node])) for k in LINKS):
                    return node
            if self._absent_is_empty:
                return 0
            if "/" not in name and (start := nearest_type_name(name)):
                raise NotFoundError(error.code, error.message, f"Did you mean {start}?") from None
            raise

    def _start(self, query: tree.Query) -> Nodes:
        source = query.source
        if isinstance(source, tree.One):
            return BitMap([source.node] if source.node else [])
        return read.of_type(self._graph, source.type) if source.type else read.entities(self._graph)

    def _pipe(self, query: tree.Query, start: Nodes) -> QueryAnswer:
        self._log(explain_part, query.source).count = len(start)
        answer = QueryAnswer(start)
        for step in query.steps:
            entry = self._log(explain_step, step)
            answer = self._step(step, answer) if answer.rows is None else _on_rows(step, answer)
            entry.count = len(answer.nodes if answer.rows is None else answer.rows)
        return answer

    def _step(self, step: tree.Step, answer: QueryAnswer) -> QueryAnswer:
        nodes = answer.nodes
        match step:
            case tree.Follow(link, transitive):
                return QueryAnswer(self._follow(link, transitive, _as_set(nodes)))
            case tree.Where(condition):
                kept = self._filter(condition, _as_set(nodes))
                in_order = [n for n in nodes if n in kept] if isinstance(nodes, list) else kept
                return answer._replace(nodes=in_order)
            case tree.Sort(keys):
                return answer._replace(nodes=self._sort(nodes, keys))
            case tree.LimitStage(most):
                return answer._replace(nodes=nodes[: min(most, len(nodes))] if most else [])
            case tree.Select(fields):
                return answer._replace(fields=fields)
            case tree.Count(fields):
                rows = self._count_by(fields, _as_set(nodes)) if fields else None
                return QueryAnswer(nodes, rows=rows, counted=not fields)

    def _follow(self, link: str, transitive: bool, nodes: Nodes) -> Nodes:
        return (read.reachable if transitive else read.neighbours)(self._graph, link, nodes)

    def _sort(self, nodes: Nodes | list[int], keys: list[tuple[str, bool]]) -> list[int]:
        order = list(nodes)
        for field, descending in reversed(keys):
            values = column(self._graph, field, _as_set(nodes))
            first = max if descending else min
            rank = {node: first(map(_rank, found)) for node, found in values.items()}
            present = sorted(
                filter(rank.__contains__, order), key=rank.__getitem__, reverse=descending
            )
            order = present + [node for node in order if node not in rank]
        return order

    def _count_by(self, fields: list[str], nodes: Nodes) -> list[dict[str, Any]]:
        """An entity with several values in a field is counted under each of them."""
        columns = [column(self._graph, field, nodes) for field in fields]
        written = []
        for field, values in zip(fields, columns, strict=True):
            examples = {value: n for n in sorted(values, reverse=True) for value in values[n]}
            written.append(spellings(self._graph, field, examples))
        counts: Counter[tuple[Comparable | None, ...]] = Counter()
        combinations = 0
        for node in nodes:
            lists = [values.get(node, _ABSENT) for values in columns]
            combinations += math.prod(map(len, lists)) - max(map(len, lists))
            if combinations > _MOST_COMBINATIONS:
                message = f"`count by` makes more than {_MOST_COMBINATIONS:,} combinations."
                raise InputError("result-too-large", message, "Count by fewer list fields.")
            counts.update(product(*lists))

        def order(group: tuple[Any, ...]) -> Any:
            return -counts[group], [(value is None, _rank(value)) for value in group]

        return [
            {f: names.get(value) for f, names, value in zip(fields, written, group, strict=True)}
            | {"count": counts[group]}
            for group in sorted(counts, key=order)
        ]

    def _filter(self, condition: tree.Condition, nodes: Nodes) -> Nodes:
        self._depth += 1
        entry = self._log(explain_part, condition)
        kept = self._evaluate(condition, nodes) if nodes else nodes
        entry.count = len(kept)
        self._depth -= 1
        return kept

    def _evaluate(self, condition: tree.Condition, nodes: Nodes) -> Nodes:
        if (holders := self._from_index(condition)) is not None:
            return nodes & holders
        match condition:
            case tree.And(conditions):
                for part in sorted(conditions, key=self._cost):
                    nodes = self._filter(part, nodes)
                return nodes
            case tree.Or(conditions):
                undecided = nodes
                for part in sorted(conditions, key=lambda part: self._cost(part)[0]):
                    undecided = undecided - self._filter(part, undecided)
                return nodes - undecided
            case tree.Not(inner):
                return nodes - self._filter(inner, nodes)
            case tree.Linked():
                return self._linked(condition, nodes)
            case _:
                return self._test(condition, nodes)

    def _test(self, condition: tree.Condition, nodes: Nodes) -> Nodes:
        graph = self._graph
        match condition:
            case tree.Matches(text):
                return matching(graph, text, nodes)
            case tree.InForce(None):
                authorities = nodes & read.with_status(graph, "authority", "active")
                return in_force(graph, nodes) | authorities
            case tree.InForce(Period(_, first, last)):
                holding, undated = in_force_on(graph, nodes, first, last)
                self._undated |= undated
                self._asked_by_date |= nodes
                return holding
            case tree.Contains(field, phrase):
                is_name = aspect_namespace(last_part(field))
                wanted = as_name(phrase) if is_name else _spaced(phrase)
                texts = column(graph, field, nodes).items()
                return BitMap(n for n, found in texts if any(wanted in _spaced(v) for v in found))
            case tree.Has(field) if field in LINKS:
                return graph.linked(field, nodes)
            case tree.Has(field):
                return BitMap(column(graph, field, nodes))
            case _:
                assert isinstance(condition, tree.Compare)
                values = column(graph, condition.field, nodes).items()
                return BitMap(node for node, found in values if _satisfies(found, condition))

    def _from_index(self, condition: tree.Condition) -> Nodes | None:
        """Everything that a condition holds for, if the index has that ready."""
        if not isinstance(condition, (tree.Compare, tree.Aspect, tree.Has)):
            return None
        # Ordering asks before evaluating does. The entry keeps the condition, and so its id, alive.
        if (key := id(condition)) not in self._looked_up:
            self._looked_up[key] = condition, self._look_up(condition)
        return self._looked_up[key][1]

    def _look_up(self, condition: tree.Compare | tree.Aspect | tree.Has) -> Nodes | None:
        if isinstance(condition, tree.Compare):
            is_equality = condition.operator == "="
            return self._equal(condition.field, condition.values) if is_equality else None
        if isinstance(condition, tree.Aspect):
            return with_aspect(self._graph, condition.keyword)
        return read.marked(self._graph, facts.SCOPED) if condition.field == "services" else None

    def _equal(self, field: str, values: list[Literal]) -> Nodes | None:
        if any(value.is_period for value in values):
            return None
        texts = {text for value in values for text in value.spellings}
        if field == "id":
            return BitMap(self._graph.numbers(texts).values())
        if namespace := aspect_namespace(field):
            return read.union(self._graph.postings(facts.ASPECT, f"{namespace}/{t}") for t in texts)
        if is_indexed(field):
            return read.union(self._graph.postings(field, text) for text in texts)
        return None

    def _linked(self, condition: tree.Linked, nodes: Nodes) -> Nodes:
        link, target = condition.link, condition.target
        self._depth += 1
        if not condition.transitive and len(nodes) < self._estimate(target):
            # Few entities are left: look at their neighbours, not at the whole inner query.
            found = read.edges(self._graph, link, nodes)
            wanted = _as_set(self._pipe(target, self._start(target) & read.targets(found)).nodes)
            kept = BitMap(node for node, ends in found.items() if any(e in wanted for e in ends))
        else:
            wanted = _as_set(self._pipe(target, self._start(target)).nodes)
            kept = nodes & self._follow(LINKS[link].inverse, condition.transitive, wanted)
        self._depth -= 1
        return kept

    def _estimate(self, query: tree.Query) -> int:
        """At most how many entities a query gives; 0 if it must be run whole anyway."""
        if query.filters is None:
            return 0
        return min([len(self._start(query)), *(self._cost(c)[1] for c in query.filters)])

    def _cost(self, condition: tree.Condition) -> tuple[int, int]:
        """Returns a condition's cost for each entity, and at most how many it keeps."""
        if (holders := self._from_index(condition)) is not None:
            return _BITMAP, len(holders)
        everything = self._graph.size
        match condition:
            case tree.And(parts) | tree.Or(parts):
                costs, sizes = zip(*map(self._cost, parts), strict=True)
                return max(costs), (min if isinstance(condition, tree.And) else sum)(sizes)
            case tree.Not(inner):
                return self._cost(inner)[0], everything
            case tree.Matches():
                return _BITMAP, everything
            case tree.Linked(_, _, target):
                return _NEIGHBOURS, 1 if isinstance(target.source, tree.One) else everything
            case tree.InForce(period):
                return _DATED if period else _COLUMN, everything
            case tree.Compare(field) | tree.Has(field) if is_indexed(field) or field in LINKS:
                return _COLUMN, everything
            case _:
                return _DOCUMENT, everything

    def _log(self, explain: Callable[[Any], str], part: Any) -> _PlanStep:
        self._plan_steps.append(entry := _PlanStep(self._depth, explain, part))
        return entry


def _as_set(nodes: Nodes | list[int]) -> Nodes:
    return BitMap(nodes) if isinstance(nodes, list) else nodes


def _rank(value: Any) -> tuple[bool, Any]:
    """Numbers sort before text."""
    is_number = isinstance(value, int | float)
    return not is_number, value if is_number else facts.fold(value)


def _spaced(value: Comparable) -> str:
    """A value as `contains` reads it: without case or accents, and with single spaces."""
    text = value if isinstance(value, str) else repr(value).removesuffix(".0")
    return " ".join(plain(text).split())


def _satisfies(values: Sequence[Comparable], compare: tree.Compare) -> bool:
    for value in values:
        for wanted in compare.values:
            other = wanted.text if isinstance(value, str) else wanted.number
            if compare.operator == "=":
                if value == other or value in wanted.spellings:
                    return True
                if wanted.is_period and str(value).startswith(wanted.text):
                    return True
            elif other is not None and _ORDERINGS[compare.operator](value, other):
                return True
    return False


def _on_rows(step: tree.Step, answer: QueryAnswer) -> QueryAnswer:
    rows = answer.rows or []
    if isinstance(step, tree.LimitStage):
        return answer._replace(rows=rows[: step.most])
    assert isinstance(step, tree.Sort)
    for field, descending in reversed(step.keys):
        present = [row for row in rows if row[field] is not None]
        present.sort(key=lambda row, field=field: _rank(row[field]), reverse=descending)
        rows = present + [row for row in rows if row[field] is None]
    return answer._replace(rows=rows)


def _conditions(query: tree.Query) -> Iterator[tree.Condition]:
    """Every condition in a query, at any depth."""
    pending = [step.condition for step in query.steps if isinstance(step, tree.Where)]
    for condition in pending:
        yield condition
        match condition:
            case tree.And(parts) | tree.Or(parts):
                pending += parts
            case tree.Not(inner):
                pending.append(inner)
            case tree.Linked(_, _, target):
                yield from _conditions(target)


def _queries(query: tree.Query) -> list[tree.Query]:
    return [query, *(c.target for c in _conditions(query) if isinstance(c, tree.Linked))]
