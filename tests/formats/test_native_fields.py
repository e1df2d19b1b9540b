import json
import random

from pydantic import ValidationError

from decisis.formats.native_fields import FieldReader
from decisis.formats.yaml_json import load_json
from decisis.ontology.models import MODELS
from decisis.ontology.values import WrittenNumber
from decisis.ontology.vocabulary import KEYS

VALUES = [
    *(None, "", " ", 0, 1, 1.0, True, False, WrittenNumber("3.10"), WrittenNumber("3.1")),
    *("Active", "active", "rule", "a/b", ":A/B", "2024-1-2", "2024-01-02", "1", "\0"),
    *([], [""], ["a/b"], ["a/b", "a/b"], ("a/b",), [1], [True], ["1"], [["a/b"]], {}, {"a": 1}),
]


def test_the_quick_reader_agrees_with_the_models():
    rng, read = random.Random(1), 0
    for name, model in MODELS.items():
        reader = FieldReader("id", KEYS[name])
        keys = [*KEYS[name], "ID", "Title", "review-by", "logic_style", "unknown"]
        for _ in range(600):
            entry = {"id": "a/b"} | {key: rng.choice(VALUES) for key in rng.sample(keys, 2)}
            try:
                expected = model.model_validate(entry).stated()
            except ValidationError:
                expected = None
            if (fields := reader.read(entry)) is not None:
                assert json.dumps(fields) == json.dumps(expected), entry
                read += 1
    assert read > 200


def test_json_lines_are_not_misled_by_what_strings_hold():
    text = '{"a\\\\": "{[:\\"",\n"b"\n:\n[{"": "", "c": "\\\\"},\n\n{"d:": "]}é"}]}'
    value = load_json(text, "k.json")
    assert value == json.loads(text)
    assert value.lines == {"a\\": 1, "b": 2}
    assert [(each.line, each.lines) for each in value["b"]] == [
        (4, {"": 4, "c": 4}),
        (6, {"d:": 6}),
    ]
