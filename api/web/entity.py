"""Routes for one entity: its page, its images, its rule's form, and what rests on it."""

from fastapi import APIRouter, Request, Response

from ...engine import NotFoundError
from .entity_page import entity_values, impact_values
from .forms import Form
from .logic_form import try_inputs
from .rendering import Visiting, page

router = APIRouter()


@router.get("/entity/{id:path}")
def entity_page(request: Request, site: Visiting, id: str) -> Response:
    return page(request, "entity.html", **entity_values(site, site.browser.resolve(id)))


@router.post("/entity/{id:path}")
def decide(request: Request, site: Visiting, id: str, form: Form) -> Response:
    id = site.browser.resolve(id)
    tried = try_inputs(site, id, form, request.app.state.allow_code)
    status = 400 if "failure" in tried else 200
    return page(request, "entity.html", status, **entity_values(site, id), **tried)


@router.get("/image/{id:path}")
def image(site: Visiting, id: str, src: str) -> Response:
    found = site.browser.image(id, src)
    if found is None:
        hint = "Only images that a record shows, from inside its repository, are served."
        raise NotFoundError("unknown-image", "The record has no such image.", hint)
    return Response(found.content, media_type=found.media_type)


@router.get("/impact/{id:path}")
def impact_page(request: Request, site: Visiting, id: str) -> Response:
    return page(request, "impact.html", **impact_values(site, id))
