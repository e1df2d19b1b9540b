"""Checks one dossier file against the checklist: its front matter, name and wording."""

import re
from collections.abc import Iterator

from ....ontology.documents import Fault
from ....ontology.errors import quote
from ....ontology.keywords import parse_keyword
from ..detect import DOSSIER_FILE
from ..markdown import says_nothing
from .model import COSTS, DRAFT, EVIDENCE, KINDS, QUESTION, SOURCES, STATUSES, Dossier
from .sections import section_faults
from .slugs import is_slug

REQUIRED = (
    *("skill", "date", "status", "id", "kind", "title", "question_origin", "sources_used"),
    *("awaiting_user", "user_question", "user_response", "resolved_date", "implications"),
    *("reversal_cost", "open_questions"),
)
BRIEF_PARTS = ("Question", "Context", "Options", "Recommendation", "How to respond")

_BRIEF_OPTION = re.compile(
    r"^[ \t]*(?:(?:\d{1,2}|[A-Z])[.)] |Option \w{1,2}\b)|^[-*] (?!\W*(?:Pros|Cons)\b)", re.M
)
_PROS_OR_CONS = re.compile(r"\b(Pros|Cons)\**:(.*?)(?=\b(?:Pros|Cons)\**:|\Z)", re.I | re.S)
_QUOTED = re.compile(r'"(?:[^"\n]|\n(?![ \t]*[\n#-])){0,2000}"|“[^“”]{0,2000}”|`[^`\n]+`|://\S+')
_VAGUE = re.compile(
    r"(?<![\w/-])(?:appropriate|relevant|as\s+needed|etc\b\.?|various|and\s+so\s+on|(?<!how )many"
    r"|some|a\s+few|best\s+practices?|industry[-\s]standard)(?![\w/-])",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|FIXME)\b|(?<![^\s*])\{(?:\.\.\.|[A-Z]\w*|[^{}:,\n]{1,200}? [^{}:\n]*)\}"
    r"|D-\{\w+\}|\(Repeat (?:per|for each) "
)
_LINE_CITATION = re.compile(
    r"\b(?:at|on|see|in|[A-Z]{2,40}(?:\.md)?,?) lines? \d+|\b[A-Z]{2,}\.md:\d+"
)


def faults_of(dossier: Dossier) -> list[Fault]:
    checks = (_front_matter, _name, _lifecycle, _brief, _wording, section_faults)
    return sorted((f for check in checks for f in check(dossier)), key=lambda fault: fault.line)


def _front_matter(dossier: Dossier) -> Iterator[Fault]:
    front, name = dossier.front, "dossier-front-matter"
    if line := dossier.second_block:
        message, hint = "It has a second front matter block.", "Move its keys into the first."
        yield Fault("dossier-single-front-matter", message, hint, line)
    if missing := [key for key in REQUIRED if key not in front]:
        yield Fault(name, f"Its front matter lacks {', '.join(missing)}.", "Add each key.", 1)
    count = front.get("open_questions")
    expectations = {
        "skill": (dossier.text("skill") == DOSSIER_FILE, DOSSIER_FILE),
        "date": (dossier.day("date"), "a date written as YYYY-MM-DD"),
        "title": (dossier.text("title"), "a short title"),
        "question_origin": (dossier.texts("question_origin"), "ARTIFACT§section, or a list"),
        "sources_used": (
            isinstance(used := front.get("sources_used"), list)
            and all(str(source) in SOURCES for source in used),
            f"a list from {', '.join(SOURCES)}",
        ),
        "awaiting_user": (isinstance(front.get("awaiting_user"), bool), "true or false"),
        "user_response": (not isinstance(front.get("user_response"), dict | list), "text or null"),
        "implications": (isinstance(front.get("implications"), list), "a list"),
        "reversal_cost": (dossier.text("reversal_cost") in COSTS, f"one of {', '.join(COSTS)}"),
        "open_questions": (type(count) is int and count >= 0, "a whole number"),
    }
    for key, (holds, wanted) in expectations.items():
        if key in front and not holds:
            message = f"`{key}` is {quote(front[key])}."
            yield Fault(name, message, f"Make it {wanted}.", dossier.line(key))
    for key, allowed in (("status", STATUSES), ("kind", KINDS)):
        if key in front and dossier.text(key) not in allowed:
            message, hint = f"`{key}` is {quote(front[key])}.", f"Use one of {', '.join(allowed)}."
            if front[key] == DRAFT and key == "status":
                message = "It is still a draft."
                hint = "Fill it in, then run `decisis dossier accept` or `decisis dossier ask`."
            yield Fault(f"dossier-{key}-valid", message, hint, dossier.line(key))


