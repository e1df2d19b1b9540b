"""Writes the store of the present format, and what it answers: python tests/engine/stores/make.py

Run it once for each new format. The files of a released format never change.
"""

import gzip
import json
import shutil
import sqlite3
import tempfile
from contextlib import chdir, closing
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from decisis.engine import KnowledgeBase
from decisis.engine.store.schema import FORMAT

HERE = Path(__file__).resolve().parent


def fill(base):
    base.import_files(message="The example.")
    base.tag("ADR-0002", "data/personal", message="Events carry addresses.")
    base.add({"risks": [{"id": "risk.ops/gone"}, {"id": "risk.ops/kept", "title": "Größe 注文"}]})
    base.remove("risk.ops/gone")
    choice = {"type": "TECH_STACK_CHOICE", "domain": "search", "layer": "architecture"}
    for engine in ("Lucene", "Xapian", "Sphinx"):
        claims = {"search.engine": engine}
        held = base.record(**choice, summary=f"Use {engine}", rationale="It fits.", claims=claims)
    base.reply(f"proceed {held['conflicts'][0]['id']} Both are needed for now.")
    return base.create_token("archivist", "reader")["token"]


def main():
    days = count()
    start = datetime(2026, 1, 1, tzinfo=UTC)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(HERE.parents[2] / "data" / "larkspur", ".", dirs_exist_ok=True)
        with KnowledgeBase(
            ".decisis/store.db", actor="fixture", clock=lambda: start + timedelta(hours=next(days))
        ) as base:
            token = fill(base)
            history = base.history(limit=None)["items"]
            expected = {
                "token": token,
                "history": [[change["tx"], change["id"], change["change"]] for change in history],
                "events": base.events(limit=None)["items"],
                "first": json.loads(base.as_of(1).export("json")),
                "last": json.loads(base.export("json")),
            }
        with closing(sqlite3.connect(".decisis/store.db")) as connection:
            connection.execute("VACUUM")
        data = Path(".decisis/store.db").read_bytes()
    assert folder.encode() not in data and str(HERE.parents[2]).encode() not in data
    (HERE / f"format-{FORMAT}.db.gz").write_bytes(gzip.compress(data, mtime=0))
    text = json.dumps(expected, ensure_ascii=False, separators=(",", ":"))
    (HERE / f"format-{FORMAT}.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
