"""Made-up maps and dossiers, and running one command in many processes at once."""

import multiprocessing
from pathlib import Path

from decisis.api.cli.app import run

from . import write

MAP = """\
# Decision Map — Billing

## Destination

Invoices go out monthly.

## Notes

{notes}

## Decisions so far

{decided}

## Not yet specified

{fog}

## Out of scope

<!-- nothing yet -->
"""
FOLDER = Path(".docs/decision-maps/billing")


def write_map(folder=FOLDER, notes="", decided="", fog="None"):
    write(folder / "map.md", MAP.format(notes=notes, decided=decided, fog=fog))
    return folder


def write_ticket(number, status="OPEN", blocked_by="", mode="afk", name="ticket", more=""):
    header = f"Type: decision-map:research\nInteraction: decision-map:{mode}\nStatus: {status}"
    text = (
        f"# Ticket {number}\n\n{header}\nBlocked by: {blocked_by}\n\n## Question\n\nWhy {number}?\n"
    )
    return write(FOLDER / f"{number:03}-{name}.md", text + more)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def option(name):
    texts = {"description": f"Use {name}.", "pros": "It is small.", "cons": "It is new here."}
    return {"name": name, **texts, "tradeoff": "Size against habit."}


def research(**changes):
    """Enough for a dossier that passes the checklist."""
    return {
        "context": "`INTERFACES` § 5 cannot be finished without it.",
        "options": [option("JWT"), option("PASETO")],
        "evidence": {
            "web": [{"query": "token size", "summary": "Smaller.", "url": "https://a.example/t"}]
        },
        "decision": "A",
        "rationale": "The measurement in § 4 Web favours it.",
        "implications": [
            {"artifact": "INTERFACES", "section": "5", "change": "Add the field token."}
        ],
        "reversal_cost": "medium",
        "reversal_reasoning": "Both clients would change.",
    } | changes


def _run_with_the_others(barrier, line):
    barrier.wait()
    raise SystemExit(run(line))


def at_once(lines):
    """The exit code of each command line. All start together, each in a process of its own."""
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(len(lines))
    arguments = [(barrier, [str(word) for word in line]) for line in lines]
    processes = [context.Process(target=_run_with_the_others, args=given) for given in arguments]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]
