"""Bundle: collecting questions, asking the few that need a person, and taking the answers."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple, cast

from ....formats.yaml_json import load_json
from ....ontology.errors import InputError, RefusedError, did_you_mean, quote
from ....ontology.text import same_question
from ....ontology.values import read_mapping
from ...core import arguments
from ...core.context import Context
from ...core.file_edits import editing, read_text, shown
from ...core.project import StrPath
from ..detect import BUNDLE_FILE
from ..maps.backends import Remote, existing
from ..maps.entities import ticket_cited
from ..maps.local import LocalTracker, short_slug
from ..native import NATIVE_KEYS, native_fields
from ..places import BUNDLES_FOLDER, Files, citation, home_of
from ..precedent import Precedents
from ..results import BundleAdded, BundleAnswered, BundleItem, BundleStatus, Packet
from . import model, packet
from .entities import choice_id, item_id
from .folder import Budget, BundleFolder, opened
from .model import Item

_KEYS = (
    *("id", "question", "context", "risk_if_wrong", "category", "proposed_default", "why_now"),
    *("options", "deadline", *model.FACTS, "ticket", *NATIVE_KEYS),
)
_BLANK = {
    "question": "",
    "context": "",
    "risk_if_wrong": None,
    "category": None,
    "proposed_default": "",
    "why_now": "",
    "status": "pending",
    "resolution": None,
}


def start_bundle(
    context: Context, epic: str, folder: Path | None, stage: str, budget: int | None
) -> "Bundle":
    epic = arguments.line(epic, "The epic")
    folder = folder or context.project.root / BUNDLES_FOLDER / short_slug(epic)
    if budget is not None and budget < 0:
        raise InputError("bad-value", f"The budget {budget} is negative.", "Give 0 or more.")
    summary = dict.fromkeys((*model.CATEGORIES, "interrupts_consumed"), 0)
    data = {"epic": epic, "stage": arguments.line(stage, "The stage"), "created_at": _now(context)}
    folder.mkdir(parents=True, exist_ok=True)
    with editing(folder) as edits:
        edits.create(folder / BUNDLE_FILE, model.dump(data | {"summary": summary, "decisions": []}))
        kept = Budget(edits, folder, 0)
        if budget is not None:
            kept.total, kept.remaining = budget, max(budget - kept.consumed, 0)
        kept.save()
    return Bundle(context, folder)


class Bundle:
    """The open questions of one epic. Precedent comes from the store and the project's files."""

    def __init__(self, context: Context, folder: Path) -> None:
        self._context = context
        self._folder = folder.parent if folder.is_file() else folder

    def status(self) -> BundleStatus:
        """Every item with its precedent, the budget, and the ids that wait for a person."""
        with opened(self._folder, _now(self._context)) as bundle:
            return self._report(bundle)

    def add(self, *items: Mapping[str, Any] | StrPath) -> BundleAdded:
        """Adds and classifies items, which need only a `question`. None is added twice.

        A path stands for the items in that JSON file.
        """
        entries = [entry for item in items for entry in _read_entries(item)]
        with opened(self._folder, _now(self._context)) as bundle:
            added, notes = [], []
            for entry in entries:
                item = _new_item(entry, [each.id for each in bundle.items])
                if twin := next((i for i in bundle.items if _same(i, item)), None):
                    notes.append(_complete(bundle, twin, item))
                    continue
                bundle.append(item)
                added.append(item.id)
            bundle.settle()
            bundle.save()
            return {**self._report(bundle, notes), "added": added}

    def add_from_map(
        self,
        local: StrPath | None = None,
        *,
        issue: int | None = None,
        repo: str | None = None,
        api_url: str | None = None,
    ) -> BundleAdded:
        """Adds the tickets on a map's frontier that need a person."""
        tracker = existing(self._context, local, issue, Remote(repo, api_url))
        with tracker.opened() as snapshot:
            tickets = [ticket for ticket in snapshot.frontier if ticket.interaction == "hitl"]
        entries = []
        for ticket in tickets:
            link = ticket.link
            if isinstance(tracker, LocalTracker):
                link = citation(tracker.folder / link, self._folder, self._context.project.root)
            waiting = [t.title for t in snapshot.open if ticket.number in t.blockers]
            why = f"Blocks {'; '.join(waiting)}" if waiting else "It is on the map's frontier"
            entries.append(
                {
                    "question": ticket.question or ticket.title,
                    "context": f"{snapshot.page.title}: {ticket.title}",
                    "category": "must_confirm",
                    "why_now": why,
                    "ticket": link,
                }
            )
        return self.add(*entries)

    def packet(self) -> Packet | None:
        """The one packet, or None if nobody need be asked. Only new questions cost an interrupt.

        Raises RefusedError with the code `budget-spent` if they would cost one too many.
        """
        with opened(self._folder, _now(self._context)) as bundle:
            bundle.settle()
            waiting = packet.riskiest_first([item for item in bundle.items if item.needs_person])
            is_new = not all(packet.was_asked(item, bundle.asked) for item in waiting)
            is_affordable = not is_new or bundle.budget.remaining > 0
            if is_affordable:
                if is_new:
                    bundle.budget.spend()
                else:
                    bundle.budget.save()
                bundle.set_packet(self._packet(bundle, waiting, is_new) if waiting else None)
            bundle.save()
        if not is_affordable:
            ids = [item.id for item in waiting]
            message = f"The interrupt budget is spent, and {', '.join(ids)} must be confirmed."
            hint = f"Wait for `decisis bundle answer`, or raise it in {shown(bundle.budget.file)}."
            raise RefusedError("budget-spent", message, hint, waiting=ids)
        return cast(Packet, dict(bundle.packet)) if bundle.packet else None

    def reclassify(
        self, id: str, category: str, reason: str, *, proposed_default: str | None = None
    ) -> BundleStatus:
        """Moves an item to another category, which then disposes of it as if it were new.

        What a person has answered stays, and so does what is irreversible or regulated.
        """
        category = arguments.choice(category.replace("-", "_"), model.CATEGORIES, "The category")
        changes = {"category": category, "category_reason": arguments.line(reason, "The reason")}
        if proposed_default is not None:
            changes["proposed_default"] = arguments.line(proposed_default, "The default")
        with opened(self._folder, _now(self._context)) as bundle:
            bundle.settle()
            items = {item.id: item for item in bundle.items}
            item = items[packet.known_id(id, list(items))]
            _require_reclassifiable(item, category, bool(proposed_default))
            if item.kind != category:
                changes["reclassified_from"] = item.kind
            bundle.change(item, status="pending", resolution=None, **changes)
            if category != "must_confirm":
                bundle.withdraw(item)
            bundle.settle()
            bundle.save()
            return self._report(bundle)

    def answer(
        self,
        answers: str | Mapping[str, str] = "",
        *,
        by: str | None = None,
        precedent: bool = False,
    ) -> BundleAnswered:
        """Takes all the answers or none. `precedent` also takes what is already decided."""
        person = arguments.line(by or self._context.actor, "The person's name")
        with opened(self._folder, now := _now(self._context)) as bundle:
            bundle.settle()
            said = {} if precedent and not answers else _answers(bundle, answers)
            cited = self._from_precedent(bundle, said) if precedent else {}
            answered = []
            for item in [item for item in bundle.items if item.id in said or item.id in cited]:
                asked, decision = bundle.as_asked(item), cited.get(item.id)
                words = (
                    decision["answer"]
                    if decision
                    else arguments.required(said[item.id], "The answer")
                )
                resolution = words if decision else packet.meaning(asked, words)
                answered.append(item.id)
                if item.is_confirmed:
                    if resolution != item.resolution:
                        raise _already_answered(item)
                    continue
                more: dict[str, Any] = {"follows": decision["id"]} if decision else {}
                more |= (
                    {"options": list(asked.options)} if asked.options and not item.options else {}
                )
                more |= {"resolved_by": person, "resolved_at": now}
                bundle.change(item, status="resolved", resolution=resolution, **more)
            if not any(item.needs_person for item in bundle.items):
                bundle.set_packet(None)
            bundle.save()
            return {**self._report(bundle), "answered": answered}

    def _packet(self, bundle: BundleFolder, waiting: Sequence[Item], is_new: bool) -> Any:
        earlier = {entry.get("id"): entry for entry in bundle.asked}
        precedents, questions = self._precedents(bundle.items)[0], []
        for item in waiting:
            entry = packet.question_of(item)
            if packet.was_asked(item, bundle.asked):
                entry |= {k: v for k, v in earlier[item.id].items() if v or not entry.get(k)}
            entry.pop("precedent", None)
            entry.pop("missing", None)
            if missing := packet.missing_from(entry):
                entry["missing"] = missing
            questions.append(entry | ({"precedent": p} if (p := precedents[item.id]) else {}))
        kept = dict(bundle.packet or {})
        number = bundle.budget.consumed
        return kept | {
            "epic": bundle.file.epic,
            "interrupt_number": number if is_new else kept.get("interrupt_number", number),
            "total_interrupts_in_budget": bundle.budget.total,
            "questions": questions,
        }

    def _precedents(self, items: Sequence[Item]) -> tuple[dict[str, list[Any]], list[str]]:
        found: dict[str, list[Any]] = {item.id: [] for item in items}
        unconfirmed = [item for item in items if not item.is_confirmed]
        if not unconfirmed:
            return found, []
        home = home_of(self._folder)
        with Precedents.around(self._context, self._folder) as precedents:
            for item in unconfirmed:
                ids = [
                    item_id(home, item.id),
                    ticket_cited(Files.here(), item.ticket, self._folder),
                ]
                answering = precedents.answering(item.question, [id for id in ids if id])
                found[item.id] = [d for d in answering if d["id"] != choice_id(home, item.id)]
            return found, precedents.notes

    def _from_precedent(self, bundle: BundleFolder, said: Mapping[str, str]) -> dict[str, Any]:
        waiting = [item for item in bundle.items if item.needs_person and item.id not in said]
        return {
            id: decisions[0]
            for id, decisions in self._precedents(waiting)[0].items()
            if len({decision["answer"].casefold() for decision in decisions}) == 1
        }

    def _report(self, bundle: BundleFolder, notes: Sequence[str] = ()) -> BundleStatus:
        precedents, more_notes = self._precedents(bundle.items)
        items = []
        for item in bundle.items:
            read: dict[str, Any] = {"id": item.id, "question": item.question}
            read |= {"category": item.kind, "status": item.status}
            if options := bundle.as_asked(item).options:
                read |= {"options": list(options)}
            known = {"precedent": precedents[item.id]} if precedents[item.id] else {}
            items.append(cast(BundleItem, dict(item.data) | read | known))
        waiting = packet.riskiest_first([item for item in bundle.items if item.needs_person])
        report: BundleStatus = {
            "epic": bundle.file.epic,
            "path": shown(self._folder),
            "summary": bundle.summary(),
            "budget": bundle.budget.to_json(),
            "decisions": items,
            "waiting": [item.id for item in waiting],
        }
        risky = [
            f"{item.id} takes its default unasked, though its risk is {item.risk_if_wrong}."
            for item in bundle.items
            if item.is_risky_assumption
        ]
        if notes := [*notes, *risky, *more_notes]:
            report["notes"] = notes
        return report


