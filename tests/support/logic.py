"""Builders of logic, and of DMN models."""

from xml.sax.saxutils import escape

import pytest

from decisis.engine import DecisisError


def table(*rows, **options):
    """Each row is (when, then); a `when` that is no mapping tests the input `x`."""
    written = [{"when": w if isinstance(w, dict) else {"x": w}, "then": t} for w, t in rows]
    return {"style": "table", "rows": written, **options}


def failure(call, *arguments, **options):
    with pytest.raises(DecisisError) as raised:
        call(*arguments, **options)
    return raised.value


def entry(tag, text):
    return f"<{tag}><text>{escape(text)}</text></{tag}>"


def dmn_decision(name, inputs, rows, outputs=("<output/>",), attributes="", before=""):
    """`inputs` are (expression, type); a row lists its input entries, then its output entries."""
    columns = "".join(
        f'<input><inputExpression typeRef="{type}"><text>{escape(text)}</text></inputExpression></input>'
        for text, type in inputs
    )
    tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
    rules = "\n".join(f"<rule>{''.join(map(entry, tags, row))}</rule>" for row in rows)
    body = f"<decisionTable {attributes}>{columns}{''.join(outputs)}\n{rules}</decisionTable>"
    return f'<decision id="{name.replace(" ", "")}" name="{name}">{before}{body}</decision>'


def dmn_model(*elements, namespace="https://www.omg.org/spec/DMN/20230324/MODEL/"):
    head = f'<?xml version="1.0"?>\n<definitions xmlns="{namespace}" name="Shop">\n'
    return head + "\n".join(elements) + "\n</definitions>"
