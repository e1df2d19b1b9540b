"""Evidence from what two decisions choose and turn down. It can hold one, but is no proof.

`rival`: they choose different technologies for one role. `reverses`: one chooses what the other
turned down.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ...formats.display import one_line
from ...ontology import facts
from ...ontology.documents import Fields, headline
from ...ontology.keywords import name_of, namespace_of
from ...ontology.text import split_words, stem, stems
from ...queries.fulltext import with_word
from ...queries.graph import Graph, Nodes, marked, union
from ..core.settings import Settings
from ..finders.technologies import CHOSEN, REJECTED, Technologies
from .contradictions import Evidence

_LONGEST_QUOTE = 200
_ALTERNATIVE = re.compile(r"(?:\b(?:instead of|rather than)|, (?:and )?not)\s+([^,.;:()]+)", re.I)
_NEGATION = re.compile(r"\b(?:not|no|never|without|avoid|stop|drop|remove)\b|n[’']t\b", re.I)
_OPTION_LABEL = re.compile(r"(?:option|alternative) +\w{1,2}\b[ :.)-]*", re.IGNORECASE)
_BEFORE_AN_ANSWER = {"in", "on", "with", "as", "by", "to", "at", "via", "through", "after", "every"}
_AS_SOMETHING = r"\s+as\s+(?:(?:an?|the|our)\s+)?((?:[\w-]+ ?){1,3})"


class Stance(NamedTuple):
    """What a decision chooses and turns down, each with the words in which it does."""

    chosen: dict[str, str]
    """By the key of a technology."""
    rejected: dict[str, str]
    roles: dict[str, str]
    """What each chosen technology is for, where that is known."""
    choice: str
    """What it chooses, as it words it."""
    alternatives: dict[str, str]
    """The options that it turned down, as it words them."""


class Rivalry:
    """Compares one decision with others."""

    def __init__(self, settings: Settings, decision: Fields) -> None:
        self._technologies = Technologies(settings)
        self._ours = self._stance(decision)

    def suspects(self, graph: Graph) -> Nodes:
        """The entities that name one of its technologies, or an alternative to one."""
        table, ours = self._technologies, self._ours
        keys = {*ours.chosen, *ours.rejected}
        keys.update(key for role in ours.roles.values() for key in table.with_role(role))
        aspects = (f"{namespace}/{key}" for key in keys for namespace in (CHOSEN, REJECTED))
        # Only records are given aspects for their wording.
        spelled = (split_words(text) for key in keys for text in table.spellings_of(key))
        worded = union(with_word(graph, max(words, key=len)) for words in spelled if words)
        tagged = union(graph.postings(facts.ASPECT, aspect) for aspect in aspects)
        return tagged | (worded - marked(graph, facts.RECORD))

    def evidence(self, other: Fields, are_similar: bool) -> list[Evidence]:
        """At most one `reverses` and one `rival`. `a` quotes this decision, and `b` the other."""
        ours, theirs = self._ours, self._stance(other)
        forward, backward = (
            [*_reversals(x, y, are_similar)] for x, y in ((ours, theirs), (theirs, ours))
        )
        reversals = [
            *({"option": what, "chosen_by": "a", "a": a, "b": b} for what, a, b in forward),
            *({"option": what, "chosen_by": "b", "a": a, "b": b} for what, b, a in backward),
        ]
        found: list[Evidence] = [{"kind": "reverses", **each} for each in reversals[:1]]
        return found + [*_rivals(ours, theirs)][:1]

    def _stance(self, decision: Fields) -> Stance:
        title = headline(decision) or ""
        options = dict(zip(decision.get("outcomes", ()), decision.get("options", ()), strict=False))
        picked = options.get(decision.get("chosen", ""))
        verdicts = dict(self._verdicts(decision))
        chosen = {key: said for key, (is_rejected, said) in verdicts.items() if not is_rejected}
        rejected = {key: said for key, (is_rejected, said) in verdicts.items() if is_rejected}
        roles = {key: role for key, said in chosen.items() if (role := self._role(key, said))}
        alternatives = {match[1]: title for match in _ALTERNATIVE.finditer(title)}
        if picked:
            alternatives |= {option: option for option in options.values() if option != picked}
        # A question chooses nothing by its wording.
        choice = picked or ("" if title.endswith("?") else title)
        return Stance(chosen, rejected, roles, choice, alternatives)

    def _verdicts(self, decision: Fields) -> Iterator[tuple[str, tuple[bool, str]]]:
        """Each technology, whether it is turned down, and a quotation. A later one overrules."""
        texts = [decision.get(name, "") for name in ("statement", "title")]
        if "body" not in decision:
            for text in (text for text in texts if not text.endswith("?")):
                for key, is_rejected, _ in reversed(self._technologies.in_text(text)):
                    yield key, (is_rejected, text)
        quotes = {each["target"]: each["quote"] for each in decision.get("found", ())}
        for aspect in decision.get("aspects", ()):
            if (namespace := namespace_of(aspect)) in (CHOSEN, REJECTED):
                said = quotes.get(aspect, "").lstrip("#*-= ") or headline(decision) or aspect
                yield name_of(aspect), (namespace == REJECTED, said)

    def _role(self, key: str, said: str) -> str | None:
        """The table's role, unless the words give another, as in "PostgreSQL as a job queue"."""
        table = self._technologies
        for spelling in table.spellings_of(key) if " as " in said else ():
            match = re.search(re.escape(spelling) + _AS_SOMETHING, said, re.IGNORECASE)
            words = split_words(match[1]) if match else []
            usual = table.role_of(key) or ""
            if named := [word for word in words if word not in usual and table.with_role(word)]:
                return named[-1]
        return table.role_of(key)


