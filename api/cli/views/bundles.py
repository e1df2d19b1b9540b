"""The text output of `bundle`."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import click

from ....formats.display import counted, one_line
from ..output import print_lines, styled


def status(result: Any) -> None:
    from .tables import table

    budget, items = result["budget"], result["decisions"]
    left = f"{budget['remaining']} of {counted(budget['total'], 'interrupt')} left"
    place = styled(f"{one_line(result['path'])}, {left}", dim=True)
    print_lines([f"{styled(one_line(result['epic']), bold=True)}  {place}"])
    keys = ("id", "category", "status", "question", "resolution")
    table(keys, ([one_line(str(item.get(key) or ""), 70) for key in keys] for item in items))
    lines = [f"{one_line(str(item['id']))}:{line}" for item in items for line in _precedent(item)]
    if result["waiting"]:
        lines.append(one_line(f"Waiting for a person: {', '.join(result['waiting'])}"))
    print_lines(lines)


def packet(result: Any) -> None:
    heading = "{epic}: interrupt {interrupt_number} of {total_interrupts_in_budget}"
    lines = [styled(one_line(heading.format_map(result)), bold=True)]
    for question in result["questions"]:
        lines += ["", *_question(question)]
    example = one_line(f"'{result['questions'][0]['id']}=...'")
    print_lines([*lines, "", f"Reply with: decisis bundle answer DIR {example}"])


def gaps(result: Any) -> Iterator[str]:
    options = {"why_now": "--why-now", "default_action": "--proposed-default"}
    for question in result["questions"]:
        if missing := question.get("missing"):
            flags = " and ".join(options[key] for key in missing)
            lacks = " and no ".join(missing)
            yield f"{question['id']} has no {lacks}. Add its question again with {flags}."


def spent(message: str) -> str:
    return styled(one_line(message), fg="yellow", bold=True)


def interview(result: Any) -> dict[str, str]:
    """Asks each waiting question at the terminal. An empty line passes one over."""
    items, answers = {str(item["id"]): item for item in result["decisions"]}, {}
    for id in result["waiting"]:
        click.echo("\n".join(["", *_question(items[id])]), err=True)
        if said := click.prompt("Answer", default="", show_default=False, err=True).strip():
            answers[id] = said
    return answers


def _question(question: Any) -> Iterator[str]:
    yield styled(one_line(f"{question['id']}  {question['question']}"), bold=True)
    for letter, option in zip(ascii_uppercase, question.get("options") or (), strict=False):
        yield f"  {letter}. {one_line(str(option))}"
    labels = {"why_now": "Why now", "deadline": "Deadline"}
    labels |= dict.fromkeys(("default_action", "proposed_default"), "Default")
    for key, label in labels.items():
        if question.get(key):
            yield styled(f"  {label}: {one_line(str(question[key]))}", dim=True)
    yield from (f" {line}" for line in _precedent(question))


def _precedent(item: Any) -> Iterator[str]:
    for decision in item.get("precedent", ()):
        said = f"Already decided in {decision['id']}: {decision['answer']}"
        yield " " + styled(one_line(said, 200), fg="cyan")
