"""The finders that read a record: named, mentioned, required, field and wording."""

import pytest

from decisis.engine import InputError
from decisis.engine.core.settings import Settings
from decisis.engine.finders.technologies import Technologies
from support import ids, record, write

FILES = (
    *("src/auth/SessionStore.cs", "src/auth/main.go", "src/a/Twice.java", "src/b/Twice.java"),
    *("src/a/OrderId.kt", "src/b/OrderId.kt", "src/auth/token_cache.py", "Makefile", "users/x.py"),
)
NAMES = {
    "See `src/auth/main.go:12-30`.": ["src/auth/main.go"],
    "See src/auth/main.go, too.": ["src/auth/main.go"],
    "See `src\\auth\\main.go`.": ["src/auth/main.go"],
    "Run `go run ./src/auth/main.go -v`.": ["src/auth/main.go"],
    "See [it](../../src/auth/main.go#L3).": ["src/auth/main.go"],
    "See [it](https://github.com/acme/shop/blob/main/src/auth/main.go).": ["src/auth/main.go"],
    "See `auth/main.go` and `token_cache.py`.": ["src/auth/main.go", "src/auth/token_cache.py"],
    "`SessionStore.Get()` and the `Makefile`.": ["Makefile", "src/auth/SessionStore.cs"],
    "All of `src/auth/**`.": ["src/auth/"],
    "All of `src/` and `docs/adr/`.": [],
    "`OrderId`, `Twice`, `main.go`, SessionStore and the route `/users`.": [],
    "See [`src/auth/main.go`](https://github.com/other/x/blob/main/src/auth/main.go).": [],
    "```\nsrc/auth/main.go\n```\n\n<!-- `src/auth/main.go` -->\n\n~~`SessionStore`~~": [],
    "See `src/auth/main.go`. <!-- decisis: ignore -->": [],
    "See `../../../../etc/passwd` and `README.md`.": [],
}
STANDARDS = {
    "GDPR-krav, ISO27001 and HIPAA/PCI/SOC2.": "gdpr iso-27001 hipaa pci-dss soc-2",
    "ISO/IEC 18013-5:2021, NIST SP 800-160, FIPS 140-3.": "iso-18013 nist-800-160 fips-140",
    "RFC 9110 §10.2, [dates](https://www.rfc-editor.org/rfc/rfc3339).": "rfc-9110 rfc-3339",
    "See Article 17 of the GDPR.": "gdpr gdpr-art-17",
    "WCAG 2.1 SC 1.4.11 requires contrast.": "wcag! wcag-1.4.11!",
    "Logs must comply with PCI DSS.": "pci-dss!",
    "We need not comply with HIPAA. If SOC 2 requires it, we will.": "hipaa soc-2",
    "We like SLSA.\n\n## Compliance\n\n- SLSA level 2": "slsa!",
    "**Controls:** NIST 800-53": "nist-800-53!",
    "RFC 12, Rust RFC 2045, an ISO image, a PCI device, Swagger, `useOpenApiClient`.": "",
    "```\nGDPR\n```": "",
}
WORDINGS = {
    "Use PostgreSQL instead of MongoDB": "postgresql -mongodb",
    "We will not use Kafka or RabbitMQ, and keep Redis.": "-kafka -rabbitmq redis",
    "Migrate from Jenkins to GitHub Actions": "-jenkins github-actions",
    "Choose REST over GraphQL": "rest -graphql",
    "Services talk over gRPC": "grpc",
    "Write workers in Go": "go",
    "React Native, C# and .NET": "react-native c-sharp dotnet",
    "Redis ではなく Valkey を採用する": "-redis valkey",
    "Go live in spring, and react to the rest.": "",
    "Spark Joy In The Helm Room": "",
    "There is no Terraform provider for golang-migrate.": "",
}


