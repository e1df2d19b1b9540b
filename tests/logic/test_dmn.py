import random
from xml.etree import ElementTree

import pytest

from decisis.engine import DecisisError, KnowledgeBase
from support import SHARED, broken, ids, needs_corpus, rule, write
from support.logic import dmn_decision, dmn_model, entry, failure, table

AGE = [("Applicant Age", "number")]
BANDS = [("< 18", '"Minor"'), (">= 18", '"Adult"')]


def read(*elements, **options):
    return KnowledgeBase.from_files(write("m.dmn", dmn_model(*elements, **options)))


def and_again(base):
    return base, KnowledgeBase.from_files(write("again.dmn", base.export("dmn")))


def needs(id):
    return f'<informationRequirement><requiredDecision href="#{id}"/></informationRequirement>'


@pytest.mark.parametrize("version", ["20151101/dmn.xsd", "20180521/MODEL/", "20191111/MODEL/", "20211108/MODEL/", "20230324/MODEL/"])  # fmt: skip
def test_a_table_that_selects_is_a_rule(version):
    source = '<knowledgeSource id="law" name="Youth act"><type>Regulation</type></knowledgeSource>'
    cites = '<question>How old?</question><authorityRequirement><requiredAuthority href="#law"/></authorityRequirement>'
    decision = dmn_decision("Age Band", AGE, BANDS, before=cites)
    for base in and_again(
        read(decision, source, namespace=f"https://www.omg.org/spec/DMN/{version}")
    ):
        shown = base.show("decision.shop/age-band")
        assert (shown["outcomes"], shown["question"]) == (
            ["outcome/minor", "outcome/adult"],
            "How old?",
        )
        assert base.show(*shown["mandated_by"])["kind"] == "regulation"
        result = base.evaluate("Age Band", {"Applicant Age": 18})
        assert (result["outcome"], result["value"], result["rows"]) == (
            "outcome/adult",
            "Adult",
            [2],
        )


def test_several_outputs_make_one_outcome_each_and_rank_by_their_declared_values():
    declared = entry("outputValues", '"Yes", "No"')
    outputs = (f'<output name="ok">{declared}</output>', '<output name="fee"/>')
    rows = [
        ("-", '"No"', "-1"),
        ("> 1", '"Yes"', "1"),
        ("> 2", '"No"', "1"),
        ("> 9", '"Maybe"', ""),
    ]
    for base in and_again(read(dmn_decision("d", AGE, rows, outputs, 'hitPolicy="OUTPUT ORDER"'))):
        result = base.evaluate("d", {"applicant-age": 3})
        assert result["outcomes"] == ["outcome/yes-1", "outcome/no-minus-1", "outcome/no-1"]
        assert result["value"][0] == {"ok": "Yes", "fee": 1}
        assert broken(base.check(), "logic-within-outcomes") == ["d"]
        assert failure(base.evaluate, "d", {"applicant-age": 10}).code == "outside-outcomes"


def test_computations_run_before_the_decisions_that_require_them():
    rows = [("> 0", "< 9", "0.1"), ("> 1", "-", "0.2")]
    twice = [("claim.size", "integer")] * 2
    score = dmn_decision(
        "Score it",
        twice,
        rows,
        ('<output name="score"/>',),
        'hitPolicy="COLLECT" aggregation="SUM"',
    )
    verdict = dmn_decision(
        "v",
        [("score", "double")],
        [("0.3", "true"), ("not(0.3)", "false")],
        before=needs("Scoreit"),
    )
    for base in and_again(read(verdict, score, dmn_decision("one", [], [('"Only"',)]))):
        assert ids(base.query("realizations where kind = computation")) == [
            "decision.shop/score-it",
            "decision.shop/one",
        ]
        assert [base.evaluate("v", {"claim": {"size": n}})["value"] for n in (2, 9)] == [
            True,
            False,
        ]
        assert failure(base.evaluate, "v", {"claim.size": 1.5}).code == "bad-input"
        assert base.evaluate("one", {})["value"] == "Only"


def test_item_definitions_give_types_and_values():
    allowed = entry("allowedValues", '"a", "b"')
    item = f'<itemDefinition name="tTier"><typeRef>string</typeRef>{allowed}</itemDefinition>'
    base = read(item, dmn_decision("d", [("tier", "tTier")], [('"a"', "1"), ('"b"', "2")]))
    assert base.prove("d")["verdict"] == "proved"


SCRIPT = '<literalExpression expressionLanguage="javascript"><text>a &amp;&amp; b</text></literalExpression>'


