"""What is at stake in one conflict."""

from collections.abc import Iterable, Iterator
from typing import Any

from ....formats.plain import one_line
from ..output import print_lines, styled
from .conflicts import conflict_lines

_RESTING = {"dependents": "Decisions", "realizations": "Realizations", "risks": "Risks"}


def stakes(result: Any) -> None:
    lines = list(conflict_lines(result))
    if not result["stored"]:
        lines[0] = styled("No conflict is stored for these two.", bold=True)
    lines += _section("Authorities at odds", map(_odds, result["at_odds"]))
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


def _odds(pair: Any) -> str:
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
