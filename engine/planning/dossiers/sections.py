"""Checks a dossier's nine sections. A missing section is reported once, as missing."""

import re
from collections.abc import Iterator

from ....ontology.documents import Fault
from ....ontology.errors import quote
from ....ontology.text import stems
from ..markdown import MarkdownSection, says_nothing
from . import model
from .model import REFERENCE, SECTIONS, SOURCES, Dossier, labelled, origin_key

OPTION_PARTS = ("Description", "Pros", "Cons", "Trade-off summary")
EVIDENCE_PARTS = {
    "web": ("Query", "Result summary", "Source URL"),
    "codebase": ("Search", "Finding location", "Excerpt", "Implication"),
    "runtime": ("Scratch dir", "Toolchain", "What was run", "Output", "Implication"),
    "prior-decisions": ("Quote",),
}
# Several experiments may share these.
_GIVEN_ONCE = ("Scratch dir", "Toolchain")

_EVASIVE = re.compile(
    r"\b(?:accordingly|(?:as|where|if|when) (?:necessary|required|applicable|fitting)|where needed"
    r"|to (?:match|reflect) (?:this|the) (?:decision|change|choice))\W*$",
    re.I,
)
_GENERAL_WORDS = set(
    stems(
        "add adjust align amend change code decision doc document documentation file make modify "
        "necessary needed new reflect related remove review revise section spec text update"
    )
)
_URL = re.compile(r"https?://[^\s`)>]+")
_LOCATION = re.compile(r"(?<![\w./-])[\w./-]{1,300}:L?\d+")
_SPECIFIC = re.compile(r"`|§|\b[A-Z]{1,8}-\w|\w\.[a-z]{1,4}\b|\w/\w|\b[A-Z]{4,}\b")
_CODE = re.compile(r"`([^`]{4,})`")
_IMPLICATION = re.compile(r"\S.{0,300}?§ ?[^:\s][^:]{0,200}:\s*(.*)", re.S)
_DEPENDS = re.compile(r"\bdepend(?:s|ency|ent)\b(?! on (?:the )?product)|\bprerequisite\b", re.I)
_PREREQUISITE = re.compile(r"\bthis decision depends on\b|\bprerequisite\b", re.I)
_ARTIFACT_NOISE = re.compile(r"\.md\b|[\W_]")
_UNCHECKED = re.compile(r"^ *[-*+] +\[ \]", re.M)


def section_faults(dossier: Dossier) -> Iterator[Fault]:
    checks = (_question, _context, _options, _evidence, _decision, _rationale)
    checks += (_implications, _reversal, _open_questions)
    line = dossier.page.title.line if dossier.page.title else 1
    for number, (name, check) in enumerate(zip(SECTIONS, checks, strict=True), 1):
        if section := dossier.section(number):
            line = section.last
            yield from check(dossier, section)
        else:
            message, hint = f"It has no section `## § {number}. {name}`.", "Add it."
            yield Fault("dossier-sections-present", message, hint, line)


