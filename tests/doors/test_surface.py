"""What is public stays, and goes by one name in every door."""

import inspect
import re
import shlex

import pytest

from decisis.engine import Bundle, DecisionMap, Dossiers, KnowledgeBase
from support import surface

# Where a name has to differ: Python reserves it, or a URL or a command has a settled one.
ARGUMENTS = {"not": "without", "in": "folder", "as": "closure", "q": "text", "map": "issue"}
METHODS = {
    "import": "import_files",
    "except": "except_",
    "list": "decisions",
    "eval": "evaluate",
    "new": "new_record",
    "copy": "copy_to",
    "post_query": "query",
    "post_sparql": "sparql",
    "save_conflicts": "scan_conflicts",
    "show_map": "maps",
    "map import": "import_",
}
SHAPES = {
    "import": "added changed removed unchanged skipped tx",
    "retire erasure --reason r --dry-run": "tx ids findings",
    "show 3": "id type origin",
    "suggest-placement domain/payments": "id overlap shared missing possible_duplicate",
    "aspect-anomalies": "similar rare",
    "impact gdpr": "id type distance path unmitigated next_cursor total",
    "check": "ok checked findings",
    "conflicts scan": "id a b confidence severity status evidence resolved_by resolved_at resolution_note",
    "eval refund-route --input amount=5": "outcome outcomes value rows",
    "prove refund-route": "verdict problems",
}


def test_nothing_public_is_gone_and_what_is_new_is_listed():
    listed, now = surface.FILE.read_text(), surface.text()
    assert surface.gone(listed, now) == []
    assert now == listed, "If this is meant to stay for good: python tests/support/surface.py"


def test_a_removed_flag_or_command_counts_as_gone_and_a_new_one_does_not():
    assert surface.gone("a | --x --y\nb |\n", "a | --y --z\nc |\n") == ["a --x", "b"]


def test_an_argument_may_gain_a_default_but_not_lose_or_change_one():
    assert surface.gone("f | 1:a b\n", "f | 1:a=None b=1\n") == []
    assert surface.gone("f | a=1 b=1\n", "f | a b=2\n") == ["f a=1", "f b=1"]


def method_of(*words):
    """`conflicts scan` is scan_conflicts, `token list` is tokens, and `map add` is DecisionMap.add."""
    group, verb = words[0].replace("-", "_"), words[-1]
    name = METHODS.get(" ".join(words), verb.replace("-", "_"))
    owner = {"map": DecisionMap, "bundle": Bundle, "dossier": Dossiers}.get(group)
    if len(words) > 1 and hasattr(owner, name):
        return getattr(owner, name)
    names = [f"{verb}_{group}", f"{verb}_{group}s", name] if len(words) > 1 else [name]
    names = [f"{group}s", group] if words[1:] == ("list",) else names
    return next((getattr(KnowledgeBase, n) for n in names if hasattr(KnowledgeBase, n)), None)


def strangers(method, names, also=""):
    """The names that the method has no argument for. What repeats is singular, and a list plural."""
    known = {*inspect.signature(method).parameters, *also.split()}
    names = (name.lstrip("-").replace("-", "_") for name in names)
    return [
        name
        for name in names
        if known.isdisjoint([name, f"{name}s", f"{name}_", ARGUMENTS.get(name)])
    ]


def test_flags_have_the_names_of_pythons_arguments():
    opening = (
        "db from as_of at collection assume_status actor local issue repo api_url degraded folder"
    )
    showing = "json all body verbose format csv follow m v"
    odd = {}
    for name, words in surface.commands():
        if (line := name.split()[1:]) and (method := method_of(*line)):
            flags = [word for word in words if word.startswith("-")]
            odd[name] = strangers(method, flags, f"{opening} {showing}")
    assert len(odd) > 60
    # `--staged` is a way to give `at`, and `--afk` is an argument of `claim_next`.
    assert (odd.pop("decisis check"), odd.pop("decisis map claim")) == (["staged"], ["afk"])
    # These pick another method, or are the keys of what is passed as one value.
    assert {name for name, flags in odd.items() if flags} == {"decisis eval", "decisis bundle add"}


def test_routes_and_tools_have_the_names_of_pythons_methods_and_arguments():
    odd, described = {}, surface.openapi()
    for path, operations in described["paths"].items():
        for operation in operations.values() if path.startswith("/v1") else ():
            method = method_of(name := operation["operationId"])
            names = [p["name"] for p in operation.get("parameters", ()) if p["in"] != "header"]
            for body in re.findall(r"schemas/(\w+)", str(operation.get("requestBody"))):
                names += described["components"]["schemas"][body]["properties"]
            odd[name] = strangers(method, names, "as_of all") if method else None
    for name, arguments in surface.mcp():
        kind, tool = name.split()
        if kind == "tool":
            method = method_of(tool) or method_of(*tool.split("_"))
            odd[name] = strangers(method, arguments, "map bundle")
    del odd["add"]  # its body is the document
    assert {name: names for name, names in odd.items() if names != []} == {
        "evaluate": ["batch"],
        "events": ["follow"],
        "tool show": ["body"],
        "tool check": ["limit"],
        "schema": None,
        "vocabulary": None,
    }


@pytest.mark.parametrize("line", SHAPES)
def test_a_command_gives_the_keys_that_scripts_read(line, example, cli):
    answer = cli(*shlex.split(line), "--json").json
    assert set(SHAPES[line].split()) <= {*answer, *answer.get("items", [{}])[0]}