def _now(context: Context) -> str:
    return context.clock().astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _same(first: Item, second: Item) -> bool:
    if first.ticket and second.ticket:
        return first.ticket == second.ticket
    return same_question(first.question, second.question)


def _complete(bundle: BundleFolder, known: Item, new: Item) -> str:
    """Fills the gaps of a waiting item from a second telling of it, and says what was done."""
    keys = ("why_now", "proposed_default", "context", "deadline", "options")
    gained = {k: new.data[k] for k in keys if getattr(new, k) and not getattr(known, k)}
    if not (gained and known.needs_person):
        return f"{known.id} already asks {quote(new.question)}."
    bundle.change(known, **gained)
    return f"{known.id} already asks {quote(new.question)}, and gains {', '.join(gained)}."


def _require_reclassifiable(item: Item, category: str, gets_default: bool) -> None:
    if item.is_confirmed:
        raise _already_answered(item)
    if category != "must_confirm" and (item.irreversible or item.regulated):
        message = f"{item.id} must be confirmed. {model.classify(item)[1]}"
        raise RefusedError("needs-person", message, "Ask one: `decisis bundle packet`.")
    if category == "assumable" and not (item.proposed_default or gets_default):
        message = f"{item.id} has no default to assume."
        raise InputError("bad-value", message, "Give one with --proposed-default.")


