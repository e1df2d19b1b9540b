"""Evaluating a table against zen-engine, and proving one against z3."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import z3
import zen

from decisis.engine import KnowledgeBase

from .measuring import Row, at_most, faster, medians

Box = list[tuple[int, int]]
_TOP = 1_000
_OUTCOMES = [f"outcome/{name}" for name in ("approve", "refer", "reject")]
_INPUTS = 2_000


def run() -> Iterator[Row]:
    yield _evaluating(partition(50, 4))
    yield from _proving(partition(1_500, 7))


def partition(rows: int, columns: int) -> list[Box]:
    """Half-open boxes that fill the space without overlap, made by cutting at random."""
    chance, boxes = random.Random(rows), [[(0, _TOP)] * columns]
    while len(boxes) < rows:
        at, column = chance.randrange(len(boxes)), chance.randrange(columns)
        box, (low, high) = boxes[at], boxes[at][column]
        if high - low > 1:
            cut = chance.randrange(low + 1, high)
            halves = ((low, cut), (cut, high))
            boxes[at : at + 1] = ([*box[:column], half, *box[column + 1 :]] for half in halves)
    chance.shuffle(boxes)
    return boxes


def _cells(box: Box) -> dict[str, str]:
    return {f"x{n}": f"[{a}..{b})" for n, (a, b) in enumerate(box) if (a, b) != (0, _TOP)}


def table_base(boxes: list[Box]) -> KnowledgeBase:
    logic = {
        "style": "table",
        "domains": {f"x{n}": f"[0..{_TOP})" for n in range(len(boxes[0]))},
        "rows": [{"when": _cells(box), "then": _OUTCOMES[n % 3]} for n, box in enumerate(boxes)],
    }
    rule = {"id": "decision.bench/table", "outcomes": _OUTCOMES, "logic": logic}
    Path("table.json").write_text(json.dumps({"decisions": [rule]}))
    return KnowledgeBase.from_files("table.json")


def _evaluating(boxes: list[Box]) -> Row:
    names, chance = [f"x{n}" for n in range(len(boxes[0]))], random.Random(1)
    inputs = [{name: chance.randrange(_TOP) for name in names} for _ in range(_INPUTS)]
    ours, theirs = table_base(boxes).evaluator("table"), _zen_decision(boxes, names)
    rivals = [
        lambda: [ours(each)["outcome"] for each in inputs],
        lambda: [theirs.evaluate(each)["result"]["outcome"] for each in inputs],
    ]
    assert rivals[0]() == rivals[1]()
    work = f"{_INPUTS:,} evaluations of a {len(boxes)}-row table against zen-engine"
    return faster(work, *medians(rivals, 5), 10)


def _zen_decision(boxes: list[Box], names: list[str]) -> Any:
    rules = [
        {"_id": f"r{n}", **dict.fromkeys(names, ""), **_cells(box), "o": f'"{_OUTCOMES[n % 3]}"'}
        for n, box in enumerate(boxes)
    ]
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "o", "name": "outcome", "field": "outcome"}],
        "rules": rules,
    }
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [
        {"id": a, "sourceId": a, "targetId": b} for a, b in (("in", "table"), ("table", "out"))
    ]
    return zen.ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))


def _proving(boxes: list[Box]) -> Iterator[Row]:
    """z3 is handed its formulas ready made, and only its solving is timed."""
    base, inputs = table_base(boxes), z3.Reals([f"x{n}" for n in range(len(boxes[0]))])
    inside = [z3.And(x >= 0, x < _TOP) for x in inputs]
    rows = [
        z3.And([z3.And(x >= a, x < b) for x, (a, b) in zip(inputs, box, strict=True)])
        for box in boxes
    ]
    gap, overlap = z3.Not(z3.Or(rows)), z3.AtLeast(*rows, 2)

    def prove() -> None:
        assert base.prove("table")["verdict"] == "proved"

    def refute(*claims: Any) -> None:
        for claim in claims:
            solver = z3.Solver()
            solver.add(*inside, claim)
            assert solver.check() == z3.unsat

    ours, both, one = medians([prove, lambda: refute(gap, overlap), lambda: refute(gap)], 3)
    size = f"{len(boxes):,} rows by {len(inputs)} columns"
    yield at_most(f"{size} proved complete and consistent, against z3", ours, both, 1)
    yield Row("z3 on completeness alone", f"{one * 1000:,.0f} ms")
