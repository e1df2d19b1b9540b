"""The promises that hold for any knowledge base, tried on seeded random ones."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from decisis.engine import InputError, KnowledgeBase, RefusedError
from decisis.engine.store import writer
from decisis.formats import native
from support import ids, write
from support import random_graphs as pool
from support.plain_evaluator import World, random_query

seeds = pytest.mark.parametrize("seed", range(10))


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    """So that these small graphs cross the bitmaps' chunk boundaries."""
    monkeypatch.setattr(writer, "_CHUNK", 8)


def everything(base):
    """All that a caller can learn, in a form that does not depend on creation order."""
    entities = {id: base.show(id) for id in ids(base.query("entities", limit=None))}
    findings = sorted(base.check()["findings"], key=repr)
    return {
        "entities": entities,
        "findings": [finding for finding in findings if "acyclic" not in finding["invariant"]],
        "cycles": [
            finding["involves"] for finding in findings if "acyclic" in finding["invariant"]
        ],
        "aspects": {a: sorted(ids(base.by_aspect(a))) for a in [*pool.ASPECTS, "status/active"]},
        "words": [sorted(ids(base.query(f"entities where matches '{w}*'"))) for w in pool.WORDS],
        "statuses": base.query("decisions | count by status")["items"],
        "impact": {id: sorted(ids(base.impact(id))) for id in entities if "authority" in id},
        "anomalies": base.aspect_anomalies(),
    }


@seeds
def test_the_planner_agrees_with_a_plain_evaluator(seed, base):
    rng = random.Random(seed)
    document = pool.knowledge(rng)
    base.import_files(pool.save(document))
    world, files = World(document), KnowledgeBase.from_files("knowledge.json")
    order, sizes = ids(base.query("entities", limit=None)), Counter()
    for _ in range(150):
        text, expected = random_query(rng, world)
        sizes[bool(expected)] += 1
        for graph in (base, files):
            assert ids(graph.query(text, limit=None)) == sorted(expected, key=order.index), text
    assert min(sizes[True], sizes[False]) > 15


@seeds
def test_stored_resident_and_in_memory_graphs_agree(seed, base, open_base, clock):
    rng = random.Random(seed)
    document, resident = pool.knowledge(rng), open_base(resident=True)
    for _ in range(5):
        base.import_files(pool.save(document))
        expected = everything(KnowledgeBase.from_files("knowledge.json", clock=clock))
        assert everything(base) == expected
        assert everything(resident) == expected
        document = pool.evolve(rng, document)


@seeds
def test_any_past_state_reads_back_exactly(seed, base, clock):
    rng = random.Random(seed)
    document, states = pool.knowledge(rng), []
    for _ in range(5):
        tx = base.import_files(pool.save(document))["tx"]
        states.append((tx, clock(), everything(base), base.export()))
        clock.advance(hours=1)
        document = pool.evolve(rng, document)
    for tx, time, state, exported in states:
        assert everything(base.as_of(tx)) == state
        assert base.as_of(time).export() == exported


@seeds
@pytest.mark.parametrize("format", ["yaml", "json"])
def test_export_then_import_loses_nothing(seed, format, base, open_base):
    base.import_files(pool.save(pool.knowledge(random.Random(seed))))
    base.tag(pool.DECISIONS[0], "added/later")
    copy = open_base("copy.db")
    copy.import_files(write(f"export.{format}", base.export(format)))

    def entities(source):
        found = ids(source.query("entities", limit=None))
        return {id: source.show(id) | {"origin": None} for id in found}

    assert entities(copy) == entities(base)


awkward = st.sampled_from(
    ["no", "0010", "3.10", "1e3", "~", "true", "2025-03-01", "<<", " a ", "-"]
)
texts = awkward | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
data = st.recursive(
    texts | numbers | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@settings(
    derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
@given(
    title=texts, extra=st.dictionaries(texts, data, max_size=3), people=st.lists(texts, max_size=2)
)
def test_any_text_and_data_survive_both_formats(title, extra, people):
    entry = {"id": "decision.t/a", "title": title, "extra": extra, "deciders": people}
    (original,) = native.read_native([{"decisions": [entry]}], "given")
    for name, dump in (("x.yaml", native.write_yaml), ("x.json", native.write_json)):
        (copy,) = native.read_native(native.parse(dump([original]), name), name)
        assert copy.fields == original.fields


@seeds
def test_a_write_reports_every_finding_that_a_full_check_shows_it_caused(seed, base):
    """The gate looks only at what a write reaches. That must never hide anything."""
    rng = random.Random(seed)
    # Bystanders make the graph large enough that the gate does not simply look at all of it.
    base.add({"realizations": [{"id": f"service.idle/n{n}"} for n in range(100)]})
    base.add({"risks": [{"id": id} for id in pool.RISKS]})
    base.add({"authorities": [{"id": id} for id in pool.AUTHORITIES]})

    def findings(result):
        return {(f["invariant"], f["entity"], f["message"]) for f in result["findings"]}

    accepted = 0
    for _ in range(80):
        a, b = rng.sample(pool.DECISIONS, 2)
        operation, *arguments = rng.choice(
            [
                *[("add", {"decisions": [pool.decision(rng, a) | {"outcomes": pool.OUTCOMES}]})]
                * 8,
                ("activate", a),
                ("retire", a, "Done."),
                ("supersede", a, b, "Better."),
                ("link", a, "depends_on", b),
                ("remove", a),
                ("revoke", rng.choice(pool.AUTHORITIES), "Gone."),
            ]
        )
        before = findings(base.check())
        with suppress(RefusedError, InputError):
            rehearsed = getattr(base, operation)(*arguments, dry_run=True)
            assert findings(base.check()) == before
            result = getattr(base, operation)(*arguments)
            after = findings(base.check())
            assert after - before <= findings(result) <= after
            assert findings(rehearsed) == findings(result)
            accepted += 1
    assert accepted > 20
