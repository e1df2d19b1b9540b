"""Seeded random logic, judged by z3 from formulas that are built beside the cells' text."""

import json
import random
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import pytest
import z3

from decisis.engine import InputError, KnowledgeBase
from decisis.engine.logic.evidence import logic_evidence
from support import write

OUTCOMES = ["outcome/a", "outcome/b", "outcome/c"]
COLOURS = ["red", "green", "blue"]
VARIABLES = {
    "t/real": z3.Real("real"),
    "t/whole": z3.Int("whole"),
    "t/colour": z3.Int("colour"),
    "t/word": z3.Int("word"),
    "t/flag": z3.Bool("flag"),
}
DOMAINS = {
    "t/real": "number",
    "t/whole": {"type": "integer", "min": 0, "max": 6},
    "t/colour": COLOURS,
    "t/word": "text",
    "t/flag": "boolean",
}
INSIDE = z3.And(*(z3.And(VARIABLES[k] >= 0, VARIABLES[k] <= top) for k, top in (("t/whole", 6), ("t/colour", 2))))  # fmt: skip
ORDERS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
SINGLE = ("unique", "any", "first", "priority")
NEVER = z3.BoolVal(False)


class Sample(NamedTuple):
    logic: dict
    rows: list
    """Where each row matches."""
    deciding: list
    """Where each row is not hidden by a better one."""
    gives: dict
    """Where each outcome is in the answer."""
    answers: object


def possible(formula):
    solver = z3.Solver()
    solver.add(INSIDE, formula)
    return solver.check() == z3.sat


def ordered(chance, key):
    operator, bound = chance.choice(list(ORDERS)), chance.randrange(-1, 14) / 2
    return (
        operator,
        bound,
        getattr(VARIABLES[key] + z3.RealVal(0), ORDERS[operator])(Fraction(bound)),
    )


def simple_test(chance, key):
    x = VARIABLES[key]
    if key == "t/flag":
        return chance.choice([("true", x), ("false", z3.Not(x))])
    if key in ("t/colour", "t/word"):
        index = chance.randrange(3)
        return chance.choice(["{}", '"{}"']).format(COLOURS[index]), x == index
    low, high = sorted(chance.randrange(7) for _ in range(2))
    if (form := chance.random()) < 0.15:
        return str(low), x == low
    if form < 0.6:
        operator, bound, formula = ordered(chance, key)
        return f"{operator} {bound}", formula
    left, right = chance.choice("[(]"), chance.choice("])[")
    above, below = x >= low if left == "[" else x > low, x <= high if right == "]" else x < high
    return f"{left}{low}..{high}{right}", z3.And(above, below)


def cell(chance, key):
    texts, formulas = zip(
        *(simple_test(chance, key) for _ in range(chance.choice([1, 1, 2]))), strict=True
    )
    text, formula = ", ".join(texts), z3.Or(formulas)
    return (f"not({text})", z3.Not(formula)) if chance.random() < 0.2 else (text, formula)


def random_table(chance, keys):
    hit = chance.choice([*SINGLE, *SINGLE, "collect", "rule order"])
    written, rows = [], []
    for _ in range(chance.randint(1, 6)):
        cells = {key: cell(chance, key) for key in keys if chance.random() < 0.7}
        when = {key: text for key, (text, _) in cells.items()}
        written.append({"when": when, "then": chance.choice(OUTCOMES)})
        rows.append(z3.And([formula for _, formula in cells.values()]))
    logic = {
        "style": "table",
        "hit": hit,
        "rows": written,
        "domains": {k: DOMAINS[k] for k in keys},
    }
    then = [row["then"] for row in written]
    rank = [(then[n] if hit == "priority" else "", n) for n in range(len(rows))]
    hides = hit in ("first", "priority")
    deciding = [
        z3.And(row, *(z3.Not(rows[m]) for m in range(len(rows)) if hides and rank[m] < rank[n]))
        for n, row in enumerate(rows)
    ]
    gives = {
        o: z3.Or(NEVER, *(d for d, t in zip(deciding, then, strict=True) if t == o))
        for o in OUTCOMES
    }
    answers = z3.Or(rows) if hit in SINGLE else z3.BoolVal(True)
    if chance.random() < 0.3:
        logic["default"] = default = chance.choice(OUTCOMES)
        gives[default], answers = z3.Or(gives[default], z3.Not(z3.Or(rows))), z3.BoolVal(True)
    clashes = (z3.Not(z3.And(rows[a], rows[b])) for a, b in forbidden_pairs(logic))
    return Sample(logic, rows, deciding, gives, z3.And(answers, *clashes))