@pytest.mark.parametrize(
    ("decision", "named"),
    [
        (dmn_decision("d", AGE, [("> limit", "1"), *[("-", "2")]]), "row 1, column Applicant Age is the unsupported expression '> limit'"),
        (dmn_decision("d", [("x", "string")], [("gold", "1")]), "'gold'"),
        (dmn_decision("d", [("x", "number")], [("2024-01-01", "1")]), "'2024-01-01'"),
        (dmn_decision("d", [("x", "string")], [("5", "1"), ('"a"', "2")]), "'5'"),
        (dmn_decision("d", [("a + b", "number")], BANDS), "'a + b'"),
        (dmn_decision("d", [("a and b", "boolean")], [("true", "1")]), "'a and b'"),
        (dmn_decision("d", [("age", "number"), ("Age", "number")], [("1", "2", "3")]), "'Age'"),
        (dmn_decision("d", AGE, [("-", "age * 2")]), "the result of row 1"),
        (dmn_decision("d", AGE, [("-", "1, 2")]), "'1, 2'"),
        (dmn_decision("d", AGE, BANDS).replace("<inputEntry>", '<inputEntry expressionLanguage="juel">'), "juel"),
        (f'<decision name="d">{SCRIPT}</decision>', "javascript expression 'a && b'"),
        (f'<decision name="d"><context><contextEntry>{SCRIPT}</contextEntry></context></decision>', "DMN context"),
    ],
)  # fmt: skip
def test_an_unsupported_expression_is_named_and_never_run(decision, named):
    for base in and_again(read(decision)):
        assert named in failure(base.evaluate, "d", {"Applicant Age": 1, "x": "gold"}).message
        assert base.prove("d")["verdict"] == "unknown"
        assert [named in f["message"] for f in base.check()["findings"]] == [True]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (dmn_model(namespace="http://www.omg.org/spec/DMN/20130901"), "m.dmn:2: is older than DMN 1.1"),
        ('<!DOCTYPE d [<!ENTITY a "b">]><definitions>&a;</definitions>', "XML entity"),
        (dmn_model("<decision>"), "m.dmn:4: broken XML"),
        ("", "broken XML"),
        ("<html/>", "no DMN model"),
        ("<a>" * 99, "nested deeper"),
        (dmn_model(dmn_decision("d", AGE, [("1", "2"), ("3",)])), "m.dmn:5: row 2 of 'd'"),
        (dmn_model(dmn_decision("d", AGE, BANDS, attributes='hitPolicy="BEST"')), "'BEST'"),
        (dmn_model(dmn_decision("d", AGE, BANDS, attributes='hitPolicy="COLLECT" aggregation="SUM"')), "row 1: collect sum needs a number"),
        (dmn_model(*[dmn_decision("d", AGE, BANDS)] * 2), "at line 3"),
    ],
)  # fmt: skip
def test_bad_files_are_refused_with_their_place(base, text, said):
    assert said in failure(base.import_files, write("m.dmn", text)).message
    assert not base.exists()


def test_other_xml_is_passed_over_and_a_second_import_changes_nothing(base):
    write("models/pom.xml", "<project/>")
    write("models/m.dmn11.xml", dmn_model(dmn_decision("d", AGE, BANDS)))
    assert [skip["path"] for skip in base.import_files("models")["skipped"]] == ["models/pom.xml"]
    assert base.import_files("models")["tx"] is None


def test_users_text_stays_text_in_xml(load):
    nasty = '</text>&amp;]]>"\\b\x08\x1b\u202e'
    logic = {"style": "predicate", "key": "x", "op": "equals", "value": nasty}
    base, again = and_again(load(logic, title=nasty, question=nasty))
    assert not set("\x08\x1b\u202e") & set(base.export("dmn"))
    assert (
        ElementTree.fromstring(base.export("dmn")).find(".//{*}question").text.startswith("</text>")
    )
    assert again.evaluate("decision.t/r", {"x": nasty})["outcome"] == "outcome/yes"


def test_the_example_survives_a_trip(example):
    path = write("all.dmn", example.export("dmn"))
    again = KnowledgeBase.from_files(path)
    for id in ids(example.query("decisions where form = rule and status = active")):
        before, after = example.show(id), again.show(id)
        for key in ("question", "inputs", "outcomes", "mandated_by", "status"):
            assert before.get(key) == after.get(key)
        same_logic = before["logic"] == after["logic"]
        assert same_logic or example.prove(id, against=path)["verdict"] == "proved"


def test_results_that_are_no_scalars_and_inputs_that_may_be_absent_survive_a_trip(base):
    results = table((1, [1, 2.5]), (2, {"a": "b"}), default="2024-01-01")
    optional = {
        "style": "predicate",
        "any": [{"key": "x", "op": "present"}, {"not": {"key": "x", "op": "<", "value": 1}}],
    }
    base.add(
        {
            "realizations": [{"id": "f.t/f", "logic": results}],
            "decisions": [rule("p", logic=optional)],
        }
    )
    for each in and_again(base):
        assert [each.evaluate("f", {"x": x})["value"] for x in (1, 2, 3)] == [
            [1, 2.5],
            {"a": "b"},
            "2024-01-01",
        ]
        assert each.evaluate("p", {})["outcome"] == "outcome/yes"


def answer(run, inputs):
    try:
        return run(inputs)
    except DecisisError as error:
        return error.code


@needs_corpus
def test_real_models_give_the_same_answers_after_each_export():
    files = [f for f in (SHARED / "data" / "dmn").rglob("*.dmn") if "orderDiscount" not in f.name]
    answered, chance = 0, random.Random(0)
    for file in sorted(files):
        base = KnowledgeBase.from_files(file)
        for format in ("dmn", "yaml"):
            path = write(f"out.{format}", base.export(format)).resolve()
            again = KnowledgeBase.from_files(path)
            for entity in base.query("entities where type = decision or kind = computation")[
                "items"
            ]:
                id, logic = entity["id"], entity["logic"]
                if logic["style"] == "expression":
                    assert again.show(id)["logic"] == logic
                    continue
                assert base.prove(id, against=path)["verdict"] == "proved", id
                runs = base.evaluator(id), again.evaluator(id)
                for _ in range(10):
                    inputs = {key: plausible(chance, key, logic) for key in logic["domains"]}
                    first, second = (answer(run, inputs) for run in runs)
                    assert first == second
                    answered += isinstance(first, dict)
    assert answered > 400


def plausible(chance, key, logic):
    kind = logic["domains"][key]["type"]
    if kind != "text":
        return chance.random() < 0.5 if kind == "boolean" else int(2 ** chance.uniform(0, 12))
    cells = [row["when"][key] for row in logic["rows"] if key in row["when"]]
    return chance.choice([word for cell in cells for word in cell.split('"')[1::2]] or ["a"])
