"""reStructuredText to HTML, from the same tree of docutils that the reader of records uses."""

import re
import textwrap
from collections.abc import Iterable
from html import escape
from typing import Any

from docutils import nodes

from ..markup.outline import BY_NAME
from ..markup.restructured import parse_document
from .alerts import alert

_TAGS = {
    **dict.fromkeys(("paragraph", "attribution"), "p"),
    **dict.fromkeys(("definition_list", "field_list", "option_list"), "dl"),
    **dict.fromkeys(("term", "field_name", "option_group"), "dt"),
    **dict.fromkeys(("definition", "field_body", "description"), "dd"),
    **dict.fromkeys(("block_quote", "sidebar"), "blockquote"),
    **dict.fromkeys(("line", "line_block"), "div"),
    **{name: name for name in ("strong", "table", "thead", "tbody", "figure")},
    "bullet_list": "ul",
    "caption": "figcaption",
    "emphasis": "em",
    "list_item": "li",
    "literal": "code",
    "row": "tr",
    "transition": "hr",
}
_LEFT_OUT = (nodes.comment, nodes.substitution_definition, nodes.pending, nodes.raw, nodes.colspec)
_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+?) ?::(.*)\n?((?:\s+:[\w-]+:.*\n?)*)")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode")
_DIAGRAM_DIRECTIVES = ("mermaid", "graphviz", "uml", "plantuml", "productionlist")
_NOTE_DIRECTIVES = ("versionadded", "versionchanged", "deprecated", "todo")


def to_html(text: str) -> str:
    document = parse_document(text)
    return _Writer(document).children(document)


