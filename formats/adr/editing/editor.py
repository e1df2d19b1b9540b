"""The edits that can be made to one record."""

from collections.abc import Iterator, Sequence

from ....ontology.documents import Document
from ...markup.outline import ITEM
from ..fields.dates import find_dates
from ..vocabulary import RELATIONS, Vocabulary
from . import fields, status
from .source import parse
from .status import StatusEdit
from .wording import FolderWording, capitalised


class RecordEditor:
    """Yields new texts for the file that holds `record`, worded like the records `beside` it."""

    def __init__(
        self, text: str, record: Document, beside: Sequence[Document], vocabulary: Vocabulary
    ) -> None:
        self._text = text
        self._parsed = parse(text, record, vocabulary)
        self._wording = FolderWording(self._parsed, beside, vocabulary)

    def with_status(self, change: StatusEdit) -> Iterator[str]:
        return status.with_status(self._text, self._parsed, change, self._wording)

    def with_link(self, link: str, target: Document, reason: str = "") -> Iterator[str]:
        return fields.with_link(self._text, self._parsed, link, target, self._wording, reason)

    def with_aspects(self, aspects: Sequence[str]) -> Iterator[str]:
        return fields.with_aspects(self._text, self._parsed, aspects, self._wording)

    @property
    def has_fixed_keys(self) -> bool:
        """Whether a reason or an end date is written only for people, and is not read back."""
        return status.has_fixed_keys(self._parsed)

    @property
    def has_dated_history(self) -> bool:
        """Whether its status is a list of dated steps, so that the next one needs a date too."""
        layout = self._parsed.layout
        steps = [value.text for value in layout.values("status") if value.kind == ITEM]
        return sum(bool(find_dates(step, layout.vocabulary)) for step in steps) > 1

    @property
    def is_row(self) -> bool:
        return self._parsed.is_row

    def status_as_text(self, change: StatusEdit) -> str:
        """Returns what a person would type as the status."""
        phrase = next(status.phrases(change, self._wording))
        return capitalised(phrase.word) + phrase.rest

    def link_advice(self, link: str, target: Document) -> str:
        """Returns what a person would do to state a link."""
        if link in RELATIONS and target.origin and target.is_record:
            reference = self._wording.references(target)[0]
            return f"Add the line `{self._wording.label(link)}: {reference}` below its title."
        return annotation_advice(f"{link}: {target.id}")


def annotation_advice(line: str) -> str:
    """Returns what a person would do to state what a record has no place for."""
    return f"In a YAML file, add it under `annotations`: the record as `target`, and `{line}`."
