"""A `check` report for machines: SARIF, GitHub workflow commands and JUnit XML."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote as percent_encode
from xml.etree import ElementTree

from ..ontology.errors import InputError, did_you_mean, quote
from .check_summary import summary_line
from .comment import comment
from .display import counted, printable, to_json

Report = Mapping[str, Any]
_MOST_SARIF_RESULTS = 25_000  # GitHub refuses a run with more
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


class ReportedRule(NamedTuple):
    name: str
    severity: str
    holds_when: str


def sarif(report: Report, rules: Sequence[ReportedRule]) -> str:
    """Writes a report as SARIF.

    GitHub refuses a result without a file, so such a one is put on the report's `home`.
    """
    positions = {rule.name: position for position, rule in enumerate(rules)}
    driver = {"name": "decisis", "rules": [_sarif_rule(rule) for rule in rules]}
    home = report.get("home", "decisis.toml")
    findings = report["findings"][:_MOST_SARIF_RESULTS]
    results = [_sarif_result(f, positions[f["invariant"]], home) for f in findings]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    if cut := len(report["findings"]) - len(findings):
        note = {"message": {"text": f"The {counted(cut, 'least severe finding')} were left out."}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return to_json(document, indent=2) + "\n"


def _sarif_rule(rule: ReportedRule) -> dict[str, Any]:
    text = {"text": _sarif_text(rule.holds_when[:512])}
    return {
        "id": rule.name,
        "shortDescription": text,
        "fullDescription": text,
        "help": text,
        "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
    }


def _sarif_result(finding: Mapping[str, Any], rule_index: int, home: str) -> dict[str, Any]:
    origin = finding["origin"] or {"path": home, "line": 1}
    line = origin["line"]
    location: dict[str, Any] = {
        "physicalLocation": {
            "artifactLocation": {"uri": percent_encode(origin["path"])},
            "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
        }
    }
    if finding["entity"]:
        location["logicalLocations"] = [{"fullyQualifiedName": finding["entity"]}]
    identity = to_json([finding["invariant"], finding["entity"], finding["message"]])
    return {
        "ruleId": finding["invariant"],
        "ruleIndex": rule_index,
        "level": _SARIF_LEVELS[finding["severity"]],
        "message": {"text": _sarif_text(_sentence(finding))},
        "locations": [location],
        # GitHub's upload action works out `primaryLocationLineHash` itself.
        "partialFingerprints": {"decisis/v1": hashlib.sha256(identity.encode()).hexdigest()[:32]},
    }


def _sarif_text(text: str) -> str:
    """Escapes text for SARIF.

    In a SARIF message, braces would mark a placeholder and square brackets a link.
    """
    return re.sub(r"[\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")


def github(report: Report, rules: Sequence[ReportedRule]) -> str:
    """Writes a report as workflow commands.

    GitHub shows ten annotations of a level, so `info` is folded into one for each invariant.
    """
    lines, folded = [], Counter[str]()
    for finding in report["findings"]:
        if finding["severity"] == "info":
            folded[finding["invariant"]] += 1
            continue
        origin = finding["origin"]
        place = {"file": origin["path"], "line": origin["line"]} if origin else {}
        title = finding["invariant"]
        lines.append(_command(finding["severity"], _sentence(finding), **place, title=title))
    for name, count in folded.items():
        message = f"{counted(count, 'finding')}; `decisis check --verbose` lists them."
        lines.append(_command("notice", message, title=name))
    for note in report.get("notes", ()):
        if any(change in note for change in report.get("loosened", ())):
            lines.append(_command("warning", note, title="Looser rules"))
        else:
            lines.append(_command("notice", note, title="decisis"))
    return "\n".join([*lines, printable(summary_line(report))]) + "\n"


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    listed = ",".join(
        f"{key}={escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {listed}::{escaped(message)}"


def junit(report: Report, rules: Sequence[ReportedRule]) -> str:
    """Writes JUnit XML: a case fails for each failing finding, and passes for each other rule."""
    failing = ("error", "warning") if report["strict"] else ("error",)
    suite = ElementTree.Element("testsuite", name="decisis check", errors="0")
    for rule in rules:
        findings = [f for f in report["findings"] if f["invariant"] == rule.name]
        failures = [f for f in findings if f["severity"] in failing]
        # Viewers tell cases apart by name, and follow them from run to run by it.
        names = Counter([rule.name])
        for finding in failures:
            name = printable(": ".join(filter(None, (finding["entity"], finding["message"]))))
            names[name] += 1
            if names[name] > 1:
                name = f"{name} ({names[name]})"
            case = _case(suite, rule, name, finding["origin"])
            message, severity = printable(finding["message"]), finding["severity"]
            failure = ElementTree.SubElement(case, "failure", message=message, type=severity)
            failure.text = _with_place(finding)
        remarks = [_with_place(f) for f in findings if f["severity"] not in failing]
        if remarks or not failures:
            case = _case(suite, rule, rule.name, None)
            if remarks:
                ElementTree.SubElement(case, "system-out").text = "\n".join(remarks)
    totals = {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure")))}
    suite.attrib.update(totals)
    root = ElementTree.Element("testsuites", totals)
    root.append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _case(
    suite: ElementTree.Element, rule: ReportedRule, name: str, origin: Any
) -> ElementTree.Element:
    place = {"file": printable(origin["path"]), "line": str(origin["line"])} if origin else {}
    names = {"classname": printable(rule.name), "name": printable(name)}
    return ElementTree.SubElement(suite, "testcase", names | place)


def _sentence(finding: Mapping[str, Any]) -> str:
    subject = f"{finding['entity']}: " if finding["entity"] else ""
    return f"{subject}{finding['message']} {finding['hint']}"


def _with_place(finding: Mapping[str, Any]) -> str:
    place = "{path}:{line}: ".format(**finding["origin"]) if finding["origin"] else ""
    return printable(f"{place}{finding['severity']}: {_sentence(finding)}")


def markdown(report: Report, rules: Sequence[ReportedRule]) -> str:
    return comment(report)


FORMATTERS = {"markdown": markdown, "sarif": sarif, "github": github, "junit": junit}


def formatter(name: str) -> Callable[[Report, Sequence[ReportedRule]], str]:
    if name not in FORMATTERS:
        message = f"There is no report format {quote(name)}."
        raise InputError("unknown-format", message, did_you_mean(name, FORMATTERS))
    return FORMATTERS[name]
