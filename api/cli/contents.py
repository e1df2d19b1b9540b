"""The commands, grouped by job as `decisis --help` shows them."""

from typing import NamedTuple


class CommandLine(NamedTuple):
    module: str
    """The module of `commands` that defines them. It is imported only when one of them runs."""
    commands: str
    purpose: str


CONTENTS = {
    "Most used": (
        CommandLine("check", "check", "Find broken records, and drift from the code."),
        CommandLine("new", "init", "Note where the decisions are, to save --from."),
        CommandLine("record", "list", "List decisions, newest first."),
        CommandLine("query", "show", "Read one decision, with its links."),
        CommandLine("search", "ask", "Ask in plain words what was decided."),
        CommandLine("query", "governs", "List the decisions in force for files."),
        CommandLine("traversal", "impact", "Show what rests on a decision or standard."),
        CommandLine("new", "new", "Start the next record in its folder's style."),
        CommandLine("serve", "serve", "Explore it all in a browser, or by HTTP."),
        CommandLine("serve", "mcp", "Let a coding agent ask."),
    ),
    "Build the graph": (
        CommandLine("writes", "import", "Mirror records, catalogues and tables."),
        CommandLine("writes", "add, remove", "Write authorities, risks, services and rules."),
        CommandLine("writes", "link, unlink", "Link entities, without editing their files."),
        CommandLine("writes", "tag, untag", "Give an entity aspects, or take them off."),
    ),
    "Ask": (
        CommandLine("search", "search", "Find entities by words."),
        CommandLine("query", "query, by-aspect", "Ask by fields, dates, links and aspects."),
        CommandLine("traversal", "why", "Show what is behind a decision."),
        CommandLine("traversal", "path, trace", "Follow links between two, or follow an input."),
        CommandLine("history", "history, diff", "See who changed what, and when."),
        CommandLine("sparql", "stats, sparql", "Measure the whole graph, or ask it in SPARQL."),
    ),
    "Decide": (
        CommandLine(
            "planning", "map, bundle, dossier", "Chart open questions, ask, keep the evidence."
        ),
        CommandLine(
            "search", "suggest-placement", "See whether a planned decision already exists."
        ),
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
        CommandLine("check", "invariants", "List what `check` checks."),
        CommandLine("check", "aspect-anomalies", "Find near-duplicate and rare keywords."),
        CommandLine(
            "audit", "coverage, except, unexcept", "See what answers each control and risk."
        ),
        CommandLine("lifecycle", "revoke", "Revoke an authority, and see what rested on it."),
        CommandLine("report", "report", "Write the reviewer's view as one HTML file."),
    ),
    "Share and look after": (
        CommandLine("publish", "publish", "Write the explorer as a static site."),
        CommandLine("tokens", "token", "Make, list and revoke the server's tokens."),
        CommandLine(
            "export", "export, schema, vocabulary", "Print the graph, or the schemas that it fits."
        ),
        CommandLine("upkeep", "verify, backup, copy", "Check the store, save it, or move it."),
        CommandLine("demo", "demo", "See decisis at work on a made-up company."),
        CommandLine("completion", "completion", "Print the script that completes commands."),
    ),
}
MODULES = {
    name: line.module
    for lines in CONTENTS.values()
    for line in lines
    for name in line.commands.split(", ")
}
