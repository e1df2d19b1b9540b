"""The text output of `dossier`."""

from typing import Any

from ....formats.display import one_line
from ..output import print_lines, styled


def dossier(result: Any) -> None:
    lines = [f"  {one_line(_related(each), 160)}" for each in result.get("related", ())]
    if lines:
        lines = [styled("Related decisions, worth reading first:", bold=True), *lines, ""]
    heading = styled(one_line(f"{result['id']} is {result['status']}"), bold=True)
    lines.append(f"{heading}: {one_line(result['path'])}")
    if "chosen" in result:
        lines.append(f"  {one_line(result['chosen'])}")
    lines += (f"  {id} is now superseded." for id in result.get("superseded", ()))
    if "user_question" in result:
        lines += ["", styled(result["user_question"])]
    print_lines(lines)


def pending(page: Any) -> None:
    from .tables import table

    keys = ("id", "status", "needs", "question")
    table(keys, ([one_line(item.get(key, ""), 100) for key in keys] for item in page["items"]))
    print_lines([] if page["total"] else ["No dossier is pending."])


def _related(decision: Any) -> str:
    said = decision.get("answer") or decision.get("title", "")
    return f"{decision['id']} ({decision['status']}): {said}"
