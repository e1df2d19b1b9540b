"""Public repositories' ADR folders, byte for byte. Skipped where that data is absent."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import DECISIS, SHARED, broken, names, needs_corpus, serving

pytestmark = needs_corpus
CORPUS = SHARED / "data" / "adr"
GOVUK = CORPUS / "alphagov+govuk-aws"
NUMBERS = {
    "15 | supersedes": [4],
    "17 | amends": [10],
    "decisions where amended_by 17": [10],
}


def test_a_real_folder_through_files_store_and_server(cli):
    report = cli("check", GOVUK, "--json").json
    assert report["checked"] == 38
    assert [name[:4] for name in broken(report, "record-number-matches-title")] == ["0033", "0035"]
    assert cli("import", GOVUK).code == 0
    with serving() as client:
        assert client.get("/v1/check").json()["findings"] == report["findings"]

        def ask(text):
            answer = cli("query", text, "--from", GOVUK, "--json").json
            assert client.get("/v1/query", params={"q": text}).json() == answer
            return answer["items"]

        assert {text: [e["number"] for e in ask(text)] for text in NUMBERS} == NUMBERS
        assert [e["status"] for e in ask("decisions where status_text = pending")] == [
            "proposed"
        ] * 6


@pytest.mark.parametrize("folder", sorted(CORPUS.glob("*/")), ids=lambda folder: folder.name)
def test_every_file_is_accounted_for_and_survives_export(folder, base, open_base):
    result = base.import_files(folder)
    read = [entity["origin"]["path"] for entity in base.query("decisions", limit=None)["items"]]
    listed = {Path(path).resolve() for path in [*read, *(s["path"] for s in result["skipped"])]}
    assert listed == {file.resolve() for file in folder.rglob("*") if file.is_file()}
    Path("all.yaml").write_text(base.export(), encoding="utf-8")
    copy = open_base("copy.db")
    copy.import_files("all.yaml")
    assert copy.export() == base.export()
    assert names(copy.query("decisions where in force")) == names(
        base.query("decisions where in force")
    )


def test_the_score_on_the_labelled_corpus():
    path = f"{Path(DECISIS).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, SHARED / "tools" / "score-adr", "-q"]
    said = subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True)
    scores = {field: (int(a), int(b)) for field, a, b in re.findall(r"(\w+) (\d+)/(\d+)", said)}
    right, scored = scores.pop("link")
    assert scored - right <= 1
    assert [right / scored >= 0.99 for right, scored in scores.values()] == [True] * 4
