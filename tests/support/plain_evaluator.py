"""The query language evaluated the slow, obvious way, on a native document.

It shares no code with the planner. Each random query comes as its text and a function that
gives its answer.
"""

import operator
import unicodedata

from support import random_graphs as pool

TYPES = {
    "decisions": "decision",
    "authorities": "authority",
    "risks": "risk",
    "realizations": "realization",
    "outcomes": "outcome",
}
INVERSE = {
    "mandated_by": "mandates",
    "mitigates": "mitigated_by",
    "realized_by": "realizes",
    "depends_on": "required_by",
    "supersedes": "superseded_by",
    "amends": "amended_by",
    "relates_to": "relates_to",
}
INVERSE |= {back: forth for forth, back in INVERSE.items()}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
VALUES = {
    "status": ["active", "Proposed", "revoked", "retired"],
    "kind": ["api_contract", "DESIGN_PATTERN", "regulation"],
    "date": pool.DATES,
    "number": [2, 7, 10],
    "domain": ["pay", "SHIP", "care"],
    "deciders": ["board", "Platform"],
    "outcomes": pool.OUTCOMES,
    "title": ["ledger", "queue", "refund"],
}


def unaccented(text):
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if c != "\u0301")


class World:
    def __init__(self, document):
        self.entities = {}
        for section, type_name in TYPES.items():
            defaults = {"decision": {"form": "rule"}, "authority": {"status": "active"}}
            for entry in document[section]:
                stated = {key: value for key, value in entry.items() if value}
                self.entities[entry["id"]] = {
                    "type": type_name,
                    **defaults.get(type_name, {}),
                } | stated
        for entry in document["decisions"]:
            for outcome in entry.get("outcomes", ()):
                self.entities.setdefault(outcome, {"id": outcome, "type": "outcome"})
        self.links = set()
        for entry in [*self.entities.values(), *document["annotations"]]:
            id = entry.get("id") or entry["target"]
            for link in INVERSE:
                for target in entry.get(link, ()):
                    self.links |= {(id, link, target), (target, INVERSE[link], id)}
            if "target" in entry and id in self.entities:
                entity = self.entities[id]
                entity["aspects"] = [*entity.get("aspects", ()), *entry["aspects"]]

    def aspects(self, id):
        entity = self.entities[id]
        derived = [
            f"{k}/{entity[k].lower()}" for k in ("type", "form", "status", "domain") if k in entity
        ]
        return {*entity.get("aspects", ()), *entity.get("outcomes", ()), *derived}

    def values(self, id, field):
        if field == "domain":
            return [a.partition("/")[2] for a in self.aspects(id) if a.startswith("domain/")]
        value = self.entities[id].get(field, [])
        values = value if isinstance(value, list) else [value]
        return [v if field == "number" else v.lower().replace("n-p", "n_p") for v in values]

    def follow(self, ids, link, transitive=False):
        reached = set()
        while (
            ids := {o for s, p, o in self.links if s in ids and p == link and o in self.entities}
            - reached
        ):
            reached |= ids
            if not transitive:
                break
        return reached

    def took_effect(self, id):
        entity = self.entities[id]
        return entity["type"] == "decision" and entity["status"] in (
            "active",
            "superseded",
            "retired",
        )

    def successors(self, id):
        return [self.entities[s] for s in self.follow({id}, "superseded_by") if self.took_effect(s)]

    def in_force(self, id):
        return self.entities[id].get("status") == "active" and not self.successors(id)

    def in_force_on(self, id, day):
        entity = self.entities[id]
        if not self.took_effect(id) or "date" not in entity:
            return False
        ends = list(
            filter(None, [entity.get("ended"), *(s.get("date") for s in self.successors(id))])
        )
        return entity["date"] <= day and (day < min(ends) if ends else self.in_force(id))

    def matches(self, id, word):
        title = unaccented(self.entities[id].get("title", ""))
        return unaccented(word) in (title.split() if unaccented(word).isascii() else title)


def _comparison(rng, world):
    field = rng.choice(list(VALUES))
    first, second = rng.choice(VALUES[field]), rng.choice(VALUES[field])
    wanted, other = (v if field == "number" else v.lower() for v in (first, second))
    sign = rng.choice(["=", "=", "!=", "in", *ORDERINGS])
    if sign == "in":
        return f"{field} in [{first}, '{second}']", lambda id: bool(
            {wanted, other} & {*world.values(id, field)}
        )
    if sign in ORDERINGS:
        return f"{field} {sign} {first}", lambda id: any(
            ORDERINGS[sign](v, wanted) for v in world.values(id, field)
        )
    return f"{field}{sign}{first}", lambda id: (wanted in world.values(id, field)) == (sign == "=")


def _test(rng, world):
    aspect = rng.choice([*pool.ASPECTS, *pool.OUTCOMES, "status/active", "form/rule", "type/risk"])
    link, field = rng.choice(list(INVERSE)), rng.choice(list(VALUES))
    word, day = rng.choice(["refund", "cafe", "TOKEN", "の保存", "保先"]), rng.choice(pool.DATES)
    return rng.choice(
        [
            (aspect, lambda id: aspect in world.aspects(id)),
            ("tier/*", lambda id: any(a.startswith("tier/") for a in world.aspects(id))),
            (f"has {link}", lambda id: any((s, p) == (id, link) for s, p, _ in world.links)),
            (f"has {field}", lambda id: bool(world.values(id, field))),
            (f'matches "{word}"', lambda id: world.matches(id, word)),
            ("in force", world.in_force),
            (f"IN FORCE ON {day}", lambda id: world.in_force_on(id, day)),
            *(_comparison(rng, world) for _ in range(3)),
        ]
    )


def _condition(rng, world, depth):
    kind = rng.choice(["test", "not", "and", "and", "or", "link", "link"]) if depth else "test"
    if kind == "test":
        return _test(rng, world)
    if kind == "link":
        link, plus = rng.choice(list(INVERSE)), rng.choice(["", "", "+"])
        text, found = random_query(rng, world, depth - 1)
        target = f"({text})" if " " in text or "/" not in text else text
        return f"{link.replace('_', '-')}{plus} {target}", lambda id: bool(
            world.follow({id}, link, plus) & found
        )
    (a, first), (b, second) = (_condition(rng, world, depth - 1) for _ in range(2))
    return {
        "not": (f"not {a}", lambda id: not first(id)),
        "and": (f"({a} and {b})", lambda id: first(id) and second(id)),
        "or": (f"({a} or {b} and not {a})", lambda id: first(id) or second(id)),
    }[kind]


def random_query(rng, world, depth=3):
    """A query's text, and the set of ids that it must give."""
    text = rng.choice(
        [*TYPES, "decisions", "decisions", "entities", rng.choice(list(world.entities))]
    )
    found = {
        id
        for id, e in world.entities.items()
        if text in (id, "entities") or TYPES.get(text) == e["type"]
    }
    joint = " where "
    for _ in range(rng.randint(0, 2)):
        if rng.random() < 0.75:
            condition, holds = _condition(rng, world, depth)
            text, found = f"{text}{joint}{condition}", set(filter(holds, found))
        else:
            link, plus = rng.choice(list(INVERSE)), rng.choice(["", "+"])
            text, found = f"{text} | {link}{plus}", world.follow(found, link, plus)
        joint = " | where "
    return text, found
