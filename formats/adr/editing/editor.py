"""The edits that can be made to one record."""

from collections.abc import Iterator, Sequence

from ....ontology.documents import Document
from ..vocabulary import RELATIONS, Vocabulary
from . import fields, status
from .source import parse
from .status import StatusChange
from .wording import Wording, capitalised


class RecordEditor:
    """Yields new texts for the file that holds `record`, worded like the records `beside` it."""

    def __init__(
        self, text: str, record: Document, beside: Sequence[Document], vocabulary: Vocabulary
    ) -> None:
        self._text = text
        self._parsed = parse(text, record, vocabulary)
        self._wording = Wording(self._parsed, beside, vocabulary)

    def with_status(self, change: StatusChange) -> Iterator[str]:
        return status.with_status(self._text, self._parsed, change, self._wording)

    def with_link(self, link: str, target: Document, reason: str = "") -> Iterator[str]:
        return fields.with_link(self._text, self._parsed, link, target, self._wording, reason)

    def with_aspects(self, aspects: Sequence[str]) -> Iterator[str]:
        return fields.with_aspects(self._text, self._parsed, aspects, self._wording)

    def status_as_text(self, change: StatusChange) -> str:
        """What a person would type as the status."""
        phrase = next(status.phrases(change, self._wording))
        return capitalised(phrase.word) + phrase.rest

    def link_advice(self, link: str, target: Document) -> str:
        """What a person would do to state a link."""
        if link in RELATIONS and target.origin and target.is_record:
            reference = self._wording.references(target)[0]
            return f"Add the line `{self._wording.label(link)}: {reference}` below its title."
        return (
            f"Add `{link}: {target.id}` to its front matter, or to an entry under `annotations` "
            "in a YAML file."
        )
