"""How a change to decisis.toml lets through what the settings before it did not."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ...ontology.findings import SEVERITIES
from ...ontology.values import LABELS
from ..core.settings import Settings
from .invariant import Invariant
from .waivers import describe

_GRADES = (*SEVERITIES, "off")


def loosened(old: Settings, new: Settings, built_in: Sequence[Invariant]) -> Iterator[str]:
    """Each as the end of a sentence that starts with the file's name."""
    granted = {waiver._replace(line=0, reason="") for waiver in old.waivers}
    for waiver in new.waivers:
        if waiver._replace(line=0, reason="") not in granted:
            yield f"grants {describe(waiver)}, until {waiver.expires}"
    now = _severities(new, built_in)
    for name, was in _severities(old, built_in).items():
        if name not in now:
            yield f"drops the rule {name}"
        elif _GRADES.index(now[name]) > _GRADES.index(was):
            yield f"lowers {name} from {was} to {now[name]}"
    forbidden = {rule.name: rule.forbid.split() for rule in old.invariants}
    for rule in new.invariants:
        if forbidden.get(rule.name, rule.forbid.split()) != rule.forbid.split():
            yield f"changes what {rule.name} forbids"
    yield from (f"excludes {pattern}" for pattern in new.exclude if pattern not in old.exclude)
    for finder, is_on in new.find.items():
        if is_on is False and old.find.get(finder) is not False:
            yield f"switches the finder `{finder}` off"
    hidden = [LABELS.read(settings.find.get("exclude", [])) for settings in (old, new)]
    yield from (f"hides {each} from the finders" for each in hidden[1] if each not in hidden[0])
    read = _paths(new)
    for path in _paths(old):
        if read and not any(path.is_relative_to(top) for top in read):
            yield f"no longer reads {path}"


def _severities(settings: Settings, built_in: Sequence[Invariant]) -> dict[str, str]:
    declared = (*built_in, *settings.invariants)
    return {rule.name: settings.severity.get(rule.name, rule.severity) for rule in declared}


def _paths(settings: Settings) -> list[PurePosixPath]:
    named = (*settings.paths, *(collection.path for collection in settings.collections))
    return [PurePosixPath(path) for path in named]
