"""Dossiers: one folder of them. People and agents do the research; this does the rest."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

from ....formats.yaml_json import load_json, load_yaml
from ....ontology.errors import InputError, RefusedError, quote
from ....ontology.values import read_data
from ...core import arguments
from ...core.context import Context
from ...core.file_edits import read_text, shown
from ...core.paging import LIMIT, Window
from ...core.project import StrPath, absolute
from ...core.results import Page
from ..bundles.folder import opened
from ..bundles.packet import known_id
from ..maps.backends import Remote, existing
from ..places import Files
from ..precedent import Precedents
from ..results import DossierNeed, DossierSummary, NewDossier, PendingDossier, RelatedDecision
from . import creation, lifecycle
from .creation import Subject, find_inputs, with_item, with_question, with_ticket
from .editor import describe, open_editor
from .index import DossierIndex, questions_cited
from .model import DRAFT, TODO, Dossier
from .research import Asked, read_research


class Dossiers:
    """The dossiers of one folder. Each is named by its number, id, slug, folder or file."""

    def __init__(self, context: Context, folder: Path) -> None:
        self._context = context
        self._folder = folder

    def new(
        self,
        question: str | None = None,
        *,
        origin: str | None = None,
        source: StrPath | None = None,
        cite: Sequence[StrPath] = (),
        research: Mapping[str, Any] | StrPath | None = None,
        slug: str | None = None,
        supersedes: str | Sequence[str] = (),
        ticket: int | None = None,
        local: StrPath | None = None,
        issue: int | None = None,
        repo: str | None = None,
        api_url: str | None = None,
        bundle: StrPath | None = None,
        item: str | None = None,
    ) -> NewDossier:
        """Writes a skeleton, or with `research` a whole dossier, and lists `related` decisions.

        The question is given with its `origin`, or is a map's `ticket`, a `bundle`'s `item`, or in
        the research. One that has a dossier already raises RefusedError, which points to that.
        """
        context, root = self._context, self._context.project.root
        subject = _subject(research, question, origin)
        if ticket is not None:
            tracker = existing(context, local, issue, Remote(repo, api_url))
            subject = with_ticket(subject, tracker, ticket, self._folder, root)
        if (bundle is None) != (item is None):
            raise InputError("usage", "An item is named with its bundle.", "Give both.")
        if bundle is not None and absolute(bundle) == self._folder:
            raise InputError("usage", "Dossiers are not kept in a bundle.", "Pick another folder.")
        with ExitStack() as stack:
            held = found = None
            if bundle is not None and item is not None:
                held = stack.enter_context(opened(absolute(bundle), context.today))
                id = known_id(item, [each.id for each in held.items])
                found = next(each for each in held.items if each.id == id)
                subject = with_item(
                    subject, held.as_asked(found), absolute(bundle), self._folder, root
                )
            result = self._start(subject, source, cite, slug, arguments.many(supersedes))
            if held and found and subject.answer:
                held.change(found, recorded_in=result["id"])
                held.save()
        return result

    def ask(
        self, name: str, *, recommendation: str | None = None, depends_on: str | None = None
    ) -> DossierSummary:
        """Hands a dossier to a person, with a brief made from its question, context and options."""
        lean = recommendation and arguments.line(recommendation, "The recommendation")
        first = depends_on and arguments.line(depends_on, "The prerequisite")
        with open_editor(self._context, self._folder) as editor:
            dossier = lifecycle.hand_off(
                _in_status(editor.find(name), "proposed", DRAFT), lean, first
            )
            editor.require_sound(dossier, "handed over")
            editor.save(dossier)
            return editor.report(dossier)

    def answer(
        self, name: str, response: str | None = None, *, by: str | None = None
    ) -> DossierSummary:
        """Accepts a dossier on a person's word. With no `response`, completes one they edited."""
        with open_editor(self._context, self._folder) as editor:
            dossier = editor.find(name)
            if not dossier.is_hand_answered:
                _in_status(dossier, "awaiting-user", "proposed", DRAFT)
            written = dossier.text("user_response")
            said = arguments.line(response or written, "The response")
            option, meant = dossier.option_meant(said), dossier.option_meant(written)
            if option is None or option.name == TODO:
                labels = "; ".join(each.label for each in dossier.options)
                hint = f"Start it with a letter: {labels}. Add a new option to § 3 first."
                raise InputError("bad-answer", f"{quote(said)} names no option.", hint)
            if dossier.contradicts_itself(said):
                message = f"{quote(said)} gives the letter of one option and the name of another."
                raise InputError("bad-answer", message, f"Option {option.letter} is {option.name}.")
            if meant and meant != option:
                message = f"{dossier.id} is already answered: {quote(written)}."
                raise RefusedError("already-answered", message, "Give no response to keep that.")
            if not written and said.upper() == option.letter:
                said = option.label
            person = arguments.line(by, "The person's name") if by else None
            person = person or (None if written else self._context.actor)
            dossier = lifecycle.answer(
                dossier, option, written or said, person, self._context.today
            )
            editor.save(dossier)
            return editor.report(dossier)

    def accept(self, name: str) -> DossierSummary:
        """Accepts a draft or a proposed dossier on its evidence, if it passes the checklist."""
        with open_editor(self._context, self._folder) as editor:
            dossier = lifecycle.accept(
                _in_status(editor.find(name), "proposed", DRAFT), self._context.today
            )
            editor.require_sound(dossier, "accepted")
            editor.save(dossier)
            return editor.report(dossier)

    def supersede(self, name: str, by: str, reason: str | None = None) -> DossierSummary:
        """Names the old dossier in the new one at once. The old one ends when that is accepted."""
        with open_editor(self._context, self._folder) as editor:
            old, new = editor.find(name), editor.find(by)
            editor.require_replaceable(old, new)
            new = lifecycle.supersede(new, old, reason and arguments.line(reason, "The reason"))
            editor.save(new)
            result = editor.report(new)
            if new.status != "accepted":
                result["notes"] = [f"{old.id} stands until {new.id} is accepted."]
            return result

    def abandon(self, name: str, reason: str) -> DossierSummary:
        """Ends a dossier whose question no longer matters."""
        with open_editor(self._context, self._folder) as editor:
            dossier = _in_status(editor.find(name), "awaiting-user", "proposed", DRAFT)
            editor.save(dossier := lifecycle.abandon(dossier, arguments.line(reason, "The reason")))
            return editor.report(dossier)

    def pending(
        self, *, limit: int | None = LIMIT, cursor: str | None = None
    ) -> Page[PendingDossier]:
        """The dossiers that are not settled, each with what it `needs`."""
        needs: dict[str, DossierNeed] = {
            "awaiting-user": "answer",
            "proposed": "acceptance",
            DRAFT: "acceptance",
        }
        items: list[PendingDossier] = []
        with open_editor(self._context, self._folder) as editor:
            for dossier in editor.index.dossiers:
                dossier.require_single_block()
                need = "completion" if dossier.is_hand_answered else needs.get(dossier.status)
                if need == "acceptance" and dossier.decided is None:
                    need = "research"
                if need:
                    items.append({**describe(dossier), "needs": need})
        return Window(limit, cursor).page_of(items)

    def _start(
        self,
        subject: Subject,
        source: StrPath | None,
        cited: Sequence[StrPath],
        slug: str | None,
        supersedes: Sequence[str],
    ) -> NewDossier:
        questions = subject.research.questions
        if not questions:
            hint = "Give it with --origin, or use --ticket, --item or `questions` in the research."
            raise InputError("usage", "No question is given.", hint)
        origins = [asked.origin for asked in questions]
        if not supersedes:
            # Before any other work, and again under the lock.
            creation.refuse_duplicate(DossierIndex(Files.here(), self._folder), origins)
        sources = find_inputs(questions, source, cited, self._folder)
        with Precedents.around(self._context, self._folder) as precedents:
            ids = list(questions_cited(Files.here(), origins, self._folder))
            related = precedents.related(questions[0].text, ids)
        self._folder.mkdir(parents=True, exist_ok=True)
        with open_editor(self._context, self._folder) as editor:
            replaced = [editor.find(name) for name in supersedes]
            creation.refuse_duplicate(editor.index, origins, replaced)
            result = creation.start(editor, subject, sources, slug, replaced)
        if notes := [*result.pop("notes", ()), *precedents.notes]:
            result["notes"] = notes
        return {**result, "related": cast(list[RelatedDecision], related)}


def _subject(
    research: Mapping[str, Any] | StrPath | None, question: str | None, origin: str | None
) -> Subject:
    if isinstance(research, str | os.PathLike):
        name, text = shown(Path(research)), read_text(Path(research))
        is_yaml = name.endswith((".yaml", ".yml"))
        data = next(iter(load_yaml(text, name)), None) if is_yaml else load_json(text, name)
    else:
        name, data = "The research", research or {}
    arguments.read_as(read_data, data, name)
    subject = Subject(*read_research(data, name), is_whole=research is not None)
    if question is None and origin is None:
        return subject
    if question is None or origin is None:
        message = "A question is given together with where it stands."
        raise InputError("usage", message, "Give its words, and --origin ARTIFACT§section.")
    asked = Asked(
        origin=arguments.line(origin, "The origin"),
        text=arguments.required(question, "The question"),
    )
    return with_question(subject, asked)


def _in_status(dossier: Dossier, *allowed: str) -> Dossier:
    if dossier.status not in allowed:
        message = f"{dossier.id} is {dossier.status or 'of no status'}, not {' or '.join(allowed)}."
        hint = "To change what is settled, start a dossier with --supersedes."
        raise RefusedError("bad-transition", message, hint)
    return dossier
