import json

import pytest

from decisis.engine import KnowledgeBase
from support import rule, write


@pytest.fixture
def load():
    """Reads `decision.t/r` with this logic, and any further rules, straight from a file."""

    def load_(logic, *others, file="rules.json", **fields):
        document = {"decisions": [rule("r", logic=logic, **fields), *others]}
        return KnowledgeBase.from_files(write(file, json.dumps(document)))

    return load_
