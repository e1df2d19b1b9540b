"""The text output of `governs`: each decision, and the lines that tie it to the files."""

from collections.abc import Iterator
from typing import Any

from ....formats.brief import standing
from ....formats.display import one_line
from ....formats.record_names import shown_names
from ....ontology.documents import headline
from ..output import print_lines, styled

_MOST_REASONS = 3
_UNKNOWN = (
    "Cannot tell: no decision is tied to any file.",
    "Cite a record in a comment, as in `ADR-0007`, or name a path in the record.",
)


def governing(page: Any) -> None:
    if not page["known"]:
        print_lines([styled(_UNKNOWN[0], fg="yellow"), styled(f"  > {_UNKNOWN[1]}", fg="green")])
        return
    listed = [*page["items"], *page["ended"], *page["unsure"]]
    names = shown_names(d["id"] for each in listed for d in (each, *each.get("successors", ())))
    lines = [line for decision in page["items"] for line in _decision(decision, names)]
    if not page["total"]:
        lines.append("No decision in force is tied to these files, though some are to others.")
        lines.append(
            styled("  > One may still bear on your change: try `decisis ask`.", fg="green")
        )
    for key, heading in (("ended", "No longer in force"), ("unsure", "Perhaps in force")):
        if page[key]:
            lines += ["", styled(f"{heading}, and tied to these files:", fg="yellow", bold=True)]
            lines += (line for decision in page[key] for line in _decision(decision, names))
    print_lines(lines)


def _decision(decision: Any, names: dict[str, str]) -> Iterator[str]:
    state = "" if decision["in_force"] else styled(f" ({standing(decision)})", fg="yellow")
    yield f"{styled(names[decision['id']], fg='cyan')}{state}  {one_line(headline(decision) or '')}"
    reasons = list(_reasons(decision))
    yield from (
        f"  {styled(one_line(reason, 200), dim=True)}" for reason in reasons[:_MOST_REASONS]
    )
    if len(reasons) > _MOST_REASONS:
        yield styled(f"  and {len(reasons) - _MOST_REASONS:,} more, which --json lists", dim=True)
    for successor in decision.get("successors", ()):
        name = styled(names[successor["id"]], fg="cyan")
        yield f"  replaced by {name}  {one_line(successor.get('title', ''))}"


def _reasons(decision: Any) -> Iterator[str]:
    stated = {reason["target"] for reason in decision["reasons"] if reason["how"] == "stated"}
    for match in decision["matched"]:
        if match.get("through", match["pattern"]) in stated:
            through = f" of {match['through']}" if "through" in match else ""
            yield f"{match['file']} matches {match['pattern']}{through}"
    for reason in decision["reasons"]:
        if reason["how"] != "stated":
            yield "{path}:{line}: {quote}".format(**reason)
