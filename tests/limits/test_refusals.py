"""Input past each limit is refused by the installed command, in two seconds and one gigabyte.

The system enforces both. The seconds are CPU time, which a busy machine does not stretch.
"""

import json
import os
import resource
import sys
from pathlib import Path

import pytest

from decisis.ontology.limits import MB
from support import commit, git, installed, record, serving, write
from support.planning import FOLDER, write_map, write_ticket

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

SECONDS, MEMORY = 2, 1024 * MB
DEEP = 100_000
LIST = "[" * DEEP + "]" * DEEP
NESTED = "limit of 64 levels"
RULE = """\
decisions:
  - id: decision.t/rule
    outcomes: [outcome/yes, outcome/no]
    inputs: [order/a]
    logic: %s
"""
TABLE = RULE % "{style: table, rows: [{when: {a: %s}, then: outcome/yes}]}"
DMN = """\
<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="t" namespace="t">
<decision id="a" name="a">%s</decision></definitions>
"""
OWN_INPUT = '<decisionTable><input xmlns:d="urn:decisis" d:domain="%s"/></decisionTable>'
DOSSIER = "decisions/D-001-a/DECISION.md"
BUNDLE = "pay/decision-bundle.json"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(30))


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def refusal(*arguments, **options):
    """The message. A process that the system had to stop has a negative exit code."""
    ran = installed(*arguments, preexec_fn=confine, **options)
    assert ran.code == 2, ran.err[-2000:]
    assert "hint: " in ran.err and len(ran.err) < 5000
    return ran.err


def oversized(path, start, megabytes):
    """A sparse file, one byte past a limit."""
    os.truncate(write(path, start), megabytes * MB + 1)


@pytest.fixture
def files(cli):
    """A sound file of each kind that other input is read beside."""
    write("rule.yaml", TABLE % "'-'")
    write_map()
    write_ticket(1)
    assert cli("bundle", "new", "pay", "--in", "pay").code == 0


EVAL = "eval decision.t/rule --from rule.yaml"
SIZES = [
    *((f"adr/0001-a.{end}", "Title\n", 5, "check adr") for end in ("md", "rst", "adoc")),
    ("adr/0001-a.md", "# A\n", 5, "import adr/0001-a.md"),
    ("adr/template.md", "# A\n", 5, "new Title --in adr"),
    *(
        (f"a.{end}", "", 256, f"check a.{end}")
        for end in ("yaml", "json", "dmn", "ttl", "jsonld", "edn")
    ),
    ("k/a.yaml", "decisions:\n", 256, "import k"),
    ("k/a.xml", DMN, 256, "import k"),
    ("a.yaml", "", 256, "add a.yaml"),
    ("a.csv", "a\n", 256, f"{EVAL} --batch a.csv"),
    ("a.jsonl", "{}\n", 256, f"{EVAL} --batch a.jsonl"),
    (f"{FOLDER}/map.md", "# Decision Map\n## Destination\n", 5, "map frontier"),
    (f"{FOLDER}/002-a.md", "Type: research\n", 5, "map claim 1 --session s"),
    (f"{FOLDER}/claims/1.lock", "", 5, "map frontier"),
    (DOSSIER, "# A\n", 5, "check decisions"),
    (DOSSIER, "# A\n", 5, "dossier lint decisions"),
    ("research.yaml", "", 5, "dossier new --research research.yaml"),
    (BUNDLE, '{"epic": "a"', 5, "check pay"),
    (BUNDLE, '{"epic": "a"', 5, "bundle status pay"),
    ("items.json", "", 5, "bundle add pay --file items.json"),
    ("decisis.toml", "", 5, "check rule.yaml"),
]


@pytest.mark.parametrize(
    ("path", "start", "megabytes", "line"), SIZES, ids=[f"{s[3]}:{s[0]}" for s in SIZES]
)
def test_a_large_file(files, path, start, megabytes, line):
    oversized(path, start, megabytes)
    assert f"{path}: is larger than the limit of {megabytes} MB" in refusal(*line.split())


@pytest.mark.parametrize(
    ("name", "start"),
    [("map.md", "# Decision Map\n## Destination\n"), ("002-a.md", "Type: research\n")],
)
def test_import_reports_a_large_file_among_others(files, cli, name, start):
    oversized(f"{FOLDER}/{name}", start, 5)
    ran = cli("import", FOLDER)
    assert (ran.code, f"{name} is larger than the limit of 5 MB" in ran.out) == (1, True)


def test_check_reports_a_large_ticket_as_a_finding(files):
    oversized(f"{FOLDER}/002-a.md", "Type: research\n", 5)
    ran = installed("check", str(FOLDER), preexec_fn=confine)
    assert ran.code == 1 and "It is larger than the limit of 5 MB" in ran.out


