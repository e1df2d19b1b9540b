"""Reads OSCAL: catalogues, profiles, component definitions and plans of action.

A profile's selection and a component's controls lie in another file, so they are kept in the
origin's memo for `linking` to resolve.
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import Any
from urllib.parse import unquote

from ...ontology.documents import Document, Fields, Origin
from ...ontology.errors import error_at
from ...ontology.keywords import as_name, slug
from ...ontology.normalise import without_empty
from ..display import one_line
from .entries import CheckedMapping, entry, require_distinct, unused_name
from .oscal_controls import read_controls

FORMAT = "oscal"
NAMESPACE = "http://csrc.nist.gov/ns/oscal/1.0"
MODELS = {
    "catalog": "catalogue of controls",
    "profile": "profile",
    "component-definition": "component definition",
    "plan-of-action-and-milestones": "plan of action",
}
_OTHER_MODELS = ("system-security-plan", "assessment-plan", "assessment-results")
_MODEL = "|".join([*MODELS, *_OTHER_MODELS])
_ROOT_KEY = re.compile(
    rf"""\A\s*\{{\s*(?:"\$schema"\s*:\s*"[^"]*"\s*,\s*)?"({_MODEL})"\s*:|^["']?({_MODEL})["']?:""",
    re.MULTILINE,
)
_ROOT_ELEMENT = re.compile(rf"<(?:\w+:)?({_MODEL})\s[^<>]{{0,2000}}{re.escape(NAMESPACE)}")
_TRAIT = re.compile(r"""\b(?:oscal-version|uuid|back-matter)["']?\s*:""")
# Standards that records name, under the key by which they are cited. The first that fits wins.
_KNOWN = {
    "nist-800-53-r4": r"800.?53\D{0,12}(?:rev(?:ision)?|r)\W?4",
    "nist-800-53": r"800.?53(?!\d)",
    "nist-800-171": r"800.?171|protecting controlled unclassified information in nonfederal",
    "nist-csf": r"nist.(?:cybersecurity framework|csf)",
    "nist-ssdf": r"800.?218|secure software development framework|nist.ssdf",
}
_LEVEL = re.compile(r"(?<![a-z])(li-saas|low|moderate|high|privacy)(?![a-z])")
_FILE_WORDS = re.compile(r"(?:^|-)(?:catalog(?:ue)?|profile|baseline|oscal|min)(?=-|$)")
_RISK_CODE = re.compile(r"([A-Z][A-Z0-9-]{0,60}[0-9]):\s")


def model_of(text: str) -> str | None:
    """Returns the OSCAL model of a file, going by its start; None if it is no OSCAL."""
    if text.lstrip().startswith("<"):
        return element[1] if (element := _ROOT_ELEMENT.search(text)) else None
    root = _ROOT_KEY.search(text)
    return (root[1] or root[2]) if root and _TRAIT.search(text) else None


def read_oscal(text: str, path: str, file_name: str) -> list[Document]:
    """Reads an OSCAL file as documents.

    `file_name` is the file with its folder, by which other OSCAL files refer to it.
    """
    model = model_of(text) or "catalog"
    root = _parse(text, path).child(model)
    readers = {
        "catalog": _catalogue,
        "profile": _profile,
        "component-definition": _components,
        "plan-of-action-and-milestones": _risks,
    }
    return require_distinct(readers[model](root, file_name))


def _parse(text: str, path: str) -> CheckedMapping:
    from ..yaml_json import load_json, load_yaml

    if text.lstrip().startswith("<"):
        from .oscal_xml import as_json_shape

        return CheckedMapping(as_json_shape(text, path), path)
    if text.lstrip().startswith("{"):
        return CheckedMapping(load_json(text, path), path)
    documents = [document for document in load_yaml(text, path) if document is not None]
    if len(documents) != 1:
        message = "an OSCAL file holds one YAML document."
        raise error_at(path, 1, "bad-catalogue", message, "Give each its own file.")
    return CheckedMapping(documents[0], path)


def _known_key(*texts: str) -> str | None:
    for text in texts:
        for key, pattern in _KNOWN.items():
            if re.search(pattern, text, re.IGNORECASE):
                return key
    return None


def _file_key(href: str) -> str:
    """Returns what a file is called in every format.

    `catalog.json` goes by the name of its folder.
    """
    path = unquote(href).replace("\\", "/")
    stem = basename(path).rpartition(".")[0] or basename(path)
    return slug(basename(dirname(path)) if stem in ("catalog", "profile") else stem)


def _title(root: CheckedMapping) -> str:
    return one_line(root.child("metadata").text("title"))


def _catalogue(root: CheckedMapping, file_name: str) -> Iterator[Document]:
    metadata, title = root.child("metadata"), _title(root)
    own_key = _FILE_WORDS.sub("", slug(title or _file_key(file_name))).strip("-")[:60] or "controls"
    key = _known_key(title, basename(file_name)) or own_key.rstrip("-")
    controls = read_controls(root, key, FORMAT)
    if not any(control.fields["kind"] == "control" for control in controls):
        raise root.error("this catalogue has no controls.", hint="List them under `controls`.")
    is_resolved = any(link.text("rel") == "source-profile" for link in metadata.children("links"))
    memo = {"key": key, "file": _file_key(file_name), "resolved": is_resolved}
    extra = without_empty({"version": metadata.text("version")})
    fields = {"title": title, "kind": "standard", "extra": extra}
    origin = Origin(root.path, root.line, memo=memo, catalogue=FORMAT)
    yield entry(f"authority.std/{key}", "authority", fields, origin)
    yield from controls
    if is_resolved:
        ids = [c.id.partition("/")[2] for c in controls if c.fields["kind"] == "control"]
        selection = {"source": [key], "all": False, "include": [{"ids": ids}], "exclude": []}
        yield _baseline(root, file_name, [selection])


def _profile(root: CheckedMapping, file_name: str) -> Iterator[Document]:
    imports = [
        {
            "source": _source(root, file_name, each.required("href", "this import")),
            "all": "include-all" in each or "include-controls" not in each,
            "include": [*map(_selector, each.children("include-controls"))],
            "exclude": [*map(_selector, each.children("exclude-controls"))],
            "line": each.line,
        }
        for each in root.children("imports")
    ]
    if not imports:
        raise root.error("this profile imports nothing.", hint="Name a catalogue under `imports`.")
    yield _baseline(root, file_name, imports)


def _selector(node: CheckedMapping) -> dict[str, Any]:
    return {
        "ids": node.texts("with-ids"),
        "patterns": [each.text("pattern") for each in node.children("matching")],
        "children": node.text("with-child-controls") in ("yes", "true"),
    }


def _baseline(root: CheckedMapping, file_name: str, imports: list[dict[str, Any]]) -> Document:
    title, file = _title(root), _file_key(file_name)
    words = f"{title} {file}".lower().replace("security and privacy", "")
    if level := _LEVEL.search(words):
        name = f"fedramp-{level[1]}" if "fedramp" in words else level[1]
    else:
        name = _FILE_WORDS.sub("", slug(title or file)).strip("-") or file
    memo = {"file": file, "aspect": f"baseline/{name}", "imports": imports}
    origin = Origin(root.path, root.line, memo=memo, catalogue=FORMAT)
    fields = {"title": title, "kind": "baseline", "extra": {"aspect": memo["aspect"]}}
    return entry(f"authority.baseline/{file}", "authority", fields, origin)


def _source(root: CheckedMapping, file_name: str, href: str) -> list[str]:
    """Returns the names under which a catalogue or profile may have been read, best first."""
    files, words = [href], []
    if href.startswith("#"):
        resources = root.child("back-matter").children("resources")
        resource = next((each for each in resources if each.text("uuid") == href[1:]), None)
        files = [link.text("href") for link in resource.children("rlinks")] if resource else []
        words = [resource.text(key) for key in ("title", "description")] if resource else []
    names = [_file_key(normpath(join(dirname(file_name), file))) for file in files]
    # A profile that is not at hand selects only a part of its standard, so it is marked as one.
    is_profile = any(re.search("profile|baseline", name) for name in names)
    if known := _known_key(*files, *words):
        names.append(f"{known}?" if is_profile else known)
    return list(dict.fromkeys(names)) or [href]


def _components(root: CheckedMapping, file_name: str) -> Iterator[Document]:
    parties = {p.text("uuid"): p.text("name") for p in root.child("metadata").children("parties")}
    used: set[str] = set()
    for component in root.children("components"):
        title = one_line(component.required("title", "this component"))
        roles = component.children("responsible-roles")
        owners = [parties.get(id) for role in roles for id in role.texts("party-uuids")]
        implements = [
            {
                "source": _source(
                    root, file_name, implementation.required("source", "this implementation")
                ),
                "ids": [
                    each.required("control-id", "this requirement")
                    for each in implementation.children("implemented-requirements")
                ],
                "line": implementation.line,
            }
            for implementation in component.children("control-implementations")
        ]
        fields = {
            "title": title,
            "kind": component.text("type"),
            "description": component.text("description"),
            "owner": next(filter(None, owners), None),
        }
        lines = {"implements": component.line_of("control-implementations")}
        memo = {"implements": implements}
        origin = Origin(root.path, component.line, lines, memo=memo, catalogue=FORMAT)
        id = f"realization.oscal/{unused_name(slug(title), used)}"
        yield entry(id, "realization", fields, origin)


def _risks(root: CheckedMapping, file_name: str) -> Iterator[Document]:
    for risk in root.children("risks"):
        title, status = one_line(risk.required("title", "this risk")), risk.text("status")
        facets = {
            facet.text("name"): facet.text("value")
            for characterization in risk.children("characterizations")
            for facet in characterization.children("facets")
        }
        code = match[1] if (match := _RISK_CODE.match(title)) else ""
        factors = (each.text("description") for each in risk.children("mitigating-factors"))
        fields: Fields = {
            "title": title,
            "code": code,
            "description": "\n\n".join(filter(None, map(risk.text, ("description", "statement")))),
            "likelihood": facets.get("likelihood"),
            "severity": facets.get("impact") or facets.get("severity"),
            "mitigation": "\n\n".join(factors),
            "status": {"closed": "closed", "deviation-approved": "accepted"}.get(status, "open"),
            "extra": without_empty({"status": status, "deadline": risk.text("deadline")}),
        }
        if status == "deviation-approved":
            fields |= {"excepted": "accepted", "exception_reason": "A deviation was approved."}
        name = as_name(code or risk.required("uuid", "this risk"))
        origin = Origin(root.path, risk.line, catalogue=FORMAT)
        yield entry(f"risk.{_file_key(file_name)}/{name}", "risk", fields, origin)