def forbidden_pairs(logic):
    rows, hit = logic["rows"], logic["hit"]
    return [
        (a, b)
        for a, b in combinations(range(len(rows)), 2)
        if hit == "unique" or (hit == "any" and rows[a]["then"] != rows[b]["then"])
    ]


def condition(chance, keys, depth=0):
    if depth < 3 and (joiner := chance.choice(["all", "any", "not", None, None])):
        if joiner == "not":
            inner, formula = condition(chance, keys, depth + 1)
            return {"not": inner}, z3.Not(formula)
        parts, formulas = zip(*(condition(chance, keys, depth + 1) for _ in range(2)), strict=True)
        return {joiner: list(parts)}, (z3.And if joiner == "all" else z3.Or)(formulas)
    if (key := chance.choice(keys)) == "t/flag":
        return {"key": key, "op": "not-equals", "value": True}, z3.Not(VARIABLES[key])
    if key in ("t/colour", "t/word"):
        return {"key": key, "op": "in", "value": COLOURS[:2]}, z3.Or(
            [VARIABLES[key] == n for n in (0, 1)]
        )
    operator, bound, formula = ordered(chance, key)
    return {"key": key, "op": operator, "value": bound}, formula


def random_predicate(chance, keys):
    written, holds = condition(chance, keys)
    then, otherwise, never = chance.sample(OUTCOMES, 3)
    logic = {"style": "predicate", **written, "then": then, "else": otherwise}
    gives = {then: holds, otherwise: z3.Not(holds), never: NEVER}
    return Sample(
        logic | {"domains": {k: DOMAINS[k] for k in keys}}, [], [], gives, z3.BoolVal(True)
    )


def samples(seed, count):
    chance = random.Random(seed)
    keys = chance.sample(list(VARIABLES), chance.randint(1, 3))
    return [
        chance.choice([random_table] * 4 + [random_predicate])(chance, keys) for _ in range(count)
    ]


def base_of(*made, file="rules.json"):
    rules = [
        {"id": f"decision.t/r{n}", "outcomes": OUTCOMES, "logic": sample.logic}
        for n, sample in enumerate(made)
    ]
    return KnowledgeBase.from_files(write(file, json.dumps({"decisions": rules})))


def attempt(base, id, inputs):
    try:
        return base.evaluate(id, inputs)
    except InputError as error:
        return {"error": error.code, **error.details}


