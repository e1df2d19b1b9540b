"""Reports a map's malformed files as findings of `check`, so that they hide no others."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ....ontology.documents import Document, Fault, Origin
from ....ontology.errors import InputError
from ....ontology.normalise import normalise
from ...sources.reader import Linking, Outcome, Source
from .. import detect
from ..places import Files, home_of, map_folder_of
from .entities import map_id, ticket_id
from .folder import malformed


def placeholders(
    sources: Iterable[Source], outcomes: Mapping[str, Outcome], linking: Linking
) -> dict[str, list[Document]]:
    """New outcomes for the files of maps, in which an entity stands in for each malformed file."""
    paths: dict[Path, list[str]] = {}
    for source in sources:
        paths.setdefault(map_folder_of(source.file), []).append(source.path)
    files = Files(linking.tree, linking.base)
    replaced = {}
    for folder, own in paths.items():
        errors = malformed(files, folder, linking.is_wanted)
        replaced |= {files.name(file): [] for file in errors if files.name(file) in own}
        if errors:
            # A lock is no source of its own, so all of them go with the map's first file.
            first = replaced.get(own[0], outcomes[own[0]])
            found = (_placeholder(files, folder, *failure) for failure in errors.items())
            replaced[own[0]] = [*(first if isinstance(first, list) else ()), *found]
    return replaced


def _placeholder(files: Files, folder: Path, file: Path, error: InputError) -> Document:
    path, home = files.name(file), home_of(folder)
    # A message starts with its place, and one that lists several has a line for each.
    place = re.compile(rf"{re.escape(path)}(?::([0-9]+))?: ")
    faults = []
    for text in error.message.split("\n"):
        at = place.match(text)
        line, said = int((at and at[1]) or 1), text[at.end() if at else 0 :]
        # The place was the sentence's subject.
        said = f"It {said}" if said.startswith("is ") else said[:1].upper() + said[1:]
        faults.append(Fault("map-well-formed", said, error.hint, line))
    origin = Origin(path, faults=tuple(faults))
    if file.name == detect.MAP_FILE:
        return Document(map_id(home), "map", normalise("map", {}), origin)
    id = ticket_id(home, file.name if file.suffix == ".md" else f"{file.name}.md")
    return Document(id, "question", normalise("question", {}), origin)