def test_a_file_at_the_limit_is_read():
    text = record("Keep it")
    write("adr/0001-a.md", text + "\n" * (5 * MB - len(text)))
    assert installed("query", "decisions", "--from", "adr", "--json").json["total"] == 1


def test_a_large_file_in_an_earlier_commit_is_passed_over():
    git("init")
    oversized("adr/0001-a.md", "# A\n", 5)
    commit()
    write("adr/0001-a.md", record("Keep it"))
    ran = installed("check", "adr", "--since", "HEAD", preexec_fn=confine)
    assert ran.code == 0 and "0 were there before" in ran.out


@pytest.mark.parametrize(
    ("line", "megabytes"),
    [
        ("add -", 256),
        ("add /dev/stdin", 256),
        (f"{EVAL} --batch -", 256),
        ("sparql - --from rule.yaml", 1),
        ("bundle answer pay", 5),
    ],
)
def test_standard_input_without_end(files, line, megabytes):
    with Path("/dev/zero").open("rb") as endless:
        assert f"limit of {megabytes} MB" in refusal(*line.split(), stdin=endless)


def front(text, fence="---"):
    return f"{fence}\n{text}\n{fence}\n# A\n\nStatus: accepted\n"


CONTENTS = {
    "yaml": ("a.yaml", f"decisions: {LIST}", NESTED),
    "yaml-blocks": ("a.yaml", "decisions:\n" + "- " * DEEP, NESTED),
    "json": ("a.json", LIST, NESTED),
    "jsonld": ("a.jsonld", LIST, NESTED),
    "turtle": ("a.ttl", "<a> <b> " + "[ <b> " * DEEP, NESTED),
    "edn": ("a.edn", LIST, NESTED),
    "edn-quotes": ("a.edn", "'" * DEEP, NESTED),
    "dmn": ("a.dmn", DMN % ("<a>" * DEEP), NESTED),
    "dmn-json": ("a.dmn", DMN % (OWN_INPUT % LIST), NESTED),
    "cell": ("a.yaml", TABLE % ("{all: [" * 40 + "1" + "]}" * 40), NESTED),
    "cell-text": ("a.yaml", TABLE % ("not(" * DEEP).join("''"), "is no test"),
    "predicate": ("a.yaml", RULE % ("{style: predicate, not: " + "{not: " * DEEP), NESTED),
    "front-matter": ("adr/0001-a.md", front(f"a: {LIST}"), NESTED),
    "toml-lists": ("adr/0001-a.md", front(f"a = {LIST}", "+++"), NESTED),
    "toml-65-lists": ("adr/0001-a.md", front("a = " + "[" * 65 + "]" * 65, "+++"), NESTED),
    "toml-keys": ("adr/0001-a.md", front("b = 1\n" + "a." * DEEP + "a = 1", "+++"), NESTED),
    "toml-tables": ("adr/0001-a.md", front("b = 1\n[" + '"a".' * DEEP + "a]", "+++"), NESTED),
    "settings-lists": ("decisis.toml", f"exclude = {LIST}", NESTED),
    "settings-keys": ("decisis.toml", "a." * DEEP + "a = 1", NESTED),
    "dossier": (DOSSIER, front(f"question_origin: {LIST}"), NESTED),
    "ticket": (f"{FOLDER}/001-ticket.md", front(f"type: research\na: {LIST}"), NESTED),
    "bundle": (BUNDLE, f'{{"epic": {LIST}}}', NESTED),
    "aliases": ("a.yaml", ALIASES, "aliases expand past the limit of 1,0"),
    "aliases-front-matter": ("adr/0001-a.md", front(ALIASES), "aliases expand past the limit"),
    "aliases-dossier": (DOSSIER, front(f"awaiting_user: no\n{ALIASES}"), "aliases expand past"),
    "entities": (
        "a.dmn",
        f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]>' + DMN % "&e30;",
        "XML entity",
    ),
    "entities-outside": (
        "a.dmn",
        '<!DOCTYPE a [<!ENTITY e SYSTEM "rule.yaml">]>' + DMN % "&e;",
        "XML entity",
    ),
    "keyword": (
        "a.yaml",
        "decisions: [{id: decision/" + "a" * 600 + "}]",
        "limit of 600 characters",
    ),
    "number": ("a.yaml", TABLE % "'< 1e999999999'", "limit of 300 digits"),
}


@pytest.mark.parametrize(("path", "text", "limit"), CONTENTS.values(), ids=CONTENTS)
def test_content_past_a_limit(files, path, text, limit):
    write(path, text)
    # For `check`, a map's malformed file is a finding, so that it hides no other.
    command = "import" if path.startswith(str(FOLDER)) else "check"
    message = refusal(command, "rule.yaml" if path == "decisis.toml" else path)
    assert limit in message and f"{path}:" in message


