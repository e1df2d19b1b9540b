"""Tools that share no code with decisis come to the same answers on its export."""

import random

import pyoxigraph
import pyshacl
import pytest
import rdflib
from rdflib import RDFS, SH

from decisis.engine import KnowledgeBase
from decisis.formats.rdf.shapes import write_shapes
from decisis.formats.rdf.terms import PREFIXES, keyword_of
from decisis.ontology.vocabulary import LINKS
from support import ids, random_graphs, rule

FIVE = {
    "decision-outcomes-closed",
    "decision-terminal-requires-reason",
    "authority-terminal-requires-reason",
    "decision-refs-resolve",
    "decision-active-has-realization",
}
SEVERITIES = {SH.Violation: "error", SH.Warning: "warning", SH.Info: "info"}
SHAPES = write_shapes()

IN_FORCE = """?x a d:Decision ; d:status "active" . FILTER NOT EXISTS {
    ?y d:supersedes ?x ; a d:Decision ; d:status ?s . FILTER (?s IN ("active", "superseded", "retired")) }"""
QUESTIONS = {
    "entities": "?x a ?type FILTER NOT EXISTS { ?x a rdf:Statement }",
    "decisions where in force": IN_FORCE,
    "decisions where status = proposed or form = choice": '?x a d:Decision ; d:status ?s ; d:form ?f FILTER (?s = "proposed" || ?f = "choice")',
    "entities where data/personal": "?x dcterms:subject <urn:decisis:data/personal>",
    "decisions where domain/ship": "?x a d:Decision ; dcterms:subject <urn:decisis:domain/ship>",
    "decisions where outcome/yes and not outcome/no": "?x d:outcomes <urn:decisis:outcome/yes> MINUS { ?x d:outcomes <urn:decisis:outcome/no> }",
    "decisions where date >= 2024-02-29": '?x d:date ?day FILTER (?day >= "2024-02-29"^^xsd:date)',
    "decisions where number > 6": "?x d:number ?n FILTER (?n > 6)",
    "risks where not mitigated_by (decisions)": "?x a d:Risk FILTER NOT EXISTS { ?y a d:Decision ; d:mitigates ?x }",
    "authorities | mandates | realized_by": "?a a d:Authority . ?y a d:Decision ; d:mandated_by ?a ; d:realized_by ?x . ?x a ?type",
    "decisions where mandated_by (authorities where status = revoked)": '?x a d:Decision ; d:mandated_by/d:status "revoked"',
    "decisions | amended_by": "?x a d:Decision ; d:amends/a d:Decision",
    "risks | relates_to": "?r a d:Risk ; d:relates_to ?x . ?x a ?type",
}  # fmt: skip


def from_native(document):
    return KnowledgeBase.from_files(random_graphs.save(document))


def random_base(seed):
    return from_native(random_graphs.knowledge(random.Random(seed)))


def by_shacl(turtle):
    shapes = rdflib.Graph().parse(data=SHAPES)
    _, report, _ = pyshacl.validate(rdflib.Graph().parse(data=turtle), shacl_graph=shapes)
    return {
        (
            str(shapes.value(report.value(result, SH.sourceShape), RDFS.label) or "value"),
            keyword_of(report.value(result, SH.focusNode)),
            SEVERITIES[report.value(result, SH.resultSeverity)],
        )
        for result in report.objects(None, SH.result)
    }


def by_check(base):
    report = base.check()
    findings = report["findings"] + report["waived"]
    return {
        (f["invariant"], f["entity"], f["severity"]) for f in findings if f["invariant"] in FIVE
    }


def test_pyshacl_agrees_with_check_on_the_example(example):
    assert by_shacl(example.export("turtle")) == by_check(example)


@pytest.mark.parametrize("seed", range(5))
def test_pyshacl_agrees_with_check_on_random_graphs(seed):
    base = random_base(seed)
    assert by_shacl(base.export("turtle")) == by_check(base) != set()


def test_pyshacl_agrees_with_check_on_each_way_to_break_the_five():
    choice, record = {"form": "choice"}, {"form": "choice", "body": "Text."}
    base = from_native(
        {
            "decisions": [
                rule("sound", chosen="Outcome/Yes", **choice),
                rule("one-outcome", outcomes="outcome/yes"),
                rule("chose-another", chosen="outcome/other", **choice),
                rule("chose-in-prose", chosen="Something else", **record),
                rule("silent", status="retired"),
                rule("silent-record", status="superseded", **record),
                rule("replaced-record", status="superseded", **record),
                rule("idle", status="active", supersedes="decision.t/replaced-record"),
                rule("idle-choice", status="active", **choice),
                rule("governing", status="active", governs="src/**", **choice),
                rule("wrong-type", mandated_by="risk.t/r"),
                rule("names-an-orphan", depends_on="decision.t/orphan"),
            ],
            "authorities": [
                {"id": "authority.t/silent", "status": "revoked"},
                {"id": "authority.t/dangling", "mandates": "decision.t/absent"},
            ],
            "risks": [{"id": "risk.t/r"}],
            "annotations": [{"target": "decision.t/orphan", "mitigates": "risk.t/r"}],
        }
    )
    found = by_shacl(base.export("turtle"))
    assert found == by_check(base)
    assert ({name for name, _, _ in found}, len(found)) == (FIVE, 11)


def test_the_shapes_check_values_too():
    turtle = (
        "@prefix d: <urn:decisis:vocabulary#> . <urn:decisis:a/b> a d:Authority ; d:kind 'law' ."
    )
    assert by_shacl(turtle) == {("value", "a/b", "error")}


def oxigraph(base):
    store = pyoxigraph.Store()
    store.load(base.export("turtle").encode(), pyoxigraph.RdfFormat.TURTLE)

    def ask(pattern):
        rows = store.query(f"SELECT DISTINCT ?x {{ {pattern} }}", prefixes=PREFIXES)
        return sorted(keyword_of(row["x"].value) for row in rows)

    return ask


def test_oxigraph_agrees_with_the_query_language(example):
    answered = set()
    for base in (example, *map(random_base, range(10))):
        ask = oxigraph(base)
        for query, pattern in QUESTIONS.items():
            found = ask(pattern)
            assert found == sorted(ids(base.query(query, limit=None))), query
            answered |= {query} if found else set()
    assert answered == QUESTIONS.keys()


@pytest.mark.parametrize("seed", range(4))
def test_every_link_is_seen_forwards_whichever_end_states_it(seed):
    base = random_base(seed)
    ask = oxigraph(base)
    for entity in base.query("entities", limit=None)["items"]:
        for name, link in LINKS.items():
            path = f"d:{name}" if link.forward else f"^d:{link.inverse}"
            assert ask(f"<urn:decisis:{entity['id']}> {path} ?x") == sorted(entity.get(name, ()))


def test_decisis_own_sparql_agrees_too():
    base = random_base(1)
    branches = [
        f"{{ {{ SELECT DISTINCT ?x {{ {p} }} }} BIND ({n} AS ?n) }}"
        for n, p in enumerate(QUESTIONS.values())
    ]
    rows = base.sparql(f"SELECT ?n ?x {{ {' UNION '.join(branches)} }}")["results"]["bindings"]
    found = {(int(row["n"]["value"]), keyword_of(row["x"]["value"])) for row in rows}
    answers = (ids(base.query(query, limit=None)) for query in QUESTIONS)
    assert found == {(n, id) for n, answer in enumerate(answers) for id in answer}
