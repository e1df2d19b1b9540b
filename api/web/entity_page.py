"""What an entity's page shows: its text first, then what it is tied to and how that is known."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from markupsafe import Markup

from ...engine.browsing.references import render_record
from ...ontology.keywords import as_name, name_of, namespace_of
from ...ontology.vocabulary import IMPACT_LINKS, LINKS
from .logic_form import logic_values
from .picture import by_folder, is_file, neighbours_of, picture_of
from .site import Site
from .wording import ENDED, IN_FORCE, label

_PROSE = (*("question", "statement", "description", "destination", "rationale", "resolution"),)
_NOT_LISTED = {
    *("id", "type", "title", "status", "aspects", "body", "origin", "logic", "outcomes", "options"),
    *(
        "chosen",
        "form",
        "number",
        "date",
        "deciders",
        "found",
        "former_ids",
        "in_force",
        "fingerprint",
    ),
    *(
        "first_committed",
        "last_changed",
        "committers",
        "services",
        "domain",
        "layer",
        "pending_reason",
    ),
    *("retirement_reason", "revocation_reason"),
    *_PROSE,
    *LINKS,
}
_CHAIN_LINKS = ("supersedes", "superseded_by")
_HEADINGS = {
    "authority": "Standards",
    "risk": "Risks",
    "aspects": "Technologies",
    "decision": "Decisions tied to it",
}
# A record whose title is further down is one entry of a longer file.
_TITLE_LINES = 30
_MOST_LINKS = 25
_LONGEST_CHAIN = 40
_MOST_FILE_GROUPS = 10
_FEWEST_HEADINGS = 3


class Tie(NamedTuple):
    """An entity or aspect that is tied to the page's subject, with the lines that show it."""

    target: str
    entity: Any
    link: str
    evidence: list[Any]


def entity_values(site: Site, id: str) -> dict[str, Any]:
    browser = site.browser
    entity = browser.entity(id)
    ties = _ties(site, entity)
    explained = {(tie.link, tie.target) for tie in ties}
    chain = _chain(site, entity)
    in_chain = {each["id"] for each in chain}
    links = {
        name: [
            target
            for target in entity[name]
            if (name, target) not in explained and not (name in _CHAIN_LINKS and target in in_chain)
        ]
        for name in LINKS
        if name in entity
    }
    place = browser.text_place(id)
    successors = list(browser.entities(entity.get("superseded_by", ())).values())
    findings, waived = site.findings_on(id)
    values = {
        "entity": entity,
        "standing": site.standing(entity),
        "noun": _noun(site, entity),
        "place": place,
        "source": _source(site, entity, place),
        "action": _action(site, entity),
        "successors": successors,
        "current": _in_force_today(site, entity, chain, successors),
        "amendments": _standing_only(site, entity.get("amended_by", ())),
        "chain": chain,
        "fields": _fields(entity),
        "aspects": _by_namespace(aspects_of(entity)),
        "links": {name: targets for name, targets in links.items() if targets},
        "most_links": _MOST_LINKS,
        "known": browser.entities(t for targets in links.values() for t in targets[:_MOST_LINKS]),
        "folders": _by_folder([tie for tie in ties if is_file(tie.entity)]),
        "ties": _by_heading([tie for tie in ties if not is_file(tie.entity)]),
        "findings": findings,
        "waived": waived,
        "changes": site.changes_to(id),
        "picture": _picture(site, entity),
    }
    if "logic" in entity:
        values |= logic_values(site, entity)
    if "body" in entity:
        return values | _record_values(site, id)
    return values | {
        "prose": {k: entity[k] for k in _PROSE if entity.get(k) not in (None, label(entity))}
    }


def _record_values(site: Site, id: str) -> dict[str, Any]:
    browser = site.browser
    in_succession = {other for link in _CHAIN_LINKS for other in browser.entity(id).get(link, ())}
    article = render_record(browser, id, site)
    contents = [heading for heading in article.headings if heading.level <= 3]
    before, after = (other and browser.entity(other) for other in browser.neighbours_in_log(id))
    return {
        "article": article,
        "html": Markup(article.html),
        "contents": contents if len(contents) >= _FEWEST_HEADINGS else [],
        "before": before,
        "after": after,
        "similar": [
            (browser.entity(each["id"]), each.get("terms", ()))
            for each in site.similar_to(id)
            if each["id"] not in in_succession
        ],
        "commits": browser.commits(id),
    }


def _noun(site: Site, entity: Any) -> str:
    """Returns what people call an entity: a file, a decision, or a PEP."""
    origin = site.browser.document(entity["id"]).origin
    if origin and origin.series and "number" in entity and origin.series.isalpha():
        return origin.series.upper()
    return (entity["kind"] if is_file(entity) else entity["type"]).capitalize()


def _source(site: Site, entity: Any, place: Any) -> str | None:
    """Returns the address of the entity's own text, or of the file that it stands for."""
    if place:
        line = entity["origin"]["line"]
        return place.address(None if "body" in entity and line < _TITLE_LINES else line)
    if is_file(entity):
        for decision in site.browser.entities(entity.get("realizes", ())).values():
            if "origin" in decision:
                repository = site.browser.hosts.place(decision["origin"]["path"]).repository
                return repository.file_address(entity["paths"][0].strip("/"))
    return None