def _name(dossier: Dossier) -> Iterator[Fault]:
    is_named = dossier.number is not None and dossier.name == f"{dossier.id}-{dossier.slug}"
    if not (is_named and dossier.path.rpartition("/")[2] == DOSSIER_FILE and is_slug(dossier.slug)):
        message = f"{quote(dossier.name)} is not a dossier's place."
        hint = "Keep it at D-NNN-slug/DECISION.md, with a slug of up to five lower-case words."
        yield Fault("dossier-path", message, hint, 1)
    if dossier.number is None:
        return
    stated, title = dossier.text("id"), dossier.page.title
    places = [("`id`", stated, dossier.line("id"))] if "id" in dossier.front else []
    if title and (heading := re.match(r"DECISION (D-\d+)", title.title)):
        places.append(("The heading", heading[1], title.line))
    for place, id, line in places:
        if id != dossier.id and not parse_keyword(id):
            message = f"{place} says {quote(id)}, but its folder is {dossier.id}."
            yield Fault("dossier-id-matches", message, f"Change it to {dossier.id}.", line)


def _lifecycle(dossier: Dossier) -> Iterator[Fault]:
    status, awaiting = dossier.status, dossier.front.get("awaiting_user")
    if dossier.is_hand_answered:
        message = "It was answered by hand, and its other fields still wait."
        hint = f"Run `decisis dossier answer {dossier.id}`."
        yield Fault("dossier-answer-completed", message, hint, dossier.line("user_response"))
        return
    if status in STATUSES and awaiting is (status != "awaiting-user"):
        message = f"It is {status}, but `awaiting_user` is {str(awaiting).lower()}."
        hint = "It is true exactly when the status is awaiting-user."
        yield Fault("dossier-awaiting-matches", message, hint, dossier.line("awaiting_user"))
    if status in ("accepted", "proposed") and dossier.text("user_question"):
        message = f"It is {status}, but still has a `user_question`."
        line = dossier.line("user_question")
        yield Fault("dossier-awaiting-matches", message, "Make it null.", line)
    name, line = "dossier-resolved-date", dossier.line("resolved_date")
    if "resolved_date" not in dossier.front:
        return
    if status == "accepted" and not dossier.day("resolved_date"):
        yield Fault(name, "It is accepted, but has no `resolved_date`.", "Give the day.", line)
    elif status in ("proposed", "awaiting-user", "abandoned") and dossier.front["resolved_date"]:
        yield Fault(name, f"It is {status}, but has a `resolved_date`.", "Make it null.", line)


def _brief(dossier: Dossier) -> Iterator[Fault]:
    if dossier.status != "awaiting-user" or "user_question" not in dossier.front:
        return
    brief = dossier.text("user_question")
    missing = [
        part
        for part in BRIEF_PARTS
        if not re.search(rf"^[^\w\n]*{part}(?: \([^)\n]*\))?:\s*\S", brief, re.I | re.M)
    ]
    if missing:
        message = f"`user_question` lacks {', '.join(missing)}."
        hint = "Write each part, so that a person can answer from it alone."
        yield Fault("dossier-brief-complete", message, hint, dossier.line("user_question"))
    if "Options" not in missing:
        for message in _brief_option_gaps(brief):
            hint = "List each as `1. its name`, with `Pros:` and `Cons:` below."
            yield Fault("dossier-brief-complete", message, hint, dossier.line("user_question"))


def _brief_option_gaps(brief: str) -> Iterator[str]:
    after = re.split(r"(?im)^[^\w\n]*Options(?: \([^)\n]*\))?:", brief, maxsplit=1)[-1]
    listed = re.split(r"(?im)^[^\w\n]*(?:Recommendation|How to respond)\b", after)[0]
    options = _BRIEF_OPTION.split(listed)[1:]
    if len(options) < 2:
        yield "`user_question` lists fewer than two options."
    for option in options:
        said = {label.capitalize(): text for label, text in _PROS_OR_CONS.findall(option)}
        if lacking := [part for part in ("Pros", "Cons") if says_nothing(said.get(part, ""))]:
            name = quote(option.strip().partition("\n")[0])
            yield f"In `user_question`, {name} lacks {' and '.join(lacking)}."


def _wording(dossier: Dossier) -> Iterator[Fault]:
    page = dossier.page
    lines = page.own_words.split("\n")
    asked, evidence = dossier.section(QUESTION), dossier.section(EVIDENCE)
    # The question, and a title made from it, are in someone else's words.
    for number in [*range(asked.line, asked.last + 1)] if asked and dossier.quotes else ():
        lines[number - 1] = ""
    if page.title:
        lines[page.title.line - 1] = ""
    in_brief = False
    for place, line in enumerate(page.front.split("\n")):
        in_brief = line.strip().startswith("Context:") or (in_brief and line[:1] in " ")
        lines[place] = line if in_brief else lines[place]
    for number, line in enumerate(_QUOTED.sub(_blanked, "\n".join(lines)).split("\n"), 1):
        if found := _PLACEHOLDER.search(line):
            message = f"The placeholder {quote(found[0].strip())} is left."
            yield Fault("dossier-no-placeholders", message, "Fill it in.", number)
        if vague := _VAGUE.findall(line):
            message = f"It says {', '.join(map(quote, vague))}."
            hint = "Name the exact thing, or put the doubt under Open Questions."
            yield Fault("dossier-precise-language", message, hint, number)
        is_evidence = evidence and evidence.line <= number <= evidence.last
        if not is_evidence and (found := _LINE_CITATION.search(line)):
            message = f"It cites by line number: {quote(found[0])}."
            yield Fault(
                "dossier-citations-stable", message, "Cite an id or ARTIFACT§section.", number
            )


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])