def test_paths_and_types(repo):
    repo.code(*FILES, *(f"src/more/{n}.py" for n in range(9)))
    for number, text in enumerate(NAMES, 10):
        write(f"docs/adr/00{number}-x.md", record("X", more=f"\n{text}\n"))
    base = repo.read()
    found = [(k["number"], base.show(k["target"])["title"]) for k in repo.found("named", base)]
    assert {
        text: sorted(path for n, path in found if n == number)
        for number, text in enumerate(NAMES, 10)
    } == NAMES


def test_standards(repo):
    for number, text in enumerate(STANDARDS, 10):
        write(f"docs/adr/00{number}-x.md", record("X", more=f"\n{text}\n"))
    marks = {"cites": "", "mandated_by": "!"}
    found = repo.found("mentioned required")
    for number, (text, expected) in enumerate(STANDARDS.items(), 10):
        own = [k for k in found if k["number"] == number]
        keys = {k["target"].removeprefix("authority.std/") + marks[k["link"]] for k in own}
        assert keys == set(expected.split()), text


@pytest.mark.parametrize("suffix", [".md", ".rst", ".adoc"])
def test_evidence_has_the_line_in_each_markup(repo, suffix):
    head = {
        ".md": "---\nstatus: accepted\n---\n# X\n\n## Decision\n",
        ".rst": "X\n=\n\nDecision\n--------\n",
        ".adoc": "= X\n\n== Decision\n",
    }[suffix]
    mark = "``" if suffix == ".rst" else "`"
    lines = ["", "We wrap a paragraph", "that names the GDPR", f"and {mark}lib/one.py{mark}."]
    write(f"docs/adr/0004-x{suffix}", head + "\n".join(lines) + "\n")
    first = head.count("\n") + 1
    places = [(k["line"], k["quote"]) for k in repo.found("mentioned named")]
    assert sorted(places) == [(first + 2, lines[2]), (first + 3, lines[3])]


def test_impact_and_why_follow_found_links_and_name_them(repo):
    repo.say("GDPR Art. 17 requires erasure, in `lib/one.py`. Dates follow ISO 8601.")
    base = repo.read()
    ways = {item["title"]: item["links"] for item in base.impact("gdpr")["items"]}
    assert ways == {
        "Say so": ["mandates"],
        "GDPR Article 17": ["includes"],
        "lib/one.py": ["mandates", "realized_by"],
    }
    assert base.impact("iso-8601")["items"][0]["links"] == ["cited_by"]
    assert "authority.std/gdpr" in ids(base.why("lib/one.py"))


def test_a_projects_own_rfc_is_not_the_ietfs(repo):
    write("rfcs/2045-streams.md", record("Streams"))
    write("rfcs/2046-more.md", record("More", more="\nAfter RFC 2045, we follow RFC 9110.\n"))
    write("src/a.py", "# RFC 2045\n# RFC 7231\n")
    base = repo.read("rfcs")
    assert [k["target"] for k in repo.found("mentioned", base)] == ["authority.std/rfc-9110"]
    assert [(k["number"], k["line"]) for k in repo.found("cited", base)] == [(2045, 1)]


def test_catalogue_entries_and_risks(repo):
    write(
        "controls.yaml",
        """
        authorities:
          - {id: authority.nist/ac-2.1, kind: control}
          - {id: authority.nist/au-3, kind: control}
          - {id: authority.nist/sc-7, kind: control}
          - {id: authority.std/gdpr, title: Our own entry}
        risks: [{id: risk.ops/r-12}, {id: risk.ops/r-13}]
        """,
    )
    repo.say(
        "AU-3, R-13, GDPR.\n\n## Controls\n\nAC-02(01)\n\n## Mitigates\n\nR-12", "controls: [sc-7]"
    )
    base = repo.read()
    said = base.show("4")
    assert said["mandated_by"] == ["authority.nist/sc-7", "authority.nist/ac-2.1"]
    assert said["cites"] == ["authority.std/gdpr", "authority.nist/au-3", "risk.ops/r-13"]
    assert (said["mitigates"], base.show("gdpr")["title"]) == (["risk.ops/r-12"], "Our own entry")


