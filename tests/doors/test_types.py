"""The Python interface's types are public, documented, checked by pyright, and true."""

import contextlib
import inspect
import json
import shutil
import subprocess
import sys
import typing
from pathlib import Path

import pydantic
import pytest
from typing_extensions import is_typeddict

from decisis import engine, ontology
from decisis.engine import Bundle, DecisionMap, Dossiers, InputError, KnowledgeBase
from support import CHECKOUT, declarations, write
from support.planning import research

OWNERS = (KnowledgeBase, DecisionMap, Bundle, Dossiers)
ENTRY = {"type": "TECH_STACK_CHOICE", "domain": "search", "layer": "architecture"}


def public_methods():
    for owner in OWNERS:
        for name, member in inspect.getmembers(owner):
            if not name.startswith("_"):
                yield f"{owner.__name__}.{name}", getattr(member, "fget", member)


def returned(method):
    """The declared type of a result. Its names must be those that `decisis.engine` exports."""
    declared = method.__annotations__["return"]
    if not isinstance(declared, str):
        return declared
    names = vars(inspect.getmodule(method)) | {n: getattr(engine, n) for n in engine.__all__}
    return eval(declared, names | {"results": engine, "Row": dict[str, typing.Any]})


def shapes_in(annotation):
    origin = typing.get_origin(annotation) or annotation
    if is_typeddict(origin):
        yield origin
        for field in typing.get_type_hints(origin).values():
            yield from shapes_in(field)
        for base in origin.__orig_bases__:
            for argument in typing.get_args(base):
                yield from shapes_in(argument)
    for argument in typing.get_args(annotation):
        yield from shapes_in(argument)


def methods_with_results():
    methods = {name: method for name, method in public_methods() if "networkx" not in name}
    return {name: method for name, method in methods.items() if any(shapes_in(returned(method)))}


def test_every_public_method_has_a_docstring():
    assert [name for name, method in public_methods() if not method.__doc__] == []


def test_no_result_is_an_untyped_dictionary():
    declared = {name: str(method.__annotations__["return"]) for name, method in public_methods()}
    untyped = ("Any", "typing.Any", "dict[str, Any]", "dict[str, typing.Any]")
    assert [name for name, result in declared.items() if result in untyped] == []


def test_every_shape_in_a_result_is_exported():
    shapes = {s for method in methods_with_results().values() for s in shapes_in(returned(method))}
    assert len(shapes) > 70
    assert [s for s in shapes if getattr(engine, s.__name__, None) is not s] == []


def test_the_declarations_follow_the_vocabulary():
    for path, text in declarations.files().items():
        assert path.read_text() == text, "Run python tests/support/surface.py"


def test_the_models_have_real_field_types():
    fields = ontology.Decision.model_fields
    assert fields["id"].annotation is str
    assert fields["aspects"].annotation == list[str] | None
    assert fields["form"].annotation == typing.Literal["rule", "choice"] | None


def test_importing_the_engine_loads_no_result_types():
    code = "import sys, decisis.engine; print([m for m in sys.modules if m.endswith('.results')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def require_true(declared, value):
    # A key that is not declared would be dropped, and so make a difference.
    assert pydantic.TypeAdapter(declared).validate_python(value, strict=True) == value, declared
    # pydantic takes the items of a subclass of Page[X] for Any.
    for base in getattr(declared, "__orig_bases__", ()):
        if typing.get_origin(base) is engine.Page:
            require_true(list[*typing.get_args(base)], value["items"])


class Checked:
    """Stands for an object, and holds each result against the type that its method declares."""

    def __init__(self, owner, called):
        self._owner, self._called = owner, called

    def __getattr__(self, name):
        def call(*arguments, **options):
            result = getattr(self._owner, name)(*arguments, **options)
            if isinstance(result, OWNERS):
                return Checked(result, self._called)
            method = getattr(type(self._owner), name)
            # A later overload needs a further keyword, such as `select`.
            for overload in typing.get_overloads(method):
                with contextlib.suppress(TypeError):
                    inspect.signature(overload).bind(self._owner, *arguments, **options)
                    method = overload
            require_true(returned(method), result)
            self._called.add(f"{type(self._owner).__name__}.{name}")
            return result

        return call


