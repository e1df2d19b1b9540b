"""The parts of a query in words, for `--explain`. Nested parts get lines of their own."""

from ...ontology.vocabulary import TYPES
from . import tree


def explain_part(part: tree.Condition | tree.Every | tree.One) -> str:
    match part:
        case tree.Every(name):
            return TYPES[name].plural if name else "entities"
        case tree.One(name) | tree.Aspect(name):
            return name
        case tree.Compare(field, operator, values):
            return f"{field} {operator} {' or '.join(value.text for value in values)}"
        case tree.Contains(field, phrase):
            return f'{field} contains "{phrase}"'
        case tree.Has(field):
            return f"has {field}"
        case tree.Linked(link, transitive):
            return f"{link}+" if transitive else link
        case tree.Matches(text):
            return f'matches "{text}"'
        case tree.InForce(period):
            return f"in force on {period.name}" if period else "in force"
        case _:
            return {tree.And: "all of", tree.Or: "any of", tree.Not: "not"}[type(part)]


def explain_step(step: tree.Step) -> str:
    match step:
        case tree.Follow(link, transitive):
            return f"follow {link}+" if transitive else f"follow {link}"
        case tree.Where():
            return "where"
        case tree.Sort(keys):
            return "sort " + ", ".join(
                f"{field} desc" if descends else field for field, descends in keys
            )
        case tree.LimitStage(most):
            return f"limit {most}"
        case tree.Select(fields):
            return f"select {', '.join(fields)}"
        case tree.Count(fields):
            return f"count by {', '.join(fields)}" if fields else "count"
