"""Statistics, and the results of SPARQL."""

from typing import Any

from ....formats.plain import counted
from ..output import print_lines, styled, write


def stats(result: Any) -> None:
    from .drawing import id_text, status_text, table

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
    return [item["id"] for item in island["items"]] + ["…"] * (
        len(island["items"]) < island["size"]
    )


def sparql(result: Any, format: str | None) -> None:
    from ....formats.rdf.answers import write_answer
    from .drawing import table

    if format or "triples" in result:
        write(write_answer(result, (format or "turtle").lower()))
    elif "boolean" in result:
        print_lines([str(result["boolean"]).lower()])
    elif rows := result["results"]["bindings"]:
        names = result["head"]["vars"]
        table(names, ([_short(row[name]) if name in row else "" for name in names] for row in rows))
    else:
        print_lines(["Nothing matches."])


def _short(term: dict[str, str]) -> Any:
    from ....formats.rdf.terms import PREFIXES, keyword_of
    from .drawing import id_text

    text = term["value"]
    if term["type"] != "uri":
        return f"_:{text}" if term["type"] == "bnode" else text
    if keyword := keyword_of(text):
        return id_text(keyword)
    known = (f"{p}:{text.removeprefix(iri)}" for p, iri in PREFIXES.items() if text.startswith(iri))
    return next(known, f"<{text}>")
