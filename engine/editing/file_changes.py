"""Turns the changes of a draft into changes of the files that own what is changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...formats import native
from ...formats.adr.editing.editor import RecordEditor, annotation_advice
from ...formats.adr.editing.status import StatusEdit
from ...formats.display import to_json
from ...formats.yaml_edits import MappingEditor
from ...ontology.documents import Document
from ...ontology.errors import InputError, RefusedError
from ...ontology.normalise import without_empty
from ...ontology.text import plain
from ...ontology.vocabulary import LINKS
from ..core.file_edits import Edits, shown
from ..planning.detect import is_planning
from ..sources.reader import Tools
from ..sources.readers import is_record_file
from ..writes.draft import Draft
from ..writes.lifecycle import TOOK_EFFECT, default_reason
from .reading_back import Expected, ReadBack, says

_OF_THE_STATUS = ("status_text", "retirement_reason")


class FileChanges:
    """Writes each change into `edits`, and leaves in the draft what the files then say."""

    def __init__(self, draft: Draft, edits: Edits, day: str | None = None) -> None:
        """`day` is the date that the caller gave. Without one, a record's date stays."""
        self._draft, self._edits, self._day = draft, edits, day
        self._read_back = ReadBack(draft.context, draft.graph)
        self._vocabulary = Tools(draft.context.project.settings).vocabulary
        self._wanted = {
            id: new
            for id, new in draft.change.items()
            if new and new.origin and new.fields != self._before(id).fields
        }

    def undo(self) -> None:
        """Takes the changes to what files own out of the draft."""
        for id, wanted in self._wanted.items():
            self._draft.put(wanted._replace(fields=self._before(id).fields))

    def write(self) -> None:
        self.undo()
        # The status that admits the command changes last, so an interrupted one can be run again.
        subject = next(iter(self._draft.named), None)
        for id in sorted(self._wanted, key=lambda id: id == subject):
            old, new = self._before(id), self._wanted[id]
            _require_editable(old)
            if self._stated(old).fields.get("status") not in (old.fields.get("status"), "unknown"):
                raise self._out_of_date(old)
            if is_record_file(old):
                self._change_record(old, new)
            else:
                self._change_native(old, _difference(old.fields, new.fields))

    def _change_record(self, old: Document, new: Document) -> None:
        changed = _difference(old.fields, new.fields)
        for link in changed.keys() & LINKS.keys():
            for id in _added(old, new, link):
                self._add_link(old, link, self._draft.get(id) or Document(id, None, {}))
        if "aspects" in changed:
            added = _added(old, new, "aspects")
            expected = self._with_more(old, "aspects", added)._replace(free=["extra"])
            advice = annotation_advice(f"aspects: [{', '.join(added)}]")
            self._apply(old, self._editor(old).with_aspects(added), expected, advice)
        if "status" in changed:
            self._change_status(old, new)

    def _change_status(self, old: Document, new: Document) -> None:
        status, successor = new.fields["status"], self._successor(new)
        reason = new.fields.get("retirement_reason", "") if status != "active" else ""
        if successor and reason == default_reason(successor.id):
            reason = ""
        fields: dict[str, Any] = {"status": status}
        day, editor = "", self._editor(old)
        is_dated = self._day or editor.has_dated_history
        if status == "retired" or (is_dated and status != "rejected"):
            name = "date" if status == "active" else "ended"
            day = new.fields[name]
            fields |= {} if editor.has_fixed_keys else {name: day}
        free: list[str] = [*_OF_THE_STATUS, "relates_to"] if reason else [*_OF_THE_STATUS]
        if not day and any(map(str.isdigit, reason)):
            free.append("ended")
        if successor and is_record_file(successor):
            fields |= self._with_more(old, "superseded_by", [successor.id]).fields
        change = StatusEdit(status, reason, day, successor)
        advice = f"Make its status read `{editor.status_as_text(change)}`."
        if reason:
            advice = f"{advice[:-1]}, and give the reason below it."
        expected = Expected(old.id, fields, free)
        self._apply(
            old,
            editor.with_status(change),
            expected,
            advice,
            "status",
            "" if editor.has_fixed_keys else reason,
        )

    def _add_link(self, record: Document, link: str, target: Document) -> None:
        relation = LINKS[link]
        reason = ""
        if link == "supersedes":
            # The old record stays as it is until this one takes effect.
            wanted = self._wanted.get(target.id)
            reason = wanted.fields.get("pending_reason", "") if wanted else ""
            reason = "" if reason == default_reason(record.id) or not target.is_record else reason
        elif link != "superseded_by" and _already_joins(record, link, target):
            return
        expected = self._with_more(record, link, [target.id])
        free = ["relates_to"] if reason else []
        if link == "supersedes" and target.id in record.fields.get("amends", ()):
            free.append("amends")  # the whole takes the place of the part
        editor = self._editor(record)
        if editor.is_row:  # the link follows the status in its cell
            free += _OF_THE_STATUS
        ways = editor.with_link(link, target, reason)
        try:
            self._apply(
                record, ways, expected._replace(free=free), editor.link_advice(link, target)
            )
        except RefusedError:
            if not (target.origin and _is_native(target)):
                raise
            self._change_native(target, {relation.inverse: [record.id]})
        if reason and reason not in self._text(record):
            self._draft.note(f"The reason is not written: {record.id} has no place for it.")

    def _change_native(self, entity: Document, changed: Mapping[str, Any]) -> None:
        assert entity.origin
        fields = dict(changed)
        ways = []
        with suppress(ValueError):
            is_json = entity.origin.path.lower().endswith(".json")
            editor = MappingEditor(self._text(entity), entity.id, is_json)
            for name, value in changed.items():
                if isinstance(value, list):
                    stated = self._stated(entity).fields.get(name, ())
                    editor.extend(name, [item for item in value if item not in stated])
                    fields |= self._with_more(entity, name, value).fields
                else:
                    _set_field(editor, entity, name, value)
            ways.append(editor.text)
        lines = ", ".join(f"`{name}: {to_json(v)}`" for name, v in fields.items() if v is not None)
        self._apply(
            entity, ways, Expected(entity.id, fields), f"Set {lines} there.", *[*fields][:1]
        )

    def _apply(
        self,
        entity: Document,
        ways: Iterable[str],
        expected: Expected,
        advice: str,
        field: str | None = None,
        reason: str = "",
    ) -> None:
        """Keeps the first of the ways that reads back as expected."""
        before = self._read_back.read(entity, self._text(entity))
        for text in _distinct(ways):
            with suppress(InputError):
                after = self._read_back.read(entity, text)
                if says(before, after, expected) and _gives_reason(after[entity.id], reason):
                    self._edits.write(self._read_back.file_of(entity), text)
                    self._follow(before, after)
                    return
        assert entity.origin
        line = entity.origin.place(field)["line"]
        place = f"{shown(self._read_back.file_of(entity))}:{line}"
        message = f"{place}: this cannot be written so that it reads back. Nothing was changed."
        raise RefusedError(
            "cannot-edit", message, advice, findings=[], origin=entity.origin.place(field)
        )

    def _follow(self, before: Mapping[str, Document], after: Mapping[str, Document]) -> None:
        """Makes the draft say what the file now says."""
        for id, read in after.items():
            present = self._draft.get(id)
            if present and read.origin and present.origin:
                fields = without_empty(present.fields | _difference(before[id].fields, read.fields))
                origin = read.origin if is_record_file(read) else present.origin
                self._draft.put(present._replace(fields=fields, origin=origin))

    def _successor(self, old: Document) -> Document | None:
        if old.fields["status"] != "superseded":
            return None
        named = (self._wanted.get(id) or self._draft.get(id) for id in self._draft.named)
        others = (each for each in named if each and each.id != old.id)
        return next((each for each in others if each.fields.get("status") in TOOK_EFFECT), None)

    def _editor(self, record: Document) -> RecordEditor:
        others = self._read_back.beside(record)
        return RecordEditor(self._text(record), self._stated(record), others, self._vocabulary)

    def _with_more(self, entity: Document, name: str, items: Sequence[str]) -> Expected:
        stated = self._stated(entity).fields.get(name, ())
        return Expected(entity.id, {name: list(dict.fromkeys([*stated, *items]))})

    def _stated(self, entity: Document) -> Document:
        """The entity as its file states it, with the edits so far."""
        stated = self._read_back.read(entity, self._text(entity)).get(entity.id)
        if stated is None:
            raise self._out_of_date(entity)
        return stated

    def _out_of_date(self, entity: Document) -> RefusedError:
        name = shown(self._read_back.file_of(entity))
        message = f"What {name} says of {entity.id} has changed since it was read."
        return RefusedError("file-changed", message, "Run `decisis import`, and try again.")

    def _text(self, entity: Document) -> str:
        return self._edits.text(self._read_back.file_of(entity))

    def _before(self, id: str) -> Document:
        return self._draft.before(id) or Document(id, None, {})


