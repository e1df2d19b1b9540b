"""Reads a record whose header is a file of its own, as `kep.yaml` is beside its README."""

import posixpath
import re
from collections.abc import Collection

from ....ontology.errors import error_at
from ...front_matter import FrontMatter
from ...markup import SUFFIXES
from ..fields.series import series_in_header
from ..names import HEADER_SUFFIXES, file_name, has_own_folder, is_template_name, stem_of
from ..vocabulary import Vocabulary
from .parsed import ParsedRecord, parse_with_header_file

_TOP_LINE = re.compile(r"""^["']?([\w-]{1,40})["']?:[ \t]*["']?([^"'#\n]{0,100})""", re.M)


def may_be_header_file(path: str) -> bool:
    if not path.lower().endswith(HEADER_SUFFIXES):
        return False
    return file_name(path).identified and not is_template_name(file_name(path).stem)


def is_header_file(text: str, path: str, among_records: bool, vocabulary: Vocabulary) -> bool:
    """Judges by the top-level keys without parsing, so that a broken header is still known."""
    values = {key: value.strip() for key, value in _TOP_LINE.findall(text)}
    roles = {vocabulary.role(key) for key in values}
    if "status" not in roles:
        return False
    if "title" in roles and (among_records or {"number", "authors"} <= roles):
        return True
    return series_in_header(FrontMatter(values, {}), file_name(path), vocabulary) is not None


def text_beside(path: str, names: Collection[str]) -> str | None:
    """Picks the file that holds a header's text, from the names in its folder."""
    documents = {stem_of(name).lower(): name for name in names if name.lower().endswith(SUFFIXES)}
    stems = [stem_of(posixpath.basename(path)).lower()]
    if has_own_folder(path):
        stems += ["readme", "index", *(documents if len(documents) == 1 else ())]
    return next((documents[stem] for stem in stems if stem in documents), None)


def parse_header_file(
    text: str, path: str, body: str, body_path: str, vocabulary: Vocabulary
) -> ParsedRecord:
    """Raises InputError if the header is broken."""
    from ...yaml_json import Located, load_yaml

    values = next(iter(load_yaml(text, path)), None)
    if not isinstance(values, Located):
        message = "is not a list of keys and values."
        raise error_at(path, 1, "bad-yaml", message, "Put a space after each colon.")
    header = FrontMatter(values, {key: values.lines.get(key, 1) for key in values})
    return parse_with_header_file(header, text, path, body, body_path, vocabulary)
