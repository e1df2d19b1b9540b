import gc
import io
import socket
import subprocess
import threading

import pyoxigraph
import pytest
import rdflib
from rdflib.query import Result

from decisis.engine import DecisisError, InputError, KnowledgeBase
from decisis.engine.exchange import sparql
from decisis.formats.rdf.answers import write_answer
from decisis.formats.rdf.evaluating import prepare
from support import rule, serving, write

TITLE = '=1+1 "q" <b>&amp;\nGröße'
TITLES = "SELECT ?x ?title ?none { ?x d:title ?title }"
ENDLESS = "SELECT (COUNT(*) AS ?n) { " + " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(12)) + " }"


@pytest.fixture
def small(base):
    base.add({"decisions": [rule("a", title=TITLE)]})
    return base


def test_rows_are_the_standards_json_and_every_format_reads_back(small):
    result = small.sparql(TITLES)
    assert result == {
        "head": {"vars": ["x", "title", "none"]},
        "results": {
            "bindings": [
                {
                    "x": {"type": "uri", "value": "urn:decisis:decision.t/a"},
                    "title": {"type": "literal", "value": TITLE},
                }
            ]
        },
    }
    for format in ("json", "xml", "tsv", "csv"):
        data = write_answer(result, format).encode()
        if format == "csv":
            (row,) = Result.parse(io.BytesIO(data), format)
            assert str(row.title) == f"'{TITLE}"
        else:
            kind = pyoxigraph.QueryResultsFormat.from_extension(format)
            (row,) = pyoxigraph.parse_query_results(data, kind)
            assert (row["title"].value, row["none"]) == (TITLE, None)


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph")
def test_triples_read_back_in_every_format(small):
    result = small.sparql('CONSTRUCT { ?x d:says ?t, "a"@en, 1 . ?t d:of ?x } { ?x d:title ?t }')
    expected = {rdflib.Literal(TITLE), rdflib.Literal("a", lang="en"), rdflib.Literal(1)}
    for format, parser in {"turtle": "turtle", "ntriples": "nt", "jsonld": "json-ld"}.items():
        graph = rdflib.Graph().parse(data=write_answer(result, format), format=parser)
        assert set(graph.objects()) == expected
    with pytest.raises(InputError, match="cannot be written as 'csv'"):
        write_answer(result, "csv")


def test_prefixes_may_share_a_namespace_and_columns_keep_their_order(small):
    prefixes = "PREFIX v: <urn:decisis:vocabulary#> PREFIX : <urn:decisis:>"
    pattern = r"?z a v:Decision ; d:form ?a ; d:status ?m, 'proposed' ; d:outcomes :outcome\/yes"
    result = small.sparql(f"{prefixes} SELECT * {{ {pattern} FILTER (1 = '1'^^xsd:integer) }}")
    assert (result["head"]["vars"], len(result["results"]["bindings"])) == (["z", "a", "m"], 1)


def test_the_command_prints_ids_and_imports_nothing_from_the_current_folder(small, cli):
    write("rdflib.py", "raise SystemExit('imported from the current folder')")
    ran = cli("sparql", "SELECT ?x ?type { ?x d:title ?t ; a ?type }")
    assert ran.out.split() == ["X", "TYPE", "decision.t/a", "d:Decision"]


@pytest.mark.parametrize(
    "template",
    [
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "SELECT * FROM NAMED <URL> { ?s ?p ?o }",
        "SELECT * FR\\u004FM <URL> { ?s ?p ?o }",
        "CONSTRUCT FROM <URL> WHERE { ?s ?p ?o }",
        "DESCRIBE <urn:x:y> FROM <URL>",
        "ASK { SERVICE SILENT <URL> { ?s ?p ?o } }",
        "ASK { FILTER (1 = 2 || NOT EXISTS { { SELECT * { SERVICE <URL> { ?s ?p ?o } } } }) }",
        "SELECT (EXISTS { SERVICE <URL> { ?s ?p ?o } } AS ?x) {}",
        "SELECT * { ?s ?p ?o } ORDER BY (EXISTS { SERVICE <URL> { ?s ?p ?o } })",
        "LOAD <URL>",
        "DELETE WHERE { ?s ?p ?o }",
    ],
)
def test_what_reaches_outside_or_writes_is_refused(template):
    url = write("other.ttl", "<urn:x:a> <urn:x:b> <urn:x:c> .").resolve().as_uri()
    with pytest.raises(InputError) as caught:
        prepare(template.replace("URL", url))
    assert caught.value.code == "sparql-refused"


