import pytest

from decisis.engine import InputError, KnowledgeBase, RefusedError
from support import serving, write
from support.gate import choice, kinds, record, status, transitions

RIVALS = [
    ("Publish order events on Kafka", "Services talk to each other through RabbitMQ"),
    ("Keep orders in PostgreSQL", "MongoDB holds everything that a customer bought"),
    ("Cache carts in Redis", "Put Memcached in front of slow lookups"),
    ("Provision infrastructure with Terraform", "Describe every stack in Pulumi"),
    ("Build the storefront in React", "All new screens use Vue"),
    ("Install packages with pnpm", "Yarn manages our dependencies"),
    ("Run pipelines on GitHub Actions", "Jenkins builds each commit"),
    ("Index the catalogue in Elasticsearch", "Product lookup is served by Solr"),
    ("Sign users in with Keycloak", "Auth0 handles login"),
    ("Watch services with Prometheus", "Send all metrics to Datadog"),
]
COMPATIBLE = [
    ("Keep orders in PostgreSQL", "Use Redis as a cache"),
    ("Use PostgreSQL as a job queue", "Keep orders in MongoDB"),
    ("Render invoices with WeasyPrint", "Keep invoices for ten years"),
    ("Keep orders in PostgreSQL", "Keep audit trails in Postgres too"),
    ("Allow both Kafka and RabbitMQ", "Publish shipments on Kafka"),
    ("Publish events on Kafka", "Do not use RabbitMQ"),
    ("Paginate with cursors, not offsets", "Never paginate with offsets"),
    ("Keep orders in PostgreSQL", "Keep invoices in PostgreSQL"),
    ("Use Redis Cluster for carts", "Use Redis Cluster for sessions"),
    ("Keep invoices for ten years", "Keep logs for ten years"),
    ("Retry payment calls with backoff", "Log payment calls"),
]
REVERSALS = [
    ("Trace with OpenTelemetry, not Sentry", "Crashes go to Sentry"),
    ("Paginate with cursors rather than page numbers", "Lists take page numbers"),
]
# Under the matrix alone, a pair of these would be LOW.
MILD = {"type": "REQUIREMENT_CHOICE", "layer": "planning", "services": "shop"}


@pytest.fixture
def team(open_base):
    write("decisis.toml", '[conflicts]\npolicy = "evidence"')
    return open_base()


@pytest.mark.parametrize(("first", "second"), RIVALS)
def test_a_rival_is_held_with_both_quotations(team, first, second):
    record(team, first, **MILD)
    result = record(team, second, **MILD | {"layer": "design"})
    ((evidence, *_),) = (conflict["evidence"] for conflict in result["conflicts"])
    assert result["held"]
    assert (evidence["kind"], evidence["a"], evidence["b"]) == ("rival", second, first)


@pytest.mark.parametrize(("first", "second"), COMPATIBLE)
def test_compatible_decisions_are_not_held(team, first, second):
    record(team, first)
    result = record(team, second)
    assert not result["held"]
    assert all(conflict["related"] for conflict in result["conflicts"])


@pytest.mark.parametrize("pair", REVERSALS)
@pytest.mark.parametrize(("order", "chooser"), [(1, "a"), (-1, "b")])
def test_choosing_what_another_turned_down_is_held(team, pair, order, chooser):
    first, second = pair[::order]
    record(team, first)
    result = record(team, second)
    evidence = result["conflicts"][0]["evidence"][0]
    assert result["held"]
    assert (evidence["kind"], evidence["chosen_by"]) == ("reverses", chooser)
    assert (evidence["a"], evidence["b"]) == (second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Keep invoices for ten years", "Keep invoices for two years"),
        ("Paginate lists with cursors", "Paginate lists with offsets"),
        ("Deploy on Fridays", "Do not deploy on Fridays"),
    ],
)
def test_a_restatement_with_another_answer_is_held(team, first, second):
    record(team, first)
    assert record(team, second)["held"]


@pytest.mark.parametrize("apart", [{"services": "billing"}, {"domain": "billing"}])
def test_rivals_in_other_scopes_are_left_alone(team, apart):
    record(team, "Publish on Kafka", services="shop")
    assert record(team, "Talk through RabbitMQ", **apart)["conflicts"] == []


def test_a_rival_is_no_proof_and_can_be_superseded(team):
    both = [choice("a", title="Use Kafka"), choice("b", title="Use RabbitMQ")]
    team.add({"decisions": both})
    assert team.check()["ok"]
    team.retire("b", reason="Unused.")
    assert record(team, "Use Pulsar", dry_run=True)["held"]
    assert not record(team, "Use Pulsar", supersedes="a")["held"]


