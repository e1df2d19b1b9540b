"""Routes for conflicts: the gate, the replies to it, and its events."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from ...engine import KnowledgeBase, private_api
from ...engine.conflicts import results
from ...engine.core.results import Page
from ...formats.display import to_json
from ..enums import Kind, Layer
from .budget import begin_waiting
from .parameters import AsOf, Body, Paging, Present, Writing, reply

router = APIRouter(tags=["conflicts"])
Count = Annotated[int, Query(ge=0)]
_Only = Annotated[str | None, Query(description="Only the pairs that this decision is in.")]

_STREAM = "text/event-stream"
_EVENTS_PER_READ = 500
_LONGEST_WAIT = 300
# Proxies close a stream that stays silent.
_HEARTBEAT_SECONDS = 15


class _Summary(Body):
    summary: str
    services: list[str] | str = Field(default=[], description="If empty, the whole platform.")
    claims: dict[str, str] = Field(default={}, description="Keys, and the values it fixes.")
    supersedes: str | None = None


class Entry(_Summary):
    type: Kind | None = None
    domain: str | None = None
    layer: Layer | None = None


class ReasonedEntry(_Summary):
    type: Kind
    domain: str
    layer: Layer
    rationale: str


class Reply(Body):
    text: str = Field(description="proceed ID [note], hold ID or dismiss ID.")
    all_of: str | None = Field(
        default=None,
        description="A decision. The text, with no ID, answers its scope-only conflicts.",
    )
    by: str | None = Field(default=None, description="Who replies, unless a token says.")


class Settlement(Body):
    action: results.Action
    note: str | None = None
    by: str | None = Field(default=None, description="Who settles it, unless a token says.")


@router.post(
    "/record",
    status_code=201,
    response_model=results.Recorded,
    responses={200: {"model": results.Recorded, "description": "A dry run, or a repeat."}},
)
async def record(
    request: Request,
    base: Present,
    options: Writing,
    body: ReasonedEntry,
    wait: Annotated[
        int, Query(ge=0, le=_LONGEST_WAIT, description="While it is held, wait so many seconds.")
    ] = 0,
) -> Response:
    """Records a decision. `held` says whether a blocking conflict keeps it proposed."""
    result = await run_in_threadpool(base.record, **body.model_dump(), **options)
    if wait and result["held"] and not options["dry_run"]:
        await begin_waiting(request)
        await _wait_for_release(request, base, result["id"], wait)
        result = await request.app.state.lanes.run("waits", private_api.held_result, base, result)
    return reply(result, 201 if result["tx"] else 200)


async def _wait_for_release(request: Request, base: KnowledgeBase, id: str, seconds: int) -> None:
    """Waits on the event loop, and looks at the decision only after a transaction."""
    lanes, seen = request.app.state.lanes, None
    async with aclosing(request.app.state.feed.states(_HEARTBEAT_SECONDS, seconds)) as states:
        async for state in states:
            if state and state.tx != seen:
                seen = state.tx
                if not await lanes.run("waits", private_api.is_held, base, id):
                    return


@router.post("/check-conflicts", response_model=results.Forecast)
def check_conflicts(base: AsOf, page: Paging, body: Entry) -> Response:
    """The conflicts that a decision would meet. It writes nothing."""
    return reply(base.check_conflicts(**body.model_dump(), **page))


@router.get("/decisions", response_model=Page[results.ListedDecision])
def decisions(
    base: AsOf,
    page: Paging,
    domain: str | None = None,
    layer: str | None = None,
    type: str | None = None,
    service: str | None = None,
    status: str | None = None,
    limit: Count = 20,
) -> Response:
    """Decisions, newest first, each with its `conflicts` counted and whether it is `held`."""
    page = page | {"limit": None if page["limit"] is None else limit}
    filters = {"domain": domain, "layer": layer, "type": type, "service": service, "status": status}
    return reply(base.decisions(**filters, **page))


@router.get("/conflicts", response_model=Page[results.Conflict])
def conflicts(
    base: AsOf,
    page: Paging,
    status: str | None = None,
    severity: str | None = None,
    decision: str | None = None,
) -> Response:
    """The stored conflicts: open ones first, and among them the best evidenced."""
    return reply(base.conflicts(status=status, severity=severity, decision=decision, **page))


@router.get("/conflicts/scan", response_model=results.Scanned)
def scan_conflicts(
    request: Request, base: AsOf, page: Paging, decision: _Only = None, similar: Count = 10
) -> Response:
    """Every proved contradiction, and the most similar pairs."""
    model = _models(request).get("embedding_model")
    return reply(
        base.scan_conflicts(decision=decision, similar=similar, embedding_model=model, **page)
    )


@router.post("/conflicts/scan", response_model=results.Scanned)
def save_conflicts(
    request: Request, base: Present, page: Paging, decision: _Only = None, similar: Count = 10
) -> Response:
    """Scans, and stores what is found."""
    model = _models(request).get("embedding_model")
    return reply(
        base.scan_conflicts(
            decision=decision, similar=similar, save=True, embedding_model=model, **page
        )
    )


@router.post(
    "/conflicts/reply", name="reply", response_model=results.Answered | results.AnsweredAll
)
def reply_to_conflict(request: Request, base: Present, options: Writing, body: Reply) -> Response:
    """Settles a conflict as a chat message would. One that is already closed gives a 409."""
    by = request.state.visitor.name or body.by
    return reply(base.reply(body.text, by, all_of=body.all_of, **options))


@router.post("/conflicts/settle/{id:path}", response_model=results.Answered)
def settle_conflict(
    request: Request, base: Present, options: Writing, id: str, body: Settlement
) -> Response:
    """Settles a conflict. One that is already closed gives a 409."""
    by = request.state.visitor.name or body.by
    return reply(base.settle_conflict(id, body.action, body.note, by=by, **options))


@router.post("/conflicts/judge", response_model=results.Judged)
def judge_conflicts(
    request: Request, base: Present, limit: Annotated[int | None, Query(ge=0)] = None
) -> Response:
    """Runs the semantic checks that are pending or have failed, with the server's own judge."""
    return reply(base.judge_conflicts(limit=limit, **_models(request)))


