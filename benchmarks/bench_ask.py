"""`ask` on 10,000 records of real length, against SQLite's FTS5, and alike from every source.

Set BENCH_POSTGRESQL to an empty store's URL to compare PostgreSQL's ranking too.
"""

import os
import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from decisis.engine import KnowledgeBase
from decisis.ontology.text import STOP_WORDS

from .measuring import Row, at_most, medians

RECORDS, QUESTIONS, LIMIT = 10_000, 40, 5
_VOCABULARY, _TOPICS = 30_000, 500
_COMMON = sorted(STOP_WORDS)

_FTS5 = """SELECT rowid, title, snippet(record, 1, '', '', '…', 40) FROM record
    WHERE record MATCH ? ORDER BY rank LIMIT ?"""


class Prose:
    """Made-up text with the statistics of real prose: Zipf's law, stop words and topics."""

    def __init__(self) -> None:
        self.rng = rng = random.Random(1)
        syllables = [c + v for c in "bcdfghklmnprstvw" for v in "aeiou"]
        stems = {
            "".join(rng.choices(syllables, k=rng.randint(2, 4))) + "t" for _ in range(_VOCABULARY)
        }
        self._words = rng.sample(sorted(stems), len(stems))
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(len(stems))))
        self.topics = [rng.sample(self._words[100:8_000], 12) for _ in range(_TOPICS)]

    def sentence(self, topic: list[str], length: int) -> str:
        rng = self.rng
        words = rng.choices(self._words, cum_weights=self._weights, k=length // 2)
        words += rng.choices(topic, k=max(length // 10, 1))
        words = [word + rng.choice(("", "", "", "s", "ed", "ing")) for word in words]
        words += rng.choices(_COMMON, k=length * 4 // 10)
        rng.shuffle(words)
        return " ".join(words).capitalize()

    def record(self) -> tuple[str, str]:
        """A title and a text, 5 KB long on average."""
        topic = self.rng.choice(self.topics)
        title = f"{self.rng.choice(topic).capitalize()} {self.sentence(topic, 5).lower()}"
        text = f"# {title}\n\n## Status\n\nAccepted\n"
        size = self.rng.lognormvariate(1.2, 0.8)
        for heading in ("Context", "Decision", "Consequences"):
            text += f"\n## {heading}\n"
            for _ in range(max(round(size), 1)):
                text += f"\n{'. '.join(self.sentence(topic, 18) for _ in range(3))} — so.\n"
        return title, text


def run() -> Iterator[Row]:
    prose = Prose()
    records = [prose.record() for _ in range(RECORDS)]
    Path("adr").mkdir()
    for number, (_, text) in enumerate(records, 1):
        Path(f"adr/{number:05}-record.md").write_text(text)
    topics = prose.rng.choices(prose.topics, k=QUESTIONS)
    questions = [prose.sentence(topic, prose.rng.randint(6, 10)) for topic in topics]
    with KnowledgeBase("store.db") as base, closing(sqlite3.connect("fts.db")) as fts:
        base.import_files("adr")
        fts.execute("CREATE VIRTUAL TABLE record USING fts5(title, body, tokenize=porter)")
        fts.execute("INSERT INTO record (record, rank) VALUES ('rank', 'bm25(3, 1)')")
        fts.executemany("INSERT INTO record VALUES (?, ?)", records)
        fts.execute("INSERT INTO record (record) VALUES ('optimize')")
        fts.commit()
        yield from _timings(base, fts, questions)
        yield from _agreement(base, questions)


def _timings(base: KnowledgeBase, fts: sqlite3.Connection, questions: list[str]) -> Iterator[Row]:
    def ours() -> None:
        assert all(len(base.ask(q, limit=LIMIT)["items"]) == LIMIT for q in questions)

    def theirs(skipped: frozenset[str]) -> None:
        for question in questions:
            words = (f'"{word}"' for word in question.lower().split() if word not in skipped)
            assert len(fts.execute(_FTS5, (" OR ".join(words), LIMIT)).fetchall()) == LIMIT

    rivals = [ours, lambda: theirs(frozenset()), lambda: theirs(STOP_WORDS)]
    asking, plain, pruned = (
        seconds / len(questions) for seconds in medians(rivals, 5, time.process_time)
    )
    yield at_most("`ask` in process, CPU time, against FTS5 given the question", asking, plain, 2)
    yield at_most("The same, with FTS5 spared the stop words", asking, pruned, 2)


def _agreement(base: KnowledgeBase, questions: list[str]) -> Iterator[Row]:
    def rankings(source: KnowledgeBase) -> list[object]:
        return [source.ask(question, limit=10)["items"] for question in questions]

    def row(name: str, source: KnowledgeBase) -> Row:
        same = sum(a == b for a, b in zip(expected, rankings(source), strict=True))
        measured = f"{same} of {len(questions)} questions"
        return Row(f"The same ranking from {name} as SQLite", measured, "all", same == QUESTIONS)

    expected = rankings(base)
    yield row("files", KnowledgeBase.from_files("adr"))
    if url := os.environ.get("BENCH_POSTGRESQL"):
        with KnowledgeBase(url) as shared:
            shared.import_files("adr")
            yield row("PostgreSQL", shared)
