"""A store of every format that there has been still opens, whole."""

import gzip
import json
from pathlib import Path

import pytest

from decisis.engine.store.schema import FORMAT
from support.stores import location

KEPT = Path(__file__).with_name("stores")


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_kept_store_opens_whole(format, open_base):
    Path("kept.db").write_bytes(gzip.decompress((KEPT / f"format-{format}.db.gz").read_bytes()))
    expected = json.loads((KEPT / f"format-{format}.json").read_text(encoding="utf-8"))
    open_base("kept.db").copy_to(location())
    for base in (open_base("kept.db"), open_base()):
        # This fails when the facts are derived otherwise, and no migration says so.
        assert base.verify()["problems"] == []
        history = base.history(limit=None)["items"]
        assert [[c["tx"], c["id"], c["change"]] for c in history] == expected["history"]
        assert base.events(limit=None)["items"] == expected["events"]
        assert json.loads(base.as_of(1).export("json")) == expected["first"]
        assert json.loads(base.export("json")) == expected["last"]
        assert base.identify(expected["token"])["owner"] == "archivist"
        assert base.tag("risk.ops/kept", "seen/again")["tx"] == history[0]["tx"] + 1
