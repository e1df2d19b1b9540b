"""Spells the vocabulary out for type checkers, which cannot follow classes made at run time.

`python tests/support/declarations.py` rewrites the files, and a test fails while one is stale.
"""

import re
import textwrap
from pathlib import Path

from decisis import ontology
from decisis.ontology.models import python_type
from decisis.ontology.vocabulary import ANNOTATION_KEYS, KEYS, TYPES

FOLDER = Path(__file__).parents[2] / "ontology"
NOTICE = "# Written from the vocabulary by tests/support/declarations.py. Do not edit.\n"


def spelled(annotation):
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"(\w+\.)+", "", name).replace("'", '"')


def stored(kind):
    return spelled(python_type(kind.schema))


def accepted(kind):
    """What a model's constructor takes, which is more than it keeps."""
    if kind.many and stored(kind) == "list[str]":
        return "Sequence[str]"
    if kind.name == "date":
        return "datetime.date | str"
    if kind.name == "word":
        return "str"
    return stored(kind).replace("dict[", "Mapping[")


def model(name):
    subject, keys = (
        ("target", ANNOTATION_KEYS) if name == "Annotation" else ("id", KEYS[name.lower()])
    )
    lines = [
        f'"""{getattr(ontology, name).__doc__}"""\n',
        f"{subject}: str",
        *(f"{key}: {stored(field.kind)} | None" for key, field in keys.items()),
        "def __init__(\n    self,\n    *,",
        f"    {subject}: str,",
        *(f"    {key}: {accepted(field.kind)} | None = None," for key, field in keys.items()),
        ") -> None: ...\n",
    ]
    return f"class {name}(Statement):\n" + textwrap.indent("\n".join(lines), "    ")


def models():
    imports = (
        "import datetime\nfrom collections.abc import Mapping, Sequence\n"
        "from typing import Any, Literal\n\nfrom .found_link import FoundLink\nfrom .models import Statement\n"
    )
    names = ", ".join(f'"{name}"' for name in ontology.__all__)
    head = f"{NOTICE}# fmt: off\n{imports}\n__all__ = [{names}]\n"
    return "\n".join([head, *map(model, ontology.__all__)])


def entity():
    variants = {}
    for field in (field for keys in KEYS.values() for field in keys.values()):
        variants.setdefault(field.name, set()).add(stored(field.kind))
    # Types that share a name differ only in the words that they allow.
    fields = {name: "str" if len(types) > 1 else types.pop() for name, types in variants.items()}
    types = "".join(f'    "{name}",\n' for name in TYPES)
    return (
        f'{NOTICE}"""The fields and links that an entity of any type may have."""\n\n'
        "from typing import Any, Literal, Required\n\nfrom typing_extensions import TypedDict\n\n"
        "from .found_link import FoundLink\n\n"
        f"TypeName = Literal[\n{types}]\n\n\n"
        "class EntityFields(TypedDict, total=False):\n"
        "    id: Required[str]\n    type: Required[TypeName]\n"
    ) + "".join(f"    {name}: {type}\n" for name, type in fields.items())


def files():
    return {FOLDER / "__init__.pyi": models(), FOLDER / "entity_fields.py": entity()}


def rewrite():
    """Returns whether a file had to be changed."""
    stale = {path: text for path, text in files().items() if path.read_text() != text}
    for path, text in stale.items():
        path.write_text(text)
    return bool(stale)


if __name__ == "__main__":
    rewrite()
