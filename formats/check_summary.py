"""Sums up a `check` report in one line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from .display import counted


def tally(findings: Sequence[Mapping[str, Any]]) -> str:
    counts = Counter(finding["severity"] for finding in findings)
    parts = [counted(counts[severity], severity) for severity in ("error", "warning")]
    return ", ".join([*parts, f"{counts['info']:,} info"] if counts["info"] else parts)


def summary_line(report: Mapping[str, Any]) -> str:
    summary = f"Checked {counted(report['checked'], 'entity', 'entities')}: "
    summary += tally(report["findings"])
    if "since" in report:
        were = "was" if report["existing"] == 1 else "were"
        summary += f" new since {report['since']}; {report['existing']:,} {were} there before"
    if report["waived"]:
        summary += f"; {len(report['waived']):,} waived"
    return f"{summary}."
