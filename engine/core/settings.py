"""decisis.toml. Every key is checked, since a misspelt rule would silently check nothing."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ...formats.decoding import decode, read_file
from ...ontology.errors import InputError, did_you_mean, error_at, quote
from ...ontology.findings import SEVERITIES, Severity
from ...ontology.limits import RECORD_BYTES
from ...ontology.values import (
    LABELS,
    one_of,
    read_claims,
    read_date,
    read_label,
    read_mapping,
    spelling_key,
)
from ...ontology.vocabulary import TYPES

SETTINGS_FILE = "decisis.toml"
_NOTHING: Mapping[str, Any] = MappingProxyType({})
_RECORD_TABLES = ("vocabulary", "find", "fields", "standards", "technologies")
read_status = TYPES["decision"].fields["status"].kind.read
read_row_kind = one_of(
    "risks",
    "authorities",
    "realizations",
    "decisions",
    aliases={"controls": "authorities", "services": "realizations"},
).read
read_date_order = one_of("day-first", "month-first").read


class Collection(NamedTuple):
    """A folder of records."""

    path: str
    name: str | None = None
    assume_status: str | None = None
    line: int = 0


class TableFile(NamedTuple):
    """A CSV file or a workbook, and how to read its rows."""

    path: str
    as_: str
    columns: Mapping[str, str] = _NOTHING
    """The header of each field's column, where it is not a usual one."""
    sheet: str | None = None
    date_order: str | None = None
    name: str | None = None
    assume_status: str | None = None
    line: int = 0


class TeamInvariant(NamedTuple):
    name: str
    forbid: str
    severity: Severity = "error"
    message: str | None = None
    hint: str | None = None
    line: int = 0


class Waiver(NamedTuple):
    invariant: str
    reason: str
    owner: str
    expires: str
    entity: str | None = None
    path: str | None = None
    line: int = 0


class ConflictSettings(NamedTuple):
    policy: str = "scope"
    """Which pairs `record` stores."""
    event_prefix: str = "onex.evt.omniclaude"
    line: int = 0


class Settings(NamedTuple):
    file: str = SETTINGS_FILE
    """Its name in messages."""
    text: str = ""
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    auto_import: bool = True
    """Whether a write first imports the project's changed files."""
    assume_status: str | None = None
    collections: tuple[Collection, ...] = ()
    tables: tuple[TableFile, ...] = ()
    vocabulary: Mapping[str, Any] = _NOTHING
    find: Mapping[str, Any] = _NOTHING
    fields: Mapping[str, Any] = _NOTHING
    standards: Mapping[str, Any] = _NOTHING
    technologies: Mapping[str, Any] = _NOTHING
    queries: Mapping[str, str] = _NOTHING
    invariants: tuple[TeamInvariant, ...] = ()
    severity: Mapping[str, str] = _NOTHING
    waivers: tuple[Waiver, ...] = ()
    conflicts: ConflictSettings = ConflictSettings()

    @property
    def record_tables(self) -> list[dict[str, Any]]:
        """The tables that bear on how a record is read."""
        return [dict(getattr(self, name)) for name in _RECORD_TABLES]

    def error(self, about: str | int, message: str, hint: str) -> InputError:
        """Returns an error at a line, or at the first mention of a key."""
        line = about if isinstance(about, int) else _line_of(self.text, about)
        return error_at(self.file, line, "bad-settings", message, hint)


Read = Callable[[Any], Any]


class SettingsTable(NamedTuple):
    """How to read a TOML table into a named tuple. Keys not in `readers` hold text."""

    shape: Any
    readers: Mapping[str, Read] = _NOTHING
    repeated: bool = True


def _severities(table: Any) -> dict[str, str]:
    read = one_of(*SEVERITIES, "off").read
    return {name: read(severity) for name, severity in read_claims(table).items()}


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{quote(value)} is neither true nor false")
    return value


def _event_prefix(value: Any) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", prefix := read_label(value), re.ASCII):
        raise ValueError(f"{quote(value)} is not words joined by dots, such as com.example")
    return prefix