def _question(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    name, hint = "dossier-question-quoted", 'Write: - **From `ARTIFACT§section`:** "its words"'
    origins = {origin_key(origin): origin for origin in dossier.texts("question_origin")}
    quoted = {origin_key(each.origin) for each in dossier.quotes if each.is_quoted}
    for origin in (origin for key, origin in origins.items() if key not in quoted):
        yield Fault(name, f"§ 1 does not quote the question from {origin}.", hint, section.line)
    for each in dossier.quotes if origins and origins.keys() <= quoted else ():
        if origin_key(each.origin) not in origins:
            message = f"§ 1 quotes {each.origin}, which `question_origin` does not list."
            hint = "Make `question_origin` a list with one entry for each question."
            yield Fault("dossier-batch-listed", message, hint, each.line)


def _context(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    if not _SPECIFIC.search(section.text):
        message, hint = "§ 2 names no artifact or unit.", "Name what depends on the answer."
        yield Fault("dossier-context-specific", message, hint, section.line)


def _options(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    name, letters = "dossier-options-complete", set()
    if len(dossier.options) < 2:
        hint = "Add one as `### Option B: its name`. Doing nothing can be an option."
        yield Fault(name, "§ 3 has fewer than two options.", hint, section.line)
    lettered = {option.section.line for option in dossier.options}
    for other in section.subsections():
        if other.line not in lettered and any(labelled(other, part) for part in OPTION_PARTS):
            message = f"{quote(other.title)} reads as an option, but has no letter."
            yield Fault(name, message, "Head it `### Option X: its name`.", other.line)
    for letter, _, option in dossier.options:
        if letter in letters:
            yield Fault(name, f"Two options are called {letter}.", "Rename one.", option.line)
        letters.add(letter)
        if missing := [part for part in OPTION_PARTS if _is_blank(option, part)]:
            message = f"Option {letter} lacks {', '.join(missing)}."
            yield Fault(name, message, "Add each as `- **Label:** text`.", option.line)


def _is_blank(section: MarkdownSection, label: str) -> bool:
    return all(map(says_nothing, labelled(section, label)))


def _evidence(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    name, used = "dossier-sources-match", dossier.texts("sources_used")
    for source in used:
        # A person's word may stand in `user_response` alone, or be still awaited.
        is_said = source == "user" and dossier.text("user_response") + dossier.text("user_question")
        if source in SOURCES and source not in dossier.evidence and not is_said:
            message = f"`sources_used` lists {source}, but § 4 has no `### {SOURCES[source]}`."
            yield Fault(name, message, "Add the evidence, or drop the source.", section.line)
    for source, found in dossier.evidence.items():
        if source not in used and "sources_used" in dossier.front:
            message = f"§ 4 has {quote(found.title)}, which `sources_used` does not list."
            yield Fault(name, message, "List it, or remove the subsection.", found.line)
        elif lacking := _lacking(source, found):
            message = f"The {found.title} evidence lacks {lacking}."
            hint = "Give enough for a reader to find it again."
            yield Fault("dossier-evidence-concrete", message, hint, found.line)


def _lacking(source: str, section: MarkdownSection) -> str:
    """What some entry of a subsection of § 4 lacks."""
    if source not in EVIDENCE_PARTS:
        return "" if section.entries else "an entry"
    given = {part: labelled(section, part) for part in EVIDENCE_PARTS[source]}
    entries = max(1, *map(len, given.values()))
    if source == "prior-decisions":
        entries = max(
            entries, sum(bool(REFERENCE.match(b.text.lstrip("`"))) for b in section.entries)
        )
    lacking = [
        part
        for part, values in given.items()
        if sum(map(bool, values)) < (1 if part in _GIVEN_ONCE else entries)
    ]
    if not all(map(_URL.search, filter(None, given.get("Source URL", ())))):
        lacking.append("a URL")
    if not all(map(_LOCATION.search, filter(None, given.get("Finding location", ())))):
        lacking.append("a file:line")
    if source == "prior-decisions" and not REFERENCE.search(section.text):
        lacking.append("a D-NNN")
    return ", ".join(lacking)


def _decision(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    def fault(message: str, hint: str) -> Fault:
        return Fault("dossier-decision-explicit", message, hint, section.line)

    if dossier.status == "awaiting-user":
        waiting = re.search(r"awaiting user input\W*(\w?)", section.text, re.I)
        if not (waiting and waiting[1]) or dossier.decided:
            hint = "Write `Decision: Awaiting user input.`, then why. Name no winner."
            yield fault("§ 5 does not say that it awaits a person, and why.", hint)
        if _PREREQUISITE.search(section.text):
            yield from _prerequisite(dossier, section)
    elif dossier.status in ("accepted", "proposed") and not dossier.is_hand_answered:
        chosen = dossier.chosen
        if dossier.decided is None:
            yield fault("§ 5 names no option.", "Write `Decision: Option X — its name`.")
        elif chosen is None and len(dossier.options) > 1:
            yield fault(f"§ 3 has no Option {dossier.decided}.", "Name one that it has.")
        elif chosen and chosen.letter != dossier.decided:
            message = f"§ 5 names Option {dossier.decided}, but the person chose {chosen.letter}."
            yield fault(message, "Make the two agree.")
        elif chosen and dossier.misnamed(chosen, dossier.decided_name):
            message = f"§ 5 calls {chosen.label} {quote(dossier.decided_name)}."
            yield fault(message, "Correct the letter or the name.")
        elif dossier.contradicts_itself(dossier.text("user_response")):
            message = "`user_response` gives the letter of one option and the name of another."
            yield fault(message, "Ask which was meant.")


def _prerequisite(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    # The brief's own context always speaks of what depends on the answer.
    brief = re.sub(r"(?i)depends? on (?:the|this) answer", "", dossier.text("user_question"))
    stated = {
        "§ 6": _DEPENDS.search(dossier.says(model.RATIONALE)),
        "`user_question`": _DEPENDS.search(brief),
        "§ 5": re.search(r"\b(?:first|before)\b", section.text, re.I),
    }
    silent = [place for place, found in stated.items() if not found]
    if silent:
        message = f"It waits for another decision, which {' and '.join(silent)} must spell out."
        hint = "Name the prerequisite in § 5, § 6 and the brief, and say which comes first."
        yield Fault("dossier-prerequisite-named", message, hint, section.line)


def _rationale(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    if dossier.status not in ("accepted", "proposed") or dossier.text("user_response"):
        return
    if dossier.status == "proposed" and dossier.decided is None:
        return
    said, gathered = section.text, dossier.says(model.EVIDENCE)
    anchors = [a for p in (_URL, _LOCATION, _CODE) for a in p.findall(gathered)]
    anchors += (found[0] for found in REFERENCE.finditer(gathered))
    titles = "|".join(re.escape(found.title) for found in dossier.evidence.values())
    cited = rf"(?:§ ?|\bsection )4\b|\b(?:{titles}) (?:evidence|finding|search|output|result)"
    is_cited = re.search(cited, said, re.I) or any(anchor in said for anchor in anchors)
    if not (is_cited and any(found.entries for found in dossier.evidence.values())):
        message = "It picks an option, but § 6 points to no evidence in § 4."
        hint = "Cite the evidence that decides, or hand it to a person with `decisis dossier ask`."
        yield Fault("dossier-no-silent-pick", message, hint, section.line)


def _implications(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    name, superseded = "dossier-implications-concrete", dossier.superseded()
    hint = "Write: - **`ARTIFACT` § section:** the exact change"
    items = [block for block in section.entries if block.kind == "Item"]
    is_empty = model.NO_IMPLICATIONS.lower() in section.text.lower()
    if not items and dossier.status in ("accepted", "proposed") and not dossier.is_hand_answered:
        if not is_empty:
            yield Fault(name, "§ 7 lists no change, and does not say so.", hint, section.line)
        elif dossier.texts("implications"):
            message = "§ 7 lists no change, but `implications` names artifacts."
            yield Fault(name, message, hint, section.line)
    superseding, artifacts = set(superseded.values()), {}
    for block in items:
        change = _IMPLICATION.match(block.text)
        is_exempt = block in superseding or block.text.startswith(model.NO_IMPLICATIONS)
        if not is_exempt and not (change and len(change[1].split()) > 2):
            message = f"{quote(block.text[:60])} lacks an artifact, a section or the change."
            yield Fault(name, message, hint, block.first)
        elif change and not is_exempt:
            artifacts[block.text.partition("§")[0].strip(" `:")] = block.first
            if _is_vague(change[1]):
                message = f"{quote(change[1][:60])} does not say what changes."
                yield Fault(name, message, hint, block.first)
    if items and is_empty and artifacts:
        yield Fault(name, "§ 7 lists changes, and says that there are none.", hint, section.line)
    if items and isinstance(dossier.front.get("implications"), list):
        yield from _artifacts_agree(dossier, section, artifacts)
    if dossier.status == "accepted":
        yield from _supersession(dossier, section)


def _is_vague(change: str) -> bool:
    return bool(_EVASIVE.search(change)) or _GENERAL_WORDS.issuperset(stems(change))


def _artifacts_agree(
    dossier: Dossier, section: MarkdownSection, artifacts: dict[str, int]
) -> Iterator[Fault]:
    """`artifacts` are those of § 7, with their lines. `U-03` stands for `units/u03/SPEC.md`."""

    def key(text: str) -> str:
        return _ARTIFACT_NOISE.sub("", text.partition("§")[0].casefold())

    name, hint = "dossier-implications-concrete", "Make `implications` and § 7 agree."
    listed = dossier.texts("implications")
    heads = [key(block.text.partition(":")[0]) for block in section.entries]
    for artifact in listed:
        if not any(head and (key(artifact) in head or head in key(artifact)) for head in heads):
            message = f"`implications` names {quote(artifact)}, which § 7 does not change."
            yield Fault(name, message, hint, dossier.line("implications"))
    for artifact, line in artifacts.items():
        if not any(key(each) in key(artifact) or key(artifact) in key(each) for each in listed):
            message = f"§ 7 changes {quote(artifact)}, which `implications` does not name."
            yield Fault(name, message, hint, line)


def _supersession(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    superseded = dossier.superseded()
    said = dossier.says(model.DECISION) + " " + dossier.says(model.RATIONALE)
    claimed = [int(n) for found in model.SUPERSEDES.findall(said) for n in REFERENCE.findall(found)]
    marks = ("status: superseded", f"superseded-by: {dossier.id}")
    marking = {b for b in set(superseded.values()) if all(mark in b.text for mark in marks)}
    for number in dict.fromkeys([*superseded, *claimed]):
        if (block := superseded.get(number)) not in marking:
            old = model.label_of(number)
            message = f"It supersedes {old}, but § 7 does not mark that file."
            hint = f"Run `decisis dossier supersede {old} --by {dossier.id}`."
            line = block.first if block else section.line
            yield Fault("dossier-supersession-marked", message, hint, line)


def _reversal(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    name, cost = "dossier-reversal-cost", dossier.text("reversal_cost")
    stated = re.findall(r"\w+", " ".join(labelled(section, "Cost")).lower())[:1]
    if cost in model.COSTS and stated != [cost]:
        message = f"`reversal_cost` is {cost}, but § 8 says {stated[0] if stated else 'nothing'}."
        yield Fault(name, message, "Make `- **Cost:**` agree with it.", section.line)
    if not any(labelled(section, "Reasoning")):
        hint = "Say under `- **Reasoning:**` what would have to change."
        yield Fault(name, "§ 8 gives no reasoning.", hint, section.line)
    top = [a for a in dossier.texts("implications") if re.fullmatch(r"[A-Z_]{3,}(?:\.md)?", a)]
    if len(set(top)) > 1 and cost in ("low", "medium"):
        message = f"It changes the top-level artifacts {', '.join(top)}, but costs {cost} to undo."
        hint = "A reversal across several of them is high."
        yield Fault("dossier-reversal-cost-plausible", message, hint, dossier.line("reversal_cost"))


def _open_questions(dossier: Dossier, section: MarkdownSection) -> Iterator[Fault]:
    own = "\n".join(dossier.page.own_words.split("\n")[section.line : section.last])
    count, stated = len(_UNCHECKED.findall(own)), dossier.front.get("open_questions")
    if not re.search(r"\[[ xX]\]", own) and model.NO_OPEN_QUESTIONS[:22] not in section.text:
        message = "§ 9 has no checkbox, and does not say that all is resolved."
        hint = f"List them as `- [ ]`, or write: {model.NO_OPEN_QUESTIONS}"
        yield Fault("dossier-sections-present", message, hint, section.line)
    if type(stated) is int and stated != count:
        message, hint = f"`open_questions` is {stated}, but § 9 has {count}.", f"Make it {count}."
        yield Fault("dossier-open-questions-count", message, hint, dossier.line("open_questions"))
