"""The text output of `sparql`."""

from typing import Any

from ..output import print_lines, write


def sparql(result: Any, format: str | None) -> None:
    from ....formats.rdf.answers import write_answer
    from .tables import table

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
    from .tables import id_text

    text = term["value"]
    if term["type"] != "uri":
        return f"_:{text}" if term["type"] == "bnode" else text
    if keyword := keyword_of(text):
        return id_text(keyword)
    known = (f"{p}:{text.removeprefix(iri)}" for p, iri in PREFIXES.items() if text.startswith(iri))
    return next(known, f"<{text}>")