def reads(base):
    for entity in base.query("entities", limit=None)["items"]:
        base.show(entity["id"])
    base.query("decisions | count by status", explain=True)
    base.complete_query("decisions wh")
    for options in ({}, {"select": "id"}):
        base.by_aspect("domain/payments", **options)
        base.suggest_placement("domain/payments", **options)
        base.impact("gdpr", **options)
    base.aspect_anomalies()
    base.why("refund-route")
    base.path("gdpr", "erasure")
    base.trace("amount")
    base.governs("services/orders/db.py", budget=500)
    base.search("refund")
    base.ask("can I keep orders in MongoDB?", files="services/orders/db.py")
    base.suggest_placement(like="3")
    base.reply("dismiss", all_of="refund-route", dry_run=True)
    base.findings("refund-route")
    base.coverage()
    base.check()
    base.invariants()
    base.stats()
    base.sparql("SELECT * { ?s ?p ?o } LIMIT 200")


def writes(base):
    a, b, c = (f"decision/typed-{name}" for name in "abc")
    base.add({"decisions": [{"id": id, "form": "choice"} for id in (a, b, c)]})
    base.link(a, "relates_to", b)
    base.unlink(a, "relates_to", b)
    base.tag(a, "topic/x")
    base.untag(a, "topic/x")
    base.activate(a)
    base.supersede(a, b, "Outdated.", dry_run=True)
    base.retire(a, "Unused.")
    base.reject(b, "No.")
    base.remove(c)
    base.revoke("gdpr", "Repealed.", dry_run=True)
    base.except_("gdpr", "inherited", reason="By the group.", owner="Ana", expires="2030-01-01")
    base.coverage(by="owner")
    base.unexcept("gdpr")
    base.history()
    base.diff(1, 3)
    base.unreadable_files()


def conflicts(base):
    base.record(**ENTRY, summary="Use Solr", rationale="Known.", claims={"index": "solr"})
    rival = ENTRY | {"summary": "Use Lucene", "claims": {"index": "lucene"}}
    base.check_conflicts(**rival)
    (conflict,) = base.record(**rival, rationale="Small.")["conflicts"]
    base.decisions()
    base.conflicts()
    base.show_conflict(conflict["id"])
    base.reply(f"hold {conflict['id']}")
    base.settle_conflict(conflict["id"], "proceed", "Agreed.")
    base.judge_conflicts(llm_url="http://127.0.0.1:1", llm_model="unasked", limit=0)
    base.scan_conflicts(save=True)
    base.events()


def logic(base):
    base.evaluate("refund-route", {"amount": 5})
    base.evaluate_batch("refund-route", [{"amount": 5}, {}])
    for rule in base.query("decisions where logic.style = table")["items"]:
        base.prove(rule["id"])


def upkeep(base):
    base.import_files()
    base.init(dry_run=True)
    base.new_record("Keep orders in files", dry_run=True)
    base.index(check=True)
    base.renumber("ADR-0003", dry_run=True)
    token = base.create_token("Ana")
    base.identify(token["token"])
    base.tokens()
    base.revoke_token("Ana")
    base.verify()
    base.backup("backup.db")
    base.copy_to("copy.db")


