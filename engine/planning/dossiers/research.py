"""The schema of the research from which a whole dossier is written."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ....ontology.errors import InputError, combine, error_at
from ....ontology.values import read_label
from ..native import NATIVE_KEYS, native_fields
from .model import TODO

Text = Annotated[str, BeforeValidator(read_label), Field(min_length=1)]
Verbatim = Annotated[str, Field(min_length=1)]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]{0,100}$")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Asked(Part):
    origin: Text
    text: Text


class Considered(Part):
    name: Text
    description: Text = TODO
    pros: Text = TODO
    cons: Text = TODO
    tradeoff: Text = TODO


class Web(Part):
    query: Text
    summary: Text
    url: Text


class Codebase(Part):
    search: Text
    location: Text
    excerpt: Verbatim
    implication: Text


class Runtime(Part):
    toolchain: Text
    command: Verbatim
    output: Verbatim
    implication: Text
    files: dict[FileName, str] = Field(min_length=1)


class Prior(Part):
    id: Text
    relevance: Text
    quote: Text


class GatheredEvidence(Part):
    web: list[Web] = []
    codebase: list[Codebase] = []
    runtime: list[Runtime] = []
    prior_decisions: list[Prior] = []


class Implication(Part):
    artifact: Text
    section: Text
    change: Text


class Research(Part):
    questions: list[Asked] = []
    title: Text | None = None
    kind: Literal["adr", "resolution"] = "resolution"
    status: Literal["accepted", "proposed"] = "accepted"
    context: Text = TODO
    options: list[Considered] = Field(default=[], max_length=26)
    evidence: GatheredEvidence = GatheredEvidence()
    decision: Text | None = None
    rationale: Text = TODO
    recommendation: Text | None = None
    depends_on: Text | None = None
    implications: list[Implication] | None = None
    """Empty if nothing has to change; None if that is not said."""
    reversal_cost: Literal["low", "medium", "high"] | None = None
    reversal_reasoning: Text = TODO
    open_questions: list[Text] = []


def read_research(data: Any, path: str) -> tuple[Research, dict[str, Any]]:
    """The research, and the native fields among its keys."""
    if not isinstance(data, Mapping):
        raise error_at(path, 1, "bad-research", "must hold an object.", "Correct it.")
    native, faults = native_fields(data, getattr(data, "lines", {}))
    if faults:
        raise error_at(path, faults[0].line, "bad-research", faults[0].message, faults[0].hint)
    try:
        own = {key: value for key, value in data.items() if key not in NATIVE_KEYS}
        return Research.model_validate(own), native
    except ValidationError as failure:
        raise combine([_error(data, path, error) for error in failure.errors()]) from None


def _error(data: Any, path: str, error: Any) -> InputError:
    line = None
    for key in error["loc"]:
        line = getattr(data, "lines", {}).get(key) or getattr(data, "line", line)
        is_there = key in data if isinstance(data, Mapping) else isinstance(data, list)
        data = data[key] if is_there else None
    message = f"`{'.'.join(map(str, error['loc']))}`: {error['msg']}."
    return error_at(path, line, "bad-research", message, "`decisis dossier new -h` lists the keys.")