def _answers(bundle: BundleFolder, answers: str | Mapping[str, str]) -> dict[str, str]:
    ids = [item.id for item in bundle.items]
    if not isinstance(answers, str):
        return {packet.known_id(id, ids): said for id, said in answers.items()}
    reply = arguments.required(answers, "The answer")
    waiting = [item.id for item in bundle.items if item.needs_person]
    if not (named := packet.split_reply(reply, ids)) and len(waiting) != 1:
        message = f"The answer names no item, and {len(waiting)} are waiting."
        raise InputError("bad-answer", message, "Write it as DEC-001=A, DEC-002=your words.")
    return named or {waiting[0]: reply}


def _already_answered(item: Item) -> RefusedError:
    message = f"{item.id} is already answered: {quote(item.resolution)}."
    hint = "To ask it again, set its status to `pending` in the bundle."
    return RefusedError("already-answered", message, hint)


class _Entry(NamedTuple):
    """A new item as a caller gives it."""

    values: dict[str, Any]
    path: str
    line: int | None


def _read_entries(source: Mapping[str, Any] | StrPath) -> Iterator[_Entry]:
    path, found = "The new item", source
    if not isinstance(source, Mapping):
        path = shown(Path(source))
        found = load_json(read_text(Path(source)), path)
        found = found.get("decisions", found) if isinstance(found, dict) else found
    for item in found if isinstance(found, list) else [found]:
        line, values = getattr(item, "line", None), arguments.read_as(read_mapping, item, path)
        for key in (key for key in values if key not in _KEYS):
            raise model.bad(path, line, f"unknown key {quote(key)}.", did_you_mean(key, _KEYS))
        for fault in native_fields(values, {})[1]:
            raise model.bad(path, line, fault.message, fault.hint)
        yield _Entry({k: v for k, v in values.items() if v not in (None, "", [], {})}, path, line)


def _new_item(entry: _Entry, ids: Sequence[str]) -> Item:
    data = {"id": model.next_id("DEC", ids)} | _BLANK | entry.values
    item = model.read_item(data, entry.path, entry.line)
    if item.id.casefold() in map(str.casefold, ids):
        raise model.bad(entry.path, entry.line, f"{item.id} is taken.", "Leave the id out.")
    data |= {"category": item.category, "risk_if_wrong": item.risk_if_wrong}
    return item