def test_a_refused_service_is_never_called_and_its_name_is_fine_as_text(small):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with pytest.raises(InputError, match="SERVICE is refused"):
            small.sparql(f"ASK {{ SERVICE <{url}> {{ ?s ?p ?o }} }}")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert small.sparql('ASK { ?from ?service ?o FILTER (?o != "LOAD FROM SERVICE") }')["boolean"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("SELECT ?x\n{ ?x a }", "line 2"),
        ("", "line 1"),
        ("ASK { ?x nope:a ?y }", "nope"),
        ("ASK { FILTER " + "(" * 500 + "1" + ")" * 500 + " }", "limit of 64 levels"),
    ],
    ids=range(4),
)
def test_a_broken_query_is_explained(text, says):
    with pytest.raises(InputError, match=says):
        prepare(text)


@pytest.fixture
def started(monkeypatch):
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return started


def test_a_server_keeps_its_process_and_brings_it_up_to_date(small, open_base, started):
    def titles(base):
        rows = base.sparql("SELECT ?t { ?x d:title ?t } ORDER BY ?t")["results"]["bindings"]
        return [row["t"]["value"] for row in rows]

    server = open_base(resident=True)
    assert titles(server) == [TITLE]
    small.add({"decisions": [rule("a", title="Changed"), rule("b", title="New")]})
    assert titles(server) == ["Changed", "New"]
    with pytest.raises(InputError):
        server.sparql("ASK {")
    small.remove("a")
    assert (titles(server), titles(server.as_of(1)), titles(server)) == (["New"], [TITLE], ["New"])
    assert len(started) == 1
    with pytest.raises(DecisisError, match="stopped at the time limit"):
        server.sparql(ENDLESS, timeout=0.2)
    assert titles(server) == ["New"]
    assert [process.poll() for process in started] == [-9, None]


def test_a_process_ends_with_the_graph_that_it_serves(small, started):
    files = KnowledgeBase.from_files(write("all.yaml", small.export()))
    assert files.sparql("ASK { ?x d:title ?t }")["boolean"]
    del files
    gc.collect()
    assert [process.returncode for process in started] == [-9]


def test_the_time_limit_kills_the_process_and_frees_its_slot(small, started, monkeypatch):
    monkeypatch.setattr(sparql, "_slots", slots := threading.BoundedSemaphore(1))
    with pytest.raises(DecisisError, match="stopped at the time limit"):
        small.sparql(ENDLESS, timeout=1.5)
    assert [process.returncode for process in started] == [-9]
    assert slots.acquire(blocking=False)
    with pytest.raises(DecisisError) as caught:
        small.sparql("ASK {}", timeout=0.01)
    assert (caught.value.code, len(started)) == ("sparql-busy", 1)


def test_the_protocol(small, cli):
    def posted(body, media_type, **params):
        return client.post(
            "/sparql", content=body, headers={"content-type": media_type}, params=params
        )

    def got(query, accept="*/*", **params):
        return client.get("/sparql", params={"query": query, **params}, headers={"accept": accept})

    with serving() as client:
        plain = got(TITLES)
        assert plain.headers["content-type"] == "application/sparql-results+json"
        assert plain.json() == client.post("/sparql", data={"query": TITLES}).json()
        assert plain.json() == cli("sparql", TITLES, "--json").json
        past = posted("ASK { ?s ?p ?o }", "application/sparql-query; charset=UTF-8", as_of=0)
        assert past.json() == {"head": {}, "boolean": False}
        chosen = got(TITLES, "text/*;q=0.9, text/csv;q=0, */*;q=0.1")
        assert chosen.headers["content-type"].startswith("text/tab-separated-values")
        described = got("DESCRIBE <urn:decisis:decision.t/a>")
        assert described.headers["content-type"].startswith("text/turtle")
        assert rdflib.Literal(TITLE) in set(rdflib.Graph().parse(data=described.text).objects())
        refusals = [
            (got("ASK {}", "image/png"), 406, "not-acceptable"),
            (got("ASK {"), 400, "bad-sparql"),
            (got("ASK {}", **{"default-graph-uri": "urn:x:y"}), 400, "sparql-refused"),
            (got(["ASK {}", "ASK {}"]), 400, "usage"),
            (client.get("/sparql"), 400, "usage"),
            (client.post("/sparql", data={"update": "CLEAR ALL"}), 400, "sparql-refused"),
            (posted("CLEAR ALL", "application/sparql-update"), 400, "sparql-refused"),
            (posted("ASK {}", "text/plain"), 415, "unsupported-media-type"),
            (posted(b"\xff", "application/sparql-query"), 400, "bad-encoding"),
            (posted("#" * 20_001, "application/sparql-query"), 413, "too-large"),
        ]
        for response, status, code in refusals:
            assert (response.status_code, response.json()["code"]) == (status, code)
        assert client.get("/v1/stats").json() == cli("stats", "--json").json
        assert client.get("/v1/vocabulary?shapes=true").text == cli("vocabulary", "--shapes").out
