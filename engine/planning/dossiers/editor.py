"""Edits a folder of dossiers while it is locked."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ....ontology.errors import InputError, NotFoundError, RefusedError, combine, error_at, quote
from ....ontology.findings import Finding
from ...core.context import Context
from ...core.file_edits import Edits, editing, shown
from ...core.project import absolute
from ...invariants.registry import Registry
from ..places import Files
from ..results import DossierSummary
from . import lifecycle
from .checklist import faults_of
from .index import DossierIndex
from .model import Dossier

_NUMBER = re.compile(r"(?:D-?)?(\d{1,9})", re.I)


class DossierEditor:
    """Finds, checks and saves the dossiers of a locked folder."""

    def __init__(self, context: Context, folder: Path, edits: Edits) -> None:
        self.context = context
        self.edits = edits
        self.index = DossierIndex(Files.here(), folder)
        if self.index.errors:
            raise combine(self.index.errors)
        self._changed: dict[str, Dossier] = {}

    def find(self, name: str) -> Dossier:
        """Finds a dossier by its number, id, slug, folder or file."""
        number = _NUMBER.fullmatch(name.strip())
        places = (shown(absolute(name)), f"{shown(absolute(name))}/DECISION.md")
        found = [
            self._changed.get(dossier.name, dossier)
            for dossier in self.index.dossiers
            if (number and dossier.number == int(number[1]))
            or name in (dossier.name, dossier.slug)
            or dossier.path in places
        ]
        if not found:
            message = f"There is no dossier {quote(name)} in {shown(self.index.folder)}."
            raise NotFoundError("unknown-dossier", message, "Check the number, and --in.")
        if len(found) > 1:
            message = f"{quote(name)} fits {' and '.join(dossier.name for dossier in found)}."
            raise InputError("ambiguous-id", message, "Give its folder's name.")
        found[0].require_single_block()
        return found[0]

    def save(self, dossier: Dossier) -> None:
        """Writes a dossier. An accepted one also ends those that it supersedes."""
        self._changed[dossier.name] = dossier
        self.edits.write(self.index.folder / dossier.name / "DECISION.md", dossier.page.text)
        for number in dossier.superseded() if dossier.status == "accepted" else ():
            old = self.find(str(number))
            if old.status not in ("superseded", "abandoned"):
                self.save(lifecycle.mark_superseded(old, dossier))

    def require_replaceable(self, old: Dossier, new: Dossier) -> None:
        successor = old.successor()
        is_theirs = successor is None or successor[0] == new.number
        problems = {
            f"{old.id} cannot supersede itself.": old.name == new.name,
            f"{new.id} is {new.status}.": new.status in ("superseded", "abandoned"),
            f"{old.id} is abandoned.": old.status == "abandoned",
            f"{old.id} is already superseded by another.": not is_theirs,
            f"{old.id} itself supersedes {new.id}.": new.number in self._replaced_by(old),
        }
        for message in (message for message, holds in problems.items() if holds):
            raise RefusedError("bad-supersession", message, "Check which is the newer decision.")

    def require_sound(self, dossier: Dossier, what: str) -> None:
        registry = Registry(self.context)
        known = registry.invariants
        findings = [
            Finding(name, "error", None, message, hint, {"path": dossier.path, "line": line})
            for name, message, hint, line, *_ in faults_of(dossier)
            if name in known and known[name].severity == "error"
        ]
        if findings:
            message = f"{dossier.id} cannot be {what}: it would fail the checklist."
            listed = [finding.to_json() for finding in registry.ranked(findings)]
            raise RefusedError("invariant-violated", message, "Mend these.", findings=listed)

    def report(self, dossier: Dossier) -> DossierSummary:
        others = [other for other in self._changed.values() if other.name != dossier.name]
        described = describe(dossier)
        if ended := [other.id for other in others if other.status == "superseded"]:
            described["superseded"] = ended
        return described

    def _replaced_by(self, dossier: Dossier) -> set[int]:
        found, pending = set[int](), [dossier]
        while pending:
            new = pending.pop().superseded().keys() - found
            found |= new
            pending += (other for number in new for other in self.index.numbered(number))
        return found


def describe(dossier: Dossier) -> DossierSummary:
    described: DossierSummary = {
        "id": dossier.id,
        "path": dossier.path,
        "title": dossier.title,
        "status": dossier.status or "unknown",
    }
    if dossier.question:
        described["question"] = dossier.question
    if dossier.chosen:
        described["chosen"] = dossier.chosen.label
    if dossier.status == "awaiting-user" and (brief := dossier.text("user_question")):
        described["user_question"] = brief
    return described


@contextmanager
def open_editor(context: Context, folder: Path) -> Iterator[DossierEditor]:
    if not folder.is_dir():
        hint = "Name the folder with --in, or start a dossier with `decisis dossier new`."
        raise error_at(shown(folder), None, "no-such-path", "no such folder.", hint)
    with editing(folder) as edits:
        yield DossierEditor(context, folder, edits)
