"""The text output of `conflicts`, `record`, `check-conflicts`, `list` and `events`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ....engine.conflicts.messages import explain, short_id
from ....formats.display import counted, one_line
from ....formats.record_names import shortest_names
from ....ontology.documents import headline
from ..output import print_lines, styled
from .check import finding_lines

_COLOURS = {"HIGH": "red", "MEDIUM": "yellow"}
_SCOPE_ONLY_SHOWN = 5


def conflict_lines(conflict: Any, sides: str = "ab") -> Iterator[str]:
    severity = conflict["severity"] or ""
    state = [conflict["status"]]
    if conflict["blocking"]:
        state.append("blocking")
    level = styled(severity, fg=_COLOURS.get(severity), bold=True)
    standing = f"{level}  {', '.join(state)}"
    if conflict["related"] and conflict["status"] == "OPEN":
        standing = styled("related", dim=True)
    yield f"{styled(short_id(conflict['id']), bold=True)}  {standing}"
    for side in sides:
        title = one_line(conflict["titles"][side] or "", 80)
        label = side if len(sides) > 1 else "with"
        yield f"  {styled(label, dim=True)} {styled(conflict[side], fg='cyan')}  {title}".rstrip()
    for evidence in conflict["evidence"]:
        yield f"  {styled(one_line(evidence['kind']) + ':', fg='magenta')} {explain(evidence)}"
    if conflict["resolved_by"]:
        note = f": {conflict['resolution_note']}" if conflict["resolution_note"] else ""
        yield "  " + one_line(f"{conflict['status'].lower()} by {conflict['resolved_by']}{note}")
    elif failure := conflict.get("judgement_error"):
        yield f"  {styled('semantic check failed:', fg='red')} {one_line(failure)}"


def recorded(result: Any) -> None:
    state = "held" if result["held"] else result["status"]
    outcome = f"{result['id']} is {state}."
    if result.get("dry_run"):
        outcome = f"Dry run: {result['id']} would be {state}. Nothing was written."
    findings = finding_lines(_worth_showing(result["findings"]), verbose=False)
    print_lines([*_folded(result["conflicts"]), *findings, styled(outcome, bold=True)])


def forecast(page: Any) -> None:
    outcome = "It would be held." if page["held"] else "Nothing would hold it."
    related = sum(conflict["related"] for conflict in page["items"])
    count = counted(page["total"] - related, "conflict")
    if related:
        count += f", and {counted(related, 'related decision')}"
    print_lines([*_folded(page["items"]), styled(f"{count}. {outcome}", bold=True)])


def stored(page: Any) -> None:
    print_lines([*_blocks(page["items"]), styled(counted(page["total"], "conflict"), dim=True)])


def scanned(page: Any) -> None:
    outcome = f"{counted(page['total'], 'pair')} to look at."
    if "saved" in page:
        outcome += f" {page['saved']:,} newly saved."
    elif page["total"]:
        outcome += " Nothing was written; --save stores them."
    print_lines([*_blocks(page["items"]), styled(outcome, bold=True)])


def judged(page: Any) -> None:
    outcome = f"{page['total'] - page['failed']:,} judged, {page['failed']:,} failed."
    print_lines([*_blocks(page["items"]), styled(outcome, bold=True)])


def answered(result: Any) -> None:
    id, status = short_id(result["id"]), result["status"]
    outcome = f"{id} stays OPEN." if result["action"] == "hold" else f"{id} is {status}."
    if result.get("dry_run"):
        outcome = f"Dry run: {id} would be {status}. Nothing was written."
    findings = finding_lines(_worth_showing(result["findings"]), verbose=False)
    print_lines([*findings, styled(outcome, bold=True)])


def answered_all(result: Any) -> None:
    lines = [
        f"{styled(short_id(c['id']), bold=True)}  {c['status']}  with {styled(c['b'], fg='cyan')}"
        for c in result["items"]
    ]
    count = counted(result["total"], "conflict")
    outcome = f"{count} closed."
    if result.get("dry_run"):
        outcome = f"Dry run: {count} would be closed. Nothing was written."
    findings = finding_lines(_worth_showing(result["findings"]), verbose=False)
    print_lines([*lines, *findings, styled(outcome, bold=True)])


def decisions(page: Any) -> None:
    from .tables import cell, date_text, id_text, standing_text, table

    rows = [
        (
            id_text(name),
            date_text(decision),
            cell("held", "bold red") if decision["held"] else standing_text(decision),
            [f"{count} {status}" for status, count in decision["conflicts"].items() if count],
            one_line(headline(decision) or "", 120),
        )
        for name, decision in zip(shortest_names(page["items"]), page["items"], strict=True)
    ]
    if any(conflicts for _, _, _, conflicts, _ in rows):
        table(("id", "date", "status", "conflicts", "title"), rows)
    else:
        table(("id", "date", "status", "title"), ((*row[:3], row[4]) for row in rows))
    if not page["next_cursor"]:
        print_lines([styled(counted(page["total"], "decision"), dim=True)])


def events(page: Any) -> None:
    print_lines([event_line(event) for event in page["items"]] or ["No events."])


def event_line(event: Any) -> str:
    data = event["data"]
    said = f"{data['conflict_id']}  {data['old_status'] or 'new'} > {data['new_status']}"
    said += f" by {data['resolved_by']}" if data["resolved_by"] else ""
    said += f": {data['resolution_note']}" if data["resolution_note"] else ""
    return f"{styled(event['seq'], bold=True)}  {one_line(said)}"


def _blocks(conflicts: Sequence[Any], sides: str = "ab") -> Iterator[str]:
    for conflict in conflicts:
        yield from conflict_lines(conflict, sides)
        yield ""


def _folded(conflicts: Sequence[Any]) -> Iterator[str]:
    """The conflicts of one decision. Past a few, those with only scope behind them are counted."""
    weak = [c for c in conflicts if all(item["kind"] == "scope" for item in c["evidence"])]
    hidden = weak[_SCOPE_ONLY_SHOWN:]
    ids = {conflict["id"] for conflict in hidden}
    yield from _blocks([conflict for conflict in conflicts if conflict["id"] not in ids], "b")
    if hidden:
        blocking = sum(conflict["blocking"] for conflict in hidden)
        yield f"And {len(hidden):,} more on scope alone, {blocking:,} blocking; --json lists all."


def _worth_showing(findings: Sequence[Any]) -> list[Any]:
    return [finding for finding in findings if finding["severity"] != "info"]


_RESTING = {"dependents": "Decisions", "realizations": "Realizations", "risks": "Risks"}


def details(result: Any) -> None:
    lines = list(conflict_lines(result))
    if not result["stored"]:
        lines[0] = styled("No conflict is stored for these two.", bold=True)
    lines += _section("Authorities at odds", map(_authority_pair, result["at_odds"]))
    if not result["at_odds"]:
        lines += _section("Authorities", map(_reached, result["authorities"]))
    lines += _section("Decisions that depend on both sides", _both(result["inherited"]))
    lines += _section("Realizations that serve both sides", _both(result["shared_realizations"]))
    told = {item["id"] for item in (*result["inherited"], *result["shared_realizations"])}
    for key, noun in _RESTING.items():
        items = (item for item in result[key] if item["id"] not in told)
        lines += _section(f"{noun} that rest on a side", map(_reached, items))
    print_lines(lines)


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return ["", styled(heading, bold=True), *body] if body else []


def _authority_pair(pair: Any) -> str:
    a, b = (styled(pair[side], fg="cyan") for side in "ab")
    return f"{a} mandates both" if a == b else f"{a} (a) against {b} (b)"


def _reached(item: Any) -> str:
    return f"{styled(item['id'], fg='cyan')}  {_way(item['side'], item['path'])}"


def _both(items: Iterable[Any]) -> Iterator[str]:
    for item in items:
        ways = " and ".join(_way(side, path) for side, path in item["paths"].items())
        yield f"{styled(item['id'], fg='cyan')}  {ways}"


def _way(side: str, path: list[str]) -> str:
    through = f" through {' > '.join(path[1:-1])}" if len(path) > 2 else ""
    return styled(one_line(f"from {side}{through}"), dim=True)
