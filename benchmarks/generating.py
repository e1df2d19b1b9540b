"""Seeded, made-up knowledge of any size."""

import json
import random
from pathlib import Path
from typing import Any

DOMAINS, TOPICS, OUTCOMES, SERVICES = 40, 60, 12, 30
LAYERS = ("architecture", "design", "planning")
_SYLLABLES = ["ba", "ko", "ri", "ten", "mu", "sal", "do", "ve", "nix", "la", "or", "pi"]
WORDS = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]


def sentence(rng: random.Random, length: int) -> str:
    """Words with a skewed frequency, as in real prose."""
    return " ".join(WORDS[int(len(WORDS) * rng.random() ** 3)] for _ in range(length)).capitalize()


def decision(rng: random.Random, number: int, size: int) -> dict[str, Any]:
    """Decision `number` of a graph of `size`. It links only to earlier decisions."""
    hubs = max(size // 50, 2)
    entry = {
        "id": f"decision.gen/d{number}",
        "question": f"{sentence(rng, 8)}?",
        "status": rng.choices(["active", "proposed", "retired"], [8, 1, 1])[0],
        "date": f"{rng.randint(2018, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "domain": f"d{rng.randrange(DOMAINS)}",
        "layer": rng.choice(LAYERS),
        "services": [f"s{n}" for n in rng.sample(range(SERVICES), rng.choice([0, 1, 1, 1, 2]))],
        "aspects": [f"topic/t{n}" for n in rng.sample(range(TOPICS), 3)],
        "outcomes": [f"outcome/o{n}" for n in rng.sample(range(OUTCOMES), rng.randint(2, 3))],
        "mandated_by": [f"authority.gen/a{rng.randrange(hubs)}"],
        "mitigates": [f"risk.gen/r{rng.randrange(hubs)}"],
        "realized_by": [f"service.gen/s{rng.randrange(hubs * 5)}"],
    }
    if entry["status"] == "retired":
        entry["retirement_reason"] = sentence(rng, 5)
    if number and rng.random() < 0.4:
        entry["depends_on"] = [f"decision.gen/d{rng.randrange(min(number, size))}"]
    return entry


def knowledge(size: int, seed: int = 1) -> dict[str, Any]:
    """A native document with `size` decisions, and authorities, risks and services in step."""
    rng, hubs = random.Random(seed), max(size // 50, 2)
    kinds = ["policy", "regulation"]
    return {
        "decisions": [decision(rng, number, size) for number in range(size)],
        "authorities": [{"id": f"authority.gen/a{n}", "kind": kinds[n % 2]} for n in range(hubs)],
        "risks": [{"id": f"risk.gen/r{n}"} for n in range(hubs)],
        "realizations": [{"id": f"service.gen/s{n}", "kind": "service"} for n in range(hubs * 5)],
    }


def flawed(document: dict[str, Any]) -> dict[str, Any]:
    """The same knowledge, with each of four faults in one decision in a thousand."""
    decisions = document["decisions"]
    for entry in decisions[100::1000]:
        del entry["outcomes"][1:]
    for entry in decisions[300::1000]:
        entry["depends_on"] = [f"{entry['id']}-absent"]
    for entry in decisions[500::1000]:
        entry["mitigates"] = entry["realized_by"]
    for entry in decisions[700::1000]:
        entry["realized_by"] = []
    return document


def write_document(document: dict[str, Any], folder: Path) -> None:
    """In files that stay under the limit for one, and that are read in this order."""
    folder.mkdir()
    for place, (section, entries) in enumerate(document.items()):
        for start in range(0, len(entries), 100_000):
            part = {section: entries[start : start + 100_000]}
            (folder / f"{place}-{start:09}.json").write_text(json.dumps(part))


def write_records(folder: Path, count: int, seed: int = 1) -> None:
    """Nygard-style records of about 2 KB. One in ten supersedes the one before it."""
    rng = random.Random(seed)
    folder.mkdir(parents=True)

    def paragraphs(many: int) -> str:
        return "\n\n".join(f"{sentence(rng, 20)}. {sentence(rng, 22)}." for _ in range(many))

    for number in range(1, count + 1):
        status = "Accepted"
        if number % 10 == 0:
            status += f"\n\nSupersedes [{number - 1}. Earlier]({number - 1:05}-record.md)"
        elif number % 10 == 9 and number < count:
            status = f"Superseded by [{number + 1}. Later]({number + 1:05}-record.md)"
        points = "\n".join(f"- {sentence(rng, 9)}." for _ in range(4))
        (folder / f"{number:05}-record.md").write_text(
            f"# {number}. {sentence(rng, 5)}\n\nDate: 2024-{number % 12 + 1:02}-14\n\n"
            f"## Status\n\n{status}\n\n## Context\n\n{paragraphs(3)}\n\n"
            f"## Decision\n\n{paragraphs(2)}\n\n## Consequences\n\n{points}\n"
        )
