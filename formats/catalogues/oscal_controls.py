"""Turns the groups and controls of an OSCAL catalogue into authorities."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...ontology.documents import Document, Fields, Origin
from ...ontology.keywords import as_name, code_key, slug
from ..display import one_line
from .entries import CheckedMapping, entry

_INSERT = re.compile(r"\{\{\s*insert:\s*param,\s*([^\s{}]+)\s*\}\}")
_INNER_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(#[^()\s]{1,200}\)")
_LINKS = {
    "related": "relates_to",
    "required": "depends_on",
    "incorporated-into": "superseded_by",
    "moved-to": "superseded_by",
    "addressed-by": "superseded_by",
}
# Choices may name further parameters, and so grow without bound.
_LONGEST_PARAMETER = 2_000
_DEEPEST_PARAMETER = 8


class _Item(NamedTuple):
    """A group or a control."""

    node: CheckedMapping
    name: str
    """Its id without the catalogue's prefix."""
    is_control: bool
    parent: "_Item | None"

    @property
    def outermost(self) -> "_Item":
        return self.parent.outermost if self.parent else self


def read_controls(root: CheckedMapping, key: str, format: str) -> list[Document]:
    """Reads a catalogue's families and controls, with ids in the namespace `authority.KEY`."""
    return list(_Catalogue(root, key, format).documents())


def _property(node: CheckedMapping, name: str) -> list[str]:
    return [prop.text("value") for prop in node.children("props") if prop.text("name") == name]


class _Catalogue:
    def __init__(self, root: CheckedMapping, key: str, format: str) -> None:
        self._key = key
        self._format = format
        framework = _property(root.child("metadata"), "framework-identifier")
        self._prefix = f"{framework[0]}_" if framework else ""
        self._items = list(self._walk(root, None))
        self._parameters: dict[str, CheckedMapping] = {}
        self._filled: dict[str, str] = {}
        for holder in (root, *(item.node for item in self._items)):
            for parameter in holder.children("params"):
                for id in (*_property(parameter, "alt-identifier"), parameter.text("id")):
                    self._parameters[id] = parameter
        self._named = {part: item for item in self._items for part in _part_ids(item.node)}
        self._named |= {n: item for item in self._items for n in (item.name, item.node.text("id"))}

    def _walk(self, node: CheckedMapping, parent: _Item | None) -> Iterator[_Item]:
        for key in ("groups", "controls"):
            for child in node.children(key):
                is_control = key == "controls"
                id = child.required("id", "this control") if is_control else child.text("id")
                name = id.removeprefix(self._prefix) or slug(child.text("title"))
                yield (item := _Item(child, name, is_control, parent))
                yield from self._walk(child, item)

    def documents(self) -> Iterator[Document]:
        for item in self._items:
            whole = self._id(item.parent) if item.parent else f"authority.std/{self._key}"
            fields: Fields = {"title": one_line(item.node.text("title")), "part_of": [whole]}
            fields |= self._control(item) if item.is_control else {"kind": "family"}
            own = item.node.text("id")
            memo = None if own == as_name(item.name) else {"oscal_id": own}
            origin = Origin(item.node.path, item.node.line, memo=memo, catalogue=self._format)
            yield entry(self._id(item), "authority", fields, origin)

    def _id(self, item: _Item) -> str:
        return f"authority.{self._key}/{as_name(item.name)}"

    def _code(self, item: _Item) -> str:
        """Returns the label that spells its id, such as AC-2(3); of several, the shortest."""
        labels = _property(item.node, "label")
        spellings = [label for label in labels if code_key(label) == code_key(item.name)]
        return min(spellings, key=len, default=item.name)

    def _control(self, item: _Item) -> Fields:
        node, statement = item.node, self._statement(item.node)
        children = node.children("controls")
        if not statement and len(children) == 1:
            statement = self._statement(children[0])
        aspects = [f"catalogue/{self._key}"]
        if not item.outermost.is_control:
            aspects.append(f"family/{as_name(item.outermost.name)}")
        if node.text("class"):
            aspects.append(f"class/{as_name(node.text('class'))}")
        fields = {"kind": "control", "code": self._code(item), "statement": statement}
        if code_key(node.text("title")) == code_key(item.name):
            fields["title"] = one_line(statement, 120)
        links, successors = self._links(item)
        if "withdrawn" in map(str.lower, _property(node, "status")):
            taken_in = f"It was taken into {', '.join(successors)}." if successors else statement
            fields |= {"status": "revoked", "revocation_reason": f"Withdrawn. {taken_in}".strip()}
        return fields | links | {"aspects": aspects}

    def _links(self, item: _Item) -> tuple[Fields, list[str]]:
        """Returns its links, and the codes of what took it in.

        Ends outside the file go under `extra`.
        """
        links: Fields = defaultdict(list)
        outside: dict[str, list[str]] = defaultdict(list)
        successors = []
        for link in item.node.children("links"):
            relation = link.text("rel").replace("_", "-")
            if name := _LINKS.get(relation):
                href = link.text("href").removeprefix("#")
                target = self._named.get(href)
                if target is None:
                    outside[relation].append(href)
                elif target is not item or name == "relates_to":
                    links[name].append(self._id(target))
                if name == "superseded_by":
                    successors.append(self._code(target) if target else href)
        if outside:
            links["extra"] = {"links_outside": outside}
        return links, successors

    def _statement(self, control: CheckedMapping) -> str:
        parts = (part for part in control.children("parts") if part.text("name") == "statement")
        return "\n".join(line for part in parts for line in self._lines(part, -1)).strip()

    def _lines(self, part: CheckedMapping, depth: int) -> Iterator[str]:
        prose = _INNER_LINK.sub(r"\1", self._fill(part.text("prose")))
        if line := " ".join([*_property(part, "label")[:1], prose]).strip():
            yield "  " * max(depth, 0) + line
        for item in part.children("parts"):
            if item.text("name") == "item":
                yield from self._lines(item, depth + 1)

    def _fill(self, prose: str, depth: int = 0) -> str:
        return _INSERT.sub(lambda match: self._parameter(match[1], depth), prose)

    def _parameter(self, id: str, depth: int) -> str:
        """Returns a parameter's value; without one, its choices or its label in brackets."""
        parameter = self._parameters.get(id)
        if parameter is None or depth > _DEEPEST_PARAMETER:
            return f"[{id}]"
        if id not in self._filled:
            select = parameter.child("select")
            choices = [self._fill(choice, depth + 1) for choice in select.texts("choice")]
            how_many = "one or more" if select.text("how-many") == "one-or-more" else "one"
            if values := parameter.texts("values"):
                text = ", ".join(values)
            elif choices:
                text = f"[{how_many} of: {'; '.join(choices)}]"
            else:
                text = f"[{parameter.text('label') or id}]"
            self._filled[id] = one_line(text, _LONGEST_PARAMETER)
        return self._filled[id]


def _part_ids(node: CheckedMapping) -> Iterator[str]:
    for part in node.children("parts"):
        yield part.text("id")
        yield from _part_ids(part)
