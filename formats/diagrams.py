"""The graph as DOT and as Mermaid. Outcomes are left out, as they would crowd the picture."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..ontology.declaring import Look
from ..ontology.documents import Document, headline
from ..ontology.evidence import is_path_id
from ..ontology.keywords import namespace_of
from ..ontology.vocabulary import LINKS, TYPES
from .display import one_line
from .edges import Edge, all_edges, is_symmetric
from .folders import fold_paths

_TITLE_CHARACTERS = 120
_LINE_CHARACTERS = 40
_MOST_FILE_BOXES = 20
# Punctuation is markup somewhere in Mermaid. So are list marks, `www.` and `direction LR`.
_MERMAID_MARKUP = re.compile(
    r"""[!"#$%&()*+:;<=>@\[\\\]^_`{|}~]|^-|(?<=\d)\.(?= |$)|(?<=www)\.|(?<=direction) """,
    re.IGNORECASE,
)


_MERMAID_SHAPES = {
    "box": '["{}"]',
    "note": '[/"{}"/]',
    "octagon": '{{{{"{}"}}}}',
    "component": '[["{}"]]',
}
_ABSENT = Look("effect", "#ffffff")


class _Node(NamedTuple):
    type: str
    lines: list[str]

    @property
    def look(self) -> Look:
        return TYPES[self.type].look if self.type in TYPES else _ABSENT


def write_dot(documents: Iterable[Document]) -> str:
    nodes, edges = _picture(documents)
    lines = [
        "rankdir=LR;",
        'node [style=filled, fontname="Helvetica", fontsize=11];',
        'edge [fontname="Helvetica", fontsize=9];',
    ]
    for id, node in nodes.items():
        label = "\\n".join(map(_dot_text, node.lines))
        style = "style=dashed" if node.type == "absent" else f'fillcolor="{node.look.colour}"'
        lines.append(f'"{id}" [label="{label}", shape={node.look.shape}, {style}];')
    for source, link, target in edges:
        direction = ", dir=none" if _is_undirected(link) else ""
        lines.append(f'"{source}" -> "{target}" [label="{link}"{direction}];')
    return "digraph decisis {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _dot_text(text: str) -> str:
    """Escapes text for DOT. Graphviz reads `\\N` and `&lt;` even between quotes."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def write_mermaid(documents: Iterable[Document]) -> str:
    nodes, edges = _picture(documents)
    names = {id: f"n{number}" for number, id in enumerate(nodes, 1)}
    lines = []
    for id, node in nodes.items():
        label = "<br>".join(map(_mermaid_text, node.lines))
        shape = _MERMAID_SHAPES[node.look.shape]
        lines.append(f"{names[id]}{shape.format(label)}:::{node.type}")
    for source, link, target in edges:
        arrow = "---" if _is_undirected(link) else "-->"
        lines.append(f"{names[source]} {arrow}|{link}| {names[target]}")
    for type_name, look in {node.type: node.look for node in nodes.values()}.items():
        dashes = ",stroke-dasharray:4" if type_name == "absent" else ""
        lines.append(f"classDef {type_name} fill:{look.colour},color:#111827{dashes}")
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _mermaid_text(text: str) -> str:
    return _MERMAID_MARKUP.sub(lambda match: f"#{ord(match[0])};", text)


def _is_undirected(link: str) -> bool:
    return link in LINKS and is_symmetric(link)


def _picture(documents: Iterable[Document]) -> tuple[dict[str, _Node], list[Edge]]:
    documents = list(documents)
    edges = [edge for edge in all_edges(documents) if edge.link != "outcomes"]
    ends = dict.fromkeys(id for edge in edges for id in (edge.source, edge.target))
    nodes = {
        document.id: _Node(document.type, _label(document))
        for document in documents
        if document.type and (document.type != "outcome" or document.id in ends)
    }
    absent = {id: _Node("absent", [id, "absent"]) for id in ends if id not in nodes}
    return _with_files_folded(nodes | absent, edges, documents)


def _with_files_folded(
    nodes: dict[str, _Node], edges: list[Edge], documents: list[Document]
) -> tuple[dict[str, _Node], list[Edge]]:
    """Draws the files that were found by their paths, and many in one folder as one box."""
    by_repository: dict[str, dict[str, str]] = defaultdict(dict)
    for document in documents:
        if document.type == "realization" and is_path_id(document.id):
            path = document.fields.get("title", document.id)
            by_repository[namespace_of(document.id).partition(".")[2]][path] = document.id
    drawn_as = {}
    for ids in by_repository.values():
        for group in fold_paths(ids, _MOST_FILE_BOXES):
            first, *others = (ids[path] for path in group.paths)
            nodes[first] = _Node("realization", [one_line(group.label, _TITLE_CHARACTERS)])
            drawn_as |= dict.fromkeys(others, first)
    folded = (Edge(drawn_as.get(a, a), link, drawn_as.get(b, b)) for a, link, b in edges)
    return {id: node for id, node in nodes.items() if id not in drawn_as}, [*dict.fromkeys(folded)]


def _label(document: Document) -> list[str]:
    title = one_line(headline(document.merged()) or "", _TITLE_CHARACTERS)
    status = one_line(document.fields.get("status", "active"), _LINE_CHARACTERS)
    lines = textwrap.wrap(title, _LINE_CHARACTERS, break_on_hyphens=False)
    lines.append(document.id)
    if status != "active":
        lines.append(status)
    return lines
