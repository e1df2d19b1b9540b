"""The work of a check or a question grows in step with its input.

Work is counted in function calls, which unlike time is the same on every run.
"""

import cProfile
import json
import pstats

import pytest

from decisis.engine import KnowledgeBase
from decisis.queries.globs import Globs
from support import broken, rule, write
from support.gate import choice


def native(**sections):
    return KnowledgeBase.from_files(write("k.json", json.dumps(sections)))


def rivals(size):
    return [choice(f"d{n}", claims={"db": f"v{n}"}) for n in range(size)]


def rival_claims(size):
    assert len(broken(native(decisions=rivals(size)).check(), "decisions-agree")) == 1


def limit_rule(n, limit=5, wording=0):
    tests = [{"key": "x", "op": ">", "value": value} for value in (limit, limit + wording)]
    logic = {"style": "predicate", "any": tests}
    return rule(f"r{n}", status="active", question="Is it big?", inputs=["a/x"], logic=logic)


def agreeing_rules(size):
    report = native(decisions=[limit_rule(n, wording=n) for n in range(size // 2)]).check()
    assert broken(report, "decisions-agree") == broken(report, "logic-provable") == []


def waivers(size):
    terms = (
        'invariant = "choice-names-alternatives"\nreason = "r"\nowner = "o"\nexpires = 2099-01-01'
    )
    subjects = [f'entity = "decision.t/d{n}"' for n in range(size // 2)]
    subjects += [f'path = "old/{n}/*"' for n in range(size // 2)]
    write("decisis.toml", "".join(f"[[waivers]]\n{terms}\n{each}\n" for each in subjects))
    report = native(decisions=[choice(f"d{n}") for n in range(size)]).check()
    assert len(report["waived"]) == size // 2


def governed_paths(size):
    base = native(decisions=[choice(f"d{n}", governs=[f"src/m{n}/**"]) for n in range(size)])
    assert base.governs(*(f"src/m{n % size}/f{n}.py" for n in range(4 * size)))["total"] == size


def calls(work, size):
    with cProfile.Profile() as profile:
        work(size)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("work", [rival_claims, agreeing_rules, waivers, governed_paths])
def test_four_times_the_input_is_about_four_times_the_work(work):
    work(20)  # loads the modules
    assert calls(work, 240) < 6 * calls(work, 60)


def test_annotations_of_one_entity_are_merged_once(monkeypatch):
    from decisis.formats import native as reader

    sizes, merge = [], reader.merge

    def counting(first, *later):
        sizes.append(len(first["aspects"]) + len(later))
        return merge(first, *later)

    monkeypatch.setattr(reader, "merge", counting)
    annotations = [{"target": "risk.t/a", "aspects": [f"a/n{n}"]} for n in range(300)]
    base = native(risks=[{"id": "risk.t/a"}], annotations=annotations)
    assert (len(base.show("a")["aspects"]), sum(sizes)) == (300, 300)


def test_the_ways_along_a_long_chain_lose_their_middles():
    chain = [choice(f"d{n}", depends_on=[f"decision.t/d{n - 1}"]) for n in range(1, 400)]
    base = native(decisions=[choice("d0"), *chain])
    items = base.impact("d0", limit=None)["items"]
    assert max(len(item["path"]) for item in items) == 32
    for item in items:
        numbers = [int(id.partition("/d")[2]) for id in item["path"]]
        whole = list(range(item["distance"] + 1))
        del whole[16 : 16 + item.get("path_omitted", 0)]
        assert (numbers, len(item["links"])) == (whole, len(whole) - 1)
    assert len(base.impact("d0", cursor="p398")["items"][0]["path"]) == 400


def test_one_rule_that_differs_is_found_among_many_that_agree():
    report = native(decisions=[*map(limit_rule, range(20)), limit_rule("x", limit=6)]).check()
    (finding,) = (f for f in report["findings"] if f["invariant"] == "decisions-agree")
    assert (finding["entity"], len(finding["involves"])) == ("decision.t/rx", 20)


@pytest.mark.parametrize(("third", "is_waived"), [("v1", True), ("v2", False)])
def test_a_waiver_for_one_rival_does_not_hide_that_the_others_disagree(third, is_waived):
    terms = 'reason = "r"\nowner = "o"\nexpires = 2099-01-01'
    write("decisis.toml", f'[[waivers]]\ninvariant = "decisions-agree"\nentity = "d0"\n{terms}')
    report = native(decisions=[*rivals(2), choice("d2", claims={"db": third})]).check()
    assert report["ok"] is is_waived


def test_a_long_ignore_file_adds_little_to_each_path():
    def matching(size):
        globs = Globs(f"*.e{n}" if n % 2 else f"build{n}/" for n in range(size))
        assert sum(globs.matches(f"src/a/b/f{n}.e{n}") for n in range(500)) == size // 2

    matching(400)  # parses the patterns
    assert calls(matching, 400) < 3 * calls(matching, 4)
