import json
import random
import subprocess
import sys
from pathlib import Path

import pyoxigraph
import pytest
import rdflib
from rdflib.compare import isomorphic

from decisis.engine import InputError, KnowledgeBase
from decisis.ontology.vocabulary import LINKS, TYPES
from support import ids, random_graphs, record, rule, write

SUFFIXES = {"turtle": "ttl", "jsonld": "jsonld"}
HEAD = "@prefix d: <urn:decisis:vocabulary#> .\n"
D = rdflib.Namespace("urn:decisis:vocabulary#")
AWKWARD = ' "q" \'\'\' """ \\n \\u0041 <a> # ] (\r\n\t\x1b\x7f\x85\u2028\u202e\uffff 請求 🙂 \\'
in_both = pytest.mark.parametrize("format", SUFFIXES)


def stated(base):
    """What a base states, section by section, whatever the order of its entities."""
    sections = json.loads(base.export("json")).items()
    return {name: {e.get("id") or e["target"]: e for e in entries} for name, entries in sections}


def read_back(text, format="turtle"):
    path = Path(f"back.{SUFFIXES[format]}")
    path.write_text(text, encoding="utf-8")
    return KnowledgeBase.from_files(path)


def from_native(document):
    return KnowledgeBase.from_files(random_graphs.save(document))


@in_both
def test_the_example_comes_back_the_same_and_in_order(example, format):
    assert read_back(example.export(format), format).export("json") == example.export("json")


@in_both
@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_come_back_the_same(seed, format):
    base = from_native(random_graphs.knowledge(random.Random(seed)))
    assert stated(read_back(base.export(format), format)) == stated(base)


def sample(kind):
    data = {"z": [1.1e-7, 10**30, None, {"b": AWKWARD, "a": True}], "@context": "a"}
    candidates = {
        "keyword": [["z.t/wait?", "größe/klein", "a.t/c++"], "z.t/wait?"],
        "date": ["0987-06-05"],
        "number": [0.1 + 0.2, 7],
        "boolean": [False],
        "mapping": [data, {"z": "1", "a": "2"}, {"style": "llm", "instruction": AWKWARD}],
        "data": [[data, data]],
    }.get(kind.name, [["z", AWKWARD, "a"], AWKWARD, *kind.schema.get("enum", ())])
    for value in candidates:
        try:
            kind.read(value)
        except ValueError:
            continue
        return value
    return None


@in_both
def test_every_field_of_every_type_comes_back(format):
    document = {
        each.plural: [{"id": f"{name}.t/x?", **{k: sample(f.kind) for k, f in each.fields.items()}}]
        for name, each in TYPES.items()
    }
    base = from_native(document)
    text = base.export(format)
    assert not set("\r\x1b\x7f\x85\u202e") & set(text)
    assert read_back(text, format).export("json") == base.export("json")
    kind = pyoxigraph.RdfFormat.from_extension(SUFFIXES[format])
    values = {quad.object.value for quad in pyoxigraph.parse(text.encode(), kind)}
    assert AWKWARD in values


@in_both
def test_annotations_keep_apart_from_what_the_owner_states(format):
    base = from_native(
        {
            "decisions": [
                rule("a", aspects=["domain/pay"], claims={"k": "own"}, relates_to="risk.t/r"),
                rule("b", kind="API_CONTRACT", domain="pay", mitigates="risk.t/r"),
            ],
            "risks": [{"id": "risk.t/r", "relates_to": "decision.t/a", "mitigated_by": "decision.t/b"}],
            "annotations": [
                {"target": "decision.t/a", "aspects": "domain/pay", "claims": {"k": "x", "l": "y"}, "layer": "design"},
                {"target": "decision.t/b", "kind": "DESIGN_PATTERN", "domain": "pay"},
                {"target": "risk.t/r", "services": "misplaced", "supersedes": "decision.t/a"},
                {"target": "outcome/yes", "aspects": "x/y", "relates_to": "decision.t/a"},
                {"target": "decision.t/absent", "question": "Who?", "amended_by": "decision.t/a"},
            ],
        }
    )  # fmt: skip
    assert stated(read_back(base.export(format), format)) == stated(base)


def test_both_formats_hold_the_same_triples_and_survive_another_tools_writer(example):
    store = pyoxigraph.Store()
    store.load(example.export("jsonld").encode(), pyoxigraph.RdfFormat.JSON_LD)
    triples = store.dump(
        format=pyoxigraph.RdfFormat.N_TRIPLES, from_graph=pyoxigraph.DefaultGraph()
    )
    graph = rdflib.Graph().parse(data=example.export("turtle"))
    assert isomorphic(graph, rdflib.Graph().parse(data=triples, format="nt"))
    assert stated(read_back(triples.decode())) == stated(example)
    assert stated(read_back(graph.serialize(format="json-ld"), "jsonld")) == stated(example)


