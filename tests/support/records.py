"""Small records in many dialects, for the tests that edit them."""

from html.parser import HTMLParser
from pathlib import Path

import pyromark


def nygard(number, title, status="Accepted", decision="We do it."):
    return f"# {number}. {title}\n\nDate: 2024-01-0{number}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def _markdown(head):
    return "# {title}\n\n" + head + "\n\n## Context\n\nIt is needed.\n\n## Decision\n\nWe do it.\n"


# Each has the suffix of its files, and a text with {title}, {status} and {day}.
DIALECTS = {
    "section": (".md", _markdown("Date: {day}\n\n## Status\n\n{status}")),
    "dated section": (".md", _markdown("## Status\n\n**{status}** {day}")),
    "section with a remark": (".md", _markdown("## Status\n\n{status} (by the board)\n\nDate: {day}")),
    "history": (".md", _markdown("## Status\n\n- 2020-01-01 Draft\n- {day} {status}")),
    "inline heading": (".md", _markdown("## Status: {status}")),
    "list field": (".md", _markdown("- Status: {status} <!-- optional -->\n- Date: {day}\n- Tags: a, b")),
    "bold field": (".md", _markdown("**Status:** {status}  \n**Date:** {day}")),
    "fields in a line": (".md", _markdown("Status: {status} | Date: {day}")),
    "dated field": (".md", _markdown("Status: {status} on {day}")),
    "banner": (".md", _markdown("*{status}*")),
    "rows": (".md", _markdown("| | |\n|--|--|\n| Status | {status} |\n| Date | {day} |\n| Supersedes | N/A |")),
    "columns": (".md", _markdown("| Date | Status |\n|--|--|\n| {day} | {status} |")),
    "front matter": (".md", "---\n# why\nstatus: '{status}' # one of five\ndate: {day}\ntags:\n  - a\n---\n" + _markdown("")),
    "toml": (".md", '+++\nstatus = "{status}"\ndate = {day}\n[extra]\nx = 1\n+++\n' + _markdown("")),
    "two places": (".md", "---\nstatus: {status}\n---\n" + _markdown("## Status\n\n{status}")),
    "rst": (".rst", "{title}\n################\n\nStatus\n******\n\n{status}\n\nDecision\n********\n\nWe do it.\n"),
    "rst fields": (".rst", "{title}\n################\n\n:Status: {status}\n:Date: {day}\n\nDecision\n********\n\nWe do it.\n"),
    "asciidoc": (".adoc", "= {title}\n:status: {status}\n\n* Status: {{status}}\n\n== Decision\n\nWe do it.\n"),
    "asciidoc section": (".adoc", "= {title}\n\n== Status\n\n{status}\n\n== Decision\n\nWe do it.\n"),
}  # fmt: skip


def snapshot(folder="."):
    """The bytes of every file, less the store's."""
    found = (file for file in Path(folder).rglob("*") if file.is_file())
    return {f.as_posix(): f.read_bytes() for f in found if not {".decisis", ".git"} & set(f.parts)}


HOSTILE_TITLE = "<img src=x> **b** _i_ `c` a|b \\| @octocat #12 https://e.org &amp; $x$ {{y}} ]"


class _Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.text, self.outside_code, self._open = set(), "", "", None

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._open = tag

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        self.text += data
        if self._open != "code":
            self.outside_code += data


def rendered(markdown):
    """The tags that Markdown makes, its text, and the text that a code host would act on."""
    page = _Page()
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_MATH
    page.feed(pyromark.html(markdown, options=options))
    return page


# Each is a file's name, its opening, and an entry with {n}, {title} and {status}.
LOGS = {
    "fields": ("DECISIONS.md", "# Decisions\n", "\n## D-{n}: {title}\n\n**Status:** {status}\n**Decision:** We do it.\n"),
    "sections": ("DECISIONS.md", "# Decisions\n", "\n## ADR-00{n}: {title}\n\n### Status\n\n{status}\n\n### Decision\n\nWe do it.\n"),
    "remark": ("DECISIONS.md", "# Decisions\n", "\n## D{n}. {title} [{status}]\n\nWe do it.\n"),
    "unnumbered": ("DECISIONS.md", "# Decisions\n", "\n## 2024-01-0{n} {title}\n\n- Status: {status}\n- Decision: We do it.\n"),
    "table": ("decision-log.md", "# Log\n\n| No. | Decision | Status | Tags |\n|--|--|--|--|\n", "| {n} | {title} | {status} | |\n"),
    "list": ("DECISIONS.md", "# Decisions\n\n", "- D-{n}: {title}. We do it.\n  - Status: {status}\n"),
}  # fmt: skip
