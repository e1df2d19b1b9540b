"""The dossiers of one folder, and the checklist's items that need more than one file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ....ontology.documents import Fault
from ....ontology.errors import InputError, quote
from ....ontology.keywords import is_letter
from ....ontology.text import plain
from .. import detect
from ..bundles.entities import item_id
from ..bundles.model import read_bundle
from ..maps.entities import ticket_cited
from ..markdown import text_of
from ..places import Files, home_of
from .model import DRAFT, Dossier, Quote, label_of, origin_key
from .slugs import is_counter

LIVE = ("accepted", "awaiting-user", "proposed", DRAFT)


def read_dossier(files: Files, file: Path) -> Dossier:
    return Dossier(files.text(file), files.name(file), file.parent.name)


def holds_words(source: str, question: str) -> bool:
    """Whether a text has a question's words in order. Markup, quoting and wrapping do not count."""

    def bare(text: str) -> str:
        return "".join(filter(is_letter, plain(text)))

    return any(bare(question) in bare(text) for text in (source, text_of(source)))


class DossierIndex:
    """The dossiers of a folder, by number, slug and question."""

    def __init__(self, files: Files, folder: Path) -> None:
        self._files = files
        self.folder = folder
        self.places = {
            name: (int(named[1]), named[2] or "")
            for name in files.names(folder)
            if (named := detect.DOSSIER_FOLDER.fullmatch(name))
        }
        """The number and slug of each folder, also of one that has no dossier yet."""
        self.dossiers: list[Dossier] = []
        self.errors: list[InputError] = []
        for name in sorted(self.places, key=self.places.__getitem__):
            try:
                if files.is_file(file := folder / name / detect.DOSSIER_FILE):
                    self.dossiers.append(read_dossier(files, file))
            except InputError as error:
                self.errors.append(error)

    def numbered(self, number: int) -> list[Dossier]:
        return self._by_key.get(number, [])

    def asking(self, origins: list[str]) -> list[Dossier]:
        found = {d.name: d for origin in origins for d in self._by_key.get(origin_key(origin), ())}
        return sorted(found.values(), key=lambda dossier: (dossier.number, dossier.name))

    def faults(self, dossier: Dossier) -> Iterator[Fault]:
        yield from self._name_faults(dossier)
        yield from self._reference_faults(dossier)
        yield from self._scratch_faults(dossier)
        if dossier.status not in LIVE:
            return
        replaced = dossier.superseded()
        for other in self.asking(dossier.texts("question_origin")):
            if _is_before(other, dossier) and other.status in LIVE and other.number not in replaced:
                message = f"{other.id} is {other.status}, and has the same `question_origin`."
                hint = "Abandon one of the two, or let this one supersede it."
                yield Fault("dossier-question-once", message, hint, dossier.line("question_origin"))
        for each in dossier.quotes:
            if not self._is_verbatim(dossier, each):
                message = f"The question is not in {each.origin} in these words."
                hint = "Quote it as it stands there, unless the source has moved on."
                yield Fault("dossier-question-verbatim", message, hint, each.line)

    @cached_property
    def _by_key(self) -> dict[int | str | None, list[Dossier]]:
        index = defaultdict(list)
        for dossier in self.dossiers:
            origins = map(origin_key, dossier.texts("question_origin"))
            for key in {dossier.number, dossier.slug, *origins}:
                index[key].append(dossier)
        return dict(index)

    @cached_property
    def _numbers(self) -> set[int]:
        return {number for number, _ in self.places.values()}

    def _name_faults(self, dossier: Dossier) -> Iterator[Fault]:
        if dossier.number is None or not dossier.has_own_folder:
            return
        name, hint = "dossier-slug-unique", "Add a word from the question that tells them apart."
        for other in self._by_key.get(dossier.slug, ()):
            if _is_before(other, dossier):
                yield Fault(name, f"{other.id} has the slug {quote(other.slug)} too.", hint, 1)
        if is_counter(dossier.slug, self._by_key):
            yield Fault(name, f"The slug {quote(dossier.slug)} ends in a counter.", hint, 1)
        if dossier.number > 1 and dossier.number - 1 not in self._numbers:
            message = f"There is no {label_of(dossier.number - 1)} before it."
            hint = "Take the next number, unless a branch holds those in between."
            yield Fault("dossier-number-sequential", message, hint, dossier.line("id"))

    def _reference_faults(self, dossier: Dossier) -> Iterator[Fault]:
        successor = dossier.successor()
        named = [*dossier.priors(), *((n, b.first) for n, b in dossier.superseded().items())]
        for number, line in [*named, *([successor] if successor else ())]:
            if number not in self._numbers:
                message = f"It refers to {label_of(number)}, which does not exist."
                yield Fault("dossier-reference-resolves", message, "Correct the number.", line)
        for old in self._predecessors.get(dossier.number or 0, ()):
            if dossier.status == "accepted" and old.number not in dossier.superseded():
                message = f"{old.id} is superseded by it, but § 7 does not mark that file."
                hint = f"Run `decisis dossier supersede {old.id} --by {dossier.id}`."
                yield Fault("dossier-supersession-marked", message, hint, dossier.line("status"))

    @cached_property
    def _predecessors(self) -> dict[int, list[Dossier]]:
        found = defaultdict(list)
        for dossier in self.dossiers:
            if successor := dossier.successor():
                found[successor[0]].append(dossier)
        return found

    def _scratch_faults(self, dossier: Dossier) -> Iterator[Fault]:
        if runtime := dossier.evidence.get("runtime"):
            kept = self._files.names(self.folder / dossier.name / "scratch")
            if not any(name in runtime.text for name in kept):
                problem = "cites no file in scratch/" if kept else "has no file in scratch/"
                hint = "Keep what was run there, and name its files."
                message = f"The runtime evidence {problem}."
                yield Fault("dossier-scratch-kept", message, hint, runtime.line)

    def _is_verbatim(self, dossier: Dossier, each: Quote) -> bool:
        """True too if the source is not at hand."""
        names = [each.origin.partition("§")[0]]
        if len(dossier.quotes) == 1:
            names.append(dossier.source_file or "")
        file = next(filter(None, (self._files.cited(name, self.folder) for name in names)), None)
        try:
            return not file or holds_words(source_text(self._files, file), each.text)
        except InputError:
            return True


def questions_cited(files: Files, origins: Sequence[str], start: Path) -> Iterator[str]:
    """The ids of the tickets and bundle items that a dossier's origins lead back to."""
    for origin in origins:
        name, _, part = (side.strip() for side in origin.partition("§"))
        file = files.cited(name, start)
        if file and file.name == detect.BUNDLE_FILE:
            items = read_bundle(files.text(file), files.name(file), "").items
            for item in (item for item in items if item.id.casefold() == part.casefold()):
                yield item_id(home_of(file.parent), item.id)
                yield from filter(None, [ticket_cited(files, item.ticket, file.parent)])
        elif ticket := ticket_cited(files, name, start):
            yield ticket


def source_text(files: Files, file: Path) -> str:
    text = files.text(file)
    if file.name != detect.BUNDLE_FILE:
        return text
    return "\n".join(item.question for item in read_bundle(text, files.name(file), "").items)


def _is_before(first: Dossier, second: Dossier) -> bool:
    return (first.number or 0, first.name) < (second.number or 0, second.name)