def is_restatement(a: Fields, b: Fields) -> bool:
    """Whether two titles say the same, or start alike and end differently.

    "Keep orders in files" restates "Keep orders in PostgreSQL". "Keep invoices in PostgreSQL" and
    "Keep orders for a year" do not.
    """
    ours, theirs = (split_words(headline(fields) or "") for fields in (a, b))
    terms = [set(stems(" ".join(words))) for words in (ours, theirs)]
    if terms[0] and terms[0] == terms[1]:
        return True
    opening = [
        x for x, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    ]
    subject = set(stems(" ".join(opening)))
    if len(subject) < 2 or terms[0] <= terms[1] or terms[1] <= terms[0]:
        return False
    # What follows "for" is another use, unless both end in one unit, such as years.
    if opening[-1] == "for":
        return stem(ours[-1]) == stem(theirs[-1])
    return opening[-1] in _BEFORE_AN_ANSWER


def _rivals(ours: Stance, theirs: Stance) -> Iterator[Evidence]:
    for role in sorted({*ours.roles.values()} & {*theirs.roles.values()}):
        a, b = ([key for key, its in side.roles.items() if its == role] for side in (ours, theirs))
        # With a technology in common, one decision only allows more than the other.
        if set(a).isdisjoint(b):
            yield {
                "kind": "rival",
                "role": role,
                "technologies": {"a": a[0], "b": b[0]},
                "a": _quoted(ours.chosen[a[0]]),
                "b": _quoted(theirs.chosen[b[0]]),
            }


def _reversals(chooser: Stance, other: Stance, are_similar: bool) -> Iterator[tuple[str, str, str]]:
    """What one chooses and the other turned down, with the words of each."""
    for key in sorted(chooser.chosen.keys() & other.rejected.keys()):
        yield key, _quoted(chooser.chosen[key]), _quoted(other.rejected[key])
    if not other.alternatives:
        return
    choice = _ALTERNATIVE.sub("", chooser.choice)
    chosen, agreed = set(stems(choice)), set(stems(_ALTERNATIVE.sub("", other.choice)))
    for option, said in other.alternatives.items():
        terms = set(stems(_OPTION_LABEL.sub("", option)))
        # One word, such as "none" or "files", means the same only within one subject.
        is_telling = len(terms) > 1 or are_similar
        is_same_sense = bool(_NEGATION.search(option)) == bool(_NEGATION.search(choice))
        if terms - agreed and terms <= chosen and is_telling and is_same_sense:
            yield _quoted(option), _quoted(chooser.choice), _quoted(said)


def _quoted(text: str) -> str:
    return one_line(text, _LONGEST_QUOTE)
