"""The commands, grouped by job as `decisis --help` shows them."""

from typing import NamedTuple


class CommandLine(NamedTuple):
    module: str
    """The module of `commands` that defines them. It is imported only when one of them runs."""
    commands: str
    purpose: str


CONTENTS = {
    "Start": (
        CommandLine("demo", "demo", "See decisis at work on a made-up company."),
        CommandLine("new", "init", "Find this project's decisions, and note where."),
    ),
    "Build the graph": (
        CommandLine("writes", "import", "Mirror records, catalogues and tables."),
        CommandLine("writes", "add, remove", "Write authorities, risks, services and rules."),
        CommandLine("writes", "link, unlink", "Link entities, without editing their files."),
        CommandLine("writes", "tag, untag", "Give an entity aspects, or take them off."),
    ),
    "Ask": (
        CommandLine("search", "ask, search", "Ask in plain words, or find entities by words."),
        CommandLine("query", "show", "Read one entity, with its links."),
        CommandLine("record", "list", "List decisions, newest first."),
        CommandLine("query", "query, by-aspect", "Ask by fields, dates, links and aspects."),
        CommandLine("query", "governs", "List the decisions in force for files."),
        CommandLine("traversal", "impact, why", "Show what rests on it, or what is behind it."),
        CommandLine("traversal", "path, trace", "Follow links between two, or follow an input."),
        CommandLine("history", "history, diff", "See who changed what in the store, and when."),
        CommandLine("sparql", "stats, sparql", "Measure the whole graph, or ask it in SPARQL."),
    ),
    "Decide": (
        CommandLine(
            "planning", "map, bundle, dossier", "Chart open questions, ask, keep the evidence."
        ),
        CommandLine(
            "search", "suggest-placement", "See whether a planned decision already exists."
        ),
        CommandLine("new", "new", "Start the next record in its folder's style."),
        CommandLine("new", "index, renumber", "List a folder's records; mend clashing numbers."),
        CommandLine(
            "record", "record, check-conflicts", "Record a decision, or see what would hold it."
        ),
        CommandLine("conflicts", "conflicts", "Find repeats and contradictions; settle them."),
        CommandLine("record", "events", "Follow each change of a conflict's status."),
        CommandLine("logic", "author, eval, prove", "Write a rule, run it, and find its gaps."),
        CommandLine("lifecycle", "activate, reject", "Put a proposal in force, or turn it down."),
        CommandLine(
            "lifecycle", "supersede, retire", "End a decision, with or without a successor."
        ),
    ),
    "Review": (
        CommandLine(
            "check", "check, invariants", "Check files or the store; list what is checked."
        ),
        CommandLine("check", "aspect-anomalies", "Find near-duplicate and rare keywords."),
        CommandLine(
            "audit", "coverage, except, unexcept", "See what answers each control and risk."
        ),
        CommandLine("lifecycle", "revoke", "Revoke an authority, and see what rested on it."),
        CommandLine("report", "report", "Write the reviewer's view as one HTML file."),
    ),
    "Share and look after": (
        CommandLine("serve", "serve, mcp", "Serve people and programs, or a coding agent."),
        CommandLine("publish", "publish", "Write the explorer as a static site."),
        CommandLine("tokens", "token", "Make, list and revoke the server's tokens."),
        CommandLine("export", "export, schema", "Print the graph, or the native files' schema."),
        CommandLine("export", "vocabulary", "Print the OWL vocabulary or SHACL shapes."),
        CommandLine("upkeep", "verify, backup, copy", "Check the store, save it, or move it."),
        CommandLine("completion", "completion", "Print the script that completes commands."),
    ),
}
MODULES = {
    name: line.module
    for lines in CONTENTS.values()
    for line in lines
    for name in line.commands.split(", ")
}
