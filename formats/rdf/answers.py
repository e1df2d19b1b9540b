"""Writes the result of a SPARQL query in the formats that clients ask for."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote as percent_encode
from xml.sax.saxutils import escape, quoteattr

from ...ontology.errors import InputError, quote
from ..display import printable, to_json
from ..spreadsheet import csv_text
from .terms import expand, quoted

_NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|^`\\\u2028-\u202e\u2066-\u2069\ud800-\udfff]')
_XML_NAME_AT_END = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*\Z")
_XML_ESCAPES = {"\r": "&#13;"}
_NUMBERS = {expand(f"xsd:{name}") for name in ("integer", "decimal", "double")}


class AnswerFormat(NamedTuple):
    media_type: str
    write: Callable[[Any], str]


def formats_for(result: Any) -> dict[str, AnswerFormat]:
    """Returns the formats that can hold this result, by name. The first is the default."""
    if "triples" in result:
        return GRAPH_FORMATS
    return BOOLEAN_FORMATS if "boolean" in result else ROW_FORMATS


def write_answer(result: Any, format: str) -> str:
    formats = formats_for(result)
    if format not in formats:
        message = f"The result of this query cannot be written as {quote(format)}."
        raise InputError("unknown-format", message, f"Use one of: {', '.join(formats)}.")
    return formats[format].write(result)


def _json(result: Any) -> str:
    return to_json(result) + "\n"


def _xml(result: Any) -> str:
    head = "".join(f"<variable name={quoteattr(name)}/>" for name in result["head"].get("vars", ()))
    if "boolean" in result:
        body = f"<boolean>{to_json(result['boolean'])}</boolean>"
    else:
        rows = (
            f"<result>{''.join(_xml_binding(*pair) for pair in row.items())}</result>\n"
            for row in result["results"]["bindings"]
        )
        body = f"<results>\n{''.join(rows)}</results>"
    root = '<sparql xmlns="http://www.w3.org/2005/sparql-results#">'
    return printable(f'<?xml version="1.0"?>\n{root}\n<head>{head}</head>\n{body}\n</sparql>\n')


def _xml_binding(name: str, term: dict[str, str]) -> str:
    tag, text = term["type"], escape(term["value"], _XML_ESCAPES)
    more = "".join(f" {k}={quoteattr(term[k])}" for k in ("datatype", "xml:lang") if k in term)
    return f"<binding name={quoteattr(name)}><{tag}{more}>{text}</{tag}></binding>"


def _cells(result: Any, cell: Callable[[dict[str, str]], Any]) -> list[list[Any]]:
    names, rows = result["head"]["vars"], result["results"]["bindings"]
    return [[cell(row[name]) if name in row else "" for name in names] for row in rows]


def _csv(result: Any) -> str:
    return csv_text([result["head"]["vars"], *_cells(result, _plain)], line_end="\r\n")


def _plain(term: dict[str, str]) -> Any:
    text = term["value"]
    if term.get("datatype") in _NUMBERS and re.fullmatch(r"-[0-9]{1,15}(\.[0-9]+)?", text):
        return float(text) if "." in text else int(text)  # or it would be taken for a formula
    return f"_:{text}" if term["type"] == "bnode" else text


def _tsv(result: Any) -> str:
    rows = [[f"?{name}" for name in result["head"]["vars"]], *_cells(result, _ntriples_term)]
    return "".join("\t".join(row) + "\n" for row in rows)


def _ntriples(result: Any) -> str:
    return "".join(f"{' '.join(map(_ntriples_term, t.values()))} .\n" for t in result["triples"])


def _ntriples_term(term: dict[str, str]) -> str:
    if term["type"] != "literal":
        return _iri(term["value"]) if term["type"] == "uri" else f"_:{term['value']}"
    if "xml:lang" in term:
        return f"{quoted(term['value'])}@{term['xml:lang']}"
    return quoted(term["value"]) + (f"^^{_iri(term['datatype'])}" if "datatype" in term else "")


def _iri(text: str) -> str:
    return f"<{_NOT_IN_IRI.sub(lambda match: percent_encode(match[0], errors='replace'), text)}>"


def _rdf_xml(result: Any) -> str:
    lines = [f'<?xml version="1.0"?>\n<rdf:RDF xmlns:rdf="{expand("rdf:")}">']
    for triple in result["triples"]:
        predicate, term = triple["predicate"]["value"], triple["object"]
        name = _XML_NAME_AT_END.search(predicate[-200:])
        if not name or name[0] == predicate:
            message = f"RDF/XML cannot write the predicate {quote(predicate)}."
            raise InputError("unknown-format", message, "Ask for Turtle.")
        tag, namespace = f"p:{name[0]}", quoteattr(predicate.removesuffix(name[0]))
        if term["type"] == "literal":
            keys = {"datatype": "rdf:datatype", "xml:lang": "xml:lang"}
            more = "".join(f" {keys[key]}={quoteattr(term[key])}" for key in keys if key in term)
            rest = f"{more}>{escape(term['value'], _XML_ESCAPES)}</{tag}>"
        else:
            rest = f" {_xml_node(term, 'resource')}/>"
        opening = f"<rdf:Description {_xml_node(triple['subject'], 'about')}>"
        lines.append(f"{opening}<{tag} xmlns:p={namespace}{rest}</rdf:Description>")
    return printable("\n".join([*lines, "</rdf:RDF>\n"]))


def _xml_node(term: dict[str, str], attribute: str) -> str:
    if term["type"] == "bnode":
        return f'rdf:nodeID="b{term["value"].encode().hex()}"'
    return f"rdf:{attribute}={quoteattr(_iri(term['value'])[1:-1])}"


def _jsonld(result: Any) -> str:
    nodes: dict[str, dict[str, Any]] = {}
    for triple in result["triples"]:
        subject = _jsonld_value(triple["subject"])
        values = nodes.setdefault(subject["@id"], subject).setdefault(
            triple["predicate"]["value"], []
        )
        values.append(_jsonld_value(triple["object"]))
    return _json(list(nodes.values()))


def _jsonld_value(term: dict[str, str]) -> dict[str, Any]:
    if term["type"] != "literal":
        return {"@id": f"_:{term['value']}" if term["type"] == "bnode" else term["value"]}
    keys = {"value": "@value", "datatype": "@type", "xml:lang": "@language"}
    return {keyword: term[key] for key, keyword in keys.items() if key in term}


BOOLEAN_FORMATS = {
    "json": AnswerFormat("application/sparql-results+json", _json),
    "xml": AnswerFormat("application/sparql-results+xml", _xml),
}
ROW_FORMATS = BOOLEAN_FORMATS | {
    "csv": AnswerFormat("text/csv", _csv),
    "tsv": AnswerFormat("text/tab-separated-values", _tsv),
}
GRAPH_FORMATS = {
    "turtle": AnswerFormat("text/turtle", _ntriples),  # N-Triples is a subset of Turtle
    "ntriples": AnswerFormat("application/n-triples", _ntriples),
    "jsonld": AnswerFormat("application/ld+json", _jsonld),
    "xml": AnswerFormat("application/rdf+xml", _rdf_xml),
}
