"""The commands, grouped by job as `decisis --help` shows them."""

from typing import NamedTuple


class Line(NamedTuple):
    module: str
    """The module of `commands` that defines them. It is imported only when one of them runs."""
    commands: str
    purpose: str


CONTENTS = {
    "Start": (
        Line("demo", "demo", "See decisis at work on a made-up company."),
        Line("new", "init", "Find this project's decisions, and note where."),
    ),
    "Build the graph": (
        Line("writes", "import", "Mirror records, catalogues and tables."),
        Line("writes", "add, remove", "Write authorities, risks, services and rules."),
        Line("writes", "link, unlink", "Link entities, without editing their files."),
        Line("writes", "tag, untag", "Give an entity aspects, or take them off."),
    ),
    "Ask": (
        Line("search", "ask, search", "Ask in plain words, or find entities by words."),
        Line("query", "show", "Read one entity, with its links."),
        Line("record", "list", "List decisions, newest first."),
        Line("query", "query, by-aspect", "Ask by fields, dates, links and aspects."),
        Line("query", "governs", "List the decisions in force for files."),
        Line("traversal", "impact, why", "Show what rests on it, or what is behind it."),
        Line("traversal", "path, trace", "Follow links between two, or follow an input."),
        Line("history", "history, diff", "See who changed what in the store, and when."),
        Line("sparql", "stats, sparql", "Measure the whole graph, or ask it in SPARQL."),
    ),
    "Decide": (
        Line("planning", "map, bundle, dossier", "Chart open questions, ask, keep the evidence."),
        Line("search", "suggest-placement", "See whether a planned decision already exists."),
        Line("new", "new", "Start the next record in its folder's style."),
        Line("new", "index, renumber", "List a folder's records; mend clashing numbers."),
        Line("record", "record, check-conflicts", "Record a decision, or see what would hold it."),
        Line("conflicts", "conflicts", "Find repeats and contradictions; settle them."),
        Line("record", "events", "Follow each change of a conflict's status."),
        Line("logic", "author, eval, prove", "Write a rule, run it, and find its gaps."),
        Line("lifecycle", "activate, reject", "Put a proposal in force, or turn it down."),
        Line("lifecycle", "supersede, retire", "End a decision, with or without a successor."),
    ),
    "Review": (
        Line("check", "check, invariants", "Check files or the store; list what is checked."),
        Line("check", "aspect-anomalies", "Find near-duplicate and rare keywords."),
        Line("audit", "coverage, except, unexcept", "See what answers each control and risk."),
        Line("lifecycle", "revoke", "Revoke an authority, and see what rested on it."),
        Line("report", "report", "Write the reviewer's view as one HTML file."),
    ),
    "Share and look after": (
        Line("serve", "serve, mcp", "Serve people and programs, or a coding agent."),
        Line("publish", "publish", "Write the explorer as a static site."),
        Line("tokens", "token", "Make, list and revoke the server's tokens."),
        Line("export", "export, schema", "Print the graph, or the native files' schema."),
        Line("export", "vocabulary", "Print the OWL vocabulary or SHACL shapes."),
        Line("upkeep", "verify, backup, copy", "Check the store, save it, or move it."),
        Line("completion", "completion", "Print the script that completes commands."),
    ),
}
MODULES = {
    name: line.module
    for lines in CONTENTS.values()
    for line in lines
    for name in line.commands.split(", ")
}
