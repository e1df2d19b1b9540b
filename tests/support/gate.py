"""Short ways to record decisions and look at the gate."""

import time


def entry(summary, **fields):
    """Two of these in one domain are a HIGH conflict."""
    usual = {"type": "TECH_STACK_CHOICE", "domain": "orders", "layer": "architecture"}
    return usual | {"summary": summary} | fields


def record(base, summary, **fields):
    return base.record(**entry(summary, **{"rationale": "It fits."} | fields))


def record_line(summary, *more):
    options = entry(summary, rationale="It fits.").items()
    return ["record", *(word for key, value in options for word in (f"--{key}", value)), *more]


def hold(base):
    """The ids of a decision in force, of one that it holds, and of their conflict."""
    first, second = record(base, "Use PostgreSQL"), record(base, "Use MongoDB")
    assert second["held"]
    return first["id"], second["id"], second["conflicts"][0]["conflict_id"]


def choice(name, **fields):
    return {"id": f"decision.t/{name}", "form": "choice", "status": "active", **fields}


def status(base, id):
    return base.show(id)["status"]


def transitions(base):
    events = base.events(limit=None)["items"]
    return [(event["data"]["old_status"], event["data"]["new_status"]) for event in events]


def kinds(conflict):
    return [evidence["kind"] for evidence in conflict["evidence"]]


def eventually(condition):
    """What `condition` gives once it is true. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
