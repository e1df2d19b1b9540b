"""Creates a dossier: finds its question, refuses a duplicate, and picks its number and slug."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....ontology.errors import InputError, RefusedError, quote
from ...core.file_edits import shown
from ...core.project import StrPath, absolute
from ..bundles.entities import options_with
from ..bundles.model import Item
from ..detect import BUNDLE_FILE, DOSSIER_FILE
from ..maps import rules
from ..maps.local import LocalTracker
from ..maps.tracker import Tracker
from ..native import native_fields
from ..places import Files, citation
from ..results import DossierSummary
from . import lifecycle
from .drafting import draft
from .editor import DossierEditor
from .index import DossierIndex, holds_words, source_text
from .model import DRAFT, TODO, Dossier, label_of
from .research import Asked, Considered, Research
from .slugs import free_slug, is_counter, is_slug

_DUPLICATES = {
    "accepted": ("duplicate", "duplicate"),
    "awaiting-user": ("awaiting-user", "still awaiting user"),
    "proposed": ("already-proposed", "decision proposed but not yet applied"),
    DRAFT: ("already-started", "research begun but not yet finished"),
}


class Subject(NamedTuple):
    research: Research
    native: dict[str, Any]
    is_whole: bool
    """Whether the research was given, so that the file must pass the checklist."""
    answer: str | None = None
    """What a person has already answered."""
    answered_by: str | None = None


def with_ticket(
    subject: Subject, tracker: Tracker, number: int, dossiers: Path, root: Path
) -> Subject:
    with tracker.opened() as snapshot:
        ticket = rules.ticket_of(snapshot, number)
    place = ticket.link
    if isinstance(tracker, LocalTracker):
        place = citation(tracker.folder / place, dossiers, root)
    asked = Asked(origin=f"{place}§Question", text=ticket.question or ticket.title)
    return with_question(subject, asked, title=subject.research.title or ticket.title)


def with_item(subject: Subject, item: Item, folder: Path, dossiers: Path, root: Path) -> Subject:
    research, options, answer = subject.research, item.choices, None
    if item.is_confirmed:
        options, position = options_with(item, item.resolution)
        answer = options[position]
    origin = f"{citation(folder / BUNDLE_FILE, dossiers, root)}§{item.id}"
    subject = with_question(
        subject,
        Asked(origin=origin, text=item.question),
        options=research.options or [Considered(name=option) for option in options[:26]],
        context=item.context or TODO if research.context == TODO else research.context,
    )
    native = native_fields(item.data, {})[0] | subject.native
    return subject._replace(native=native, answer=answer, answered_by=item.resolved_by or None)


def with_question(subject: Subject, asked: Asked, **more: Any) -> Subject:
    questions = [asked, *subject.research.questions]
    return subject._replace(
        research=subject.research.model_copy(update={"questions": questions} | more)
    )


def find_inputs(
    questions: Sequence[Asked], source: StrPath | None, cited: Sequence[StrPath], dossiers: Path
) -> list[Path | None]:
    """The file that each question stands in; None for a web address. Raises if any is missing."""
    missing = [shown(absolute(path)) for path in cited if not absolute(path).exists()]
    found: list[Path | None] = []
    for asked in questions:
        name = asked.origin.partition("§")[0].strip()
        file = Files.here().cited(name, dossiers) or (None if source is None else absolute(source))
        found.append(file)
        if file is None and "://" not in name:
            missing.insert(0, name)
    if source is not None and not absolute(source).is_file():
        missing.insert(0, shown(absolute(source)))
    if missing := list(dict.fromkeys(missing)):
        message = f"status: blocked — missing input: {', '.join(missing)}."
        hint = "Check each path. --source names the file of an artifact that is called otherwise."
        raise InputError("missing-input", message, hint, status="blocked", missing=missing)
    return found


def refuse_duplicate(
    index: DossierIndex, origins: list[str], replaced: Sequence[Dossier] = ()
) -> None:
    spared = {dossier.name for dossier in replaced}
    earlier = [dossier for dossier in index.asking(origins) if dossier.name not in spared]
    for status, (code, words) in _DUPLICATES.items():
        for dossier in (dossier for dossier in earlier if dossier.status == status):
            hint = f"To decide it again, add --supersedes {dossier.id}."
            raise RefusedError(code, f"{words} — see {dossier.path}", hint, see=dossier.path)


def start(
    editor: DossierEditor,
    subject: Subject,
    sources: Sequence[Path | None],
    slug: str | None,
    replaced: Sequence[Dossier],
) -> DossierSummary:
    research, index, context = subject.research, editor.index, editor.context
    number, slug = _place(index, subject, slug)
    folder = index.folder / f"{label_of(number)}-{slug}"
    source = sources[0] and citation(sources[0], index.folder, context.project.root)
    text = draft(research, subject.native, number, slug, source, context.today)
    dossier = Dossier(text, shown(folder / DOSSIER_FILE), folder.name)
    for prior, _ in dossier.priors():
        editor.find(label_of(prior))
    earlier = index.asking([asked.origin for asked in research.questions])
    for old in replaced:
        editor.require_replaceable(old, dossier)
        dossier = lifecycle.supersede(dossier, old, None)
    for old in (old for old in earlier if old.status == "superseded"):
        dossier = lifecycle.cite(dossier, old, "It settled this question before it was superseded.")
    dossier = _with_status(dossier, subject, context.today)
    if subject.is_whole:
        editor.require_sound(dossier, "written")
    for run in research.evidence.runtime:
        for name, content in run.files.items():
            if editor.edits.read(folder / "scratch" / name) != content:
                editor.edits.create(folder / "scratch" / name, content)
    editor.save(dossier)
    notes = [
        f"The question is not in {shown(file)} in these words. A dossier quotes it verbatim."
        for asked, file in zip(research.questions, sources, strict=True)
        if file and not holds_words(source_text(Files.here(), file), asked.text)
    ]
    return {**editor.report(dossier), "notes": notes}


def _place(index: DossierIndex, subject: Subject, wanted: str | None) -> tuple[int, str]:
    written = {dossier.name for dossier in index.dossiers}
    # An experiment may have made its folder before the dossier was written.
    begun = {slug: n for name, (n, slug) in index.places.items() if name not in written}
    taken = {dossier.slug for dossier in index.dossiers}
    research = subject.research
    if wanted is not None and (not is_slug(wanted) or wanted in taken or is_counter(wanted, taken)):
        message = f"The slug {quote(wanted)} is taken, a counter, or not up to five plain words."
        raise InputError("bad-slug", message, "Join lower-case words of the question by hyphens.")
    options = [option.name for option in research.options]
    further = [asked.origin.rpartition("/")[2] for asked in research.questions]
    slug = wanted or free_slug(research.questions[0].text, options, further, taken)
    if slug is None:
        message = "Every slug that the question's words give is taken."
        raise InputError("bad-slug", message, "Choose one with --slug.")
    if slug in begun and not index.numbered(begun[slug]):
        return begun[slug], slug
    return max((number for number, _ in index.places.values()), default=0) + 1, slug


def _with_status(dossier: Dossier, subject: Subject, today: str) -> Dossier:
    research = subject.research
    picks = [said for said in (subject.answer, research.decision) if said]
    options = [dossier.option_meant(said) for said in picks]
    if not picks:
        return (
            lifecycle.hand_off(dossier, research.recommendation, research.depends_on)
            if subject.is_whole
            else dossier
        )
    if (option := options[0]) is None or options[-1] != option:
        problem = "are not the same option" if len(picks) > 1 else "is none of the options"
        message = f"{' and '.join(map(quote, picks))} {problem}."
        raise InputError("bad-answer", message, "Name an option by its letter or its name.")
    if subject.answer:
        return lifecycle.answer(dossier, option, option.label, subject.answered_by, today)
    dossier = lifecycle.decide(dossier, option)
    return (
        lifecycle.accept(dossier, today)
        if research.status == "accepted"
        else lifecycle.propose(dossier)
    )
