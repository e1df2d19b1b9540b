"""decision-bundle.json, read and classified. The JSON is kept, so that edits lose nothing."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....formats.display import to_json
from ....formats.yaml_json import Located, load_json
from ....ontology.errors import InputError, combine, error_at, quote, with_full_stop
from ....ontology.values import BOOLEAN, LABEL, LABELS, Kind, one_of

CATEGORIES = ("must_confirm", "assumable", "deferrable")
RISKS = ("low", "medium", "high", "critical")
STATUSES = ("pending", "resolved", "deferred", "assumed")
FACTS = ("irreversible", "regulated", "safe_default", "waits_on")

_RECOMMENDED = re.compile(r"(?<!\s)\s*\(recommended\)\s*$", re.I)


def _option(value: Any) -> Any:
    """Some tools give an option as an object."""
    if isinstance(value, Mapping):
        return next((value[key] for key in ("label", "name", "description") if key in value), value)
    return value


def _options(value: Any) -> list[str]:
    return LABELS.read([_option(each) for each in value] if isinstance(value, list) else value)


KINDS: dict[str, Kind] = {
    **dict.fromkeys(("id", "question", "context", "proposed_default", "why_now"), LABEL),
    **dict.fromkeys(("deadline", "resolution", "resolved_by", "resolved_at", "waits_on"), LABEL),
    **dict.fromkeys(("ticket", "recorded_in"), LABEL),
    **dict.fromkeys(("irreversible", "regulated", "safe_default"), BOOLEAN),
    "category": one_of(*CATEGORIES),
    "risk_if_wrong": one_of(*RISKS),
    "status": one_of(*STATUSES, aliases={"confirmed": "resolved"}),
    "options": LABELS._replace(read=_options),
}


@dataclass(frozen=True)
class Item:
    data: dict[str, Any]
    """As it stands in the file."""
    id: str
    question: str
    line: int
    category: str | None = None
    status: str = "pending"
    risk_if_wrong: str | None = None
    context: str = ""
    proposed_default: str = ""
    why_now: str = ""
    deadline: str = ""
    options: Sequence[str] = ()
    resolution: str = ""
    resolved_by: str = ""
    resolved_at: str = ""
    irreversible: bool = False
    regulated: bool = False
    safe_default: bool | None = None
    waits_on: str = ""
    """The later stage that will tell."""
    ticket: str = ""
    """The file of the map ticket that it came from."""
    recorded_in: str = ""
    """The dossier that carries its answer on."""

    @property
    def kind(self) -> str:
        return self.category or classify(self)[0]

    @property
    def needs_person(self) -> bool:
        return self.kind == "must_confirm" and self.status in ("pending", "assumed")

    @property
    def is_confirmed(self) -> bool:
        """Whether its answer is a person's, and not a default."""
        is_stated = self.kind != "assumable" or bool(self.resolved_by)
        return self.status == "resolved" and bool(self.resolution) and is_stated

    @property
    def is_risky_assumption(self) -> bool:
        """Whether a default stands for an answer that would be costly to get wrong."""
        is_risky = self.risk_if_wrong in ("high", "critical")
        return is_risky and self.kind == "assumable" and not self.is_confirmed

    @property
    def choices(self) -> list[str]:
        return [_RECOMMENDED.sub("", option) for option in self.options]

    def option_meant(self, answer: str) -> str | None:
        """The option that an answer spells out."""
        said = _RECOMMENDED.sub("", answer).strip().casefold()
        return next((choice for choice in self.choices if choice.casefold() == said), None)


@dataclass(frozen=True)
class BundleFile:
    data: dict[str, Any]
    epic: str
    stage: str
    items: list[Item]


def classify(item: Item) -> tuple[str, str]:
    """The category that the stated facts lead to, and why. Doubt leads to `must_confirm`."""
    if item.irreversible:
        return "must_confirm", "A wrong answer cannot be undone."
    if item.regulated:
        return "must_confirm", "A regulation needs a person's acknowledgment."
    if item.waits_on:
        return "deferrable", f"It waits on {item.waits_on}."
    if item.risk_if_wrong in ("high", "critical"):
        return "must_confirm", f"The risk if it is wrong is {item.risk_if_wrong}."
    if not item.proposed_default or item.safe_default is False:
        return "must_confirm", "It has no safe default."
    if item.safe_default:
        return "assumable", "It has a safe default."
    if item.risk_if_wrong == "low":
        return "assumable", "It has a default, and the risk if that is wrong is low."
    return "must_confirm", "Nothing says that its default is safe."


def read_bundle(text: str, path: str, folder_name: str) -> BundleFile:
    data = read_object(text, path)
    entries = data.get("decisions")
    if not isinstance(entries, list):
        line = data.lines.get("decisions", data.line)
        raise bad(path, line, "`decisions` must be a list.", 'Write "decisions": [].')
    items: dict[str, Item] = {}
    errors = []
    for entry in entries:
        try:
            item = read_item(entry, path, data.lines["decisions"])
            if first := items.get(item.id.casefold()):
                message = f"the id {quote(item.id)} is already used at line {first.line}."
                raise bad(path, item.line, message, "Give each item its own.")
            items[item.id.casefold()] = item
        except InputError as error:
            errors.append(error)
    if errors:
        raise combine(errors)
    epic, stage = data.get("epic") or data.get("epic_id") or folder_name, data.get("stage")
    return BundleFile(data, str(epic), str(stage or "CLARIFY"), list(items.values()))


def read_item(entry: Any, path: str, line: int | None = None) -> Item:
    if not isinstance(entry, dict):
        raise bad(path, line, f"an item must be an object, not {quote(entry)}.", "Correct it.")
    line, lines = getattr(entry, "line", line), getattr(entry, "lines", {})
    fields = {}
    for key, kind in KINDS.items():
        try:
            if entry.get(key) not in (None, ""):
                fields[key] = kind.read(entry[key])
        except ValueError as error:
            message = with_full_stop(f"`{key}`: {error}")
            raise bad(path, lines.get(key, line), message, "Correct it.") from None
    for key in ("question", "id"):
        if not fields.get(key):
            raise bad(path, line, f"the item has no `{key}`.", "Give it one.")
    return Item(entry, line=line or 1, **fields)


def read_object(text: str, path: str) -> Located:
    data = load_json(text, path)
    if not isinstance(data, Located):
        raise bad(path, 1, "must hold a JSON object.", "Correct it.")
    return data


def dump(data: Any, like: str | None = None) -> str:
    """JSON that is indented and escaped as the text `like` is."""
    indent = re.match(r"\s*\{[ \t]*\n([ \t]+)", like or "")
    text = to_json(data, indent=2)
    if like and like.isascii() and "\\u" in like:
        text = json.dumps(data, indent=2)
    if indent:
        text = re.sub(r"(?m)^(?:  )+", lambda found: indent[1] * (len(found[0]) // 2), text)
    return text + "\n" if like is None or like.endswith("\n") else text


def next_id(prefix: str, used: Sequence[Any]) -> str:
    numbers = (re.fullmatch(rf"{prefix}-(\d{{1,9}})", str(id), re.I) for id in used)
    return f"{prefix}-{max((int(n[1]) for n in numbers if n), default=0) + 1:03}"


def bad(path: str, line: int | None, message: str, hint: str) -> InputError:
    return error_at(path, line, "bad-bundle", message, hint)