def _action(site: Site, entity: Any) -> tuple[str, str] | None:
    """Returns the address and words of the page that is the natural next step."""
    id = entity["id"]
    match entity["type"]:
        case "conflict":
            address, words = site.address("/conflicts/", name_of(id)), "Both sides"
        case "map":
            address, words = site.address("/maps/", id), "The board"
        case "outcome":
            address, words = site.address("/search", aspect=id), "Decisions that can give it"
        case _ if not has_impact(entity):
            return None
        case "authority" if entity.get("status") == "active":
            address, words = site.address("/impact/", id), "What if it is revoked?"
        case _:
            address, words = site.address("/impact/", id), "What rests on it?"
    return (address, words) if address else None


def has_impact(entity: Any) -> bool:
    return any(link in entity for link in IMPACT_LINKS)


def _in_force_today(site: Site, entity: Any, chain: list[Any], successors: list[Any]) -> list[Any]:
    """Returns where the chain ends, if the successors have been replaced in their turn."""
    later = chain[chain.index(entity) + 1 :] if chain else []
    living = [each for each in later if site.standing(each) == IN_FORCE]
    return [each for each in living if each not in successors]


def _by_heading(ties: list[Tie]) -> dict[str, list[Tie]]:
    groups = defaultdict(list)
    for tie in ties:
        groups[_HEADINGS.get(tie.entity["type"] if tie.entity else tie.link, "Also")].append(tie)
    return dict(groups)


def _standing_only(site: Site, ids: list[str]) -> list[Any]:
    others = site.browser.entities(ids).values()
    return [each for each in others if each.get("status") not in (*ENDED, "proposed")]


def _fields(entity: Any) -> dict[str, Any]:
    fields = {key: value for key, value in entity.items() if key not in _NOT_LISTED}
    # The text of a record shows its status and header as they are written.
    if "body" in entity:
        fields.pop("status_text", None)
    return fields


def aspects_of(entity: Any) -> list[str]:
    """Returns what a search can narrow by: its aspects, its services and its domain."""
    named = [f"service/{as_name(service)}" for service in entity.get("services", ())]
    if "domain" in entity:
        named.append(f"domain/{as_name(entity['domain'])}")
    if "layer" in entity:
        named.append(f"layer/{as_name(entity['layer'])}")
    return list(dict.fromkeys([*named, *entity.get("aspects", ())]))


def _by_namespace(aspects: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for aspect in aspects:
        groups[namespace_of(aspect)].append(aspect)
    return dict(groups)


def _chain(site: Site, entity: Any) -> list[Any]:
    """Returns its predecessors, itself and its successors, oldest first."""
    members = {entity["id"]: entity}
    for link in _CHAIN_LINKS:
        frontier = [entity]
        while frontier and len(members) < _LONGEST_CHAIN:
            ids = [id for each in frontier for id in each.get(link, ()) if id not in members]
            found = site.browser.entities(ids[:_LONGEST_CHAIN])
            members |= found
            frontier = list(found.values())
    if len(members) == 1:
        return []
    by_age = sorted(members, key=lambda id: (members[id].get("date", ""), id))
    earlier = {
        id: [old for old in by_age if old in members[id].get("supersedes", ())] for id in by_age
    }
    try:
        return [members[id] for id in TopologicalSorter(earlier).static_order()]
    except CycleError:
        return [members[id] for id in by_age]


def _ties(site: Site, entity: Any) -> list[Tie]:
    """Returns the found links at either end of which the entity stands."""
    evidence = defaultdict(list)
    for found in entity.get("found", ()):
        if found["link"] in LINKS or found["how"] == "wording":
            evidence[found["link"], found["target"]].append(found)
    if entity["type"] != "decision":
        for decision in site.browser.entities(neighbours_of([entity])).values():
            for found in decision.get("found", ()):
                if found["target"] == entity["id"]:
                    evidence[LINKS[found["link"]].inverse, decision["id"]].append(found)
    known = site.browser.entities(target for link, target in evidence if link in LINKS)
    return [Tie(target, known.get(target), link, each) for (link, target), each in evidence.items()]


def _by_folder(ties: list[Tie]) -> list[tuple[str, list[Tie]]]:
    """Groups the ties to files under the label of their folder."""
    by_id = defaultdict(list)
    for tie in ties:
        by_id[tie.target].append(tie)
    groups = by_folder((each[0].entity for each in by_id.values()), _MOST_FILE_GROUPS)
    return [(g.label, [tie for file in files for tie in by_id[file["id"]]]) for g, files in groups]


def _picture(site: Site, entity: Any) -> Any:
    """Draws the neighbourhood, unless the lists of a record's page say as much."""
    id, linked = entity["id"], dict(entity)
    if "body" in entity:
        linked.pop("relates_to", None)
        if len(linked.keys() & LINKS.keys() - set(_CHAIN_LINKS)) < 2:
            return None
    return picture_of(site, [id, *neighbours_of([linked])], {id: "focus"}, around=id)


def impact_values(site: Site, name: str) -> dict[str, Any]:
    impact = site.base.impact(name, limit=None)
    ids = [impact["id"], *impact["unmitigated"], *(item["id"] for item in impact["items"])]
    marks = {impact["id"]: "focus"} | dict.fromkeys(impact["unmitigated"], "alarm")
    return {
        "entity": site.browser.entity(impact["id"]),
        "impact": impact,
        "unguarded": site.browser.entities(impact["unmitigated"]).values(),
        "picture": picture_of(site, ids, marks),
    }
