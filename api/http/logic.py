"""Routes that run and prove rules. A request can neither allow code nor name a model."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field, ValidationError

from ...engine import InputError
from ...engine.logic.results import Batch, Evaluation, Proof
from ...formats.decoding import decode
from ...formats.yaml_json import load_json
from .openapi import reference
from .parameters import AsOf, Body, reply

router = APIRouter(tags=["logic"])


class Inputs(Body):
    inputs: dict[str, Any] = Field(default={}, description="One value for each input.")
    batch: list[dict[str, Any]] | None = Field(default=None, description="Instead, many inputs.")


def _inputs(request: Request) -> Inputs:
    """Read by decisis's own parser, which keeps every digit of a number."""
    body = load_json(decode(request.state.body, "<body>"), "<body>")
    try:
        parsed = Inputs.model_validate(body)
    except ValidationError:
        parsed = None
    if parsed is None or (parsed.inputs and parsed.batch is not None):
        message = "The body must be an object with either `inputs` or `batch`, and nothing else."
        raise InputError("usage", message, 'Send {"inputs": {"amount": 120}}.')
    return parsed


@router.post(
    "/eval/{id:path}",
    response_model=Evaluation | Batch,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": reference("Inputs")}},
        }
    },
)
def evaluate(
    base: AsOf, id: str, request: Request, body: Annotated[Inputs, Depends(_inputs)]
) -> Response:
    """Answers a rule, and says which rows fired."""
    allowed = request.app.state.allow_code
    if body.batch is not None:
        return reply(base.evaluate_batch(id, body.batch, allow_code=allowed))
    return reply(base.evaluate(id, body.inputs, allow_code=allowed))


@router.get("/prove/{id:path}", response_model=Proof)
def prove(
    base: AsOf,
    id: str,
    other: Annotated[str | None, Query(description="A rule to compare it with.")] = None,
    against: Annotated[str | None, Query(description="A transaction or a timestamp.")] = None,
) -> Response:
    """A rule's gaps, overlaps and dead rows, or its disagreements, each with a witness."""
    return reply(base.prove(id, other, against=against))
