"""Routes for finding things: the decision log, search, and the query box."""

from itertools import groupby
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from ...engine import InputError
from ...ontology.keywords import namespace_of
from ...ontology.text import words
from ...ontology.vocabulary import FIELDS, LINKS, TYPES
from ..http.parameters import Present, reply
from .decision_log import log_values, overview_values
from .picture import MOST_READ, neighbours_of, picture_of
from .rendering import Visiting, page

router = APIRouter()

EXAMPLES = (
    "decisions where in force | sort date desc",
    "decisions where in force and mandated_by (authorities where kind = regulation)",
    "risks where not mitigated_by (decisions where in force)",
    "decisions where has superseded_by or has supersedes or has amends",
    "decisions | count by status",
)
_QUESTION_WORDS = 4
_MOST_COMPLETIONS = 12


@router.get("/")
def decision_log(
    request: Request,
    site: Visiting,
    on: str = "",
    standing: str = "",
    number: Annotated[int, Query(alias="page", ge=1)] = 1,
) -> Response:
    values = log_values(site, on, standing, number) | overview_values(site, on)
    return page(request, "log.html", **values)


@router.get("/search")
def search(
    request: Request,
    site: Visiting,
    q: str = "",
    aspect: Annotated[list[str] | None, Query()] = None,
    on: str = "",
    cursor: str | None = None,
) -> Response:
    base = site.base
    chosen = list(dict.fromkeys(aspect or ()))
    result = base.search(q, chosen, on=on or None, cursor=cursor)
    answers = None
    # A question seldom has all its words in the answer.
    is_question = q.strip().endswith("?") or len(q.split()) >= _QUESTION_WORDS
    if words(q) and not (chosen or on or cursor) and (is_question or not result["total"]):
        asked = base.ask(q)
        known = site.browser.entities(item["id"] for item in asked["items"])
        answers = {**asked, "items": [known[item["id"]] | item for item in asked["items"]]}
    return page(
        request,
        "search.html",
        answers=answers,
        facet_groups=groupby(result["facets"], lambda facet: namespace_of(facet["aspect"])),
        q=q,
        chosen=chosen,
        on=on,
        result=result,
    )


@router.get("/query")
def query(
    request: Request, site: Visiting, q: str = "", cursor: str | None = None, around: bool = False
) -> Response:
    base = site.base
    values: dict[str, Any] = {"q": q, "examples": EXAMPLES, "around": around}
    values |= {"types": TYPES.values(), "link_names": LINKS, "field_names": sorted(FIELDS)}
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
        is_sorted = any(step["step"].startswith("sort ") for step in result.get("plan", ()))
        values["picture"] = picture_of(site, ids, marks, in_order=is_sorted)
    return page(request, "query.html", result=result, **values)


@router.get("/complete")
def complete(base: Present, typed: Annotated[str, Query(max_length=4_000)] = "") -> Response:
    """What the grammar allows after the text that is typed so far."""
    found = base.complete_query(typed, limit=_MOST_COMPLETIONS)
    return reply({"word": typed[found["start"] :], "items": found["items"]})
