"""Reads a Backstage catalogue. Components, APIs, resources and systems are realizations.

References may lead to other files, so they are kept in the origin's memo for `linking`.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from ...ontology.documents import Document, Origin
from ...ontology.errors import quote
from ...ontology.keywords import as_name
from ...ontology.normalise import without_empty
from ...ontology.text import plain as plain_text
from ..display import one_line
from .entries import CheckedMapping, entry, require_distinct

FORMAT = "backstage"
USUAL_NAMES = ("catalog-info.yaml", "catalog-info.yml")
_KINDS = ("component", "api", "resource", "system")
_API_VERSION = re.compile(
    r"""(?:^[ -]{0,2}|[{,]\s*")apiVersion"?\s*:\s*["']?backstage\.io/v1(?:alpha|beta)1""",
    re.MULTILINE,
)
_TEMPLATE = re.compile(r"\{%|^\s*name:.*\{\{", re.MULTILINE)
_REFERENCE = re.compile(r"(?:([^:/\s]+):)?(?:([^:/\s]+)/)?([^:/]+)")
# Each field of `spec` that refers to entities: the link that it makes, and its default kind.
_RELATIONS = {
    "system": ("part_of", "system"),
    "subcomponentOf": ("part_of", "component"),
    "dependsOn": ("depends_on", None),
    "dependencyOf": ("required_by", None),
    "consumesApis": ("depends_on", "api"),
}


def is_backstage(text: str) -> bool:
    return bool(_API_VERSION.search(text))


def is_template(text: str) -> bool:
    """Whether it is the skeleton from which Backstage's scaffolder makes new entities."""
    return bool(_TEMPLATE.search(text))


def read_backstage(text: str, path: str) -> list[Document]:
    kept = (node for node in _entities(text, path) if _kind(node) in _KINDS)
    return require_distinct(map(_realization, kept))


def locations(text: str, path: str) -> list[str]:
    """Returns the local files, or globs of them, that its Location entities name."""
    targets = [
        target
        for node in _entities(text, path)
        if _kind(node) == "location"
        for key in ("target", "targets")
        for target in node.child("spec").texts(key)
    ]
    return [target for target in targets if "://" not in target]


def _entities(text: str, path: str) -> Iterator[CheckedMapping]:
    """Yields the entities of a YAML stream, or of the JSON that Backstage's API returns."""
    from ..yaml_json import load_json, load_yaml

    is_json = path.lower().endswith(".json")
    for value in [load_json(text, path)] if is_json else load_yaml(text, path):
        value = value.get("items", value) if isinstance(value, dict) else value
        for each in value if isinstance(value, list) else [value]:
            if each is not None:
                node = CheckedMapping(each, path, what="an entity")
                version = node.required("apiVersion", "this entity")
                if version.startswith("backstage.io/"):
                    yield node


def _kind(node: CheckedMapping) -> str:
    """Returns an entity's kind.

    Other kinds exist and are passed over, but a typo must not hide a component.
    """
    kind = node.required("kind", "this entity").lower()
    if kind not in _KINDS and (meant := get_close_matches(plain_text(kind), _KINDS, 1, 0.85)):
        raise node.error(
            f"unknown kind {quote(node.text('kind'))}.", "kind", f"Did you mean {meant[0]}?"
        )
    return kind


def _id(kind: str, namespace: str, name: str) -> str:
    scope = "" if namespace.lower() == "default" else f".{as_name(namespace)}"
    return f"realization.{as_name(kind)}{scope}/{as_name(name)}"


def _references(
    spec: CheckedMapping, key: str, default_kind: str | None, namespace: str
) -> Iterator[tuple[str, str, str]]:
    """Yields the kind, namespace and name of each.

    A missing namespace is the referring entity's.
    """
    if isinstance(spec.data.get(key), dict):
        return  # a placeholder such as {$text: URL}, which is never followed
    for written in spec.texts(key):
        match = _REFERENCE.fullmatch(written)
        if not match or not (match[1] or default_kind):
            hint = "Write it as kind:name or kind:namespace/name, such as resource:orders-db."
            raise spec.error(f"{key}: {quote(written)} is no whole reference.", key, hint)
        yield (match[1] or default_kind or "").lower(), match[2] or namespace, match[3]


def _owner(spec: CheckedMapping, namespace: str) -> str | None:
    """Spells an owner as Backstage does: without the kind `group` or namespace `default`."""
    for kind, scope, name in _references(spec, "owner", "group", namespace):
        owner = name if scope.lower() == "default" else f"{scope}/{name}"
        return (owner if kind == "group" else f"{kind}:{owner}").lower()
    return None


def _realization(node: CheckedMapping) -> Document:
    kind, metadata, spec = _kind(node), node.child("metadata"), node.child("spec")
    name = metadata.required("name", f"this {kind}")
    namespace = metadata.text("namespace") or "default"

    def ids(key: str, default_kind: str | None) -> list[str]:
        return [_id(*each) for each in _references(spec, key, default_kind, namespace)]

    def plain(holder: CheckedMapping, key: str) -> str:
        return "" if isinstance(holder.data.get(key), dict) else holder.text(key)

    links: dict[str, list[str]] = {}
    lines = {"owner": spec.line_of("owner")}
    for key, (link, default_kind) in _RELATIONS.items():
        if targets := ids(key, default_kind):
            links.setdefault(link, []).extend(targets)
            lines.setdefault(link, spec.line_of(key))
    annotations = metadata.child("annotations")
    domain = next((name for *_, name in _references(spec, "domain", "domain", namespace)), None)
    memo: dict[str, Any] = {
        "links": links,
        "domain": domain,
        "source": plain(annotations, "backstage.io/source-location"),
        "records": plain(annotations, "backstage.io/adr-location"),
        "records_line": annotations.line_of("backstage.io/adr-location"),
    }
    aspects = [f"tag/{as_name(tag)}" for tag in metadata.texts("tags") if tag]
    fields = {
        "title": one_line(plain(metadata, "title")) or name,
        "kind": kind,
        "description": plain(metadata, "description"),
        "owner": _owner(spec, namespace),
        "domain": domain,
        "status": plain(spec, "lifecycle"),
        "produces": ids("providesApis", "api"),
        "consumes": ids("consumesApis", "api"),
        "aspects": [f"service/{as_name(name)}", *aspects] if kind == "component" else aspects,
        "extra": without_empty({"type": plain(spec, "type")}),
    }
    origin = Origin(node.path, node.line, lines, memo=without_empty(memo), catalogue=FORMAT)
    return entry(_id(kind, namespace, name), "realization", fields, origin)
