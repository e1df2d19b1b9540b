"""The semantic check: the models that judge a conflict, and the queue that they work off."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from pyroaring import BitMap

from ...connectors.chat import ChatModel
from ...connectors.local_models import Contradictor, Embedder
from ...formats.display import one_line
from ...ontology.documents import Document, Fields, headline
from ...ontology.errors import InputError, ServiceError, quote
from ...queries.graph import document_of, documents_by_id, union, with_status
from ..core.caller import Caller
from ..core.context import Context
from ..core.paging import Window
from ..writes.draft import Draft
from ..writes.transaction import Write, write
from . import lookup, reports, state
from .contradictions import Evidence
from .lookup import content
from .scoring import CLOSE, shifted

if TYPE_CHECKING:
    from .results import Judged

UNCHECKED = ("pending", "failed")
RELATED = 0.3
"""The cosine from which an embedding model's statements count as being about the same thing."""
CONTRADICTING = 0.5

_INSTRUCTION = (
    "Two decisions of one organisation follow, `a` and `b`. They conflict if nobody can follow "
    "both. Set severity_shift to 1 if the conflict is graver than `severity` says, to -1 if it is "
    "milder or there is none, and else to 0. Give the rationale in one or two sentences."
)
_SCHEMA = {
    "type": "object",
    "properties": {
        "conflicts": {"type": "boolean"},
        "severity_shift": {"type": "integer", "minimum": -1, "maximum": 1},
        "rationale": {"type": "string"},
    },
    "required": ["conflicts", "severity_shift", "rationale"],
    "additionalProperties": False,
}
_SHOWN = ("title", "question", "statement", "rationale", "chosen", "kind", "domain", "layer")
# Two decisions must fit the 4,000 tokens that a local server gives by default.
_LONGEST_TEXT = 1_200
_SHORT_STATEMENT = 300


class Judge(Protocol):
    def weigh(self, a: Fields, b: Fields, severity: str) -> list[Evidence]:
        """The `semantic` evidence, then any other. Raises a ServiceError if there is none."""
        ...


class EndpointJudge:
    def __init__(self, chat: ChatModel) -> None:
        self._chat = chat

    def weigh(self, a: Fields, b: Fields, severity: str) -> list[Evidence]:
        data = {"a": _shown(a), "b": _shown(b), "severity": severity}
        match answer := self._chat.ask(_INSTRUCTION, data, _SCHEMA):
            case {
                "conflicts": bool(conflicts),
                "severity_shift": int(-1 | 0 | 1 as shift),
                "rationale": str(rationale),
            } if rationale.strip() and not isinstance(shift, bool):
                return [_verdict(self._chat.model, conflicts, shift, rationale)]
        message = f"The model {self._chat.model} gave no valid verdict: {quote(answer)}."
        raise ServiceError("model-failed", message, "Try again, or use another model.")


class LocalJudge:
    """Embeddings tell whether two statements share a subject; NLI, whether they then disagree."""

    def __init__(self, embedder: Embedder, contradictor: Contradictor | None) -> None:
        self._embedder = embedder
        self._contradictor = contradictor

    def likeness(self, pairs: Sequence[tuple[Fields, Fields]]) -> list[Evidence | None]:
        statements = [(_statement_of(a), _statement_of(b)) for a, b in pairs]
        return [
            {"kind": "similar", "score": round(score, 2), "method": self._embedder.name}
            if score >= RELATED
            else None
            for score in self._embedder.similarities(statements)
        ]

    def weigh(self, a: Fields, b: Fields, severity: str) -> list[Evidence]:
        (similar,) = self.likeness([(a, b)])
        if similar is None:
            return [_verdict(self._embedder.name, False, -1, "They are about different things.")]
        if self._contradictor is None:
            rationale = "They share a subject. This model cannot tell whether they agree on it."
            return [_verdict(self._embedder.name, True, 0, rationale), similar]
        chance = self._contradictor.contradiction(_statement_of(a), _statement_of(b))
        conflicts = chance >= CONTRADICTING
        rationale = f"They share a subject, and score {chance:.2f} for contradiction."
        return [_verdict(self._contradictor.name, conflicts, int(conflicts), rationale), similar]


def local_judge(embedding_model: str | None, nli_model: str | None) -> LocalJudge | None:
    if nli_model and not embedding_model:
        message = "An NLI model needs an embedding model to pass it the related pairs."
        raise InputError("usage", message, "Add --embedding-model Xenova/all-MiniLM-L6-v2.")
    if not embedding_model:
        return None
    return LocalJudge(Embedder(embedding_model), Contradictor(nli_model) if nli_model else None)


