import json

import pytest

from decisis.formats.adr import NotARecord, Vocabulary, link_records, read_record


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.load()


@pytest.fixture
def read(vocabulary):
    """Reads a text that must be a record."""

    def read(text, path="adr/0007-cache.md", extra=None):
        record = read_record(text, path, "shop", Vocabulary.load(extra) if extra else vocabulary)
        assert not isinstance(record, NotARecord), record
        # The store keeps the memo as JSON.
        assert json.loads(json.dumps(record.origin.memo)) == record.origin.memo
        return record

    return read


@pytest.fixture
def link(read):
    """Reads and links `{path: text}`. Ids are the paths, so that a test shows where links lead."""

    def link(files, others=()):
        records = [read(text, path)._replace(id=path) for path, text in files.items()]
        linked = link_records(records, set(others).__contains__)
        assert link_records(linked, set(others).__contains__) == linked
        return {record.id: record for record in linked}

    return link


@pytest.fixture
def faults():
    return lambda record: [fault.invariant for fault in record.origin.faults]
