"""The text output of `impact`, `why`, `path` and `trace`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ....formats.display import counted, one_line
from ....formats.folders import fold_paths
from ....formats.record_names import shown_names
from ....ontology.evidence import is_path_id
from ..output import print_lines, styled

# A deeper tree would run off the screen, so its lower levels are drawn at this depth.
_DEEPEST = 12
_MOST_FILE_LINES = 5


def tree(root: str, reached: Sequence[Any]) -> None:
    from rich.text import Text
    from rich.tree import Tree

    from .tables import draw, id_text

    names = shown_names([root, *(item["id"] for item in reached)])
    top = Tree(id_text(names[root]), guide_style="dim")
    branches: dict[str, Tree] = {}
    parents = {item["path"][-2] for item in reached}
    files: dict[tuple[str, str], list[str]] = defaultdict(list)
    for item in reached:
        if is_path_id(item["id"]) and item["id"] not in parents and "title" in item:
            files[item["path"][:-1][:_DEEPEST][-1], item["links"][-1]].append(item["title"])
            continue
        label = Text.assemble((item["links"][-1], "magenta"), " ", id_text(names[item["id"]]))
        if item.get("status") not in (None, "active"):
            label.append(f" ({one_line(item['status'])})", "yellow")
        label.append(f"  {one_line(item.get('title', ''), 70)}")
        parent = branches.get(item["path"][:-1][:_DEEPEST][-1], top)
        branches[item["id"]] = parent.add(label)
    for (parent_id, link), paths in files.items():
        for group in fold_paths(paths, _MOST_FILE_LINES):
            label = Text.assemble((link, "magenta"), " ", one_line(group.label))
            branches.get(parent_id, top).add(label)
    draw(top)


def unguarded(risks: Sequence[str]) -> None:
    if risks:
        heading = f"{counted(len(risks), 'risk')} would be left with no guard:"
        print_lines([styled(heading, fg="red", bold=True), *(styled(f"  {id}") for id in risks)])


def impact(page: Any) -> None:
    tree(page["id"], page["items"])
    if not (page["total"] or page.get("notes")):
        print_lines(["Nothing is known to rest on it, though other entities have such links."])
    unguarded(page["unmitigated"])


def background(page: Any) -> None:
    tree(page["id"], page["items"])
    if not (page["total"] or page.get("notes")):
        print_lines(["No authority, risk or earlier decision is linked to it."])


def chain(page: Any) -> None:
    if page["items"]:
        tree(page["path"][0], page["items"][1:])


def data_uses(page: Any) -> None:
    from .tables import id_text, table

    rows = ((id_text(use["id"]), use["type"], use["role"], use["key"]) for use in page["items"])
    table(("id", "type", "role", "key"), rows)
