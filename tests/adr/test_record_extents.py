"""Ranges of records, and the records of other repositories."""

import pytest

from decisis.ontology.vocabulary import LINKS

FILES = {f"adr/{number:04}-old.md": f"# Old {number}" for number in (1, 17, 18, 20, 21)}
OWN = "adr/0030-own.md"
RANGE = {"supersedes": [17, 18, 20]}


@pytest.fixture
def links_in(link, faults):
    def links_in(text):
        record = link({**FILES, OWN: text})[OWN]
        links = ((name, ids) for name, ids in record.fields.items() if name in LINKS)
        return {name: sorted(int(id[4:8]) for id in ids) for name, ids in links}, faults(record)

    return links_in


@pytest.mark.parametrize(
    "place", ["## Status\n\nAccepted. ", "Status: accepted\n\n## Decision\n\n"]
)
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("This supersedes ADR 17 through 20.", RANGE),
        ("This supersedes ADR 17 through 20 which were drafts.", RANGE),
        ("This supersedes ADRs 17 to 20 because of cost.", RANGE),
        ("This supersedes ADR-0017 to ADR-0020.", RANGE),
        ("This supersedes ADR 17-20.", RANGE),
        ("This supersedes ADR-0017–0020.", RANGE),
        ("This supersedes [ADR 17](0017-old.md) through [ADR 20](0020-old.md).", RANGE),
        ("Ersetzt ADR 17 bis 20.", RANGE),
        ("This supersedes ADR 17 through 18 and ADR 21.", {"supersedes": [17, 18, 21]}),
        ("This supersedes ADR 17 and ADR 20.", {"supersedes": [17, 20]}),
        ("This supersedes ADR 17 to 2025.", {"supersedes": [17]}),
        ("This supersedes ADR 17 through 20 in part.", {"amends": [17, 18, 20]}),
        ("This amends ADR 17 to 20 replicas.", {"amends": [17]}),
        ("We went from ADR 17 to ADR 20.", {"relates_to": [17, 20]}),
        ("This does not supersede ADR 17 through 20.", {"relates_to": [17]}),
        ("This supersedes ADR 1 of the other repository.", {}),
        ("This supersedes ADR 99 in the acme/billing repo.", {}),
        ("This supersedes ADRs 17 through 20 of another project.", {}),
        ("This supersedes ADR 1 from the billing repo and ADR 17.", {"supersedes": [17]}),
        ("We follow ADR 1 of the other repository.", {}),
        ("This supersedes ADR 1 of this repository.", {"supersedes": [1]}),
        ("This supersedes ADR 1 of the same repository.", {"supersedes": [1]}),
        ("We follow ADR 1 in the repository layer.", {"relates_to": [1]}),
        ("We follow ADR 1 in every new project.", {"relates_to": [1]}),
    ],
)
def test_what_follows_a_number(links_in, place, words, expected):
    assert links_in(f"# Own\n\n{place}{words}\n") == (expected, [])


@pytest.mark.parametrize("value", ["17 through 20", "0017 to 0020", "ADR 17-20"])
def test_a_range_in_front_matter(links_in, value):
    assert links_in(f"---\nsupersedes: {value}\n---\n# Own\n") == (RANGE, [])


def test_a_range_that_ends_at_no_record_is_reported(links_in):
    found = links_in("# Own\n\nStatus: Accepted, supersedes ADR 20 through 22\n")
    assert found == ({"supersedes": [20, 21]}, ["record-link-resolves"])