def planning(base):
    map = base.new_map("billing", "Invoices go out monthly.")
    for title, interaction in (("Which tax?", "afk"), ("Which font?", "hitl")):
        map.add(title, type="research", interaction=interaction)
    map.block(2, [1])
    map.fog("Refunds")
    map.claim(1, "one")
    map.release(1, "one")
    map.claim_next("two")
    map.exclude("Dunning", "Finance owns it.")
    map.close(1, "VAT.", session="two")
    map.frontier()
    map.verify()
    base.import_files(".docs")
    base.maps()
    base.pending()
    bundle = base.new_bundle("billing")
    bundle.add(BUNDLE_ITEM)
    bundle.add_from_map()
    bundle.status()
    bundle.reclassify("DEC-001", "must_confirm", "It is costly.")
    bundle.packet()
    bundle.answer({"DEC-001": "Monthly."})
    write("INTERFACES.md", "# Interfaces\n\n## 5. Tokens\n\nTo be decided.\n")
    dossiers = base.dossiers()
    first, second, third = (
        dossiers.new(
            f"Which token for {use}?",
            origin=f"INTERFACES§{n}",
            research=research(status="proposed"),
        )["id"]
        for n, use in enumerate(("users", "services", "tests"), 5)
    )
    dossiers.ask(first)
    dossiers.pending()
    dossiers.answer(first, "A")
    dossiers.accept(second)
    dossiers.supersede(first, second)
    dossiers.abandon(third, "Not needed.")
    base.lint_dossiers()


BUNDLE_ITEM = {"question": "How often?", "category": "must_confirm"}


def test_real_results_have_their_declared_types(example):
    # The first needs GitHub, and returns what any write does. `evaluate` runs the second.
    called = {"DecisionMap.import_", "KnowledgeBase.evaluator"}
    for use in (reads, writes, conflicts, logic, upkeep, planning):
        use(Checked(example, called))
    assert sorted(methods_with_results().keys() - called) == [], "Call it above."


def test_a_conflict_is_settled_by_arguments(base):
    base.record(**ENTRY, summary="Use Solr", rationale="Known.", claims={"index": "solr"})
    held = base.record(
        **ENTRY, summary="Use Lucene", rationale="Small.", claims={"index": "lucene"}
    )
    id = held["conflicts"][0]["id"]
    with pytest.raises(InputError, match="'approve' is no action"):
        base.settle_conflict(id, "approve")
    settled = base.settle_conflict(id, "proceed", "Both may stay.", by="Ana")
    assert (settled["status"], settled["resolved_by"]) == ("RESOLVED", "Ana")
    assert (settled["resolution_note"], settled["released"]) == ("Both may stay.", [held["id"]])


PROGRAM = """\
import datetime
from decisis.engine import Entity, KnowledgeBase, Page, RefusedError
from decisis.ontology import Decision

base = KnowledgeBase()
decision = Decision(id="decision/a", status="accepted", date=datetime.date.today())
aspects: list[str] | None = decision.aspects
page: Page[Entity] = base.by_aspect("domain/a")
distance: int = base.impact("a")["items"][0]["distance"]
title: str | None = base.show("a").get("title")
tx: int | None = base.add({"decisions": [decision]})["tx"]
witness = base.conflicts()["items"][0]["evidence"][0].get("witness")
Decision(id="decision/a", titel="A")  # wrong
Decision(title="A")  # wrong
number: int = decision.id  # wrong
base.show("a")["titel"]  # wrong
base.check()["okay"]  # wrong
base.map().frontier()["tickets"]  # wrong
base.settle_conflict("a", "approve")  # wrong
RefusedError("", "", "").findings[0]["rule"]  # wrong
selected: Page[Entity] = base.by_aspect("domain/a", select="id")  # wrong
"""


def test_pyright_passes_right_uses_and_refuses_wrong_ones():
    for package in ("connectors", "engine", "formats", "ontology", "queries"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / package, Path("decisis", package), ignore=skipped)
    write("program.py", PROGRAM)
    command = ["-m", "pyright", "--outputjson", "--pythonpath", sys.executable, "program.py"]
    report = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    found = json.loads(report.stdout)["generalDiagnostics"]
    lines = PROGRAM.splitlines()
    refused = {lines[d["range"]["start"]["line"]] for d in found if d["severity"] == "error"}
    assert refused == {line for line in lines if line.endswith("# wrong")}
