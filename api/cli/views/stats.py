"""The text output of `stats`."""

from typing import Any

from ....formats.display import counted
from ..output import print_lines, styled


def stats(result: Any) -> None:
    from .tables import id_text, status_text, table

    links = sum(result["links"].values())
    print_lines([f"{counted(result['entities'], 'entity', 'entities')}, {counted(links, 'link')}"])
    tallies = {"Types": result["types"], "Decisions": result["statuses"], "Links": result["links"]}
    table(("", ""), ((name, _tally(counts)) for name, counts in tallies.items() if counts))
    if heaviest := result["load_bearing"]:
        _heading("Decisions that most rests on")
        rows = (
            (item["impact"], id_text(item["id"]), status_text(item["status"]), item.get("title"))
            for item in heaviest
        )
        table(("impact", "id", "status", "title"), rows)
    orphans, islands = result["orphans"], result["islands"]
    _heading(f"{counted(orphans['total'], 'orphan')}, linked to nothing", orphans)
    rows = ((id_text(item["id"]), item["type"], item.get("title")) for item in orphans["items"])
    table(("id", "type", "title"), rows)
    _heading(f"{counted(islands['total'], 'island')}, apart from the largest group", islands)
    table(("size", "members"), ((island["size"], _members(island)) for island in islands["items"]))


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _heading(text: str, listed: Any = None) -> None:
    is_cut = listed and len(listed["items"]) < listed["total"]
    more = f" ({len(listed['items'])} shown; --limit shows more)" if is_cut else ""
    print_lines(["", styled(text, bold=True) + more])


def _members(island: Any) -> list[str]:
    ids = [item["id"] for item in island["items"]]
    return [*ids, "…"] if len(ids) < island["size"] else ids
