"""Corners of SPARQL in which rdflib alone would differ from Oxigraph."""

from collections import Counter

import pyoxigraph
import pytest
import rdflib
from rdflib.compare import isomorphic
from SPARQLWrapper import SPARQLWrapper

from decisis.engine import InputError, KnowledgeBase
from decisis.formats.rdf.terms import PREFIXES
from support import CHECKOUT, serving

RISKS = "?x a d:Risk"
QUERIES = [
    *(f"SELECT ?x {{ {RISKS} FILTER({c}) }}" for c in ("false", "0", '""', "(false)", "true")),
    f"SELECT ?x ?t {{ {RISKS} OPTIONAL {{ ?x rdfs:label ?t FILTER(false) }} }}",
    f"SELECT ?x {{ {RISKS} FILTER NOT EXISTS {{ ?x ?p ?o FILTER(false) }} }}",
    f"SELECT ?x {{ {RISKS} }} GROUP BY ?x HAVING(false)",
    "SELECT ?x (COUNT(*) AS ?n) { ?x a d:Nothing } GROUP BY ?x",
    "SELECT (COUNT(*) AS ?n) { ?x a d:Nothing }",
    f"SELECT ?none {{ {RISKS} }} GROUP BY ?none",
    "SELECT ?t (COUNT(*) AS ?n) { ?x a ?t } GROUP BY ?t",
    "SELECT ?g { GRAPH ?g {} }",
    "SELECT ?x { GRAPH <urn:a> { ?x ?p ?o } }",
    f"SELECT ?x {{ {{ {RISKS} }} UNION {{ GRAPH ?g {{ ?x ?p ?o }} }} }}",
    f"SELECT * {{ {RISKS} VALUES ?x {{}} }}",
    f"SELECT * {{ {RISKS} VALUES (?x ?y) {{}} }}",
    f"SELECT * {{ {RISKS} }} VALUES ?x {{}}",
    f"SELECT * {{ {RISKS} OPTIONAL {{ VALUES ?y {{}} }} }}",
    f"SELECT * {{ {RISKS} VALUES ?y {{ 1 2 }} }}",
    f"SELECT ?x ?o {{ {RISKS} ; (!rdfs:label|^(!d:mitigates)) ?o FILTER isIRI(?o) }}",
]


@pytest.fixture(scope="module")
def larkspur():
    return KnowledgeBase.from_files(CHECKOUT / "data" / "larkspur")


def test_answers_equal_oxigraphs(larkspur):
    store = pyoxigraph.Store()
    store.load(larkspur.export("turtle"), pyoxigraph.RdfFormat.TURTLE)
    for text in QUERIES:
        solutions, result = store.query(text, prefixes=PREFIXES), larkspur.sparql(text)
        names = sorted(variable.value for variable in solutions.variables)
        assert sorted(result["head"]["vars"]) == names, text
        theirs = (tuple(row[n] and row[n].value for n in names) for row in solutions)
        rows = result["results"]["bindings"]
        ours = (tuple(row.get(n, {}).get("value") for n in names) for row in rows)
        assert Counter(ours) == Counter(theirs), text


def test_what_cannot_be_run_is_refused_plainly(larkspur):
    with pytest.raises(InputError, match="not supported"):
        larkspur.sparql("SELECT * { ?x !(d:a|^d:b) ?y }")


def test_sparqlwrapper_gets_graphs_with_its_defaults(example):
    queries = [
        "DESCRIBE <urn:decisis:authority.eu/gdpr>",
        'CONSTRUCT { [] <urn:a#b> "<&\\r\\n"@en, 1, ?x } { ?x a d:Risk }',
    ]
    with serving() as client:
        for text in queries:
            wrapper = SPARQLWrapper(str(client.base_url.join("/sparql")))
            wrapper.setQuery(text)
            turtle = client.get("/sparql", params={"query": text}).text
            graph = rdflib.Graph() + wrapper.queryAndConvert()
            assert len(graph) > 2
            assert isomorphic(graph, rdflib.Graph().parse(data=turtle))
