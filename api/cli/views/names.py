"""How text output names a record: by its file's name, which commands take as an id."""

from collections.abc import Iterable

from ....ontology.keywords import name_of, namespace_of


def shown_names(ids: Iterable[str]) -> dict[str, str]:
    """Returns the name for each id. Records keep their collection only if there are several."""
    names = {id: id for id in ids}
    records = [id for id in names if id.startswith("adr.")]
    if len(set(map(namespace_of, records))) == 1:
        names |= {id: name_of(id) for id in records}
    return names
