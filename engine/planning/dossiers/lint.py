"""Reports the checklist findings of dossier files, and nothing else that `check` would say."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....ontology.errors import InputError
from ....queries.graph import in_order, of_type
from ...check import check
from ...core.context import Context, ReadOptions
from ...core.file_edits import shown
from ...sources.view import view_files
from ..detect import is_from_dossier

_ALSO = ("record-number-unique", "record-field-readable")


def lint(context: Context, paths: Sequence[Path], strict: bool) -> Any:
    view = view_files(context, paths, ReadOptions())
    decisions = in_order(view.graph, of_type(view.graph, "decision"))
    ids = {document.id for _, document in decisions if is_from_dossier(document)}
    if not ids:
        message = f"No dossier was found in {', '.join(map(shown, paths))}."
        raise InputError("nothing-found", message, "One is kept at D-NNN-slug/DECISION.md.")

    def is_listed(finding: Any) -> bool:
        name = finding["invariant"]
        if name == "file-readable":
            return True
        return finding["entity"] in ids and (name.startswith("dossier-") or name in _ALSO)

    report = check(replace(context, source=view), strict, only=(), since=None, with_files=False)
    report["findings"] = list(filter(is_listed, report["findings"]))
    report["waived"] = list(filter(is_listed, report["waived"]))
    failing = ("error", "warning") if strict else ("error",)
    is_ok = not any(finding["severity"] in failing for finding in report["findings"])
    return {**report, "ok": is_ok, "checked": len(ids), "skipped": []}
