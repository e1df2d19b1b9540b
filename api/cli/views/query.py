"""The text output of `search`, `query`, `show`, `governs` and the commands on aspects."""

from typing import Any

from ....formats.display import counted, one_line, printable
from ....formats.record_names import shortest_names, shown_names
from ....ontology.documents import headline
from ....ontology.evidence import is_path_id
from ....ontology.vocabulary import LINKS
from ..output import print_lines, styled
from .evidence import evidence_lines


def listing(page: Any) -> None:
    from .tables import date_text, id_text, standing_text, table

    items = page["items"]
    columns = {
        "id": [id_text(name) for name in shortest_names(items)],
        "type": [entity["type"] for entity in items],
        "date": [date_text(entity) for entity in items],
        "status": [standing_text(entity) for entity in items],
        "title": [one_line(headline(entity) or "", 120) for entity in items],
    }
    if len(set(columns["type"])) == 1:
        del columns["type"]
    shown = {name: cells for name, cells in columns.items() if any(cells)}
    table(list(shown), zip(*shown.values(), strict=True))
    footer = []
    if not page["next_cursor"]:
        footer.append(
            counted(page["total"], "entity", "entities") if page["total"] else "Nothing matches."
        )
    if any(str(date).startswith("~") for date in columns["date"]):
        footer.append("~ marks the first commit of a record that states no date")
    print_lines(styled(line, dim=True) for line in footer)


def rows(page: Any) -> None:
    from .tables import table

    if page["items"]:
        table(list(page["items"][0]), (list(row.values()) for row in page["items"]))
    else:
        listing(page)


def query_result(result: Any) -> None:
    if plan := result.get("plan"):
        print_lines([styled("Plan, with the count after each step:", bold=True)])
        print_lines(
            styled(f"{s['count']:>9,}  {'  ' * s['depth']}{one_line(s['step'])}") for s in plan
        )
        print_lines([""])
    if result["kind"] == "count":
        print_lines([str(result["total"])])
    elif result["kind"] == "rows":
        rows(result)
    else:
        listing(result)


def placement(page: Any) -> None:
    from .tables import cell, id_text, status_text, table

    names = shown_names(item["id"] for item in page["items"])
    rows = [
        (
            f"{item['overlap']:.0%}",
            id_text(names[item["id"]]),
            status_text(item["status"]),
            item["missing"],
            cell("possible duplicate", "bold yellow")
            if item["possible_duplicate"]
            else cell("precedent" if item["precedent"] else "", "dim"),
        )
        for item in page["items"]
    ]
    table(("overlap", "id", "status", "lacks", ""), rows)
    if duplicates := [item["id"] for item in page["items"] if item["possible_duplicate"]]:
        advice = f"{names[duplicates[0]]} may cover this already. Extend or supersede it."
        print_lines([f"{styled('warning:', fg='yellow', bold=True)} {styled(advice)}"])
    else:
        print_lines(["No live decision comes close."])


def details(entity: Any, with_body: bool) -> None:
    from rich.text import Text

    from ....formats.yaml_json import dump_yaml
    from .tables import cell, id_text, status_text, table

    rows, found = [], {link["target"] for link in entity.get("found", ())}
    names = shown_names([entity["id"], *(id for link in LINKS for id in entity.get(link, ()))])
    for key, value in entity.items():
        if key in LINKS:
            # The evidence below names the files that were found.
            files = {id for id in value if is_path_id(id) and id in found}
            ids = [id_text(names[id]) for id in value if id not in files]
            ids += [cell(f"{counted(len(files), 'path')}, found below", "dim")] if files else []
            rows.append((cell(key, "magenta"), Text("\n").join(ids)))
        elif key == "origin":
            rows.append((cell(key, "dim"), "{path}:{line}".format(**value)))
        elif isinstance(value, dict):
            rows.append((cell(key, "dim"), Text(printable(dump_yaml(value).rstrip()))))
        elif key not in ("id", "title", "body", "found"):
            rows.append((cell(key, "dim"), status_text(value) if key == "status" else value))
    title = styled(one_line(entity.get("title", "")), bold=True)
    print_lines([f"{styled(entity['id'], fg='cyan', bold=True)}  {title}".rstrip(), ""])
    table(("", ""), rows)
    if found:
        print_lines(["", *evidence_lines(entity["found"])])
    if with_body and "body" in entity:
        print_lines(["", styled(entity["body"].strip("\n"))])
