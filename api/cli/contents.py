"""The commands, grouped by job as `decisis --help` shows them."""

from typing import NamedTuple


class Line(NamedTuple):
    module: str
    """In `commands`. It loads only when one of its commands runs."""
    commands: str
    purpose: str


CONTENTS = {
    "Start": (
        Line("starting", "demo", "See decisis at work on a made-up company."),
        Line("starting", "init", "Find this project's decisions, and note where."),
    ),
    "Build the graph": (
        Line("writing", "import", "Mirror records and native files in the store."),
        Line("writing", "add, remove", "Write authorities, risks, services and rules."),
        Line("writing", "link, unlink", "Link entities, without editing their files."),
        Line("writing", "tag, untag", "Give an entity aspects, or take them off."),
    ),
    "Ask": (
        Line("asking", "search, show", "Find entities by words, and read one."),
        Line("conflicts", "list", "List decisions, newest first."),
        Line("asking", "query, by-aspect", "Ask by fields, dates, links and aspects."),
        Line("asking", "governs", "List the decisions in force for files."),
        Line("following", "impact, why", "Show what rests on it, or what is behind it."),
        Line("following", "path, trace", "Follow links between two, or follow an input."),
        Line("history", "history, diff", "See who changed what in the store, and when."),
        Line("exchange", "stats, sparql", "Measure the whole graph, or ask it in SPARQL."),
    ),
    "Decide": (
        Line("planning", "map, bundle, dossier", "Chart open questions, ask, keep the evidence."),
        Line("asking", "suggest-placement", "See whether a planned decision already exists."),
        Line("starting", "new", "Start the next record in its folder's style."),
        Line(
            "conflicts", "record, check-conflicts", "Record a decision, or see what would hold it."
        ),
        Line("settling", "conflicts", "Find repeats and contradictions; settle them."),
        Line("conflicts", "events", "Follow each change of a conflict's status."),
        Line("logic", "author, eval, prove", "Write a rule, run it, and find its gaps."),
        Line("lifecycle", "activate, reject", "Put a proposal in force, or turn it down."),
        Line("lifecycle", "supersede, retire", "End a decision, with or without a successor."),
    ),
    "Review": (
        Line("checking", "check, invariants", "Check files or the store; list what is checked."),
        Line("checking", "aspect-anomalies", "Find near-duplicate and rare keywords."),
        Line("following", "coverage", "See what answers each authority and risk."),
        Line("lifecycle", "revoke", "Revoke an authority, and see what rested on it."),
        Line("sharing", "report", "Write the reviewer's view as one HTML file."),
    ),
    "Share and look after": (
        Line("serving", "serve, mcp", "Serve people and programs, or a coding agent."),
        Line("sharing", "token", "Make, list and revoke the server's tokens."),
        Line("connecting", "export, schema", "Print the graph, or the native files' schema."),
        Line("exchange", "vocabulary", "Print the OWL vocabulary or SHACL shapes."),
        Line("upkeep", "verify, backup, copy", "Check the store, save it, or move it."),
        Line("connecting", "completion", "Print the script that completes commands."),
    ),
}
MODULES = {
    name: line.module
    for lines in CONTENTS.values()
    for line in lines
    for name in line.commands.split(", ")
}