@router.get("/conflicts/{id:path}", response_model=results.Stakes)
def show_conflict(
    base: AsOf,
    id: str,
    other: Annotated[str | None, Query(description="With this, both name decisions.")] = None,
) -> Response:
    """What is at stake in a conflict, or between two decisions."""
    return reply(base.show_conflict(id, other))


@router.get(
    "/events", response_model=Page[results.Event], responses={200: {"content": {_STREAM: {}}}}
)
def events(
    request: Request,
    base: AsOf,
    page: Paging,
    after: Count = 0,
    follow: Annotated[bool, Query(description=f"The same as `Accept: {_STREAM}`.")] = False,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
) -> Response:
    """Each change of a conflict's status: as a page, or as server-sent events."""
    if not (follow or _STREAM in request.headers.get("accept", "")):
        return reply(base.events(after, **page))
    # A fault can still be a problem document now; once the stream has begun it cannot.
    base.events(limit=0)
    stream = _stream(request, base, after if last_event_id is None else last_event_id)
    return StreamingResponse(stream, media_type=_STREAM, headers={"Cache-Control": "no-cache"})


async def _stream(request: Request, base: KnowledgeBase, after: int) -> AsyncIterator[str]:
    is_present = "as_of" not in request.query_params
    async with aclosing(request.app.state.feed.states(_HEARTBEAT_SECONDS)) as states:
        async for state in states:
            if state is None or not request.state.is_admitted(state.credentials):
                return
            while after < state.last_seq:
                events = state.events_after(after) if is_present else []
                if not events:
                    limit = min(state.last_seq - after, _EVENTS_PER_READ)
                    read = partial(base.events, after, limit=limit)
                    events = (await request.app.state.lanes.run("streams", read))["items"]
                if not events:
                    break
                after = events[-1]["seq"]
                yield "".join(f"id: {e['seq']}\ndata: {to_json(e)}\n\n" for e in events)
            yield ": waiting\n\n"


def _models(request: Request) -> dict[str, str]:
    """Only whoever starts the server chooses a model; a request never does."""
    return getattr(request.app.state, "models", {})