QUERY = "decisions where "
LONG = "limit of 20,000 characters"
ARGUMENTS = {
    "query-length": (["query", QUERY + "a/b or " * 10_000], LONG),
    "query-groups": (["query", QUERY + "(" * 9000 + "a/b" + ")" * 9000], NESTED),
    "query-negations": (["query", QUERY + "not " * 4000 + "a/b"], NESTED),
    "query-links": (["query", f"{QUERY}amends (" * 700 + "decisions" + ")" * 700], NESTED),
    "sparql-length": (["sparql", "#" * 20_001], LONG),
    "sparql-groups": (["sparql", "ASK " + "{" * 9000 + "}" * 9000], NESTED),
    "sparql-expression": (["sparql", "ASK { FILTER " + "(" * 65 + "1" + ")" * 65 + "}"], NESTED),
    "inputs": (["eval", "decision.t/rule", "--inputs", '{"a": ' + "[" * DEEP], NESTED),
}


@pytest.mark.parametrize(("arguments", "limit"), ARGUMENTS.values(), ids=ARGUMENTS)
def test_an_argument_past_a_limit(files, arguments, limit):
    assert limit in refusal(*arguments, "--from", "rule.yaml")


@pytest.mark.parametrize(
    "query",
    [
        "ASK " + "{" * 64 + "}" * 64,
        "ASK { FILTER " + "(" * 63 + "1" + ")" * 63 + "}",
        f'ASK {{ FILTER ("{"(" * 70}" != <a:{"(" * 70}>) }} # {"(" * 70}',
    ],
    ids=["groups", "expression", "text"],
)
def test_sparql_within_the_limit_is_answered(files, query):
    assert installed("sparql", query, "--from", "rule.yaml", "--json").json["boolean"] is True


def test_saved_queries_that_multiply(files):
    saved = (
        f'q{n + 1} = "{QUERY}amends (@q{n}) or amends (@q{n}) or amends (@q{n})"' for n in range(20)
    )
    write("decisis.toml", "\n".join(["[queries]", 'q0 = "decisions"', *saved]))
    assert LONG in refusal("query", "@q20", "--from", "rule.yaml")


@pytest.mark.parametrize(
    "text", [f'{{"a": {LIST}}}\n', f'[{{"a": {LIST}}}]'], ids=["lines", "list"]
)
def test_a_deep_batch(files, text):
    assert NESTED in refusal(*EVAL.split(), "--batch", "-", input=text)


def cpu_used(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_requests_past_a_limit(files, cli):
    def chunks():
        yield from (b" " * MB for _ in range(17))

    too_large = "limit of 16 MB"
    requests = [
        *((path, b" " * (16 * MB + 1), too_large) for path in ("/v1/entities", "/mcp", "/sign-in")),
        ("/v1/entities", chunks(), too_large),
        ("/v1/entities", f"decisions: {LIST}", NESTED),
        ("/v1/entities", ALIASES, "aliases expand past the limit"),
        ("/v1/query", json.dumps({"q": "#" * 15 * MB}), LONG),
        ("/v1/query", json.dumps({"q": ARGUMENTS["query-groups"][0][1]}), NESTED),
        (
            "/v1/query",
            f'{{"q": "decisions", "params": {{"a": {"[" * 63 + "]" * 63}}}}}',
            NESTED,
        ),
        *(
            (path, '{"a": ' + "[" * 15 * MB, NESTED)
            for path in (
                "/v1/entities",
                "/v1/query",
                "/v1/eval/decision.t/rule",
                "/v1/link",
                "/mcp",
            )
        ),
    ]
    assert cli("add", "rule.yaml").code == 0
    # Each thread's own arena would count against the cap, though it is never touched.
    with serving(env={"MALLOC_ARENA_MAX": "2"}) as client:
        resource.prlimit(client.pid, resource.RLIMIT_AS, (MEMORY, MEMORY))
        for path, content, limit in requests:
            before = cpu_used(client.pid)
            ceiling = (int(before) + SECONDS + 1, resource.RLIM_INFINITY)
            resource.prlimit(client.pid, resource.RLIMIT_CPU, ceiling)
            answer = client.post(
                path, content=content, headers={"content-type": "application/json"}
            )
            assert answer.is_client_error and limit in answer.text, (path, answer.text[:300])
            assert cpu_used(client.pid) - before < SECONDS
        in_text = {"q": "decisions where title = $a", "params": {"a": '"[' * 100}}
        assert client.post("/v1/query", json=in_text).json()["total"] == 0
        assert client.get("/v1/entities/decision.t/rule").status_code == 200
