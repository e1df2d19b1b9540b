"""The text output of `verify`, `backup` and `copy`."""

from typing import Any

from ....formats.display import counted, one_line
from ..output import print_lines, styled


def verified(result: Any) -> None:
    lines = []
    for key, label, colour in (("repaired", "repaired", "green"), ("problems", "damaged", "red")):
        for damage in result[key]:
            count, examples = damage["count"], damage["examples"]
            heading = styled(f"{label} {damage['part']}", fg=colour, bold=True)
            lines.append(f"{heading}: {counted(count, 'fault')}")
            lines += (f"  {one_line(example)}" for example in examples)
            if count > len(examples):
                lines.append(f"  ... and {count - len(examples):,} more")
    if result["ok"]:
        verdict = f"is sound: {counted(result['transactions'], 'transaction')} verified."
    elif all(damage["repair"] == "rebuild" for damage in result["problems"]):
        verdict = "has a damaged index. `decisis verify --rebuild` repairs it."
    else:
        verdict = "is damaged beyond a rebuild. Restore a backup: `decisis copy BACKUP NEW`."
    print_lines([*lines, styled(f"{result['store']} {verdict}", bold=True)])


def backed_up(result: Any) -> None:
    print_lines([styled(f"Saved {_contents(result)} in {result['target']}.", bold=True)])


def copied(result: Any) -> None:
    print_lines([styled(f"Copied {_contents(result)} to {result['target']}.", bold=True)])


def _contents(result: Any) -> str:
    entities = counted(result["entities"], "entity", "entities")
    transactions = counted(result["transactions"], "transaction")
    return f"{entities}, {transactions} and {counted(result['events'], 'event')}"
