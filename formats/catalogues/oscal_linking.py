"""Applies OSCAL profiles and component definitions to the catalogues that they refer to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from ...ontology.documents import Document, Fault
from ...ontology.keywords import code_key, name_of, namespace_of
from .entries import unresolved, with_links
from .oscal import FORMAT


def link_oscal(documents: list[Document]) -> list[Document]:
    """Gives controls their baselines' aspects, and components their `implements`."""
    own = [document for document in documents if _is_oscal(document)]
    if not own:
        return documents
    surplus = _repeated_by_baselines(own)
    catalogues = _Catalogues([d for d in own if id(d) not in surplus], own)
    aspects: dict[str, list[str]] = defaultdict(list)
    for baseline in catalogues.baselines.values():
        for control in catalogues.selected(baseline):
            aspects[control].append(_memo(baseline)["aspect"])

    def linked(document: Document) -> Document:
        memo = _memo(document)
        if "imports" in memo:
            return with_links(document, {}, catalogues.faults[document.id])
        if "implements" in memo:
            return _with_controls(document, catalogues)
        if document.fields.get("kind") != "control":
            return document
        kept = [a for a in document.fields["aspects"] if namespace_of(a) != "baseline"]
        selected = sorted(set(aspects[document.id]))
        return document._replace(fields=document.fields | {"aspects": [*kept, *selected]})

    return [linked(d) if _is_oscal(d) else d for d in documents if id(d) not in surplus]


def _is_oscal(document: Document) -> bool:
    return bool(document.type and document.origin and document.origin.catalogue == FORMAT)


def _memo(document: Document) -> Mapping[str, Any]:
    return (document.origin and document.origin.memo) or {}


def _repeated_by_baselines(documents: Sequence[Document]) -> set[int]:
    """Finds the controls that a baseline only repeats.

    A resolved baseline repeats controls of its catalogue, whose own statement of them wins.
    """
    resolved = {d.origin.path for d in documents if d.origin and _memo(d).get("resolved")}
    copies = [d for d in documents if d.origin and d.origin.path in resolved]
    stated = {d.id for d in documents if d.origin and d.origin.path not in resolved}
    surplus = set()
    for document in copies:
        if document.id in stated:
            surplus.add(id(document))
        stated.add(document.id)
    return surplus


class _Catalogues:
    """The controls of each catalogue that was read, and what each profile selects of them."""

    def __init__(self, documents: Sequence[Document], with_copies: Sequence[Document]) -> None:
        self.baselines = {_memo(d)["file"]: d for d in documents if "imports" in _memo(d)}
        self.faults: dict[str, list[Fault]] = defaultdict(list)
        self._keys: dict[str, str] = {}
        for memo in (memo for memo in map(_memo, with_copies) if "key" in memo):
            self._keys |= dict.fromkeys((memo["key"], memo["file"]), memo["key"])
        self._controls: dict[str, list[str]] = defaultdict(list)
        self._parts: dict[str, list[str]] = defaultdict(list)
        for document in documents:
            if document.type == "authority" and document.fields["kind"] == "control":
                key = namespace_of(document.id).removeprefix("authority.")
                self._controls[key].append(document.id)
                self._parts[document.fields["part_of"][0]].append(document.id)
        self._selected: dict[str, list[str]] = {}

    def offered(self, source: Sequence[str], by_id: bool) -> list[str] | None:
        """Returns the controls of a catalogue or profile; None if it was not read.

        Controls that are named `by_id` can be found in the standard of an absent profile.
        """
        for name in source:
            if name in self.baselines:
                return self.selected(self.baselines[name])
            if key := self._keys.get(name.removesuffix("?") if by_id else name):
                return self._controls[key]
        return None

    def selected(self, baseline: Document) -> list[str]:
        if baseline.id not in self._selected:
            self._selected[baseline.id] = []  # ends a cycle of profiles
            chosen = [id for each in _memo(baseline)["imports"] for id in self._of(baseline, each)]
            self._selected[baseline.id] = list(dict.fromkeys(chosen))
        return self._selected[baseline.id]

    def _of(self, baseline: Document, imported: Mapping[str, Any]) -> list[str]:
        faults, line = self.faults[baseline.id], imported.get("line", 1)
        by_id = not imported["all"] and not any(s.get("patterns") for s in imported["include"])
        offered = self.offered(imported["source"], by_id)
        if offered is None:
            faults.append(absent_source(imported["source"], "It selects controls of", line))
            return []
        included, lacking = self._matching(offered, imported["include"])
        if lacking:
            faults.append(unresolved("It selects", lacking, line))
        excluded, _ = self._matching(offered, imported["exclude"])
        return [id for id in offered if (imported["all"] or id in included) and id not in excluded]

    def _matching(
        self, offered: Sequence[str], selectors: Iterable[Mapping[str, Any]]
    ) -> tuple[set[str], list[str]]:
        matched, lacking = set[str](), []
        for selector in selectors:
            found, unknown = by_code(offered, selector["ids"])
            for pattern in selector.get("patterns", ()):
                found += [id for id in offered if fnmatchcase(name_of(id), pattern.lower())]
            for id in found if selector.get("children") else ():
                found += self._parts.get(id, ())
            matched.update(found)
            lacking += unknown
        return matched, lacking


def by_code(offered: Iterable[str], codes: Iterable[str]) -> tuple[list[str], list[str]]:
    """Returns the controls that some codes name, and the codes that name none."""
    known = {code_key(name_of(id)): id for id in offered}
    found, lacking = [], []
    for code in codes:
        # Some catalogues put their own name before each id, as in SP_800_171_03.01.01.
        if id := known.get(code_key(code)) or known.get(code_key(code.rpartition("_")[2])):
            found.append(id)
        else:
            lacking.append(code)
    return found, lacking


def absent_source(source: Sequence[str], subject: str, line: int) -> Fault:
    name = source[0] if source[-1].endswith("?") else source[-1]
    message = f"{subject} {name}, which has not been read."
    return Fault("catalogue-present", message, "Import that catalogue or profile too.", line)


def _with_controls(component: Document, catalogues: _Catalogues) -> Document:
    controls, faults = [], []
    for each in _memo(component)["implements"]:
        offered = catalogues.offered(each["source"], by_id=True)
        if offered is None:
            faults.append(absent_source(each["source"], "It implements controls of", each["line"]))
            continue
        found, lacking = by_code(offered, each["ids"])
        controls += found
        if lacking:
            faults.append(unresolved("It implements", lacking, each["line"]))
    return with_links(component, {"implements": list(dict.fromkeys(controls))}, faults)
