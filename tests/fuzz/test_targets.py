"""Every target runs on its seeds and on a few stretches of them, with no need for atheris."""

import random
from itertools import islice

import pytest

from fuzz.stretching import stretches
from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_reach_the_parser_and_nothing_else_is_raised(name):
    target = TARGETS[name]
    seeds = target.seeds()
    accepted = [seed for seed in seeds if target.run(seed.encode())]
    assert accepted, "a target that refuses all its seeds would test little"
    for stretch in islice(stretches(seeds, random.Random(1)), 50):
        target.run(stretch.of(300))
