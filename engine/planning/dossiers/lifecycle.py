"""Changes a dossier's status. Each function returns the dossier as it is afterwards."""

import re
from collections.abc import Mapping
from typing import Any

from ....formats import front_matter
from ....formats.display import one_line, printable
from ....formats.markup_text import code
from ....ontology.errors import error_at
from ..escaping import inline, quoted
from ..markdown import MarkdownSection
from . import model
from .model import TODO, Dossier, Option, labelled

_VERDICT = re.compile(r"decision\s*:|awaiting user input|multiple valid options|TODO$", re.I)


def decide(dossier: Dossier, option: Option) -> Dossier:
    return _with_verdict(dossier, f"**Decision: Option {option.letter} — {inline(option.name)}**")


def propose(dossier: Dossier) -> Dossier:
    return _with_keys(dossier, {"status": "proposed"})


def accept(dossier: Dossier, day: str) -> Dossier:
    day = dossier.day("resolved_date") or day
    return _with_keys(dossier, {"status": "accepted", "awaiting_user": False, "resolved_date": day})


def hand_off(dossier: Dossier, recommendation: str | None, depends_on: str | None) -> Dossier:
    reason = "Multiple valid options; choice depends on product direction."
    if depends_on:
        reason = f'This decision depends on "{one_line(depends_on)}", which must be decided first.'
        dossier = _with_paragraph(dossier, model.RATIONALE, inline(reason))
    options = [_in_brief(n, option) for n, option in enumerate(dossier.options, 1)]
    context = one_line(dossier.says(model.CONTEXT))
    if depends_on:
        context += f" {reason}"
    brief = (
        f"Question: {one_line(dossier.question)}\n\nContext: {context}\n\n"
        + "\n".join(["Options:\n", *options])
        + f"\nRecommendation (advisory only): {one_line(recommendation or 'no lean')}\n\n"
        f"How to respond: run `decisis dossier answer {dossier.id} LETTER`. Or, in this file, set\n"
        '`status: accepted` and `user_response: "Option LETTER — your reason"`.\n'
    )
    dossier = _with_verdict(dossier, f"**Decision: Awaiting user input.** {inline(reason)}")
    values = {"status": "awaiting-user", "awaiting_user": True, "user_question": printable(brief)}
    return _with_keys(dossier, values)


def answer(dossier: Dossier, option: Option, response: str, by: str | None, day: str) -> Dossier:
    """The brief moves from the front matter into the evidence, beside the response."""
    entries = [f"- **Answered by:** {inline(by)}"] if by else []
    entries.append(f'- **Response:** "{inline(response)}"')
    said = "\n".join(entries)
    if brief := dossier.text("user_question"):
        said += f"\n\nThe question as it was put:\n\n{quoted(brief)}"
    if earlier := dossier.evidence.get("user"):
        dossier = _rewritten(dossier, dossier.page.after(earlier.last, said))
    else:
        dossier = _with_paragraph(dossier, model.EVIDENCE, f"### User\n\n{said}")
    chose = f"{inline(by) if by else 'A person'} chose Option {option.letter} (§ 4 User)."
    dossier = _with_paragraph(decide(dossier, option), model.RATIONALE, chose)
    values = {"user_question": None, "user_response": response} | ({"decided_by": by} if by else {})
    if "user" not in (used := dossier.texts("sources_used")):
        values |= {"sources_used": [*used, "user"]}
    return accept(_with_keys(dossier, values), day)


def abandon(dossier: Dossier, reason: str) -> Dossier:
    values = {"status": "abandoned", "awaiting_user": False, "resolved_date": None}
    return _with_keys(dossier, values | {"abandoned_reason": reason})


def cite(new: Dossier, old: Dossier, relevance: str) -> Dossier:
    """`new`, with `old` among its prior decisions."""
    verdict = old.says(model.DECISION).partition("\n")[0]
    if old.number in dict(new.priors()) or not verdict:
        return new
    entry = f'- **{code(old.id)}:** {inline(relevance)}\n- **Quote:** "{inline(verdict)}"'
    if priors := new.evidence.get("prior-decisions"):
        new = _rewritten(new, new.page.with_item(priors, entry))
    else:
        new = _with_paragraph(new, model.EVIDENCE, f"### Prior Decisions\n\n{entry}")
    used = dict.fromkeys([*new.texts("sources_used"), "prior-decisions"])
    return _with_keys(new, {"sources_used": list(used)})


def supersede(new: Dossier, old: Dossier, reason: str | None) -> Dossier:
    """`new`, with `old` among its implications and prior decisions."""
    new = cite(new, old, "This decision replaces it.")
    marks = f"`status: superseded` with `superseded-by: {new.id}`"
    stated = new.superseded().get(old.number or 0)
    if stated and marks in stated.text:
        return new
    file = code(f"decisions/{old.name}/DECISION.md")
    entry = f"- **{file}:** supersedes {old.id}; mark {marks}."
    entry += f" Reason: {inline(reason)}" if reason else ""
    for block in new.entries(model.IMPLICATIONS):
        if block.text.startswith(model.NO_IMPLICATIONS):
            return _rewritten(new, new.page.splice(block.first, block.last, [entry]))
    return _rewritten(new, new.page.with_item(_section(new, model.IMPLICATIONS), entry))


def mark_superseded(old: Dossier, new: Dossier) -> Dossier:
    key = "superseded_by" if "superseded_by" in old.front else "superseded-by"
    return _with_keys(old, {"status": "superseded", "awaiting_user": False, key: new.id})


def _in_brief(position: int, option: Option) -> str:
    pros, cons = (one_line(" ".join(labelled(option.section, p))) for p in ("Pros", "Cons"))
    return f"{position}. {option.name} (Option {option.letter})\n   Pros: {pros}\n   Cons: {cons}\n"


def _with_keys(dossier: Dossier, values: Mapping[str, Any]) -> Dossier:
    changed = {k: v for k, v in values.items() if k not in dossier.front or dossier.front[k] != v}
    return _rewritten(dossier, front_matter.with_keys(dossier.page.text, changed))


def _with_verdict(dossier: Dossier, verdict: str) -> Dossier:
    section = _section(dossier, model.DECISION)
    old = [block for block in section.entries if _VERDICT.match(block.text.lstrip('"“'))]
    for block in reversed(old[1:]):
        dossier = _rewritten(dossier, dossier.page.without(block))
    if old:
        return _rewritten(dossier, dossier.page.splice(old[0].first, old[0].last, [verdict]))
    return _rewritten(dossier, dossier.page.after(section.line, verdict))


def _with_paragraph(dossier: Dossier, number: int, text: str) -> Dossier:
    section = _section(dossier, number)
    if section.text == TODO:
        block = section.entries[0]
        return _rewritten(dossier, dossier.page.splice(block.first, block.last, text.split("\n")))
    return _rewritten(dossier, dossier.page.after(section.last, text))


def _section(dossier: Dossier, number: int) -> MarkdownSection:
    if section := dossier.section(number):
        return section
    message = f"the dossier has no section `## § {number}. {model.SECTIONS[number - 1]}`."
    raise error_at(dossier.path, 1, "bad-dossier", message, "Add it.")


def _rewritten(dossier: Dossier, text: str) -> Dossier:
    return Dossier(text, dossier.path, dossier.name)
