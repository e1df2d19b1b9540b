"""The features that are built in, and what each hands to the core."""

from .core.extension import Extension

CONFLICTS = Extension(
    invariants=["decisis.engine.conflicts.invariants"],
    write_hooks=["decisis.engine.conflicts.holds:HOOK"],
)
LOGIC = Extension(
    readers=["decisis.engine.logic.readers:DMN"],
    linkers=["decisis.engine.logic.linker:separate_unnamed_models"],
    invariants=["decisis.engine.logic.invariants"],
)
PLANNING = Extension(
    readers=[
        "decisis.engine.planning.readers:MAP",
        "decisis.engine.planning.readers:TICKET",
        "decisis.engine.planning.readers:BUNDLE",
        "decisis.engine.planning.readers:DOSSIER",
    ],
    linkers=["decisis.engine.planning.linker:link_planning"],
    invariants=["decisis.engine.planning.invariants"],
)
EXCHANGE = Extension(
    readers=["decisis.engine.exchange.readers:RDF", "decisis.engine.exchange.readers:EDN"]
)
FINDERS = Extension(
    scanners=["decisis.engine.finders.scanner:Scanner"],
    linkers=["decisis.engine.finders.linker:find_links"],
    invariants=["decisis.engine.finders.invariants"],
)
HISTORY = Extension(linkers=["decisis.engine.history.linker:add_git_dates"])
EDITING = Extension(
    linkers=["decisis.engine.editing.linker:note_file_faults"],
    invariants=["decisis.engine.editing.invariants"],
)
CATALOGUES = Extension(
    readers=[
        "decisis.engine.catalogues.readers:OSCAL",
        "decisis.engine.catalogues.readers:BACKSTAGE",
        "decisis.engine.catalogues.readers:THREAT_DRAGON",
        "decisis.engine.catalogues.readers:CODEOWNERS",
        "decisis.engine.catalogues.readers:TABLE",
    ],
    # After the finders, to whose evidence it adds.
    linkers=["decisis.engine.catalogues.linker:link_catalogues"],
    invariants=["decisis.engine.catalogues.invariants"],
    watched_files=[".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"],
)

EXTENSIONS = (
    CONFLICTS,
    LOGIC,
    PLANNING,
    EXCHANGE,
    FINDERS,
    HISTORY,
    EDITING,
    CATALOGUES,
)
"""Members run in this order.

No write hook may follow that of CONFLICTS, which has to see a change whole to keep a hold.
"""
