"""The JSON shapes that queries build."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from ..ontology.results import Entity, Place


class Summary(TypedDict):
    """Enough to recognise an entity in a list about something else."""

    id: str
    type: str
    title: NotRequired[str]
    status: NotRequired[str]


class Reached(Summary):
    """An entity with one shortest way to it."""

    distance: int
    path: list[str]
    links: list[str]
    path_omitted: NotRequired[int]
    """How many entities are missing from the middle of a very long `path`, with their links."""


class Passage(TypedDict):
    """A quotation, and the line on which it starts. Only what comes from a file has a place."""

    text: str
    line: int | None
    path: NotRequired[str]
    turned_down: NotRequired[str]
    """The option that it speaks of, if that was not chosen."""


class Passages(TypedDict):
    """`a` is from the draft, and `b` from the decision that it overlaps."""

    a: Passage
    b: Passage


class RankedDecision(Summary):
    in_force: bool
    score: float
    origin: NotRequired[Place]
    passage: NotRequired[Passage]
    successor: NotRequired[Summary]
    governs: NotRequired[bool]


class Match(Entity):
    passage: NotRequired[Passage]


class Placement(Summary):
    """The keys that may be absent come with a draft, and not with aspects alone."""

    overlap: float
    shared: list[str]
    missing: list[str]
    possible_duplicate: bool
    precedent: bool
    related: NotRequired[bool]
    terms: NotRequired[list[str]]
    passages: NotRequired[Passages]
    origin: NotRequired[Place]


class SimilarDecision(Summary):
    origin: NotRequired[Place]
    score: float
    terms: NotRequired[list[str]]


class DataUse(Summary):
    role: Literal["produces", "consumes"]
    key: str


class FileMatch(TypedDict):
    """A file and the pattern that it fits. `through` is the realization that has the pattern."""

    file: str
    pattern: str
    through: NotRequired[str]


class GoverningReason(TypedDict):
    """Why a decision is tied to a file, in the form of a found link's evidence."""

    link: str
    target: str
    how: str
    """The finder, or `stated` for a link or pattern that somebody wrote."""
    path: str | None
    """None for what only the store states."""
    line: int | None
    quote: str


class GoverningDecision(Entity):
    matched: list[FileMatch]
    reasons: list[GoverningReason]


class EndedDecision(GoverningDecision):
    successors: list[Summary]
    """The decisions in force that took its place, directly or not."""


class PlanStep(TypedDict):
    depth: int
    step: str
    count: int


class SimilarPair(TypedDict):
    a: str
    b: str
    score: float


class Anomalies(TypedDict):
    similar: list[SimilarPair]
    rare: list[str]


class Facet(TypedDict):
    aspect: str
    count: int


class Covering(Summary):
    realizations: list[Summary]


class Covered(Summary):
    decisions: list[Covering]


class Orphans(TypedDict):
    total: int
    items: list[Summary]


class Island(TypedDict):
    size: int
    items: list[Summary]


class Islands(TypedDict):
    total: int
    items: list[Island]


class LoadBearing(Summary):
    impact: int


class Stats(TypedDict):
    entities: int
    types: dict[str, int]
    statuses: dict[str, int]
    links: dict[str, int]
    orphans: Orphans
    islands: Islands
    load_bearing: list[LoadBearing]


CompletionKind = Literal[
    "type", "keyword", "link", "field", "value", "aspect", "id", "operator", "saved"
]


class Completion(TypedDict):
    """One thing that can be typed."""

    text: str
    kind: CompletionKind


class Completions(TypedDict):
    """What can replace the text from `start` to the position that was asked about."""

    start: int
    items: list[Completion]
