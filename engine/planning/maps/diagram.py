"""A map as a diagram. An arrow runs from a blocker to the ticket that waits for it."""

import re
from collections.abc import Iterator

from ....formats.display import one_line
from .model import MapSnapshot, Ticket

_FILLS = {
    "ready": "#c8e6c9",
    "claimed": "#fff3b0",
    "blocked": "#ffcdd2",
    "closed": "#e0e0e0",
    "unknown": "#ffffff",
    "fog": "#e3f2fd",
}
_LONGEST_LABEL = 100


def mermaid(snapshot: MapSnapshot) -> str:
    def text(label: str) -> str:
        return re.sub(r"[^\w ,.?!()/—…'-]", lambda match: f"#{ord(match[0])};", label)

    nodes, arrows = _drawing(snapshot)
    lines = [f'{node}["{text(label)}"]:::{kind}' for node, label, kind in nodes]
    lines += (f"{start} --> {end}" for start, end in arrows)
    used = {kind for _, _, kind in nodes}
    lines += (f"classDef {k} fill:{fill},color:#000" for k, fill in _FILLS.items() if k in used)
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def dot(snapshot: MapSnapshot) -> str:
    def text(label: str) -> str:
        return re.sub(r'["\\]', r"\\\g<0>", label).replace("&", "&amp;")

    nodes, arrows = _drawing(snapshot)
    lines = ["rankdir=LR", "node [shape=box, style=filled]"]
    lines += (f'{n} [label="{text(label)}", fillcolor="{_FILLS[k]}"]' for n, label, k in nodes)
    lines += (f"{start} -> {end}" for start, end in arrows)
    return "digraph map {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


DIAGRAMS = {"mermaid": mermaid, "dot": dot}


def _drawing(snapshot: MapSnapshot) -> tuple[list[tuple[str, str, str]], list[tuple[str, str]]]:
    names = {
        ticket.link: f"t{number}_{place}" if place else f"t{number}"
        for number, tickets in snapshot.by_number.items()
        for place, ticket in enumerate(tickets)
    }
    nodes, arrows = [], []
    for ticket in snapshot.tickets:
        name, kind = names[ticket.link], snapshot.progress(ticket)
        about = f"{ticket.type}, {ticket.interaction}, {kind if ticket.is_open else ticket.status}"
        nodes.append((name, f"{ticket.number}. {_short(ticket.title)} ({about})", kind))
        arrows += ((names[blocker.link], name) for blocker in _blockers(snapshot, ticket))
        for place, unknown in enumerate(snapshot.unknown_blockers(ticket)):
            nodes.append((f"{name}_u{place}", f"Unknown: {_short(unknown)}", "unknown"))
            arrows.append((nodes[-1][0], name))
    nodes += (
        (f"fog{n}", f"Fog: {_short(fog)}", "fog") for n, fog in enumerate(snapshot.page.fog, 1)
    )
    return nodes, arrows


def _blockers(snapshot: MapSnapshot, ticket: Ticket) -> Iterator[Ticket]:
    return (blocker for n in ticket.blockers for blocker in snapshot.by_number.get(n, ()))


def _short(text: str) -> str:
    return one_line(text, _LONGEST_LABEL)
