"""reStructuredText and AsciiDoc."""

import pytest

RESTRUCTURED = """\
.. _cache-rule:

##############
7. Cache ``it``
##############

.. A comment.
   Status: Rejected

Status
******

**Accepted** *2024-03-01*

Supersedes :doc:`0005-old` and `the queue`_.

Decision
********

Like :ref:`ADR-4 <first>`, we
cache::

    Amends ADR 3

.. code-block:: text

   Amends ADR 3

Rejected Alternatives
*********************

#. Sharding
#. Waiting

   - for long

.. _the queue: 0006-queue.rst
"""

GRID = "+--------+------------+\n"

ASCIIDOC = """\
= ADR007: Cache `it`
Ana Ek <ana@example.org>
v0.1, 01.03.2024
:status: accepted

* Status: {status}
* Deciders:
** Ana Ek
** Bo Li
* Date:

// Amends ADR 3

== Considered Options

=== Sharding

=== *Caching*

== Decision Outcome

Chosen option: "Caching", because it is _cheap_.

----
= Other
Amends ADR 3
----

Supersedes xref:guide:adr/ADR005-old.adoc[] and link:ADR006-queue.adoc[the queue].
See <<ADR004-first.adoc#top,the first>>.
"""


def test_restructured_text(link):
    files = dict.fromkeys(("0003-c.rst", "0005-old.rst", "0006-queue.rst"), "x")
    files |= {"0004-d.rst": ".. _first:\n\nD\n===\n", "0007-x.rst": RESTRUCTURED}
    record = link(files)["0007-x.rst"]
    fields = record.fields
    assert (fields["title"], record.origin.line, record.origin.faults) == ("Cache `it`", 4, ())
    assert (fields["status"], fields["date"]) == ("active", "2024-03-01")
    assert fields["options"] == ["Sharding", "Waiting"]
    assert fields["supersedes"] == ["0005-old.rst", "0006-queue.rst"]
    assert (fields["relates_to"], fields.get("amends")) == (["0004-d.rst"], None)


def test_a_link_that_wraps_inside_a_grid_cell(link):
    table = (
        "+------------+---------------+\n"
        "| Supersedes | `the old      |\n"
        "|            | <0005-a.rst>`_|\n"
        "+------------+---------------+\n"
    )
    records = link({"0005-a.rst": "x", "0007-x.rst": f"Cache\n=====\n\n{table}"})
    assert records["0007-x.rst"].fields["supersedes"] == ["0005-a.rst"]


def test_restructured_text_reads_no_other_file_and_registers_no_role(read, tmp_path):
    from docutils.parsers.rst import roles

    (tmp_path / "status.txt").write_text(":Status: Rejected\n")
    text = f"Cache\n=====\n\n.. role:: mine\n\n.. include:: {tmp_path}/status.txt\n"
    assert read(text, "0007-x.rst").fields["status"] == "unknown"
    assert "mine" not in roles._roles


def test_asciidoc(link):
    names = ("ADR003-c.adoc", "ADR004-first.adoc", "ADR005-old.adoc", "ADR006-queue.adoc")
    record = link(dict.fromkeys(names, "x") | {"ADR007-x.adoc": ASCIIDOC})["ADR007-x.adoc"]
    fields = record.fields
    assert (fields["title"], record.origin.faults) == ("Cache `it`", ())
    assert (fields["status"], fields["date"]) == ("active", "2024-03-01")
    assert fields["deciders"] == ["Ana Ek", "Bo Li"]
    assert (fields["chosen"], fields["rationale"]) == ("option/caching", "it is cheap.")
    assert fields["supersedes"] == ["ADR005-old.adoc", "ADR006-queue.adoc"]
    assert (fields["relates_to"], fields.get("amends")) == (["ADR004-first.adoc"], None)


@pytest.mark.parametrize(
    ("suffix", "header"),
    [
        (".rst", ":Status: Rejected\n:Date: 2024-03-01"),
        (".rst", "Status\n   Rejected\n\nDate\n   2024-03-01"),
        (
            ".rst",
            ".. list-table::\n\n   * - Status\n     - Rejected\n   * - Date\n     - 2024-03-01",
        ),
        (".rst", f"{GRID}| Status | Rejected   |\n{GRID}| Date   | 2024-03-01 |\n{GRID}"),
        (".rst", "====== ====\nStatus  Rejected\nDate    2024-03-01\n====== ===="),
        (".adoc", ":status: rejected\n:date: 2024-03-01\n\n* Date: {date}"),
        (".adoc", "Status:: Rejected\nDate:: 2024-03-01"),
        (".adoc", "*Status:* [.line-through]#Accepted# Rejected +\n*Date:* 2024-03-01"),
        (".adoc", "[cols=2]\n|===\n|Status |Rejected\n|Date |2024-03-01\n|==="),
        (".adoc", "|===\n|Status\n|Rejected\n\n|Date\n|2024-03-01\n|==="),
    ],
)
def test_headers(read, suffix, header):
    title = "Cache\n=====" if suffix == ".rst" else "= Cache"
    fields = read(f"{title}\n\n{header}\n", "0007-x" + suffix).fields
    assert (fields["title"], fields["status"], fields["date"]) == (
        "Cache",
        "rejected",
        "2024-03-01",
    )


def test_an_attribute_that_disagrees_with_the_field(read, faults):
    record = read("= T\n:status: draft\n\n* Status: approved\n", "ADR007-x.adoc")
    assert (record.fields["status"], faults(record)) == ("unknown", ["record-status-ambiguous"])