def test_the_default_policy_stores_no_rivals(base):
    record(base, "Publish on Kafka", **MILD)
    result = record(base, "Talk through RabbitMQ", **MILD)
    assert (result["held"], list(map(kinds, result["conflicts"]))) == (False, [["scope"]])


RECORD = """\
# Order events go through a log

Status: accepted

## Considered Options

* Kafka
* RabbitMQ
* Nightly file transfer

## Decision Outcome

Chosen option: "Kafka", because consumers replay events.
"""


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Send invoices over RabbitMQ", ["reverses", "rival"]),
        ("Send invoices over NATS", ["rival"]),
        ("Feed the warehouse by a nightly file transfer", ["reverses"]),
        ("Order events are kept in the log for a week", ["similar"]),
        ("Round prices to cents", None),
    ],
)
def test_a_summary_alone_is_weighed_against_records_without_a_domain(cli, summary, expected):
    write("adr/0001-log.md", RECORD)
    asked = ("check-conflicts", "--summary", summary, "--from", "adr", "--json")
    found = cli(*asked).json
    assert list(map(kinds, found["items"])) == ([expected] if expected else [])
    assert not found["held"]
    write("decisis.toml", '[conflicts]\npolicy = "evidence"')
    assert cli(*asked).json["held"] == (expected not in (None, ["similar"]))


def test_of_many_records_with_one_rival_technology_the_closest_is_shown():
    for number, title in enumerate(("Terraform layout", "Networks in Terraform"), 1):
        write(f"adr/000{number}-r.md", f"# {title}\n\nStatus: accepted\n")
    found = KnowledgeBase.from_files("adr").check_conflicts(summary="Networks in Pulumi")["items"]
    assert [c["evidence"][0]["b"] for c in found] == ["Networks in Terraform"]


def test_init_chooses_the_evidence_policy_and_says_so(cli, open_base):
    write("adr/0001-log.md", RECORD)
    ran = cli("init")
    assert 'policy = "evidence"' in ran.out + ran.err
    base = open_base()
    base.import_files()
    assert not record(base, "Round prices to cents")["held"]
    assert not record(base, "Deploy on Fridays")["held"]
    assert record(base, "Send invoices over RabbitMQ")["held"]


def test_a_scan_shows_pairs_that_only_read_alike_as_related(cli):
    write("adr/0001-log.md", RECORD)
    write("adr/0002-more.md", "# Order events are logged for a week\n\nStatus: accepted\n")
    write("adr/0003-nats.md", "# Use NATS\n\nStatus: proposed\n")
    shown = cli("conflicts", "scan", "--from", "adr").out
    assert "related" in shown and "events" in shown and "OPEN" not in shown
    found = KnowledgeBase.from_files("adr").scan_conflicts(decision="3")["items"]
    assert [(kinds(c), c["related"]) for c in found] == [(["rival"], False)]


def crowd(base, **last):
    """Three decisions in force, and a fourth that each of them holds."""
    titles = {"a": "Deploy on Fridays", "b": "Round prices", "c": "Sign commits"}
    scope = {"domain": "orders", "layer": "architecture"}
    decisions = [choice(name, title=title, **scope) for name, title in titles.items()]
    decisions[0]["claims"] = {"day": "friday"}
    base.add({"decisions": decisions})
    return record(base, "Archive monthly", **last)


@pytest.mark.parametrize(
    ("reply", "closed"), [("dismiss", "DISMISSED"), ("proceed Ok", "RESOLVED")]
)
def test_one_reply_answers_all_conflicts_of_scope_each_with_its_event(base, cli, reply, closed):
    held = crowd(base)
    assert any("--all-of" in note for note in held["notes"])
    line = ("conflicts", "reply", reply, "--all-of", "archive-monthly", "--by", "ops")
    assert "3 conflicts would be closed" in cli(*line, "--dry-run").out
    result = cli(*line, "--json").json
    assert [(c["status"], c["resolved_by"]) for c in result["items"]] == [(closed, "ops")] * 3
    assert (result["released"], status(base, held["id"])) == ([held["id"]], "active")
    assert transitions(base)[3:] == [("OPEN", closed)] * 3
    assert cli(*line, "--json").json["total"] == 0


def test_a_reply_to_all_leaves_what_has_other_evidence_and_needs_a_reviewer(base):
    id = crowd(base, claims={"day": "monday"})["id"]
    with pytest.raises(RefusedError, match="reviewer"):
        base.acting_as("agent", role="author").reply("dismiss", all_of=id)
    with pytest.raises(InputError):
        base.reply("hold", all_of=id)
    with serving() as client:
        result = client.post("/v1/conflicts/reply", json={"text": "dismiss", "all_of": id}).json()
    assert (result["total"], result["held"], status(base, id)) == (2, True, "proposed")
    assert [kinds(c)[0] for c in base.conflicts(status="open")["items"]] == ["claim"]
