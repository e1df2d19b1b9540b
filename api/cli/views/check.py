"""The text output of `check`: what was found, then the findings grouped by invariant."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ....formats.check_summary import summary_line
from ....formats.display import counted, one_line
from ....formats.record_names import is_record_id, short_message
from ..output import print_lines, styled
from .evidence import fold_drift

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_MOST_LISTED = 20
_MOST_NAMED = 3
_MOST_LIMITS = 2
# An `info` that this share of all decisions has says nothing about any one of them.
_USUAL_SHARE = 0.5
_FEWEST_USUAL = 5
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".drawio", ".excalidraw")


def report(result: Any, verbose: bool) -> None:
    findings, summary = result["findings"], result.get("summary")
    misses = result.get("near_misses", [])
    statuses = [miss for miss in misses if miss["kind"] == "statuses-unknown"]
    lines = list(_limit_lines([miss for miss in misses if miss not in statuses]))
    # A pull request's report is about what it changes.
    if summary and summary["decisions"] and "since" not in result:
        lines += _summary_lines(summary)
        limits = [*sorted(statuses, key=lambda miss: -miss["count"]), *summary["limits"]]
        lines += _limit_lines(limits[: None if verbose else _MOST_LIMITS])
    else:
        lines += _limit_lines(statuses)
    lines += [""] if lines else []
    usual = {} if verbose or not summary else _usual_infos(findings, summary["decisions"])
    lines += finding_lines([each for each in findings if each["invariant"] not in usual], verbose)
    if usual:
        names = ", ".join(f"{name} ({count:,})" for name, count in usual.items())
        lines.append(styled(f"info on most decisions, which --verbose lists: {names}", dim=True))
    if verbose:
        for waived in result["waived"]:
            terms = "by {owner} until {expires}: {reason}".format(**waived)
            subject = f" on {waived['entity']}" if waived["entity"] else ""
            said = f"waived {waived['invariant']}{subject} {terms}"
            lines.append(styled(one_line(said), dim=True))
    lines += skipped_lines(result["skipped"], verbose)
    colour = "green" if result["ok"] else "red"
    print_lines([*lines, styled(summary_line(result), fg=colour, bold=True)])


def _summary_lines(summary: Any) -> Iterator[str]:
    noun = "record" if summary["records"] == summary["decisions"] else "decision"
    others = (
        f"{count:,} {'of unknown status' if status == 'unknown' else status}"
        for status, count in summary["not_in_force"].items()
    )
    standings = ", ".join([f"{summary['in_force']:,} in force", *others])
    yield f"{styled('Found ' + counted(summary['decisions'], noun), bold=True)}: {standings}."
    tied = [
        summary["files"] and counted(summary["files"], "file"),
        summary["folders"] and counted(summary["folders"], "folder"),
        _listed(summary["standards"], "standard", "standards"),
        _listed(summary["technologies"], "technology", "technologies"),
    ]
    if any(tied):
        yield one_line(f"Tied to them: {', '.join(filter(None, tied))}.")


def _limit_lines(limits: Sequence[Any]) -> Iterator[str]:
    for limit in limits:
        yield styled(one_line(limit["message"]), fg="yellow")
        yield styled(f"  > {one_line(limit['hint'])}", fg="green")


def _listed(names: Sequence[str], singular: str, plural: str) -> str | None:
    shown = [*names[:_MOST_NAMED], *(["…"] if len(names) > _MOST_NAMED else [])]
    return f"{counted(len(names), singular, plural)} ({', '.join(shown)})" if names else None


def _usual_infos(findings: Sequence[Any], decisions: int) -> dict[str, int]:
    counts = Counter(each["invariant"] for each in findings if each["severity"] == "info")
    graver = {each["invariant"] for each in findings if each["severity"] != "info"}
    least = max(_FEWEST_USUAL, _USUAL_SHARE * decisions)
    return {name: count for name, count in counts.items() if count >= least and name not in graver}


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
    """A line for each file; unless `verbose`, one for each reason that many share."""
    by_reason = defaultdict(list)
    for skip in skipped:
        is_image = not verbose and skip["path"].lower().endswith(_IMAGES)
        by_reason[None if is_image else skip["reason"]].append(skip["path"])
    lines = []
    for reason, paths in by_reason.items():
        if reason is None:
            lines.append(f"skipped {counted(len(paths), 'image')}")
        elif verbose or len(paths) < _MOST_NAMED:
            lines += (f"skipped {path}: {reason}" for path in paths)
        else:
            lines.append(f"skipped {paths[0]} and {len(paths) - 1:,} more: {reason}")
    return [styled(one_line(line), dim=True) for line in lines]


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
    # A record's collection is plain from the place, and its name often is too.
    if place and is_record_id(entity):
        name = entity.partition("/")[2]
        entity = "" if name in place.lower() else name
    yield "  " + "  ".join(filter(None, (place, entity and styled(entity, fg="cyan"))))
    yield f"    {one_line(short_message(finding))}"
