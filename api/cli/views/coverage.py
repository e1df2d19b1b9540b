"""The text output of `coverage`: the chains of evidence, then the totals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ....formats.display import counted, one_line
from ....formats.record_names import shown_names
from ..output import print_lines, styled

if TYPE_CHECKING:
    from ....engine import Coverage, CoverageCounts, Covered, Realizing, Reference

_COLOURS = {"realized": "green", "decided": "blue", "excepted": "magenta", "open": "yellow"}
_PLURALS = {"authority": "authorities", "risk": "risks"}
_DECISIONS = ("decisions", "unsure", "not_in_force", "suggestions")
_MOST_SHOWN = 3


def coverage(result: Coverage) -> None:
    summary = result["summary"]
    totals = {"authority": summary["authorities"], "risk": summary["risks"]}
    if not (result["total"] or any(counts["total"] for counts in totals.values())):
        if not result.get("notes"):
            hint = "`decisis import` reads a catalogue of controls or a risk register."
            print_lines([f"There is no authority or risk. {hint}"])
        return
    items = result["items"]
    names = shown_names(d["id"] for item in items for key in _DECISIONS for d in item.get(key, ()))
    print_lines(line for item in items for line in _entry(item, names))
    if any(group["name"] for group in result["groups"]):
        print_lines([""] if result["items"] else [])
        _groups(result)
    lines = [_total(kind, counts) for kind, counts in totals.items() if counts["total"]]
    if any(item.get("suggestions") for item in result["items"]):
        lines.append(
            "To confirm a suggestion, name the control under Compliance in the record, or run: "
            "decisis link DECISION mandated_by CONTROL (mitigates, for a risk)"
        )
    print_lines(["", *lines] if lines else [])


def _total(kind: str, counts: CoverageCounts) -> str:
    parts = ", ".join(f"{counts[state]:,} {state}" for state in _COLOURS)
    unknown = f" ({counts['unknown']:,} of them unknown)" if "unknown" in counts else ""
    return styled(f"{counted(counts['total'], kind, _PLURALS[kind])}: {parts}{unknown}.", bold=True)


def _groups(result: Coverage) -> None:
    groups = result["groups"]
    columns = ["total", *_COLOURS, *(["unknown"] if any("unknown" in g for g in groups) else [])]
    has_both = len({group["type"] for group in groups}) > 1
    names = []
    for group in groups:
        kind = _PLURALS[group["type"]]
        name = one_line(group["name"], 60) if group["name"] else f"other {kind}"
        names.append(f"{name} (risks)" if has_both and kind == "risks" and group["name"] else name)
    width = max(map(len, names))
    lines = [styled(" " * width + "".join(f"{name.upper():>10}" for name in columns), dim=True)]
    for name, group in zip(names, groups, strict=True):
        lines.append(
            styled(name.ljust(width)) + "".join(f"{group.get(c, 0):>10,}" for c in columns)
        )
    print_lines(lines)


def _entry(item: Covered, names: dict[str, str]) -> Iterator[str]:
    state = styled(item["state"].ljust(8), fg=_COLOURS.get(item["state"]))
    words = [state, styled(item["id"], fg="cyan"), styled(one_line(item.get("title", ""), 70))]
    if item["type"] == "risk" and item.get("status", "open") not in ("open", "closed"):
        words.append(styled(f"({one_line(item.get('status', ''), 30)})", dim=True))
    if "owner" in item:
        words.append(styled(f"[{one_line(item['owner'], 40)}]", dim=True))
    yield "  ".join(filter(None, words))
    yield from (f"{' ' * 10}{line}".rstrip() for line in _details(item, names))


def _details(item: Covered, names: dict[str, str]) -> Iterator[str]:
    if "revocation_reason" in item:
        yield styled(one_line(item["revocation_reason"], 160))
    for decision in item["decisions"]:
        yield f"{styled(names[decision['id']])}  {_places(decision['evidence'])}"
        realizations = decision["realizations"]
        yield from (f"  {_realization(each)}" for each in realizations[:_MOST_SHOWN])
        if len(realizations) > _MOST_SHOWN:
            yield styled(f"  and {len(realizations) - _MOST_SHOWN:,} more", dim=True)
    if exception := item.get("exception"):
        terms = [one_line(exception["owner"] or "no owner", 40)]
        terms.append(f"until {exception['expires']}" if exception["expires"] else "no expiry")
        terms += [] if exception["on"] == item["id"] else [f"through {exception['on']}"]
        reason = one_line(exception["reason"] or "No reason is given.", 100)
        yield styled(f"{exception['kind']}: {reason} ({', '.join(terms)})")
    for decision in item.get("unsure", ()):
        lack = "status" if decision.get("status") == "unknown" else "start or end date"
        yield styled(f"{names[decision['id']]} has no {lack}, so it may or may not be in force")
    for decision in item.get("not_in_force", ()) if not item["decisions"] else ():
        yield styled(
            f"{names[decision['id']]} is not in force ({decision.get('status')})", dim=True
        )
    for realization in item.get("implemented_by", ()):
        yield f"implemented by {_realization(realization)}"
    for decision in item.get("suggestions", ()):
        yield styled(f"perhaps {names[decision['id']]}  (score {decision['score']:.2f})")
        if passage := decision.get("passage"):
            place = f"{passage.get('path')}:{passage['line']}  " if passage.get("path") else ""
            yield styled(f"  {place}{one_line(passage['text'], 160)}", dim=True)


def _realization(realization: Realizing) -> str:
    id, paths = styled(realization["id"]), one_line(", ".join(realization["paths"]), 80)
    if realization["missing"]:
        return f"{id}  {styled(f'missing: no file matches {paths}', fg='red')}"
    if cited := [each for each in realization["evidence"] if each["how"] == "cited"]:
        return _places(cited)
    if realization["kind"] in ("file", "folder"):
        return styled(one_line(realization.get("title", realization["id"])), dim=True)
    return f"{id}  {styled(paths, dim=True)}" if paths else id


def _places(references: Sequence[Reference]) -> str:
    places = dict.fromkeys(f"{each['path']}:{each['line']}" for each in references[:_MOST_SHOWN])
    return styled(", ".join(places), dim=True) if places else ""