def test_technologies_in_a_sentence():
    table = Technologies(Settings())
    assert {
        text: " ".join(f"-{key}" if no else key for key, no, _ in table.in_text(text))
        for text in WORDINGS
    } == WORDINGS
    assert table.role_of("kafka") == table.role_of("rabbitmq") != table.role_of("redis")


def test_the_chosen_option_wins_over_the_title_and_the_reasons(repo):
    write(
        "docs/adr/0004-cache.md",
        """
        # Redis or Memcached?

        ## Considered Options

        * Redis
        * Memcached
        * Java maps in front of PostgreSQL

        ## Decision Outcome

        Chosen option: "Redis", because Django supports it.
        """,
    )
    assert {k["target"]: k["line"] for k in repo.found("wording")} == {
        "tech/redis": 11,
        "rejected/memcached": 6,
    }
    assert repo.read().by_aspect("tech/redis")["total"] == 1


def test_headers_become_fields_and_a_stated_value_wins(repo):
    write("decisis.toml", '[fields]\nsquad = "domain"\ntier = "aspects"\n')
    repo.say("", "applies_to: [billing, lib/**]\ntopics: [Data retention]\nsquad: pay\ntier: 1")
    header = (
        "**Status:** Accepted | **Review:** 2026-08-15\n\nOwner: Ada\n\nComponents:\n\n- a\n- b"
    )
    write("docs/adr/0005-x.md", f"# X\n\n{header}\n\n## Decision\n\nOwner: nobody\n")
    write("docs/adr/0006-x.md", "---\nreview_by: 2027-01-01\nrevisit: 2026-01-01\n---\n# X\n")
    write("docs/adr/0007-x.md", "# X\n\nStatus: Accepted\n\nReview: done on 2024-05-01\n")
    base = repo.read()
    fourth, fifth = base.show("4"), base.show("5")
    assert (fourth["services"], fourth["governs"], fourth["domain"]) == (
        ["billing"],
        ["lib/**"],
        "pay",
    )
    assert fourth["aspects"] == ["topic/data-retention", "tier/1"]
    assert fourth["extra"]["squad"] == "pay"
    assert (fifth["review_by"], fifth["owner"], fifth["services"]) == (
        "2026-08-15",
        "Ada",
        ["a", "b"],
    )
    assert (base.show("6")["review_by"], "review_by" in base.show("7")) == ("2027-01-01", False)


def test_a_team_extends_the_tables_and_switches_finders_off(repo, open_base):
    write(
        "docs/adr/0004-x.md", record("Use OrderBus and PG", more="\nSEC-1 requires `lib/one.py`.")
    )
    base = open_base()
    base.import_files("docs")
    assert [link["how"] for link in base.show("4")["found"]] == ["named"]
    write(
        "decisis.toml",
        """
        find = { named = false, required = false }
        technologies = { OrderBus = { role = "queue" }, postgresql = { spellings = ["PG"] } }
        standards.sec = { title = "Security policy", kind = "policy", spellings = ["SEC-1"] }
        """,
    )
    base = open_base()
    base.import_files("docs")
    assert [(link["link"], link["target"]) for link in base.show("4")["found"]] == [
        ("cites", "authority.std/sec"),
        ("aspects", "tech/orderbus"),
        ("aspects", "tech/postgresql"),
    ]
    assert (base.show("sec")["kind"], base.query("realizations")["total"]) == ("policy", 0)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[find]\ncitd = false", "decisis.toml:2: unknown key 'citd' in find."),
        ('[find]\ncited = "no"', "decisis.toml:2: cited: 'no' is not true or false."),
        ('[fields]\nsquad = "ownr"', "Did you mean owner?"),
        ('[technologies]\nbus = "queue"', "decisis.toml:2: bus must be a table."),
        ('[standards.x]\nkind = "law"', "decisis.toml:2: kind: 'law' is not allowed here."),
    ],
)
def test_bad_settings_name_their_line(repo, settings, said):
    write("decisis.toml", settings)
    with pytest.raises(InputError) as error:
        repo.read()
    assert said in error.value.message
