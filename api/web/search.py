"""The pages for finding things: the overview, search, and the query box."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from ...engine import InputError
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..http.parameters import Present, reply
from . import summaries
from .picture import MOST_READ, neighbours_of, picture_of
from .rendering import page

router = APIRouter()

EXAMPLES = (
    "decisions where in force | sort date desc",
    "decisions where in force and mandated_by (authorities where kind = regulation)",
    "risks where not mitigated_by (decisions where in force)",
    "decisions where has superseded_by or has supersedes or has amends",
    "decisions | count by status",
)
_WORDS = (
    *(entity_type.plural for entity_type in TYPES.values()),
    *("entities", "where", "and", "or", "not", "has", "matches", "in force", "in force on"),
    *("sort", "desc", "limit", "select", "count", "count by", "id", "type", *LINKS, *FIELDS),
)
_MOST_COMPLETIONS = 12


@router.get("/")
def overview(request: Request, base: Present, on: str = "") -> Response:
    recent = "decisions where in force on $on" if on else "decisions where has date"
    return page(
        request,
        "overview.html",
        on=on,
        totals=summaries.totals(base),
        review=summaries.review(base, most=2),
        domains=summaries.domains(base, on),
        recent=base.query(f"{recent} | sort date desc | limit 6", {"on": on})["items"],
        conflicts=base.query("conflicts where status/open | count")["total"],
        questions=base.query("questions where status/open | count")["total"],
    )


@router.get("/search")
def search(
    request: Request,
    base: Present,
    q: str = "",
    aspect: Annotated[list[str] | None, Query()] = None,
    on: str = "",
    cursor: str | None = None,
) -> Response:
    chosen = list(dict.fromkeys(aspect or ()))
    result = base.search(q, chosen, on=on or None, cursor=cursor)
    return page(request, "search.html", q=q, chosen=chosen, on=on, result=result)


@router.get("/query")
def query(
    request: Request, base: Present, q: str = "", cursor: str | None = None, around: bool = False
) -> Response:
    values: dict[str, Any] = {"q": q, "examples": EXAMPLES, "around": around}
    if not q.strip():
        return page(request, "query.html", **values)
    try:
        result = base.query(q, cursor=cursor, explain=True)
    except InputError as error:
        return page(request, "query.html", 400, error=error, **values)
    if result["kind"] == "entities":
        found = (
            base.query(q, limit=MOST_READ)["items"] if result["next_cursor"] else result["items"]
        )
        ids = [entity["id"] for entity in found]
        marks = dict.fromkeys(ids, "focus") if around else {}
        if around:
            ids += neighbours_of(found)
        values["picture"] = picture_of(base, ids, marks)
    return page(request, "query.html", result=result, **values)


@router.get("/complete")
def complete(base: Present, typed: Annotated[str, Query(min_length=1, max_length=200)]) -> Response:
    """What the word being typed in the query box could become."""
    typed = typed.lower()
    aspects = [facet["aspect"] for facet in base.search(limit=0)["facets"]]
    bounds = {"typed": typed, "end": typed + "\U0010ffff"}
    ids = base.query("entities where id >= $typed and id < $end | select id", bounds)["items"]
    words = dict.fromkeys([*_WORDS, *aspects, *(row["id"] for row in ids)])
    return reply([word for word in words if word.startswith(typed)][:_MOST_COMPLETIONS])
