import random
from pathlib import Path

import pytest

from decisis.engine import InputError, KnowledgeBase, NotFoundError
from support import ids, names, serving, write
from support.gate import choice

QUEUE = """\
---
status: accepted
governs: ["services/events/**"]
---
# Publish events through a log

## Context
<!-- Say what
consumers need: can they replay? -->
Consumers must be able to replay
what they missed.

## Considered Options

* Kafka
* RabbitMQ

## Decision Outcome

Chosen option: "Kafka", because it keeps messages for a week.

## Pros and Cons of the Options

### Kafka

* Bad, because brokers need tuning

### RabbitMQ

* Bad, because acknowledged deliveries vanish
"""
CACHE = """\
Cache sessions
==============

Status
------

Accepted

Decision
--------

Sessions live in Memcached, beside the PostgreSQL database.

Rejected Alternatives
---------------------

Sticky routing
~~~~~~~~~~~~~~

.. note:: A `balancer <https://example.org>`_ [#]_ that :term:`pins` each visitor loses them.
"""


def nygard(title, decision, status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


@pytest.fixture
def records():
    write("adr/0001-events.md", QUEUE)
    write("adr/0002-cache.rst", CACHE)
    write("adr/0003-logs.md", nygard("Rotate logs", "Keep each file for a week in a mono repo."))
    for number, title in ((4, "Build with Grunt"), (5, "Build with Gulp")):
        status = f"Superseded by [{number + 1}](000{number + 1}-build.md)"
        write(f"adr/000{number}-build.md", nygard(title, "It runs our tasks.", status))
    write("adr/0006-build.md", nygard("Bundle with Vite", "It starts at once."))
    return KnowledgeBase.from_files("adr")


@pytest.mark.parametrize(
    ("question", "name", "start", "turned_down"),
    [
        ("how are events published?", "0001-events", "Chosen option", None),
        ("can consumers replay?", "0001-events", "Consumers must be able to replay what", None),
        ("do brokers need tuning?", "0001-events", "Bad, because brokers", None),
        ("why not RabbitMQ?", "0001-events", "RabbitMQ", "RabbitMQ"),
        ("do deliveries vanish?", "0001-events", "Bad, because acknowledged", "RabbitMQ"),
        ("may I pin visitors?", "0002-cache", "A balancer that pins each", "Sticky routing"),
        ("what about logging?", "0003-logs", "Keep each file", None),
    ],
)
def test_the_passage_that_answers_is_quoted_with_its_line(
    records, question, name, start, turned_down
):
    result = records.ask(question)
    passage = result["items"][0]["passage"]
    assert (names(result)[0], result["confident"]) == (name, True)
    assert passage["text"].startswith(start)
    assert passage.get("turned_down") == turned_down
    line = Path(passage["path"]).read_text().splitlines()[passage["line"] - 1]
    assert start.split()[0].strip(",") in line


@pytest.mark.parametrize(
    ("typed", "meant", "name"),
    [
        ("memcahced", "memcached", "0002-cache"),
        ("postgres", "postgresql", "0002-cache"),
        ("monorepo", "mono repo", "0003-logs"),
    ],
)
def test_a_word_that_nothing_has_is_guessed_at_openly(records, typed, meant, name):
    result = records.ask(typed)
    assert (names(result), result["notes"][0]) == ([name], f'Read "{typed}" as "{meant}".')


def test_a_dead_record_leads_to_its_latest_successor(records, cli):
    successor, dead = records.ask("do we use Grunt?")["items"]
    assert (successor["title"], successor["in_force"]) == ("Bundle with Vite", True)
    assert (dead["in_force"], dead["successor"]["id"]) == (False, successor["id"])
    assert (
        f"Superseded by {successor['id'].partition('/')[2]}"
        in cli("ask", "Grunt", "--from", "adr").out
    )


def test_a_file_favours_what_governs_it(records):
    plain = records.ask("what lasts a week?")
    favoured = records.ask("what lasts a week?", files="services/events/a.py")
    assert (names(plain)[0], names(favoured)[0]) == ("0003-logs", "0001-events")
    assert favoured["items"][0]["governs_file"]
    assert "none is favoured" in records.ask("week", files=["other.py"])["notes"][0]


@pytest.mark.parametrize("question", ["are invoices printed in Welsh each week?", "is it?", "???"])
def test_it_says_when_nothing_answers(records, cli, question):
    assert not records.ask(question)["confident"]
    ran = cli("ask", question, "--from", "adr")
    assert (ran.code, ran.out.startswith("No decision answers this well.")) == (0, True)


def test_an_empty_question_is_refused_and_text_stays_text(records, cli):
    with pytest.raises(InputError, match="question is empty"):
        records.ask("  ")
    write("adr/0007-odd.md", nygard("Colours", "Paint it \x1b[31mred\u202e."))
    shown = cli("ask", "paint", "--from", "adr").out
    assert "Paint" in shown and "\x1b" not in shown and "\u202e" not in shown


def test_search_gives_the_best_first_and_a_number_its_record(records):
    write("adr/0007-more.md", nygard("Kafka", "Unlike 3, this touches no log."))
    records = KnowledgeBase.from_files("adr")
    assert names(records.search("kafk")) == ["0007-more", "0001-events"]
    assert names(records.search("3")) == ["0003-logs", "0007-more"]
    first = records.search("log", limit=1)
    rest = records.search("log", cursor=first["next_cursor"])
    assert ids(first) + ids(rest) == ids(records.search("log"))
    assert records.search("replay")["items"][0]["passage"]["line"] == 10


@pytest.mark.parametrize(
    ("text", "advice"),
    [("sesions", 'mean "sessions"'), ("logs zebra", 'Try "logs"'), ("gulp vite", "decisis ask")],
)
def test_no_hit_brings_a_suggestion(records, text, advice):
    result = records.search(text)
    assert result["total"] == 0 and advice in result["notes"][0]


DRAFT = "Replay events\n\nIntro.\n\nConsumers that missed messages replay them from Kafka.\n"


def test_a_draft_is_compared_whole_and_both_sides_are_quoted(records):
    by_file = records.suggest_placement(like=Path(write("draft.txt", DRAFT)))["items"][0]
    by_text = records.suggest_placement(text=DRAFT)["items"][0]
    assert by_file["id"] == by_text["id"] == "adr.adr/0001-events"
    assert by_file["related"] and "replay" in by_file["terms"]
    assert [by_file["passages"][side]["line"] for side in "ab"] == [5, 10]


def test_the_decision_itself_is_left_out_by_id_and_by_file(records, cli):
    for like in ("4", "adr/0004-build.md"):
        found = cli("suggest-placement", "--like", like, "--from", "adr", "--json").json
        assert names(found)[0] == "0005-build" and "0004-build" not in names(found)


def test_what_records_share_for_their_form_is_no_overlap():
    header = "# Decision log\n\n| ID | Date | Decision | Status |\n|---|---|---|---|\n"
    rows = "| D-1 | 2024-01-02 | Use Redis | Accepted |\n| D-2 | 2024-01-02 | Use Go | Accepted |\n"
    write("adr/0001-a.md", nygard("Use Redis", "It is quick."))
    write("adr/0002-b.md", nygard("Use Go", "We know it."))
    for source in ("adr", write("DECISIONS.md", header + rows)):
        assert KnowledgeBase.from_files(source).suggest_placement(like="1")["items"] == []


@pytest.mark.only_on("sqlite")
def test_aspects_count_beside_words(base):
    alike = [choice(name, title="Round prices", aspects=[f"topic/{name}"]) for name in "ab"]
    base.add({"decisions": alike})
    assert names(base.suggest_placement("topic/b", text="Round totals")) == ["b", "a"]


@pytest.mark.parametrize("name", ["draft.mdx", "draft.asciidoc"])
def test_an_early_draft_may_have_any_ending_that_a_record_may(records, name):
    text = "Consumers replay the events that they missed.\n"
    expected = names(records.suggest_placement(like=Path(write("draft.md", text))))
    assert expected
    assert names(records.suggest_placement(like=Path(write(name, text)))) == expected


def test_a_draft_that_cannot_be_used_is_named(records):
    write("two.yaml", "decisions: [{id: d/a, form: choice}, {id: d/b, form: choice}]")
    for file, message in (("two.yaml", "2 decisions"), (write("empty.txt", "\n"), "empty")):
        with pytest.raises(InputError, match=message):
            records.suggest_placement(like=Path(file))
    with pytest.raises(NotFoundError):
        records.suggest_placement(like=Path("absent.md"))


@pytest.mark.only_on("sqlite")
def test_the_server_answers_alike_and_reads_no_file_for_a_caller(records, base):
    base.import_files("adr")
    write("secret.md", DRAFT)
    with serving() as client:
        assert client.get("/v1/ask?q=rotate+logs&limit=5").json() == base.ask("rotate logs")
        assert client.get("/v1/suggest-placement?like=secret.md").status_code == 404


def test_files_and_a_store_rank_alike_past_the_shortlist_and_after_edits(base):
    rng = random.Random(2)
    words = [f"{a}{b}x" for a in "bcdfgklm" for b in ("ara", "eno", "ivo", "ulu", "osa")]

    def text(length):
        return " ".join(words[int(len(words) * rng.random() ** 2)] for _ in range(length))

    def rewrite(numbers):
        for number in numbers:
            write(f"adr/{number:04}-r.md", nygard(text(3), text(rng.randrange(10, 60))))
        base.import_files("adr")

    def answers(source):
        asked = [source.ask(question, limit=None) for question in questions]
        return asked, source.suggest_placement(like="7"), ids(source.search(words[0], limit=None))

    questions = [text(3) for _ in range(5)]
    rewrite(range(1, 141))
    before = answers(base)
    rewrite(range(1, 141, 9))
    assert answers(base) == answers(KnowledgeBase.from_files("adr")) != before
    assert answers(base.as_of(1)) == before


def test_a_title_wins_among_more_mentions_than_are_read():
    for number in range(1, 61):
        write(f"adr/{number:04}-r.md", nygard(f"Part {number}", "It may touch Redis."))
    write("adr/0061-r.md", nygard("Redis", "Yes."))
    assert names(KnowledgeBase.from_files("adr").ask("redis"))[0] == "0061-r"


def test_an_abbreviation_finds_the_record_whose_title_spells_it_out():
    write("adr/0001-policy.md", nygard("Open Policy Agent", "We will use Open Policy Agent."))
    write(
        "adr/0002-metrics.md", nygard("Metrics", "Count it.\n\n## Notes\n\nOPA calls. OPA errors.")
    )
    assert names(KnowledgeBase.from_files("adr").ask("why OPA?"))[0] == "0001-policy"


def test_a_passage_is_prose_where_prose_says_as_much_as_code():
    code = "```\nretries = backoff(limit_of_attempts, seconds_between_them)\n```"
    prose = "Failed calls get three retries, with a backoff that doubles."
    write("adr/0001-calls.md", nygard("Calls", f"Be patient.\n\n## Notes\n\n{code}\n\n{prose}"))
    (found,) = KnowledgeBase.from_files("adr").ask("retries backoff")["items"]
    assert found["passage"]["text"] == prose
