"""Processes that write, for tests to race and to kill. Each prints what was acknowledged."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from decisis.engine import KnowledgeBase

SIZE = 120
KINDS = ("add", "import", "record", "reply")
"""Step 1 is the first of these, and they go round."""
AIMED = "committing"
"""What a writer prints as it enters the commit in which it is to die."""
# A guess at how long a commit takes, until one has been timed.
_COMMIT_SECONDS = 0.002


def start(name, argument, aim=()):
    """It prints `ready`, and begins when its input is closed. `aim` is for `die_in_commit`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    words = map(str, (name, argument, *aim))
    return subprocess.Popen([sys.executable, "-P", __file__, *words], **pipes)


def die_in_commit(database, number, share):
    """Ends this process in its commit of that number, after a share of the last one's time.

    A kill from outside arrives too late for that. A timer's signal has no handler, so the kernel
    ends the process on the spot, as for `kill -9`. If the commit is over first, it waits for that.
    """
    writing, commits, took = database.writing, count(1), _COMMIT_SECONDS

    @contextmanager
    def aimed():
        nonlocal took
        with writing() as connection:
            yield connection
            if is_last := next(commits) == number:
                print(AIMED, flush=True)
                signal.setitimer(signal.ITIMER_REAL, max(share * took, 1e-6))
            start = time.perf_counter()
        took = time.perf_counter() - start
        if is_last:
            time.sleep(60)

    database.writing = aimed


def kind_of(step):
    return KINDS[(step - 1) % len(KINDS)]


def step_document(step):
    """What an `add` or an import writes, each entity marked with the step."""
    mark = {"title": f"Step {step}", "aspects": [f"step/s{step}"]}
    if kind_of(step) == "add":
        risks = [{"id": f"risk.t/r{n}", **mark} for n in [*range(10), f"-of-{step}"]]
        # The `record` of two steps later is held by this one.
        claims = {f"round{step + 2}.tool": "old"}
        holder = {"id": f"decision.t/holder-{step}", "form": "choice", "status": "active"}
        return {"risks": risks, "decisions": [holder | mark | {"claims": claims}]}
    choices = [{"id": f"decision.t/d{n}", "form": "choice", **mark} for n in range(SIZE)]
    return {"decisions": [choice | {"mitigates": [f"risk.t/r{step % 10}"]} for choice in choices]}


def steps(base, first):
    for step in count(int(first)):
        match kind_of(step):
            case "add":
                yield base.add(step_document(step))["tx"]
            case "import":
                Path("steps.json").write_text(json.dumps(step_document(step)))
                yield base.import_files("steps.json")["tx"]
            case "record":
                yield base.record(**rival("new", step))["tx"]
            case "reply":
                (conflict,) = base.conflicts(status="open")["items"]
                yield base.reply(f"proceed {conflict['conflict_id']}")["tx"]


def migration(base, _):
    yield base.exists()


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


def main(name, argument, commit=None, share=None):
    # Given its root, it does not look into the store before it is told to begin.
    with KnowledgeBase(root=".") as base:
        if name != "migration":
            # Loads the libraries, so that the time in which it may be killed is spent on writes.
            base.add({"risks": [{"id": "risk.t/rehearsal"}]}, dry_run=True)
        if commit:
            die_in_commit(base._context.source.database, int(commit), float(share))
        print("ready", flush=True)
        sys.stdin.read()
        work = {"steps": steps, "rivals": rivals, "migration": migration}[name]
        for acknowledged in work(base, argument):
            print(acknowledged, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