def is_true_at(formula, witness):
    def constant(value):
        return [*COLOURS, "other"].index(value) if isinstance(value, str) else value

    return possible(z3.And(formula, *(VARIABLES[k] == constant(v) for k, v in witness.items())))


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in (0, 50, 100, 150)])
def test_the_prover_finds_what_z3_finds_and_eval_reproduces_each_witness(seeds):
    seen = set()
    for seed in seeds:
        (sample,) = samples(seed, 1)
        base, logic, rows = base_of(sample), sample.logic, sample.rows
        proof = base.prove("r0")
        found = {kind: [] for kind in ("gap", "overlap", "dead-row", "unreachable-outcome")}
        for problem in proof["problems"]:
            found[problem["kind"]].append(problem)
            seen.add(problem["kind"])
        assert "reason" not in proof
        can_gap = logic.get("hit") in SINGLE and "default" not in logic
        assert bool(found["gap"]) == (can_gap and possible(z3.Not(z3.Or(rows)))), seed
        pairs = forbidden_pairs(logic) if rows else []
        overlaps = [[a + 1, b + 1] for a, b in pairs if possible(z3.And(rows[a], rows[b]))]
        assert [p["rows"] for p in found["overlap"]] == overlaps, seed
        dead = [[n] for n, deciding in enumerate(sample.deciding, 1) if not possible(deciding)]
        assert [p["rows"] for p in found["dead-row"]] == dead, seed
        unreachable = [o for o in OUTCOMES if not possible(sample.gives[o])]
        assert [p["outcome"] for p in found["unreachable-outcome"]] == unreachable, seed
        for problem in found["gap"]:
            assert attempt(base, "r0", problem["witness"]) == {"error": "no-match"}, seed
            assert is_true_at(z3.Not(z3.Or(rows)), problem["witness"])
        for problem in found["overlap"]:
            failed = attempt(base, "r0", problem["witness"])
            assert failed["error"] == "overlap" and set(problem["rows"]) <= set(failed["rows"])
        for problem in (p for p in found["dead-row"] if p["witness"] is not None):
            assert set(base.evaluate("r0", problem["witness"])["rows"]) <= set(problem["hidden_by"])
    assert len(seen) == 4


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in (0, 50, 100)])
def test_two_rules_disagree_just_when_z3_says_so(seeds):
    verdicts = set()
    for seed in seeds:
        a, b = samples(seed, 2)
        base = base_of(a, b)
        differ = z3.And(a.answers, b.answers, z3.Or([a.gives[o] != b.gives[o] for o in OUTCOMES]))
        proof = base.prove("r0", "r1")
        verdicts.add(proof["verdict"])
        assert proof["verdict"] == ("refuted" if possible(differ) else "proved"), seed
        evidence = logic_evidence(base.show("r0"), base.show("r1"))
        assert (evidence and evidence["witness"]) == next(
            (p["witness"] for p in proof["problems"]), None
        )
        for problem in proof["problems"][:4]:
            answers = [base.evaluate(id, problem["witness"])["outcomes"] for id in ("r0", "r1")]
            assert answers == [side["outcomes"] for side in problem["answers"]], seed
            assert set(answers[0]) != set(answers[1])
            assert is_true_at(differ, problem["witness"]), seed
    assert verdicts == {"proved", "refuted"}


def edited(sample, donor, chance):
    """With a row moved, and perhaps one of the donor's put in."""
    rows = list(sample.logic["rows"])
    for row in (rows.pop(), *donor.logic["rows"][: chance.randrange(2)]):
        rows.insert(chance.randint(0, len(rows)), row)
    return sample._replace(logic=sample.logic | {"rows": rows})


def test_the_regions_that_an_edit_changes_are_exactly_the_inputs_it_answers_otherwise():
    grid = {
        "t/real": [n / 4 for n in range(-4, 29)],
        "t/whole": range(7),
        "t/colour": COLOURS,
        "t/word": [*COLOURS, "other"],
        "t/flag": [True, False],
    }
    compared = 0
    for seed in range(120):
        new, old = samples(seed, 2)
        if seed % 2 and new.rows and old.rows:
            old = edited(new, old, random.Random(seed))
        bases = base_of(new), base_of(old, file="old.json")
        proof = bases[0].prove("r0", against=bases[0].root / "old.json")
        is_whole = "notes" not in proof and all(
            s.logic.get("hit", "first") in SINGLE for s in (new, old)
        )
        regions = [{"when": p["where"], "then": OUTCOMES[0]} for p in proof["problems"]]
        logic = {
            "style": "table",
            "hit": "collect",
            "rows": regions,
            "domains": new.logic["domains"],
        }
        changed, chance = base_of(new._replace(logic=logic), file="diff.json"), random.Random(seed)
        for _ in range(12):
            inputs = {key: chance.choice(grid[key]) for key in new.logic["domains"]}
            now, then = (attempt(base, "r0", inputs).get("value") for base in bases)
            assert now == then or proof["verdict"] == "refuted", (seed, inputs)
            if is_whole:
                assert bool(changed.evaluate("r0", inputs)["rows"]) == (now != then), (seed, inputs)
                compared += 1
    assert compared > 500


def test_random_logic_answers_the_same_after_a_trip_through_dmn():
    for seed in range(60):
        base = base_of(*samples(seed, 1))
        proof = base.prove("r0", against=write("out.dmn", base.export("dmn")))
        assert proof["verdict"] == "proved", seed
