"""Writing a new dossier. What the research leaves open is marked TODO, never made up."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....formats import front_matter
from ....formats.markup_text import code
from ..detect import DOSSIER_FILE
from ..escaping import fenced, inline, paragraphs
from .model import DRAFT, NO_IMPLICATIONS, NO_OPEN_QUESTIONS, SECTIONS, SOURCES, TODO, label_of
from .research import Considered, GatheredEvidence, Research


def draft(
    research: Research,
    native: Mapping[str, Any],
    number: int,
    slug: str,
    source: str | None,
    day: str,
) -> str:
    """The text of a draft, which has picked nothing yet."""
    id, origins = label_of(number), [asked.origin for asked in research.questions]
    evidence = dict(_evidence(research.evidence, f"decisions/{id}-{slug}/scratch/"))
    implications = research.implications or []
    values = {
        "skill": DOSSIER_FILE,
        "date": day,
        "status": DRAFT,
        "id": id,
        "kind": research.kind,
        "title": slug,
        "question_origin": origins if len(origins) > 1 else origins[0],
        "sources_used": list(evidence),
        "awaiting_user": False,
        "user_question": None,
        "user_response": None,
        "resolved_date": None,
        "implications": list(dict.fromkeys(each.artifact for each in implications)),
        "reversal_cost": research.reversal_cost,
        "open_questions": len(research.open_questions),
        **native,
    }
    unchanged = TODO if research.implications is None else f"{NO_IMPLICATIONS}."
    bodies = (
        "\n".join(
            _entry(f"From {code(q.origin)}", f'"{inline(q.text)}"') for q in research.questions
        ),
        paragraphs(research.context),
        "\n\n".join(_options(research.options)),
        "\n\n".join(f"### {SOURCES[name]}\n\n{body}" for name, body in evidence.items()),
        f"**Decision: {TODO}**",
        paragraphs(research.rationale),
        "\n".join(
            _entry(f"{code(each.artifact)} § {inline(each.section)}", inline(each.change))
            for each in implications
        )
        or unchanged,
        _entries(Cost=research.reversal_cost or TODO, Reasoning=research.reversal_reasoning),
        "\n".join(f"- [ ] {inline(each)}" for each in research.open_questions) or NO_OPEN_QUESTIONS,
    )
    parts = [f"# DECISION {id}: {inline(research.title or slug.replace('-', ' ').capitalize())}"]
    parts += [f"> Source artifact: {code(source)}"] if source else []
    for position, (name, body) in enumerate(zip(SECTIONS, bodies, strict=True), 1):
        parts.append(f"## § {position}. {name}\n\n{body}".rstrip())
    matter = "".join(f"{front_matter.entry(key, value)}\n" for key, value in values.items())
    return f"---\n{matter}---\n\n" + "\n\n".join(parts) + "\n"


def _options(options: Sequence[Considered]) -> Iterator[str]:
    missing = [Considered(name=TODO)] * (2 - len(options))
    for position, option in enumerate([*options, *missing]):
        parts = _entries(Description=option.description, Pros=option.pros, Cons=option.cons)
        summary = _entry("Trade-off summary", inline(option.tradeoff))
        yield f"### Option {chr(ord('A') + position)}: {inline(option.name)}\n\n{parts}\n{summary}"


def _evidence(evidence: GatheredEvidence, scratch: str) -> Iterator[tuple[str, str]]:
    entries = {
        "web": [
            (
                _entry("Query", code(each.query)),
                _entry("Result summary", inline(each.summary)),
                _entry("Source URL", code(each.url)),
            )
            for each in evidence.web
        ],
        "codebase": [
            (
                _entry("Search", code(each.search)),
                _entry("Finding location", code(each.location)),
                _verbatim("Excerpt", each.excerpt),
                _entries(Implication=each.implication),
            )
            for each in evidence.codebase
        ],
        "runtime": [
            (
                _entry("Scratch dir", f"{code(scratch)}, with {', '.join(map(code, each.files))}"),
                _entry("Toolchain", code(each.toolchain)),
                _verbatim("What was run", each.command),
                _verbatim("Output (verbatim)", each.output),
                _entries(Implication=each.implication),
            )
            for each in evidence.runtime
        ],
        "prior-decisions": [
            (_entry(code(each.id), inline(each.relevance)), _entries(Quote=f'"{each.quote}"'))
            for each in evidence.prior_decisions
        ],
    }
    return ((name, "\n".join(map("\n".join, found))) for name, found in entries.items() if found)


def _entry(label: str, markdown: str) -> str:
    return f"- **{label}:** {markdown}"


def _entries(**texts: str) -> str:
    return "\n".join(_entry(label, inline(text)) for label, text in texts.items())


def _verbatim(label: str, text: str) -> str:
    return f"- **{label}:**\n\n{fenced(text, '  ')}\n"