def _require_editable(entity: Document) -> None:
    assert entity.origin
    if is_planning(entity):
        hint = "Change it with `decisis dossier`, `decisis map` or `decisis bundle`."
    elif is_record_file(entity) or _is_native(entity):
        return
    else:
        hint = "Change it in the tool that wrote the file. --edit writes records, YAML and JSON."
    message = f"{entity.origin.describe()} states {entity.id}, and --edit cannot change that file."
    raise RefusedError("cannot-edit", message, hint, findings=[], origin=entity.origin.place())


def _is_native(entity: Document) -> bool:
    path = entity.origin.path.lower() if entity.origin else ""
    return path.endswith(native.SUFFIXES) and not is_record_file(entity)


def _set_field(editor: MappingEditor, entity: Document, name: str, value: str | None) -> None:
    if value is None:
        editor.remove(name)
        return
    old = f"status/{entity.fields.get('status')}"
    is_aspect = name == "status" and editor.replace_item("aspects", old, f"status/{value}")
    if editor.has(name) or not is_aspect:
        editor.set(name, value)


def _already_joins(record: Document, link: str, target: Document) -> bool:
    """Whether the other end's file states the link, or for a mention, either states any."""
    if link == "relates_to" and target.is_record:
        pairs = ((record, target), (target, record))
        return any(b.id in a.fields.get(name, ()) for a, b in pairs for name in LINKS)
    return bool(target.origin) and record.id in target.fields.get(LINKS[link].inverse, ())


def _gives_reason(record: Document, reason: str) -> bool:
    """Markup in a reason is not read back, so only its first word is looked for."""
    first = plain(reason).split()[:1]
    return all(word in plain(record.fields.get("retirement_reason", "")) for word in first)


def _difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that differ, with None for those that are gone."""
    return {name: new.get(name) for name in {**new, **old} if old.get(name) != new.get(name)}


def _added(old: Document, new: Document, name: str) -> list[str]:
    return [item for item in new.fields.get(name, ()) if item not in old.fields.get(name, ())]


def _distinct(texts: Iterable[str]) -> Iterator[str]:
    seen = set()
    for text in texts:
        if text not in seen:
            seen.add(text)
            yield text
