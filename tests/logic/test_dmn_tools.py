"""DMN as Camunda's modeller saves it, and as SpiffWorkflow runs it."""

from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from lxml import etree
from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.dmn.engine.DMNEngine import DMNEngine
from SpiffWorkflow.dmn.parser.BpmnDmnParser import BpmnDmnParser

from decisis.engine import KnowledgeBase
from support import ids, write


def model(rows, name="definitions"):
    """Every column is left as a string."""
    rules = "".join(
        f"<rule><inputEntry><text>{guests}</text></inputEntry>"
        f"<inputEntry><text>{vegan}</text></inputEntry>"
        f"<outputEntry><text>{result}</text></outputEntry></rule>"
        for guests, vegan, result in rows
    )
    inputs = "".join(
        f'<input><inputExpression typeRef="string"><text>{key}</text></inputExpression></input>\n'
        for key in ("guests", "vegan")
    )
    return (
        f'<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="{name}">\n'
        f'<decision id="d" name="Dish"><decisionTable hitPolicy="FIRST">\n{inputs}'
        f'<output name="dish" typeRef="string"/>{rules}</decisionTable></decision></definitions>'
    )


ROWS = [("&gt; 2", "true", '"Stew"'), ("&gt; 2", "false", '"Roast"'), ("-", "-", '"Soup"')]


def test_a_string_column_takes_the_type_of_its_cells():
    base = KnowledgeBase.from_files(write("dish.dmn", model(ROWS)))
    assert base.evaluate("dish", {"guests": 3, "vegan": True})["value"] == "Stew"
    findings = [(f["invariant"], f["origin"]["line"]) for f in base.check()["findings"]]
    assert findings == [("dmn-type-fits", 3), ("dmn-type-fits", 4)]


def test_cells_of_mixed_types_are_not_guessed_at():
    base = KnowledgeBase.from_files(write("dish.dmn", model([*ROWS, ('"many"', "-", '"Pie"')])))
    assert "logic-provable" in [finding["invariant"] for finding in base.check()["findings"]]


@pytest.mark.only_on("sqlite", "postgresql")
def test_models_with_the_default_name_load_side_by_side(base):
    write("models/lunch.dmn", model(ROWS))
    base.import_files("models")
    assert ids(base.query("decisions")) == ["decision.definitions/dish"]
    write("models/dinner.dmn", model(ROWS[1:]))
    assert "share a default name" in base.import_files("models")["notes"][0]
    expected = ["decision.definitions.dinner/dish", "decision.definitions.lunch/dish"]
    for source in (base, KnowledgeBase.from_files("models")):
        assert ids(source.query("decisions | sort id")) == expected
    assert base.import_files("models")["tx"] is None
    assert base.import_files("models/lunch.dmn")["tx"] is None
    Path("models/dinner.dmn").unlink()
    base.import_files("models")
    assert ids(base.query("decisions")) == ["decision.definitions/dish"]


def test_spiffworkflow_gives_the_same_answers_from_an_export():
    rows = [
        ("&gt; 2", '"yes"', '"Stew"'),
        ("&gt; 2", '"no"', '"Roast"'),
        ("&lt;= 2", "-", '"Soup"'),
    ]
    base = KnowledgeBase.from_files(write("dish.dmn", model(rows)))
    parser = BpmnDmnParser()
    parser.add_dmn_xml(etree.fromstring(base.export("dmn").encode()))
    (parsed,) = parser.dmn_parsers.values()
    parsed.parse()
    engine = DMNEngine(parsed.decision.decisionTables[0])
    workflow = SimpleNamespace(script_engine=PythonScriptEngine(), data_objects={})
    for guests, vegan in product((1, 2, 3), ("yes", "no")):
        inputs = {"guests": guests, "vegan": vegan}
        theirs = engine.result(SimpleNamespace(data=dict(inputs), workflow=workflow))
        assert theirs == {"dish": base.evaluate("dish", inputs)["value"]}
