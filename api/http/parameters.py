"""What routes share: the knowledge base, paging, and the way they answer."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, ConfigDict

from ...engine import KnowledgeBase
from ...formats.plain import to_json


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def reply(result: Any, status: int = 200) -> Response:
    """Results are JSON already, so a route's response model only describes them."""
    return Response(to_json(result), status, media_type="application/json")


async def _present(request: Request) -> KnowledgeBase:
    return request.app.state.base


async def _as_of(
    request: Request,
    as_of: Annotated[str | None, Query(description="A transaction number or a timestamp.")] = None,
) -> KnowledgeBase:
    base = await _present(request)
    return base if as_of is None else base.as_of(as_of)


async def _page(
    limit: Annotated[int, Query(ge=0)] = 50,
    cursor: Annotated[str | None, Query(description="The next_cursor of the page before.")] = None,
    everything: Annotated[bool, Query(alias="all", description="Ignore the limit.")] = False,
) -> dict[str, Any]:
    return {"limit": None if everything else limit, "cursor": cursor}


async def _writing(
    dry_run: Annotated[bool, Query(description="Give the result, and write nothing.")] = False,
    message: Annotated[str | None, Query(description="Why, for the history.")] = None,
) -> dict[str, Any]:
    return {"dry_run": dry_run, "message": message}


Present = Annotated[KnowledgeBase, Depends(_present)]
AsOf = Annotated[KnowledgeBase, Depends(_as_of)]
Paging = Annotated[dict[str, Any], Depends(_page)]
Writing = Annotated[dict[str, Any], Depends(_writing)]
