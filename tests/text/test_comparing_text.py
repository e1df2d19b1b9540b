import json

import pytest

from decisis.engine import KnowledgeBase
from decisis.ontology.text import count_words, question_key, split_words, stem, stem_prefix, words
from support import write
from support.gate import choice

DIFFERENT = [
    ("Do we allow C#?", "Do we allow C?"),
    ("Do we allow C++?", "Do we allow C?"),
    ("Is the floor -5?", "Is the floor 5?"),
    ("Is the floor −5?", "Is the floor 5?"),
    ("Auto-approve refunds < 50 EUR?", "Auto-approve refunds > 50 EUR?"),
    ("Retry if code != 0?", "Retry if code = 0?"),
    ("Charge 5%?", "Charge 5?"),
    ("Charge $5?", "Charge €5?"),
    ("Keep 1-5 copies?", "Keep 15 copies?"),
    ("Wait 1,5 s?", "Wait 15 s?"),
    ("Wait .5 s?", "Wait 5 s?"),
    ("क्या काम?", "क्या कम?"),
]
SAME = [
    ("Which  database?", "which data-base"),
    ("Use `UTF-8`, always?", "Use UTF 8 always"),
    ("Is the floor −5?", "is the floor -5"),
    ("Ｗhich “queue”?", 'Which "queue"?'),
]
QUESTIONS = [(*pair, False) for pair in DIFFERENT] + [(*pair, True) for pair in SAME]


@pytest.mark.parametrize(("first", "second", "is_same"), QUESTIONS)
def test_answers_contradict_each_other_only_if_the_question_is_the_same(first, second, is_same):
    decisions = [
        choice(name, question=question, outcomes=["say/yes", "say/no"], chosen=f"say/{name}")
        for name, question in (("yes", first), ("no", second))
    ]
    files = KnowledgeBase.from_files(write("k.json", json.dumps({"decisions": decisions})))
    assert files.scan_conflicts(similar=0)["total"] == int(is_same)
    assert (question_key(first) == question_key(second)) == is_same


@pytest.mark.parametrize(("sign", "resolution"), [("<", "Yes"), (">", None)])
def test_precedent_answers_only_the_same_question(base, sign, resolution):
    earlier = base.new_bundle("small")
    earlier.add({"question": "Auto-approve refunds < 50 EUR?"})
    earlier.answer("Yes")
    bundle = base.new_bundle("large")
    bundle.add({"question": f"auto approve refunds {sign} 50 EUR", "irreversible": True})
    bundle.packet()
    if resolution:
        bundle.answer(precedent=True)
    (item,) = bundle.status()["decisions"]
    assert item["resolution"] == resolution
    assert resolution or "precedent" not in item


@pytest.mark.parametrize(
    ("title", "similar"), [("Log retention", ["Rotate logs"]), ("Contract testing", [])]
)
def test_a_new_title_is_compared_by_its_stems(base, title, similar):
    write("adr/0001-logs.md", "# Rotate logs\n\n## Status\n\nAccepted\n")
    write("adr/0002-access.md", "# Access control\n\n## Status\n\nAccepted\n")
    found = base.new_record(title, folder="adr", dry_run=True)["similar"]
    assert [item["title"] for item in found] == similar


@pytest.mark.parametrize("long", ["", "x" * 70])
def test_counting_agrees_with_splitting(long):
    text = f"Log log—LÖGS, blog’s {long} 日本 logging"
    split = split_words(text)
    assert split == [
        "log",
        "log",
        "logs",
        "blog",
        "s",
        *[long[:64]][: len(long)],
        "日",
        "本",
        "日本",
        "logging",
    ]
    assert count_words(text, ["log", "logs"]) == ({"log": 2, "logs": 1, "logging": 1}, len(split))


def test_vowel_signs_belong_to_their_words(base):
    assert words("डेटाबेस का चुनाव।") == {"डेटाबेस", "का", "चुनाव"}
    titles = {"book": "किताब", "letters": "कि तो बो", "thai": "ใช้ฐานข้อมูลเดียว"}
    base.add({"decisions": [choice(name, title=title) for name, title in titles.items()]})
    for text, name in (("किताब", "book"), ("ข้อมูล", "thai")):
        assert [item["id"] for item in base.search(text)["items"]] == [f"decision.t/{name}"]


@pytest.mark.parametrize("word", ["policy", "policies", "hoping", "possibility", "logging", "apis"])
def test_a_word_can_be_found_from_its_stem(word):
    assert word.startswith(stem_prefix(stem(word)))
