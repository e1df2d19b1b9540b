"""What is said of YAML that looks sound in an editor."""

import pytest

from decisis.formats.yaml_json import load_yaml
from decisis.ontology.errors import InputError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a:\n\tb: 1\n", "no tabs"),
        ("a:\n  b:\xa0x\n  c: 1\n", "no-break spaces"),
        ("```yaml\na: 1\n```\n", "```"),
        ("a: b: c\n", "put quotes"),
    ],
)
def test_the_hint_names_the_cause(text, cause):
    with pytest.raises(InputError) as raised:
        load_yaml(text, "k.yaml")
    assert cause in raised.value.hint
