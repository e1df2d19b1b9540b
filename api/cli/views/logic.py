"""The text output of `eval` and `prove`."""

import shlex
from collections.abc import Iterator
from typing import Any

from ....formats.display import counted, one_line, printable, to_json
from ..output import print_lines, styled, tell, write

_VERDICT_COLOURS = {"proved": "green", "refuted": "red", "unknown": "yellow"}


def evaluation(result: Any) -> None:
    earlier = [
        styled(f"{each['id']}: {_answer(each)}{_fired(each)}", dim=True)
        for each in result.get("required", ())
    ]
    print_lines([*earlier, styled(_answer(result), bold=True) + styled(_fired(result), dim=True)])


def batch(result: Any) -> None:
    from .tables import table

    headings, *rows = _batch_rows(result)
    table(headings, rows)
    summary = f"{counted(result['total'], 'input')}, {result['failed']:,} failed"
    print_lines([styled(summary, dim=True)])


def batch_as_csv(result: Any) -> None:
    from ....formats.batches import write_csv

    write(write_csv(_batch_rows(result)))
    if result["failed"]:
        tell(f"{counted(result['failed'], 'input')} failed; the column `error` says why.")


def proof(result: Any, against: str | None) -> None:
    lines = [line for problem in result["problems"] for line in _problem(problem)]
    verdict = result["verdict"]
    if result["problems"]:
        summary = f"{counted(len(result['problems']), 'problem')}. {result.get('reason', '')}"
    elif verdict == "unknown":
        summary = result["reason"]
    elif against is not None:
        summary = f"Both versions of {result['id']} answer every input alike."
    elif "other" in result:
        summary = f"{result['id']} and {result['other']} agree wherever both answer."
    else:
        summary = f"{result['id']} has no gap, overlap, dead row or unreachable outcome."
    label = styled(f"{verdict}:", fg=_VERDICT_COLOURS[verdict], bold=True)
    print_lines([*lines, f"{label} {one_line(summary)}"])


def region(problem: Any) -> str:
    tests = problem.get("where", {}).items()
    return printable(" and ".join(f"{key} is {test}" for key, test in tests))


def _problem(problem: Any) -> Iterator[str]:
    yield f"{styled(problem['kind'], fg='red', bold=True)} {one_line(problem['message'])}"
    if where := region(problem):
        yield f"  {styled('when', dim=True)} {where}"
    if problem["witness"] is not None:
        yield f"  {styled('try', dim=True)}  --inputs {shlex.quote(to_json(problem['witness']))}"
    yield ""


def _answer(result: Any) -> str:
    outcomes, value = result["outcomes"], result["value"]
    if not outcomes:
        return to_json(value)
    named = ", ".join(outcomes)
    return named if value in (outcomes, outcomes[0]) else f"{named} = {to_json(value)}"


def _fired(result: Any) -> str:
    rows = result["rows"]
    if not rows:
        return ""
    noun = "row" if len(rows) == 1 else "rows"
    return f"  ({noun} {', '.join(map(str, rows))})"


def _batch_rows(result: Any) -> Iterator[list[Any]]:
    items = result["items"]
    given = [item["inputs"] if isinstance(item["inputs"], dict) else {} for item in items]
    names = list(dict.fromkeys(name for inputs in given for name in inputs))
    has_values = any(
        item["value"] not in (item["outcome"], item["outcomes"]) for item in items if "id" in item
    )
    wanted = {"outcome": True, "value": has_values, "rows": True, "error": result["failed"]}
    columns = [column for column, is_wanted in wanted.items() if is_wanted]
    yield ["line", *names, *columns]
    for item, inputs in zip(items, given, strict=True):
        cells = {
            "outcome": " ".join(item.get("outcomes", ())),
            "value": item.get("value"),
            "rows": " ".join(map(str, item.get("rows", ()))),
            "error": item.get("error", {}).get("message"),
        }
        yield [item["line"], *map(inputs.get, names), *(cells[column] for column in columns)]
