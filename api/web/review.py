"""The reviewer's pages: findings, the report, and what answers each authority and risk."""

import csv
import io

from fastapi import APIRouter, Request, Response

from ...engine.doors import freshness_note
from ...formats.spreadsheet import csv_cell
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
def report(base: Present, on: str = "") -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{REPORT_FILE}"'}
    caveats = [note] if (note := freshness_note(base)) else []
    return Response(
        render_report(base, on or None, caveats), media_type="text/html", headers=headers
    )


@router.get("/matrix")
def matrix(
    request: Request, site: Visiting, on: str = "", cursor: str | None = None, gaps: bool = False
) -> Response:
    return page(request, "matrix.html", **matrix_values(site, on, cursor, gaps))


@router.get("/matrix.csv")
def matrix_as_csv(base: Present, on: str = "") -> Response:
    """A row for each filled cell, and one for each authority or risk that nothing answers."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["type", "id", "title", "decision", "decision_title", "realization"])
    for concern in base.coverage(on=on or None, limit=None)["items"]:
        for decision in concern["decisions"] or [{}]:
            for realization in decision.get("realizations") or [{}]:
                cells = [concern["type"], concern["id"], concern.get("title")]
                cells += [decision.get("id"), decision.get("title"), realization.get("id")]
                rows.writerow([csv_cell(cell or "") for cell in cells])
    headers = {"Content-Disposition": 'attachment; filename="matrix.csv"'}
    return Response(text.getvalue(), media_type="text/csv", headers=headers)