class _Writer:
    def __init__(self, document: Any) -> None:
        targets = list(document.findall(nodes.target))
        self._targets = {name: t for t in targets for name in (*t["dupnames"], *t["names"])}
        self._anonymous = iter([target for target in targets if target.get("anonymous")])
        self._substitutions = dict(document.substitution_defs)
        notes = list(document.findall(nodes.footnote))
        self._footnotes = {id(note): number for number, note in enumerate(notes, 1)}
        self._named_footnotes = {name: note for note in notes for name in note["names"]}
        self._unnamed_footnotes = iter([note for note in notes if not note["names"]])
        self._rank = 0

    def children(self, children: Iterable[Any]) -> str:
        return "".join(map(self._node, children))

    def _node(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return escape(node.astext())
        if isinstance(node, _LEFT_OUT):
            return ""
        if issubclass(type(node), nodes.Admonition):
            return self._admonition(node)
        if write := getattr(self, f"_write_{node.tagname}", None):
            return write(node)
        if not (tag := _TAGS.get(node.tagname)):
            return self.children(node)
        html = f"<{tag}>{self.children(node)}</{tag}>"
        return html if isinstance(node, nodes.Inline) else f"{html}\n"

    def _admonition(self, node: Any) -> str:
        if node.children and isinstance(node[0], nodes.title):
            return alert(node.tagname, self.children(node[1:]), node[0].astext())
        return alert(node.tagname, self.children(node))

    def _write_section(self, node: Any) -> str:
        self._rank += 1
        html = self.children(node)
        self._rank -= 1
        return html

    def _write_title(self, node: Any) -> str:
        if not isinstance(node.parent, nodes.section):
            return self._write_rubric(node)
        level = min(self._rank, 6)
        return f"<h{level}>{self.children(node)}</h{level}>\n"

    def _write_rubric(self, node: Any) -> str:
        return f'<p class="block-title">{self.children(node)}</p>'

    def _write_topic(self, node: Any) -> str:
        # The page has a contents list of its own.
        return "" if "contents" in node["classes"] else f"<div>{self.children(node)}</div>"

    def _write_classifier(self, node: Any) -> str:
        return f"<dd><em>{self.children(node)}</em></dd>"

    def _write_enumerated_list(self, node: Any) -> str:
        kind = {"loweralpha": "a", "upperalpha": "A"}.get(node.get("enumtype"), "1")
        return f'<ol start="{node.get("start", 1)}" type="{kind}">{self.children(node)}</ol>'

    def _write_entry(self, node: Any) -> str:
        tag = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
        spans = f'colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}"'
        return f"<{tag} {spans}>{self.children(node)}</{tag}>"

    def _write_literal_block(self, node: Any) -> str:
        return _listing(node.astext(), next((c for c in node["classes"] if c != "code"), ""))

    def _write_doctest_block(self, node: Any) -> str:
        return _listing(node.astext(), "pycon")

    def _write_math_block(self, node: Any) -> str:
        return _listing(node.astext(), "latex")

    def _write_image(self, node: Any) -> str:
        given = {"src": node["uri"], "alt": node.get("alt", ""), "width": node.get("width", "")}
        return f"<img {' '.join(f'{key}={_quoted(value)}' for key, value in given.items())}>"

    def _write_target(self, node: Any) -> str:
        is_label = not (node.get("refuri") or node.get("refname"))
        names = node["names"] if is_label else ()
        return "".join(f"<span id={_quoted(name)}></span>" for name in names) + self.children(node)

    def _write_reference(self, node: Any) -> str:
        target = next(self._anonymous, node) if node.get("anonymous") else node
        for _ in range(5):  # a target may name another one
            target = self._targets.get(target.get("refname"), target)
        address = (
            target.get("refuri") or f"#{target.get('refname') or ''.join(target['names'][:1])}"
        )
        text = self.children(node)
        if address == BY_NAME + node.astext():
            text = ""  # the title of what it leads to
        return f"<a href={_quoted(address)}>{text}</a>"

    def _write_substitution_reference(self, node: Any) -> str:
        definition = self._substitutions.get(node["refname"])
        # A definition is not expanded again, so that nested ones cannot multiply.
        if definition is None or not _is_small(definition):
            return escape(node.astext())
        return self.children(definition)

    def _write_footnote_reference(self, node: Any) -> str:
        if "refname" in node:
            note = self._named_footnotes.get(node["refname"])
        else:
            note = next(self._unnamed_footnotes, None)
        if note is None:
            return escape(f"[{node.astext()}]")
        number = self._footnotes[id(note)]
        return f'<sup><a href="#footnote-{number}">{escape(node.astext()) or number}</a></sup>'

    def _write_footnote(self, node: Any) -> str:
        number = self._footnotes[id(node)]
        return self._note(node, f"footnote-{number}", str(number))

    def _write_citation_reference(self, node: Any) -> str:
        return f"<a href={_quoted('#' + node['refname'])}>[{self.children(node)}]</a>"

    def _write_citation(self, node: Any) -> str:
        return self._note(node, "".join(node["names"][:1]), "")

    def _note(self, node: Any, anchor: str, label: str) -> str:
        body = list(node)
        if body and isinstance(body[0], nodes.label):
            label = body.pop(0).astext()
        opening = f'<div class="footnote-definition" id={_quoted(anchor)}>'
        return f"{opening}<sup>{escape(label)}</sup>{self.children(body)}</div>"

    def _write_system_message(self, node: Any) -> str:
        """Shows what docutils gave up on: a broken table, or a directive of Sphinx."""
        quoted = next(node.findall(nodes.literal_block), None)
        if quoted is None or node["level"] < 3:
            return ""
        source = quoted.astext()
        if not (directive := _DIRECTIVE.match(source)):
            return _listing(source, "")
        name, argument = directive[1].lower(), directive[2].strip()
        content = textwrap.dedent(source[directive.end() :]).strip("\n")
        if name in _CODE_DIRECTIVES:
            return _listing(content, argument)
        if name in _DIAGRAM_DIRECTIVES and content:
            return _listing(content, name)
        if name in ("include", "literalinclude"):
            return f"<p>Includes <a href={_quoted(argument)}>{escape(argument)}</a>.</p>"
        if name in _NOTE_DIRECTIVES:
            title = f"{name.removeprefix('version').capitalize()} {argument}"
            return alert("note", to_html(content), title)
        return "" if name in ("toctree", "raw") or name.startswith("auto") else to_html(content)


def _is_small(definition: Any) -> bool:
    is_flat = next(definition.findall(nodes.substitution_reference), None) is None
    return is_flat and len(definition.rawsource) <= 2000


def _quoted(value: object) -> str:
    return f'"{escape(str(value))}"'


def _listing(source: str, language: str) -> str:
    return f"<pre><code class={_quoted(f'language-{language}')}>{escape(source)}</code></pre>"
