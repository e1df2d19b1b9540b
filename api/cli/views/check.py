"""The text output of `check`: findings grouped by invariant, with `info` folded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ....formats.plain import one_line
from ....formats.verdict import verdict
from ..output import print_lines, styled
from .evidence import fold_drift

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_MOST_LISTED = 20
_MOST_SKIPS = 8


def report(result: Any, verbose: bool) -> None:
    lines = list(finding_lines(result["findings"], verbose))
    if verbose:
        for waived in result["waived"]:
            terms = "by {owner} until {expires}: {reason}".format(**waived)
            subject = f" on {waived['entity']}" if waived["entity"] else ""
            said = f"waived {waived['invariant']}{subject} {terms}"
            lines.append(styled(one_line(said), dim=True))
    lines += skipped_lines(result["skipped"], verbose)
    colour = "green" if result["ok"] else "red"
    print_lines([*lines, styled(verdict(result), fg=colour, bold=True)])


def finding_lines(findings: Sequence[Any], verbose: bool) -> Iterator[str]:
    for (severity, name), grouped in groupby(findings, lambda f: (f["severity"], f["invariant"])):
        group = list(grouped)
        heading = f"{styled(severity, fg=_COLOURS[severity], bold=True)} {styled(name, bold=True)}"
        if severity == "info" and not verbose:
            usual, _ = Counter(finding["message"] for finding in group).most_common(1)[0]
            yield f"{heading} ({len(group):,}) {styled(one_line(usual, 100), dim=True)}"
            continue
        yield heading
        group = group if verbose else fold_drift(name, group)
        shown = group if verbose else group[:_MOST_LISTED]
        for hint, advised in groupby(shown, lambda finding: finding["hint"]):
            for finding in advised:
                yield from _finding(finding)
            yield styled(f"  > {one_line(hint)}", fg="green")
        if len(shown) < len(group):
            yield f"  and {len(group) - len(shown):,} more, which `decisis check --verbose` lists"
        yield ""


def skipped_lines(skipped: Sequence[Any], verbose: bool) -> list[str]:
    shown = skipped if verbose else skipped[:_MOST_SKIPS]
    lines = [one_line("skipped {path}: {reason}".format(**skip)) for skip in shown]
    if len(shown) < len(skipped):
        lines.append(f"skipped {len(skipped) - len(shown):,} more; --json lists them all")
    return [styled(line, dim=True) for line in lines]


def invariants(page: Any) -> None:
    from .tables import cell, table

    rows = (
        (item["name"], cell(item["severity"], _COLOURS[item["severity"]]), item["holds_when"])
        for item in page["items"]
    )
    table(("name", "severity", "holds when"), rows)


def anomalies(result: Any) -> None:
    from .tables import table

    if result["similar"]:
        print_lines([styled("Perhaps one keyword, spelled twice:", bold=True)])
        table(
            ("a", "b", "score"), ((p["a"], p["b"], f"{p['score']:.2f}") for p in result["similar"])
        )
    else:
        print_lines(["No two keywords look alike."])
    if result["rare"]:
        print_lines(
            ["", styled("Used once:", bold=True), *(styled(f"  {k}") for k in result["rare"])]
        )


def _finding(finding: Any) -> Iterator[str]:
    place = one_line("{path}:{line}".format(**finding["origin"])) if finding["origin"] else ""
    entity = finding["entity"] or ""
    # A record's id only repeats its file's name.
    if entity.startswith("adr.") and entity.partition("/")[2] in place.lower():
        entity = ""
    yield "  " + "  ".join(filter(None, (place, entity and styled(entity, fg="cyan"))))
    yield f"    {one_line(finding['message'])}"