def test_edits_to_the_triples_win_over_the_note():
    base = from_native(
        {
            "decisions": [rule("a", outcomes=["o/z", "o/m", "o/a"]), rule("b")],
            "authorities": [{"id": "authority.t/law", "mandates": "decision.t/a"}],
            "annotations": [{"target": "decision.t/a", "layer": "design", "aspects": "x/y"}],
        }
    )
    graph, iri = rdflib.Graph().parse(data=base.export("turtle")), rdflib.Namespace("urn:decisis:")
    a = iri["decision.t/a"]
    for triple in (a, D.outcomes, iri["o/m"]), (a, D.mandated_by, None), (a, D.aspects, None):
        graph.remove(triple)
    graph.add((a, D.outcomes, iri["o/b"]))
    graph.set((a, D.layer, rdflib.Literal("planning")))
    graph.add((iri["decision.t/b"], D.mandated_by, iri["authority.t/law"]))
    edited = read_back(graph.serialize())
    shown = edited.show("decision.t/a")
    assert (shown["outcomes"], shown["layer"]) == (["o/z", "o/a", "o/b"], "planning")
    assert not {"mandated_by", "aspects"} & shown.keys()
    assert edited.show("law")["mandates"] == ["decision.t/b"]


def test_turtle_written_by_hand_is_read_with_its_lines():
    base = read_back(
        HEAD + "<urn:decisis:decision.t/a> a d:Decision ; d:title 'A'@en ; d:status 'Accepted' .\n"
        "<urn:decisis:risk.t/r> a d:Risk ; d:mitigated_by <urn:decisis:decision.t/a> .\n"
        "<urn:decisis:decision.t/gone> d:mitigates <urn:decisis:risk.t/r> .\n"
        "<urn:other:thing> a <urn:other:Class> ."
    )
    assert ids(base.query("entities")) == ["decision.t/a", "risk.t/r"]
    assert base.show("a")["status"] == "active"
    assert base.show("r")["mitigated_by"] == ["decision.t/a", "decision.t/gone"]
    assert base.show("r")["origin"] == {"path": "back.ttl", "line": 3}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a d:Decison .", "unknown class 'Decison'. Did you mean Decision"),
        ("a d:Risk ; d:titel 'x' .", "Did you mean title"),
        ("a d:Risk, d:Decision .", "takes one"),
        ("a d:Risk ; d:title 'x', 'y' .", "takes one"),
        ("d:title 'x' .", "no class"),
        ("a d:Decision ; d:date 'soon' .", "YYYY-MM-DD"),
        ("a d:Decision ; d:logic '{' .", "broken JSON"),
        ("a d:Decision ; d:logic '{}' .", "needs a style"),
        ("a d:Decision ; d:mitigates <urn:other:risk> .", "no IRI of a keyword"),
        ("a d:Decision ; d:outcomes ( <urn:decisis:o/a> ) .", "blank node"),
        ("a d:Risk ; d:asStated '[]' .", "not as decisis wrote it"),
        ("a d:Risk ; d:title 'a\\u0000' .", "U+0000"),
        ("a e:Risk .", "broken Turtle"),
        ("a d:Risk ; d:title", "broken Turtle"),
        ("a d:Risk ; d:title 'open", "broken Turtle"),
        ("d:x " + "[ d:x " * 70, "limit of 64 levels"),
    ],
)
def test_bad_turtle_is_refused_with_its_place(text, says):
    with pytest.raises(InputError) as caught:
        read_back(f"{HEAD}<urn:decisis:x.t/a> {text}")
    assert caught.value.message.startswith("back.ttl:2: ")
    assert says in f"{caught.value.message} {caught.value.hint}"


@pytest.mark.parametrize(
    "template",
    [
        '{"@context": URL}',
        '{"@context": [{}, [URL]]}',
        '{"@context": {"@import": URL}}',
        '{"@context": {"@context": URL}}',
        '{"@context": {"t": {"@id": "urn:x:t", "@context": URL}}, "t": {"@id": "urn:x:y"}}',
        '[{"@graph": [{"\\u0040context": URL}]}]',
    ],
)
def test_a_context_outside_the_file_is_refused(template):
    context = write("context.json", '{"@context": {}}').resolve()
    for url in (context.as_uri(), context.name):
        with pytest.raises(InputError) as caught:
            read_back(template.replace("URL", json.dumps(url)), "jsonld")
        assert caught.value.code == "remote-context"


def test_unrelated_rdf_and_clojure_are_passed_over_without_loading_rdflib():
    write("docs/adr/0001-a.md", record("A"))
    write("docs/adr/people.ttl", "<urn:other:a> a <urn:other:Decision> . broken")
    write("site.jsonld", '{"@context": "context.json"}')
    write("src/core.clj", "(register! :a/b :metrics/counter #{} {}) (")
    script = "from decisis.engine import KnowledgeBase as K; import sys;"
    script += "print(K.from_files('.').query('entities')['total'], 'rdflib' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1 False\n", done.stderr


def test_the_vocabulary_defines_every_term_of_the_export(example, cli):
    vocabulary = rdflib.Graph().parse(data=cli("vocabulary").out)
    export = rdflib.Graph().parse(data=example.export("turtle"))
    used = {term for triple in export for term in triple if term.startswith(D)}
    declared = {D[name] for each in TYPES.values() for name in (*each.fields, *LINKS)}
    assert used | declared <= set(vocabulary.subjects(rdflib.SKOS.definition))
    assert (D.mandates, rdflib.OWL.inverseOf, D.mandated_by) in vocabulary
    assert (D.date, rdflib.RDFS.range, rdflib.XSD.date) in vocabulary
    assert (D.Outcome, rdflib.RDFS.subClassOf, rdflib.SKOS.Concept) in vocabulary
