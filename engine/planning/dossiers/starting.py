"""A new dossier: the duplicate check, its number and slug, and its first status."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....ontology.errors import InputError, RefusedError, quote
from ..detect import DOSSIER_FILE
from ..files import shown
from ..places import Files, citation
from . import moves
from .drafting import draft
from .editor import Desk
from .index import Shelf, holds_words, source_text
from .model import Dossier, label_of
from .slugs import free_slug, is_counter, is_slug
from .subject import Subject

_DUPLICATES = {
    "accepted": ("duplicate", "duplicate"),
    "awaiting-user": ("awaiting-user", "still awaiting user"),
    "proposed": ("already-proposed", "decision proposed but not yet applied"),
}


def refuse_duplicate(shelf: Shelf, origins: list[str], replaced: Sequence[Dossier] = ()) -> None:
    spared = {dossier.name for dossier in replaced}
    earlier = [dossier for dossier in shelf.asking(origins) if dossier.name not in spared]
    for status, (code, words) in _DUPLICATES.items():
        for dossier in (dossier for dossier in earlier if dossier.status == status):
            hint = f"To decide it again, add --supersedes {dossier.id}."
            raise RefusedError(code, f"{words} — see {dossier.path}", hint, see=dossier.path)


def start(
    desk: Desk,
    subject: Subject,
    sources: Sequence[Path | None],
    slug: str | None,
    replaced: Sequence[Dossier],
) -> dict[str, Any]:
    research, shelf, context = subject.research, desk.shelf, desk.context
    number, slug = _place(shelf, subject, slug)
    folder = shelf.folder / f"{label_of(number)}-{slug}"
    source = sources[0] and citation(sources[0], shelf.folder, context.project.root)
    text = draft(research, subject.native, number, slug, source, context.today)
    dossier = Dossier(text, shown(folder / DOSSIER_FILE), folder.name)
    for prior, _ in dossier.priors():
        desk.find(label_of(prior))
    earlier = shelf.asking([asked.origin for asked in research.questions])
    for old in replaced:
        desk.require_replaceable(old, dossier)
        dossier = moves.supersede(dossier, old, None)
    for old in (old for old in earlier if old.status == "superseded"):
        dossier = moves.cite(dossier, old, "It settled this question before it was superseded.")
    dossier = _with_status(dossier, subject, context.today)
    if subject.is_whole:
        desk.require_sound(dossier, "written")
    for run in research.evidence.runtime:
        for name, content in run.files.items():
            if desk.edits.read(folder / "scratch" / name) != content:
                desk.edits.create(folder / "scratch" / name, content)
    desk.save(dossier)
    notes = [
        f"The question is not in {shown(file)} in these words. A dossier quotes it verbatim."
        for asked, file in zip(research.questions, sources, strict=True)
        if file and not holds_words(source_text(Files.here(), file), asked.text)
    ]
    return desk.report(dossier) | {"notes": notes}


def _place(shelf: Shelf, subject: Subject, wanted: str | None) -> tuple[int, str]:
    written = {dossier.name for dossier in shelf.dossiers}
    # An experiment may have made its folder before the dossier was written.
    begun = {slug: n for name, (n, slug) in shelf.places.items() if name not in written}
    taken = {dossier.slug for dossier in shelf.dossiers}
    research = subject.research
    if wanted is not None and (not is_slug(wanted) or wanted in taken or is_counter(wanted, taken)):
        message = f"The slug {quote(wanted)} is taken, a counter, or not up to five plain words."
        raise InputError("bad-slug", message, "Join lower-case words of the question by hyphens.")
    further = [option.name for option in research.options]
    further += (asked.origin.rpartition("/")[2] for asked in research.questions)
    slug = wanted or free_slug(research.questions[0].text, further, taken)
    if slug is None:
        message = "Every slug that the question's words give is taken."
        raise InputError("bad-slug", message, "Choose one with --slug.")
    if slug in begun and not shelf.numbered(begun[slug]):
        return begun[slug], slug
    return max((number for number, _ in shelf.places.values()), default=0) + 1, slug


def _with_status(dossier: Dossier, subject: Subject, today: str) -> Dossier:
    research = subject.research
    picks = [said for said in (subject.answer, research.decision) if said]
    options = [dossier.option_meant(said) for said in picks]
    if not picks:
        return (
            moves.hand_off(dossier, research.recommendation, research.depends_on)
            if subject.is_whole
            else dossier
        )
    if (option := options[0]) is None or options[-1] != option:
        problem = "are not the same option" if len(picks) > 1 else "is none of the options"
        message = f"{' and '.join(map(quote, picks))} {problem}."
        raise InputError("bad-answer", message, "Name an option by its letter or its name.")
    if subject.answer:
        return moves.answer(dossier, option, option.label, subject.answered_by, today)
    dossier = moves.decide(dossier, option)
    return moves.accept(dossier, today) if research.status == "accepted" else dossier
