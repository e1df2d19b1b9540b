"""Each parser as a function of one text, taken on to what is done with its result.

A target may raise DecisisError and nothing else.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from decisis.engine import DecisisError, KnowledgeBase
from decisis.engine.core.settings import Settings
from decisis.engine.exchange import readers as exchange
from decisis.engine.logic import readers as dmn
from decisis.engine.planning import detect
from decisis.engine.planning import readers as planning
from decisis.engine.planning.maps.entities import map_documents
from decisis.engine.planning.maps.model import MapSnapshot
from decisis.engine.planning.maps.page import read_page
from decisis.engine.planning.maps.tickets import read_ticket
from decisis.engine.sources import readers
from decisis.engine.sources.reader import Skip, Source, Tools
from decisis.engine.store import codec
from decisis.formats import adr, native
from decisis.formats.batches import records_of
from decisis.formats.decoding import decode
from decisis.formats.exports import writer_for
from decisis.ontology.rules.cells import parse_test
from decisis.ontology.rules.tables import table_of
from decisis.ontology.rules.unary import write_test
from decisis.queries.memory import MemoryGraph
from support.planning import MAP

from . import seeds

_TOOLS = Tools(Settings("decisis.toml"))
_TICKET = "# Tax\n\nType: research\nStatus: resolved\nBlocked by: 2\n\n## Answer\n\nMonthly.\n"
_MAP = MAP.format(
    notes="- Claim TTL: 24h\n- Unresolved contradiction: none",
    decided="- [Tax](001-tax.md) — Monthly.",
    fog="- Refunds\n- ~~Dunning~~\n\n## Generated child index\n\n- [x] #1",
)
_PREDICATE = "{any: [{key: a, op: '<', value: 5}, {not: {key: b, op: in, value: [x, null]}}]}"


class Target(NamedTuple):
    parse: Callable[[str], object]
    seeds: Callable[[], list[str]]

    def run(self, data):
        """Whether the input was accepted."""
        try:
            self.parse(decode(data, "input"))
        except DecisisError:
            return False
        return True


def _keep(documents):
    """Whatever is read must fit the index and the store."""
    MemoryGraph.of(documents)
    for document in documents:
        codec.decode(codec.encode(document).encode().decode())
        if "logic" in document.fields:
            # Callers take a ValueError to mean that the rule cannot be run.
            with suppress(ValueError):
                table_of(document.fields)


def _file(reader, path, text):
    source = Source(Path(path), path, named=True, expected=True, collection="shop")
    reader.recognises(text, source._replace(named=False), _TOOLS)
    documents = reader.read(text, source, _TOOLS)
    if isinstance(documents, Skip):
        return
    if reader is readers.RECORD:
        documents = adr.link_records(documents, lambda path: False)
    _keep(documents)


@cache
def _example():
    return KnowledgeBase.from_files(root=seeds.EXAMPLE)


def _query(text):
    parameters = {"id": "domain/payments", "ids": ["a/b", 1], "n": 2, "day": "2026-01-01"}
    json.dumps(_example().query(text, parameters, explain=True))


def _rule(logic):
    rule = {"id": "decision.t/a", "outcomes": ["outcome/yes", "outcome/no"], "logic": logic}
    documents = native.read_native([{"decisions": [rule]}], "rule")
    _keep(documents)
    writer_for("dmn")(documents)


def _cell(text):
    _rule({"style": "table", "rows": [{"when": {"a": text}, "then": "outcome/yes"}]})
    test = parse_test(text)
    again = parse_test(write_test(test))
    for value in (None, *test.points()[:20]):
        assert again.passes(value) == test.passes(value), "it is written as another test"


def _predicate(text):
    for value in native.parse(text, "predicate.yaml"):
        _rule({"style": "predicate", **value} if isinstance(value, dict) else value)


def _chart(page, ticket):
    detect.is_map(page), detect.may_be_ticket(ticket)
    tickets = [read_ticket(ticket, "001-tax.md", 1, "001-tax.md")]
    chart = MapSnapshot(read_page(page, "map.md"), tickets, datetime(2026, 3, 1, tzinfo=UTC), [])
    _keep(list(map_documents(chart, "billing").values()))


def _logic_seeds():
    files = (native.parse(text, "seed.yaml")[0] for text in seeds.example("knowledge/*.yaml"))
    rules = (rule for file in files for rule in file.get("decisions", ()))
    return [_PREDICATE, *(json.dumps(rule["logic"]) for rule in rules if "logic" in rule)]


def _exported(format):
    files = [text for text in seeds.example("knowledge/*.yaml") if "logic:" in text]
    return [writer_for(format)(native.read_native(native.parse(f, "a.yaml"), "a")) for f in files]


def _bundle_seeds():
    item = {"id": "DEC-001", "question": "Which?", "options": ["A (recommended)", {"label": "B"}]}
    item |= {"status": "resolved", "resolution": "A", "resolved_at": "2026-03-01T12:00:00Z"}
    item |= {"risk_if_wrong": "low", "proposed_default": "A", "domain": "pay", "regulated": True}
    return [json.dumps({"epic": "pay", "stage": "CLARIFY", "decisions": [item]}, indent=1)]


def _reading(reader, path, seeds):
    return Target(partial(_file, reader, path), seeds)


def _records(pattern):
    return seeds.in_tests("adr/test_record_*.py", pattern)


TARGETS = {
    "query": Target(
        _query, lambda: seeds.in_tests("queries/*.py", r"^(decisions|entities|risks|authorities)\b")
    ),
    "cell": Target(
        _cell, lambda: seeds.in_tests("logic/*.py", r'^(?:[<>\[(\]"@]|not\(|date\(|!=).{,60}$')
    ),
    "predicate": Target(_predicate, _logic_seeds),
    "markdown": _reading(
        readers.RECORD,
        "adr/0007-a.md",
        lambda: seeds.example("docs/adr/*.md") + _records(r"(?m)^(#+ |---$)"),
    ),
    "restructured": _reading(
        readers.RECORD, "adr/0007-a.rst", lambda: _records(r"\w\n(====|\*\*\*\*|####)")
    ),
    "asciidoc": _reading(readers.RECORD, "adr/0007-a.adoc", lambda: _records(r"(?m)^=+ \w")),
    "map": Target(
        partial(_chart, ticket=_TICKET),
        lambda: [_MAP, *seeds.in_tests("planning/*.py", "## Destination")],
    ),
    "ticket": Target(
        partial(_chart, _MAP), lambda: [_TICKET, *seeds.in_tests("planning/*.py", r"(?i)type\W*:")]
    ),
    "dossier": _reading(
        planning.DOSSIER,
        "D-002-token-format/DECISION.md",
        lambda: seeds.in_tests("planning/*.py", "## § |skill: "),
    ),
    "bundle": _reading(planning.BUNDLE, "pay/decision-bundle.json", _bundle_seeds),
    "yaml": _reading(
        readers.NATIVE, "a.yaml", lambda: seeds.example("knowledge/*.yaml") + seeds.fenced("yaml")
    ),
    "dmn": _reading(dmn.DMN, "a.dmn", lambda: seeds.fenced("xml") + _exported("dmn")),
    "turtle": _reading(exchange.RDF, "a.ttl", lambda: _exported("turtle")),
    "edn": _reading(
        exchange.EDN,
        "a.edn",
        lambda: seeds.fenced("clojure") + seeds.in_tests("exchange/test_edn.py", "register!"),
    ),
    "batch": Target(
        lambda text: records_of(BytesIO(text.encode()), lambda name: "a" in name),
        lambda: [*seeds.example("samples/*.csv"), '{"a": 1.5}\n{"a": null}\n', '[{"a": "x"}]'],
    ),
}
