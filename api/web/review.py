"""The reviewer's pages: findings, the report, and what answers each authority and risk."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from ...engine.private_api import freshness_note
from ...formats.catalogues.coverage_csv import write_coverage
from ..http.parameters import Present
from . import summaries
from .matrix_page import matrix_values
from .rendering import Visiting, page
from .report import REPORT_FILE, render_report

router = APIRouter()


@router.get("/findings")
def findings(request: Request, base: Present, invariant: str = "", on: str = "") -> Response:
    most = 2000 if invariant else 20
    review = summaries.review(base, most)
    return page(request, "findings.html", review=review, only=invariant, most=most, on=on)


@router.get("/report.html")
def report(base: Present, on: str = "", where: str = "") -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{REPORT_FILE}"'}
    caveats = [note] if (note := freshness_note(base)) else []
    html = render_report(base, on or None, caveats, where.strip() or None)
    return Response(html, media_type="text/html", headers=headers)


@router.get("/matrix")
def matrix(
    request: Request,
    site: Visiting,
    on: str = "",
    cursor: str | None = None,
    gaps: bool = False,
    where: str = "",
    by: Literal["family", "owner"] = "family",
) -> Response:
    return page(request, "matrix.html", **matrix_values(site, on, cursor, gaps, where, by))


@router.get("/matrix.csv")
def matrix_as_csv(base: Present, on: str = "", gaps: bool = False, where: str = "") -> Response:
    result = base.coverage(where=where.strip() or None, gaps=gaps, on=on or None, limit=None)
    headers = {"Content-Disposition": 'attachment; filename="matrix.csv"'}
    return Response(write_coverage(result["items"], "\r\n"), media_type="text/csv", headers=headers)
