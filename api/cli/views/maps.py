"""The text output of `map`."""

from collections.abc import Callable
from typing import Any

from ....formats.check_summary import tally
from ....formats.display import counted, one_line
from ..output import print_lines, styled
from .check import finding_lines

_COLOURS = {"ACTIVE": "green", "COMPLETE": "green", "BLOCKED": "red"}


def overview(result: Any) -> None:
    from .tables import table

    place = styled(f"{one_line(result['link'])}, {result['backend']}", dim=True)
    print_lines([f"{styled(one_line(result['title']), bold=True)}  {place}", _state(result)])
    if tickets := [*result["frontier"], *result["held"]]:
        keys = ("number", "title", "type", "interaction", "unblocks")
        table((*keys, "status"), ([*(t[key] for key in keys), _status(t)] for t in tickets))
    if alone := result["afk_ready"]:
        print_lines([f"{counted(alone, 'ticket')} can go ahead with no person, one to a session."])
    if result["fog"]:
        fog(result)


def changed(verb: str) -> Callable[[Any], None]:
    def view(result: Any) -> None:
        ticket = result["ticket"]
        lines = [styled(one_line(f"{verb} {ticket['number']}. {ticket['title']}"), bold=True)]
        lines.append(styled(f"  {one_line(ticket['link'])}, {_status(ticket)}", dim=True))
        lines += [one_line(result["preempted"])] if "preempted" in result else []
        ready = (one_line(f"{t['number']}. {t['title']}") for t in result["frontier"])
        print_lines([*lines, _state(result), *(f"  {line}" for line in ready)])

    return view


def excluded(what: str) -> Callable[[Any], None]:
    heading = styled(one_line(f"Out of scope: {what}"), bold=True)
    return lambda result: print_lines([heading, _state(result)])


def fog(result: Any) -> None:
    lines = [f"  {n}. {one_line(patch, 200)}" for n, patch in enumerate(result["fog"], 1)]
    print_lines([styled("Fog:", bold=True), *lines] if lines else ["There is no fog."])


def verified(result: Any) -> None:
    lines = [f"{styled('repaired', fg='green')} {one_line(each)}" for each in result["repaired"]]
    lines += finding_lines(result["findings"], verbose=True)
    checked = f"Checked the map and {counted(result['checked'] - 1, 'ticket')}: "
    colour = "green" if result["ok"] else "red"
    verdict = styled(f"{checked}{tally(result['findings'])}.", fg=colour, bold=True)
    print_lines([*lines, verdict, _state(result)])


def maps(page: Any) -> None:
    from .tables import id_text, table

    rows = (
        (id_text(m["id"]), m["state"], len(m["frontier"]), len(m["fog"]), m["title"])
        for m in page["items"]
    )
    table(("id", "state", "frontier", "fog", "title"), rows)
    print_lines([] if page["total"] else ["There is no map."])


def pending(page: Any) -> None:
    from .tables import id_text, table

    rows = (
        (id_text(q["id"]), q["stage"], one_line(q.get("title") or q.get("question", ""), 100))
        for q in page["items"]
    )
    table(("id", "stage", "question"), rows)
    print_lines([] if page["total"] else ["Nothing waits for a person."])


def _state(result: Any) -> str:
    colour = _COLOURS.get(result["state"], "yellow")
    return f"{styled(result['state'], fg=colour, bold=True)}: {one_line(result['reason'])}"


def _status(ticket: Any) -> str:
    if "claimed_by" in ticket:
        return one_line(f"claimed by {ticket['claimed_by']}")
    if ticket["status"] == "blocked" and ticket["blocked_by"]:
        return f"blocked by {', '.join(map(str, ticket['blocked_by']))}"
    return ticket["status"]
