"""The reviewer's view as one file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence

from markupsafe import Markup

from ...engine import KnowledgeBase
from ...engine.private_api import checkouts, today
from . import summaries
from .site import Site
from .templating import STATIC, TEMPLATES

REPORT_FILE = "decisis-report.html"


def render_report(
    base: KnowledgeBase, on: str | None, caveats: Sequence[str] = (), where: str | None = None
) -> str:
    """`where` narrows the authorities and risks, as it does for `coverage`."""
    coverage = base.coverage(where=where, on=on, limit=None)
    rows, open_controls = summaries.without_bare_controls(coverage["items"])
    style = (STATIC / "style.css").read_text(encoding="utf-8")
    return TEMPLATES.get_template("report.html").render(
        standalone=True,
        site=Site(base),
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        project=base.root.name,
        today=today(base),
        on=on,
        totals=summaries.totals(base),
        review=summaries.review(base),
        domains=summaries.domains(base, on),
        where=where,
        checkouts=checkouts(base),
        coverage=coverage,
        by_owner=base.coverage(where=where, by="owner", on=on, limit=0),
        open_controls=open_controls,
        matrix=summaries.matrix(rows),
        conflicts=base.conflicts(limit=None)["items"],
        revoked=base.query(
            "authorities where status/revoked and (has mandates or not has code)", limit=None
        )["items"],
        rules=summaries.house_rules(base),
        last_change=summaries.last_change(base),
        caveats=caveats,
    )
