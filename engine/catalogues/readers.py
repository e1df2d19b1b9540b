"""The readers of catalogues. Most read a file only if it is asked for, and otherwise list it."""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from ...formats.catalogues import backstage, codeowners, oscal, threat_dragon
from ...ontology.documents import Document
from ...ontology.limits import FILE_BYTES, RECORD_BYTES
from ...ontology.values import spelling_key
from ..core.project import git_root, marked_root
from ..sources.reader import ClaimedFiles, Holds, Reader, Skip, Source, Tools

# A catalog-info.yaml in one of these describes a made-up service.
_SAMPLE_FOLDERS = {
    *("example", "examples", "sample", "samples", "template", "templates", "skeleton"),
    *("test", "tests", "testdata", "fixtures", "__fixtures__"),
}
_REGISTER = re.compile(
    r"risk.{0,300}(?:likelihood|register)|req_id|control.?id|decision.{0,300}(?:rationale|log\b)",
    re.IGNORECASE,
)


def _is_asked_for(source: Source) -> bool:
    return source.wanted or source.imported


def _not_asked_for(what: str) -> Skip:
    return Skip(f"{what}; to include it, name it or add it to `paths` in decisis.toml")


def _read_oscal(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    model = oscal.model_of(text) or ""
    if model not in oscal.MODELS:
        return Skip(f"an OSCAL {model.replace('-', ' ')}, which decisis does not read")
    if not _is_asked_for(source):
        return _not_asked_for(f"an OSCAL {oscal.MODELS[model]}")
    name = f"{source.file.parent.name}/{source.file.name}"
    return oscal.read_oscal(text, source.path, name) or Skip("it lists no component and no risk")


def _read_threat_model(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    if not _is_asked_for(source):
        return _not_asked_for("a Threat Dragon model")
    risks = threat_dragon.read_threat_model(text, source.path, source.file.stem)
    return risks or Skip("a Threat Dragon model with no threats")


def _why_not_backstage(text: str, source: Source) -> Skip | None:
    if backstage.is_template(text) and not source.named:
        return Skip("a template of a Backstage entity")
    folder = source.file.parent
    inner = folder.relative_to(git_root(folder) or marked_root(folder) or folder)
    is_sample = not _SAMPLE_FOLDERS.isdisjoint(part.lower() for part in inner.parts)
    if _is_asked_for(source) or (
        source.file.name.lower() in backstage.USUAL_NAMES and not is_sample
    ):
        return None
    return _not_asked_for("a Backstage catalogue")


def _read_backstage(text: str, source: Source, tools: Tools) -> list[Document] | Skip:
    if skip := _why_not_backstage(text, source):
        return skip
    documents = backstage.read_backstage(text, source.path)
    if source.named and not documents and backstage.locations(text, source.path):
        return Skip("it only lists other Backstage files, so name the folder that holds them all")
    return documents


def _backstage_locations(text: str, source: Source) -> list[str]:
    if _why_not_backstage(text, source):
        return []
    folder = posixpath.dirname(source.path)
    targets = backstage.locations(text, source.path)
    return [posixpath.normpath(posixpath.join(folder, target)) for target in targets]


def _claim_codeowners(folder: Path, names: Collection[str], holds: Holds) -> ClaimedFiles:
    """It states no entity. The linker applies it, whether or not it is among the paths."""
    if codeowners.NAME not in names:
        return ClaimedFiles()
    is_named = len(names) == 1
    return ClaimedFiles({codeowners.NAME: CODEOWNERS if is_named else Skip(CODEOWNERS.otherwise)})


def _looks_like_register(text: str, source: Source, tools: Tools) -> bool:
    """Only for listing it: no table is read until somebody says what its rows are."""
    return bool(_REGISTER.search(f"{source.file.name} {text[:1_000]}"))


def _read_table(data: bytes, source: Source, tools: Tools) -> list[Document] | Skip:
    from ...formats.catalogues import sheets, tables
    from ...formats.catalogues.columns import ROW_TYPES, require_fields
    from ...formats.decoding import decode

    if not (table := source.table):
        return Skip(TABLE.otherwise)
    layout = tables.TableOptions(
        ROW_TYPES[table.as_],
        source.file.stem,
        table.name,
        {spelling_key(field): header for field, header in table.columns.items()},
        table.sheet,
        table.date_order,
        table.assume_status,
    )
    require_fields(layout.type, layout.columns, source.path)
    if sheets.is_workbook(data, source.path):
        grids = sheets.read_workbook(data, source.path)
    else:
        grids = tables.read_csv(decode(data, source.path), source.path, layout)
    return tables.read_table(grids, source.path, layout, tools.vocabulary)


OSCAL = Reader(
    "oscal",
    (".json", ".yaml", ".yml", ".xml"),
    FILE_BYTES,
    lambda text, source, tools: oscal.model_of(text) is not None,
    _read_oscal,
    "no DMN model, and no OSCAL",
    always_listed=True,
)
THREAT_DRAGON = Reader(
    "threat-dragon",
    (".json",),
    FILE_BYTES,
    lambda text, source, tools: threat_dragon.is_threat_model(text),
    _read_threat_model,
    "no Threat Dragon model",
    always_listed=True,
)
BACKSTAGE = Reader(
    "backstage",
    (".json", ".yaml", ".yml"),
    FILE_BYTES,
    lambda text, source, tools: backstage.is_backstage(text),
    _read_backstage,
    "no Backstage catalogue",
    always_listed=True,
    refers_to=_backstage_locations,
)
CODEOWNERS = Reader(
    "codeowners",
    (),
    RECORD_BYTES,
    lambda text, source, tools: True,
    lambda text, source, tools: [],
    "it states no entity, but gives owners to the records of its repository",
    claim=_claim_codeowners,
)
TABLE = Reader(
    "table",
    (".csv", ".tsv", ".xlsx", ".xlsm"),
    FILE_BYTES,
    _looks_like_register,
    lambda text, source, tools: [],
    "a table; to include it, run `decisis import FILE --as risks` (or authorities, realizations, "
    "decisions)",
    always_listed=True,
    read_rows=_read_table,
)
