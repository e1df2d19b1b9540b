"""Finds a table's header, and which field each of its columns holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...ontology.errors import InputError, did_you_mean, error_at, quote
from ...ontology.text import plain
from ...ontology.vocabulary import KEYS, TYPES
from .sheets import Sheet

ROW_TYPES = {TYPES[name].plural: name for name in ("risk", "authority", "realization", "decision")}
"""What the rows of a table can be, by the word that `--as` takes."""

_ID = "id, identifier, uid, key, code, ref, reference, no, nr, number, #"
_OWNER = "owner, ownership, owned by, responsible, accountable, assignee, assigned to, team"
_REVIEW = "review by, review date, next review, next review date, review due, date of next review"
# For each field, the headers that people give it, best first. A header may also have the
# type's noun before it, as in "Risk ID", and a field's own name always fits.
_HEADERS = {
    "risk": {
        "id": _ID,
        "title": "title, name, risk, threat, summary, event",
        "description": "description, statement, details, scenario",
        "likelihood": "likelihood, probability",
        "severity": "severity, impact, consequence, rating, level",
        "status": "status, state",
        "owner": _OWNER,
        "mitigation": "mitigation, mitigations, mitigation plan, mitigating actions, "
        "treatment plan, treatment, response",
        "review_by": _REVIEW,
        "family": "category",
        "aspects": "tags, labels",
    },
    "authority": {
        "id": f"req id, {_ID}",
        "title": "title, name",
        "statement": "statement, req description, description, text, requirement, control",
        "family": "family, chapter name, chapter, category, domain, group, theme",
        "section": "section name, section, subcategory",
        "level": "level, l",
        "status": "status",
        "owner": _OWNER,
        "applicable": "applicable, applicability, in scope",
        "exception_reason": "justification for exclusion, reason for exclusion, justification",
        "aspects": "tags, labels",
    },
    "realization": {
        "id": _ID,
        "title": "name, title, service, system, application, component",
        "description": "description, purpose",
        "kind": "kind, type",
        "status": "status, lifecycle",
        "owner": _OWNER,
        "domain": "domain, area",
        "paths": "paths, path, source path, code path, folder, directory",
        "depends_on": "depends on, dependencies",
        "aspects": "tags, labels",
    },
    "decision": {
        "id": f"{_ID}, adr",
        "title": "title, name, summary, decision, subject, topic",
        "statement": "statement, decision, description, outcome, details",
        "rationale": "rationale, reason, reasoning, justification, why",
        "status": "status, state",
        "date": "date, decided on, date decided, decided, timestamp",
        "deciders": "deciders, decided by, maker, makers, made by, approved by, approver",
        "owner": _OWNER,
        "domain": "domain, area, theme, category",
        "review_by": _REVIEW,
        "superseded_by": "superseded by, replaced by",
        "supersedes": "supersedes, replaces",
        "relates_to": "relates to, related, related decisions, reference uid, reference id",
        "mandated_by": "mandated by, controls, control, compliance",
        "mitigates": "mitigates, risks, risk",
        "aspects": "tags, labels",
    },
}
_NOUNS = {
    "risk": ("risk", "threat"),
    "authority": ("control", "requirement", "policy"),
    "realization": ("service", "system", "application", "component"),
    "decision": ("decision",),
}
# Where a register rates a risk several times, the rating that holds now is the one meant.
_RATINGS = ("current", "residual", "inherent", "initial")
_NAMING = {"id", "title", "description", "statement"}
_NOT_FROM_CELLS = ("extra", "logic", "claims", "found", "body", "form", "code")
_HEADER_WITHIN = 30


class HeaderRow(NamedTuple):
    line: int
    names: list[str]
    columns: dict[str, int]
    """The column of each field."""


def fields_of(type_name: str) -> list[str]:
    own = (name for name in KEYS[type_name] if name not in _NOT_FROM_CELLS)
    return list(dict.fromkeys([*_HEADERS[type_name], *own]))


def require_fields(type_name: str, given: Mapping[str, str], path: str) -> None:
    known = fields_of(type_name)
    for field in (field for field in given if field not in known):
        message = f"{TYPES[type_name].plural} have no field {quote(field)}."
        raise error_at(path, None, "unknown-field", message, did_you_mean(field, known))


def header_key(header: str) -> str:
    """Returns what the spellings of a header share. A remark in brackets is no part of it."""
    bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", header).strip()
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)
    return " ".join(re.findall(r"[^\W_]+|^#$|(?<= )#$", plain(words)))


def find_header(sheet: Sheet, type_name: str, given: Mapping[str, str]) -> HeaderRow | None:
    """Returns the early row that names the most fields, and among them one that names an entry."""
    best, above = None, []
    filled = (row for row in sheet.rows if any(cell.strip() for cell in row[1]))
    for _, (line, cells) in zip(range(_HEADER_WITHIN), filled, strict=False):
        own = [cell or sheet.merged.get((line, n), "") for n, cell in enumerate(cells)]
        names = _told_apart([" ".join(cell.split()) for cell in own], above)
        header = HeaderRow(line, names, _mapped(names, type_name, given))
        if header.columns.keys() & _NAMING and (not best or fit(header, given) > fit(best, given)):
            best = header
        above = cells
    return best


def fit(header: HeaderRow, given: Mapping[str, str]) -> tuple[int, int, int]:
    """Ranks headers: by the columns that the caller named, then by all that are understood."""
    named = sum(map(bool, header.names))
    return len(header.columns.keys() & given.keys()), len(header.columns), min(named, 2)


def _told_apart(names: list[str], banners: Sequence[str]) -> list[str]:
    """Puts the banner above before a header that repeats, as in "Residual" over "Impact"."""
    counts, banner = Counter(map(header_key, names)), ""
    told = []
    for column, name in enumerate(names):
        banner = " ".join(banners[column].split()) or banner if column < len(banners) else banner
        is_repeated = name and counts[header_key(name)] > 1
        told.append(f"{banner} {name}".strip() if is_repeated else name)
    return told


def _mapped(names: Sequence[str], type_name: str, given: Mapping[str, str]) -> dict[str, int]:
    keys = [header_key(name) for name in names]
    columns = {}
    for field, header in given.items():
        if header in names or (header_key(header) and header_key(header) in keys):
            exact = header and header in names
            columns |= {field: names.index(header) if exact else keys.index(header_key(header))}
    columns = {field: column for field, column in columns.items() if given[field]}
    free = {key: n for n, key in reversed([*enumerate(keys)]) if n not in columns.values()}
    for field in (field for field in fields_of(type_name) if field not in given):
        if key := next((key for key in _spellings(type_name, field) if key in free), None):
            columns[field] = free.pop(key)
    return columns


def _spellings(type_name: str, field: str) -> list[str]:
    words = _HEADERS[type_name].get(field, "").split(", ")
    words = [word for word in (*words, field.replace("_", " ")) if word]
    nouns = ["", *(f"{noun} " for noun in _NOUNS[type_name])]
    if field in ("likelihood", "severity"):
        nouns += (f"{rating} {noun}" for rating in _RATINGS for noun in ("", "risk "))
        words = [word + end for word in words for end in ("", " rating", " score", " level")]
    return [noun + word for word in words for noun in nouns]


def require_usable(header: HeaderRow, given: Mapping[str, str], path: str) -> None:
    """Raises if a column that the caller named is absent, or a mapped one is there twice."""
    for field, wanted in given.items():
        if wanted and field not in header.columns:
            hint = did_you_mean(wanted, filter(None, header.names))
            message = f"no column is headed {quote(wanted)}."
            raise error_at(path, header.line, "unknown-column", message, hint)
    keys = Counter(map(header_key, header.names))
    for field, column in header.columns.items():
        name = header.names[column]
        is_picked = given.get(field) == name and header.names.count(name) == 1
        if keys[header_key(name)] > 1 and not is_picked:
            message = f"several columns are headed like {quote(name)}, so {field} is ambiguous."
            hint = f"Rename one, or give its exact header with --column {field}=HEADER."
            raise error_at(path, header.line, "bad-table", message, hint)


def no_header(sheets: Sequence[Sheet], type_name: str, path: str) -> InputError:
    early = (cells for sheet in sheets for _, cells in sheet.rows[:_HEADER_WITHIN])
    widest = max(early, key=lambda cells: sum(bool(cell.strip()) for cell in cells), default=[])
    names = ", ".join(quote(cell.strip()[:40]) for cell in widest[:12] if cell.strip())
    if not names:
        return error_at(path, None, "nothing-found", "is empty.", "Give it a header and rows.")
    message = f"no column names the {TYPES[type_name].plural}. The header seems to be: {names}."
    return error_at(path, 1, "bad-table", message, "Say which does: --column title=HEADER.")
