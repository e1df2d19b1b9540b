"""What a new dossier is about: a question in a file, a map's ticket or a bundle's item."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....ontology.errors import InputError
from ...core.project import StrPath, absolute
from ..bundles.entities import options_with
from ..bundles.model import Item
from ..detect import BUNDLE_FILE
from ..files import shown
from ..maps import rules
from ..maps.local import LocalTracker
from ..maps.tracker import Tracker
from ..native import native_fields
from ..places import Files, citation
from .model import TODO
from .research import Asked, Considered, Research


class Subject(NamedTuple):
    research: Research
    native: dict[str, Any]
    is_whole: bool
    """Whether the research was given, so that the file must pass the checklist."""
    answer: str | None = None
    """What a person has already answered."""
    answered_by: str | None = None


def with_ticket(
    subject: Subject, tracker: Tracker, number: int, shelf: Path, root: Path
) -> Subject:
    with tracker.opened() as chart:
        ticket = rules.ticket_of(chart, number)
    place = ticket.link
    if isinstance(tracker, LocalTracker):
        place = citation(tracker.folder / place, shelf, root)
    asked = Asked(origin=f"{place}§Question", text=ticket.question or ticket.title)
    return with_question(subject, asked, title=subject.research.title or ticket.title)


def with_item(subject: Subject, item: Item, folder: Path, shelf: Path, root: Path) -> Subject:
    research, options, answer = subject.research, item.choices, None
    if item.is_confirmed:
        options, position = options_with(item, item.resolution)
        answer = options[position]
    origin = f"{citation(folder / BUNDLE_FILE, shelf, root)}§{item.id}"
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
    questions: Sequence[Asked], source: StrPath | None, cited: Sequence[StrPath], shelf: Path
) -> list[Path | None]:
    """The file that each question stands in; None for a web address. Raises if any is missing."""
    missing = [shown(absolute(path)) for path in cited if not absolute(path).exists()]
    found: list[Path | None] = []
    for asked in questions:
        name = asked.origin.partition("§")[0].strip()
        file = Files.here().cited(name, shelf) or (None if source is None else absolute(source))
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
