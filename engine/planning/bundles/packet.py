"""The one packet of questions for a person, and reading their reply."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ....ontology.errors import InputError, did_you_mean, quote
from .model import RISKS, Item

_ASKED = ("id", "question", "options", "default_action")
_LETTER = re.compile(r"(?:option +)?([a-z])[.)]?", re.I)


def riskiest_first(items: Sequence[Item]) -> list[Item]:
    """An unstated risk ranks with `high`, since nothing says that it is less."""
    return sorted(items, key=lambda item: -RISKS.index(item.risk_if_wrong or "high"))


def question_of(item: Item) -> dict[str, Any]:
    default = item.option_meant(item.proposed_default)
    options = list(item.options)
    if default and options == item.choices:
        options[options.index(default)] += " (recommended)"
    return {
        "id": item.id,
        "question": item.question,
        "why_now": item.why_now,
        "options": options,
        "default_action": item.proposed_default,
        "deadline": item.deadline,
    }


def missing_from(question: Mapping[str, Any]) -> list[str]:
    """The parts that a person needs in a packet's question, and that this one lacks."""
    return [key for key in ("why_now", "default_action") if not question.get(key)]


def was_asked(item: Item, earlier: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a packet held this question. What only its packet says of it is no change."""
    now = question_of(item)
    return any(
        all(_bare(asked.get(key)) == _bare(now[key]) for key in _ASKED if now[key])
        for asked in earlier
    )


def split_reply(reply: str, ids: Sequence[str]) -> dict[str, str]:
    """The answers in `DEC-001=A, DEC-002=free text`. Empty if the reply names no item."""
    names = "|".join([r"DEC-\d+", *map(re.escape, ids)])
    before, *parts = re.split(rf"(?:^|[,;\s])({names})\s*[=:]", reply, flags=re.I)
    if parts and before.strip():
        message = f"{quote(before.strip())} is the answer to no item."
        raise InputError("bad-answer", message, "Start each answer with an id and `=`.")
    answers: dict[str, str] = {}
    for name, said in zip(parts[::2], parts[1::2], strict=True):
        if (id := known_id(name, ids)) in answers:
            raise InputError("bad-answer", f"{id} is answered twice.", "Keep one answer.")
        answers[id] = said.strip().rstrip(",;").strip()
    return answers


def known_id(name: str, ids: Sequence[str]) -> str:
    for id in ids:
        if id.casefold() == name.strip().casefold():
            return id
    hint = did_you_mean(name, ids, "`decisis bundle status` lists them.")
    raise InputError("unknown-item", f"The bundle has no item {quote(name)}.", hint)


def meaning(item: Item, said: str) -> str:
    """An option's text for its letter or name, the default for `default`, else the words."""
    if option := item.option_meant(said):
        return option
    if said.casefold() == "default":
        if not item.proposed_default:
            raise InputError(
                "bad-answer", f"{item.id} has no default.", "Give the answer in words."
            )
        return item.proposed_default
    if letter := _LETTER.fullmatch(said):
        position = ord(letter[1].upper()) - ord("A")
        if position >= len(item.options):
            message = f"{item.id} has no option {letter[1].upper()}."
            raise InputError("bad-answer", message, "Pick one of its options, or answer in words.")
        return item.choices[position]
    return said


def _bare(value: Any) -> str:
    return str(value).replace(" (recommended)", "")