KEYS: dict[str, Read | SettingsTable] = {
    "paths": lambda value: tuple(LABELS.read(value)),
    "exclude": lambda value: tuple(LABELS.read(value)),
    "auto_import": _flag,
    "assume_status": read_status,
    "collections": SettingsTable(Collection, {"assume_status": read_status}),
    # The record reader and the finders check what these hold.
    **dict.fromkeys(_RECORD_TABLES, read_mapping),
    "tables": SettingsTable(
        TableFile,
        {
            "as_": read_row_kind,
            "columns": read_claims,
            "date_order": read_date_order,
            "assume_status": read_status,
        },
    ),
    "queries": read_claims,
    "invariants": SettingsTable(TeamInvariant, {"severity": one_of(*SEVERITIES).read}),
    "severity": _severities,
    "waivers": SettingsTable(Waiver, {"expires": read_date}),
    "conflicts": SettingsTable(
        ConflictSettings,
        {"policy": one_of("scope", "evidence").read, "event_prefix": _event_prefix},
        repeated=False,
    ),
}


def load_settings(file: Path, name: str) -> Settings:
    if not file.is_file():
        return Settings(name)
    data = read_file(file, name, RECORD_BYTES)
    # Every command reads the settings, and plain ASCII need not wait for chardet to load.
    is_plain = data.isascii() and b"\0" not in data
    return parse_settings(data.decode() if is_plain else decode(data, name), name)


def parse_settings(text: str, name: str) -> Settings:
    from ...formats.toml import load_toml

    source = Settings(name, text)
    try:
        written = load_toml(text, name)
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        at = int(line[1]) if line else text.rstrip().count("\n") + 1
        raise source.error(at, f"broken TOML: {error}.", "Mend the syntax there.") from None
    values = {}
    for key, value in written.items():
        read = KEYS.get(spelling_key(key))
        if read is None:
            raise source.error(key, f"unknown setting {quote(key)}.", did_you_mean(key, KEYS))
        if isinstance(read, SettingsTable):
            values[spelling_key(key)] = _tables(source, key, value, read)
        else:
            values[spelling_key(key)] = _value(source, key, value, read, 0)
    return source._replace(**values)


def _tables(source: Settings, key: str, value: Any, table: SettingsTable) -> Any:
    entries = value if isinstance(value, list) and table.repeated else [value]
    read, line = [], 0
    for entry in entries:
        line = _line_of(source.text, key, line) or line
        if not isinstance(entry, dict):
            header = f"[[{key}]]" if table.repeated else f"[{key}]"
            raise source.error(line, f"{key} must be a table.", f"Write it under {header}.")
        read.append(_table(source, key, entry, table, line))
    return tuple(read) if table.repeated else read[0]


def _table(
    source: Settings, name: str, entry: dict[str, Any], table: SettingsTable, line: int
) -> Any:
    # A key that Python reserves has an underscore after it.
    known = {key.removesuffix("_"): key for key in table.shape._fields if key != "line"}
    values = {}
    for written, value in entry.items():
        if (key := spelling_key(written)) not in known:
            at = _line_of(source.text, written, line - 1) or line
            message = f"unknown key {quote(written)} in {name}."
            raise source.error(at, message, did_you_mean(key, known))
        read = table.readers.get(known[key], read_label)
        values[known[key]] = _value(source, written, value, read, line - 1)
    required = [key for key in known if known[key] not in table.shape._field_defaults]
    if missing := [key for key in required if not values.get(known[key])]:
        message = f"this entry of {name} has no {' and no '.join(missing)}."
        raise source.error(line, message, f"Each needs: {', '.join(required)}.")
    return table.shape(**values, line=line)


def _value(source: Settings, key: str, value: Any, read: Read, after: int) -> Any:
    try:
        return read(value)
    except ValueError as error:
        message = f"{key}: {str(error).removesuffix('.')}"
        message += "" if message.endswith("?") else "."
        raise source.error(_line_of(source.text, key, after), message, "Correct it.") from None


def _line_of(text: str, key: str, after: int = 0) -> int:
    """Finds the first line past `after` that sets a key or opens its table, or else 0."""
    mention = re.compile(rf"""\s*(\[+\s*)?(\w+\.)*["']?{re.escape(key)}["']?\s*[=.\]]""")
    lines = _lines(text)
    return next((at + 1 for at in range(max(after, 0), len(lines)) if mention.match(lines[at])), 0)


@lru_cache(maxsize=1)
def _lines(text: str) -> list[str]:
    """Splits a text into lines once, since every table of the file asks for its line."""
    return text.split("\n")
