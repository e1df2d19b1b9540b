"""Made-up catalogues in the real formats, and the place of the real samples."""

import json

from . import SHARED, write

SAMPLES = SHARED / "data" / "catalogs"
TITLE = "NIST SP 800-53 Revision 5, a made-up excerpt"


def control(id, title, prose="Do it.", **more):
    family, _, rest = id.upper().partition("-")
    number, _, enhancement = rest.partition(".")
    label = f"{family}-{number}({enhancement})" if enhancement else f"{family}-{number}"
    props = [{"name": "label", "value": label}, *more.pop("props", ())]
    parts = [{"id": f"{id}_smt", "name": "statement", "prose": prose}]
    return {"id": id, "title": title, "props": props, "parts": parts, **more}


def catalogue():
    disable = control(
        "ac-2.3",
        "Disable Accounts",
        "Disable accounts after {{ insert: param, p1 }}, and {{ insert: param, p2 }}.",
        params=[
            {"id": "p1", "label": "a period"},
            {"id": "p2", "select": {"choice": ["log it", "tell {{ insert: param, p3 }}"]}},
            {"id": "p3", "values": ["the owner"]},
        ],
        links=[{"href": "#ac-2", "rel": "required"}, {"href": "#xx-9", "rel": "related"}],
    )
    withdrawn = control(
        "ac-2.10",
        "Shared Credentials",
        props=[{"name": "status", "value": "withdrawn"}],
        links=[{"href": "#ac-2_smt", "rel": "incorporated-into"}],
    )
    groups = {
        ("ac", "Access Control"): [control("ac-2", "Accounts", controls=[disable, withdrawn])],
        ("au", "Audit"): [control("au-11", "Audit Record Retention", "Retain audit records.")],
        ("pe", "Physical Protection"): [control("pe-3", "Doors"), control("pe-13", "Fire")],
    }
    listed = [{"id": id, "title": title, "controls": c} for (id, title), c in groups.items()]
    return model("catalog", TITLE, groups=listed)


def model(name, title, **content):
    metadata = {"title": title, "version": "1", "oscal-version": "1.1.2"}
    return {name: {"uuid": "0", "metadata": metadata, **content}}


def profile(
    title="MODERATE baseline", href="https://example.org/SP800-53_rev5_catalog.json", **how
):
    how = how or {"include-controls": [{"with-ids": ["ac-2", "ac-2.3", "au-11", "pe-3"]}]}
    return model("profile", title, imports=[{"href": href, **how}])


def write_json(path, value):
    return write(path, json.dumps(value, indent=1))


def backstage(kind, name, metadata="", **spec):
    lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in spec.items())
    head = f"apiVersion: backstage.io/v1alpha1\nkind: {kind}\nmetadata:\n  name: {name}\n"
    return f"---\n{head}{metadata}spec:\n{lines}"
