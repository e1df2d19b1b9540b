"""Processes that write, for tests to race and to kill. Each prints what was acknowledged."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

from decisis.engine import KnowledgeBase

SIZE = 120


def start(name, argument):
    """It prints `ready`, and begins when its input is closed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", __file__, name, str(argument)], **pipes)


def step_document(step):
    """Even steps import many decisions, odd ones add a few risks. Each marks all that it writes."""
    mark = {"title": f"Step {step}", "aspects": [f"step/s{step}"]}
    if step % 2:
        return {"risks": [{"id": f"risk.t/r{n}", **mark} for n in [*range(10), f"-of-{step}"]]}
    choices = [{"id": f"decision.t/d{n}", "form": "choice", **mark} for n in range(SIZE)]
    return {"decisions": [choice | {"mitigates": [f"risk.t/r{step % 10}"]} for choice in choices]}


def steps(base, first):
    for step in count(int(first)):
        if step % 2:
            yield base.add(step_document(step))["tx"]
        else:
            Path("steps.json").write_text(json.dumps(step_document(step)))
            yield base.import_files("steps.json")["tx"]


def rival(name, round):
    """All writers of a round decide the same matter differently, so each meets those before it."""
    return {
        "type": "TECH_STACK_CHOICE",
        "domain": f"round-{round}",
        "layer": "architecture",
        "summary": f"Use {name}",
        "rationale": "It fits.",
        "claims": {f"round{round}.tool": name},
    }


def rivals(base, name):
    for round in range(3):
        yield base.record(**rival(name, round))["id"]


def main(name, argument):
    with KnowledgeBase() as base:
        # Loads the libraries, so that the time in which it may be killed is spent on writes.
        base.add({"risks": [{"id": "risk.t/rehearsal"}]}, dry_run=True)
        print("ready", flush=True)
        sys.stdin.read()
        for acknowledged in {"steps": steps, "rivals": rivals}[name](base, argument):
            print(acknowledged, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
