"""A catalogue with one wrong value is read or refused, and never crashes."""

import copy
import random
from contextlib import suppress

import pytest
import yaml

from decisis.engine import DecisisError, KnowledgeBase
from support.catalogues import backstage, catalogue, model, profile, write_json

JUNK = (None, 7, True, "", "#", "a b/c:d", [], [None], ["x"], {}, {"a": {}}, [[{}]])
NOTES = "  annotations: {backstage.io/adr-location: adr, backstage.io/source-location: 'dir:.'}\n"
IMPLEMENTATION = {"source": "nist.json", "implemented-requirements": [{"control-id": "ac-2"}]}
SOUND = {
    "catalogue": catalogue(),
    "profile": profile(),
    "component": model(
        "component-definition",
        "C",
        components=[{"title": "V", "control-implementations": [IMPLEMENTATION]}],
    ),
    "plan": model("plan-of-action-and-milestones", "P", risks=[{"uuid": "1", "title": "R-1: x"}]),
    "backstage": yaml.safe_load(backstage("Component", "a", NOTES, owner="t", system="s")),
    "threats": {"detail": {"diagrams": [{"cells": [{"data": {"threats": [{"title": "x"}]}}]}]}},
}


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", SOUND)
def test_one_wrong_value(name):
    chance, read = random.Random(name), 0
    beside = [] if name == "catalogue" else [write_json("nist.json", catalogue())]
    for _ in range(40):
        damaged = copy.deepcopy(SOUND[name])
        holder, key = chance.choice(list(places(damaged)))
        holder[key] = chance.choice(JUNK)
        with suppress(DecisisError):
            base = KnowledgeBase.from_files(write_json("damaged.json", damaged), *beside)
            base.coverage()
            read += not base.unreadable_files()
    assert 0 < read < 40
