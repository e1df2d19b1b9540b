import re
from pathlib import Path

import pytest

from decisis.formats.adr import Vocabulary
from decisis.formats.adr.phrases import key_of


@pytest.mark.parametrize(
    "words",
    [
        "Status|Accepted|Date|1 August 2024|Options|Decision|Chosen option|because",
        "Status|Angenommen|Datum|1. August 2024|Betrachtete Alternativen|Entscheidung"
        "|Gewählte Option|weil",
        "Statut|*Acceptée*|Date|01 août 2024|Options envisagées|Décision|Option retenue|car",
        "Estado|Aceptado|Fecha|1 de agosto de 2024|Opciones|Decisión|Opción elegida|porque",
        "Situação|Aceito|Data|1 de agosto de 2024|Opções|Decisão|Opção escolhida|pois",
        "Stato|Accettata|Data|1 agosto 2024|Opzioni|Decisione|Opzione scelta|perché",
        "Status|Aanvaard|Datum|1 augustus 2024|Overwogen opties|Besluit|Gekozen optie|omdat",
        "ステータス|承認済み|日付|2024年8月1日|検討した選択肢|決定内容|採用案|なぜなら",
        "状态|已采纳|日期|2024年8月1日|备选方案|决策|选定方案|因为",
    ],
)
def test_languages(read, words):
    form = '# T\n\n## {}\n\n{}\n\n## {}\n\n{}\n\n## {}\n\n- A\n- B\n\n## {}\n\n{}: "B", {} C\n'
    fields = read(form.format(*words.split("|"))).fields
    found = [fields.get(name) for name in ("status", "date", "chosen", "rationale")]
    assert found == ["active", "2024-08-01", "option/b", "C"]


def test_a_team_adds_words_and_overrules_shipped_ones(read):
    extra = {
        "status": {"accepted": ["ratified"], "rejected": "on hold"},
        "headings": {"decision": ["Beslut"], "status": ["Läge"]},
        "months": {"may": ["maj"]},
    }
    text = "# T\n\nDate: 3 maj 2024\n\n## Läge\n\nRatified\n\n## Beslut\n\nVi cachar."
    fields = read(text, extra=extra).fields
    assert (fields["status"], fields["date"]) == ("active", "2024-05-03")
    assert fields["statement"] == "Vi cachar."
    assert read("# T\n\nStatus: On hold", extra=extra).fields["status"] == "rejected"
    assert read(text).fields["status"] == "unknown"


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"heading": {}}, "no key 'heading'. Did you mean headings"),
        ({"status": {"activ": ["x"]}}, "vocabulary.status has no key 'activ'. Did you mean active"),
        ({"status": ["x"]}, "vocabulary.status must be a table"),
        ({"status": {"active": [3]}}, "vocabulary.status.active must be a list of words"),
        ({"date_order": "dayfirst"}, "Did you mean day-first"),
        ("words", "must be a table"),
    ],
)
def test_bad_settings(extra, message):
    with pytest.raises(ValueError, match=message):
        Vocabulary.load(extra)


@pytest.mark.parametrize("tables", [("status",), ("months",), ("headings", "labels", "links")])
def test_no_shipped_phrase_has_two_meanings(vocabulary, tables):
    meanings = {}
    for language in vocabulary.shipped:
        for table in tables:
            for meaning, phrases in language.get(table, {}).items():
                for phrase in phrases:
                    meanings.setdefault(key_of(phrase), set()).add(meaning)
    assert {phrase: found for phrase, found in meanings.items() if len(found) > 1} == {}


def test_every_key_is_documented(vocabulary):
    manual = (Path(__file__).parents[2] / "docs" / "records.md").read_text(encoding="utf-8")
    keys = {key for language in vocabulary.shipped for table in language.values() for key in table}
    assert keys - set(vocabulary.shipped[0]["months"]) <= set(re.findall(r"`(\w+)`", manual))