def configured(
    llm_url: str | None = None,
    llm_model: str | None = None,
    embedding_model: str | None = None,
    nli_model: str | None = None,
) -> Judge | None:
    """The judge to use: arguments come before the environment, an endpoint before local models."""
    wants_local = (embedding_model or nli_model) and not llm_url
    if not wants_local and (chat := ChatModel.configured(llm_url, llm_model)):
        return EndpointJudge(chat)
    return local_judge(embedding_name(embedding_model), nli_model or os.getenv("DECISIS_NLI_MODEL"))


def embedding_name(given: str | None) -> str | None:
    return given or os.getenv("DECISIS_EMBEDDING_MODEL")


def _statement_of(decision: Fields) -> str:
    """A decision in a sentence or two. A long statement would drown its subject."""
    title, statement = headline(decision) or "", decision.get("statement", "")
    is_telling = statement not in ("", title) and len(statement) <= _SHORT_STATEMENT
    return f"{title}: {statement}" if is_telling else title


def _shown(decision: Fields) -> dict[str, Any]:
    texts = {name: decision[name] for name in _SHOWN if name in decision}
    texts["services"] = ", ".join(decision.get("services", ())) or "all"
    if claims := decision.get("claims"):
        texts["claims"] = ", ".join(f"{key}={value}" for key, value in claims.items())
    if texts.get("statement") == texts.get("title"):
        texts.pop("title", None)
    return {name: text[:_LONGEST_TEXT] for name, text in texts.items()}


def _verdict(model: str, conflicts: bool, shift: int, rationale: str) -> Evidence:
    return {
        "kind": "semantic",
        "model": model,
        "conflicts": conflicts,
        "severity_shift": shift,
        "rationale": one_line(rationale, 1_000),
    }


def judge_all(context: Context, judge: Judge, limit: int | None) -> Judged:
    context.writable_store()
    ids = Window(limit).page_of(awaiting_check(context, UNCHECKED))["items"]
    for done, id in enumerate(ids):
        context.progress("Judging", done, len(ids))
        judge_one(context, judge, id)
    with context.reading() as graph:
        conflicts = list(lookup.documents(graph, BitMap(graph.numbers(ids).values())))
        failed = sum(conflict.fields.get("judgement") == "failed" for conflict in conflicts)
        page = Window(None).page_of(reports.describe(graph, reports.ranked(conflicts)))
        return {**page, "failed": failed}


def awaiting_check(context: Context, states: Sequence[str]) -> list[str]:
    """The open conflicts whose check is in one of these states: by state, then oldest first."""
    with context.reading() as graph:
        unsettled = with_status(graph, "conflict", "open")
        groups = [graph.postings("judgement", each) & unsettled for each in states]
        ids = graph.ids(union(groups))
        return [ids[node] for group in groups for node in group]


def judge_one(context: Context, judge: Judge, id: str) -> str | None:
    """Asks the judge outside the writer's lock, and stores its verdict. Returns any failure."""
    with context.reading() as graph:
        conflict = document_of(graph, id)
        if conflict is None or not _is_due(conflict):
            return None
        decisions = documents_by_id(graph, lookup.sides(conflict.fields))
    said = [content(decisions[side]) for side in lookup.sides(conflict.fields) if side in decisions]
    try:
        changes = _changes_from(conflict.fields, said, judge)
    except ServiceError as error:
        changes = {"judgement": "failed", "judgement_error": one_line(error.message)}

    def store(draft: Draft) -> None:
        # Another worker may have been quicker, and a shift must apply only once.
        if draft.get(id) == conflict:
            state.amend(draft, conflict, changes)

    # One request makes many of these writes, so its key and its etag are not for any one of them.
    write(replace(context, caller=Caller(context.caller.role)), Write("judge", store))
    return changes.get("judgement_error")


def _is_due(conflict: Document) -> bool:
    return conflict.fields["status"] == "open" and conflict.fields.get("judgement") in UNCHECKED


def _changes_from(conflict: Fields, sides: list[Fields], judge: Judge) -> Fields:
    confidence, severity = conflict.get("confidence", 0), conflict.get("severity", "LOW")
    # Only a conflict that was written by hand can ask for a check that the rules forbid.
    if confidence < CLOSE or len(sides) < 2:
        return {"judgement": None, "judgement_error": None}
    found = judge.weigh(sides[0], sides[1], severity)
    if not reports.contradiction_kinds(conflict):
        severity = shifted(severity, confidence, found[0]["severity_shift"])
    evidence = sorted(_joined(reports.evidence_of(conflict), found), key=reports.strength)
    done = {"judgement": "done", "judgement_error": None}
    return done | {"severity": severity, "evidence": evidence}


def _joined(old: list[Evidence], new: list[Evidence]) -> Iterator[Evidence]:
    replaced = {item["kind"] for item in new}
    yield from (item for item in old if item["kind"] not in replaced)
    yield from new
