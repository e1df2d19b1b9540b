"""What the explorer's tests share: folders of records in each markup, and an in-process client."""

import base64
import re
from html import unescape
from pathlib import Path

from fastapi.testclient import TestClient

from decisis.api.http import create_app
from decisis.engine import KnowledgeBase

from . import commit, git, write

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 40"><circle cx="20" cy="20" r="9"/></svg>'
HOST = "https://git.example.org/team/shop"

MARKDOWN = """
# 1. Keep orders in MongoDB

Date: 2023-02-01

## Status

Superseded by [ADR 2](0002-use-postgresql.md#decision)

## Context

import Tabs from '@theme/Tabs';

<Tabs groupId="os">

Orders are a List<Order>, as ADR-3 says.[^why] See https://example.org/orders_(old).

</Tabs>

{{< toc >}}

![The old layout](img/layout.png) ![](<img/wide plan.svg>)

> [!WARNING]
> It loses writes.

:::tip[Cheap]
It is free.
:::

!!! danger "Careful"
    Indexes are rebuilt.

- [x] Try it
- [ ] Measure it

| Store | Cost |
|---|--:|
| MongoDB | 3 |

<details><summary>More</summary>

The [schema](../../src/orders.py#L1) is small, and [the decision](#decision) short.

</details>

## Decision

```python
def keep(order): return order
```

```mermaid
flowchart LR
  Shop --> Orders
```

[^why]: They vary.
"""
RESTRUCTURED = """
1. Send events as JSON
######################

Status
******

Superseded by :doc:`0002-send-avro`

.. contents::

Context
*******

Events are **small** [#]_, as `the survey`_ and :ref:`avro-schemas` show. They use |name|.

.. |name| replace:: plain text
.. _the survey: https://example.org/survey

.. image:: img/layout.png
   :alt: The old layout

.. note:: Consumers lag.

.. toctree::

   elsewhere

+--------+------+
| Format | Size |
+========+======+
| JSON   | 3    |
+--------+------+

Decision
********

.. code-block:: python
   :caption: Sending

   def send(event): return event

.. mermaid::

   flowchart LR
     Shop --> Bus

.. [#] Under a kilobyte.
"""
ASCIIDOC = """
= ADR001: Deploy by hand
Ada Example
v1.0, 2023-02-01
:status: superseded by xref:ADR002-use-helm.adoc[]
:imagesdir: img
ifdef::backend-pdf[]
Printed copy.
endif::[]

* Status: {status}

[[why]]
== Context

Releases are *rare*,footnote:[Twice a year.] as https://example.org/log[the log] shows.
// A remark.

image::layout.png[The old layout]

NOTE: It takes a day.

. Build
** with `make`
+
[source,python]
----
def build(): return 1
----
. Copy

Cost:: Low

[cols="1,1"]
|===
|Step |Hours

|Build
|3
2+|All of it
|===

.More
[%collapsible]
====
See <<why>>.
====

== Decision

[mermaid]
....
flowchart LR
  Laptop --> Server
....
"""


def write_records():
    """Commits a repository with a folder of records in each markup. Returns the folders."""
    write("docs/md/0001-keep-orders.md", MARKDOWN)
    later = "# {}\n\nDate: {}\n\n## Status\n\n{}\n\n## Decision\n\n{}\n"
    texts = ("2. Use PostgreSQL", "2024-03-01", "Accepted", "We keep invoices in tables.")
    write("docs/md/0002-use-postgresql.md", later.format(*texts))
    write(
        "docs/md/0003-type-orders.md",
        later.format("3. Type orders", "2022-01-01", "Proposed", "Types."),
    )
    write("docs/rst/0001-send-json.rst", RESTRUCTURED)
    write(
        "docs/rst/0002-send-avro.rst",
        "2. Send Avro\n############\n\nStatus\n******\n\nAccepted\n\n.. _avro-schemas:\n\nDecision\n********\n\nAvro.\n",
    )
    write("docs/adoc/ADR001-deploy-by-hand.adoc", ASCIIDOC)
    write(
        "docs/adoc/ADR002-use-helm.adoc",
        "= ADR002: Use Helm\n\n* Status: accepted\n\n== Decision\n\nHelm.\n",
    )
    write("src/orders.py", "ORDERS = []\n")
    write("docs/md/img/wide plan.svg", SVG)
    folders = ["docs/md", "docs/rst", "docs/adoc"]
    for folder in folders:
        Path(folder, "img").mkdir(exist_ok=True)
        Path(folder, "img/layout.png").write_bytes(PNG)
    git("init")
    git("remote", "add", "origin", "https://ada:s3cret@git.example.org/team/shop.git")
    commit()
    return folders


def client_of(base, **options):
    return TestClient(
        create_app(base, **options), "http://localhost", headers={"accept": "text/html"}
    )


def client_on(*paths):
    return client_of(KnowledgeBase.from_files(*paths))


def post(client, path, **form):
    """Sends a page's form, as a browser that has just loaded the page would."""
    csrf = re.search('name="csrf" value="([^"]+)"', client.get(path).text)[1]
    return client.post(path, data={"csrf": csrf, **form})


def article(html):
    return re.search(r'<article class="card prose">(.*)</article>', html, re.S)[1]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())
