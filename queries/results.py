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
    governs_file: NotRequired[bool]


class Match(Entity):
    in_force: NotRequired[bool]
    passage: NotRequired[Passage]


class Placement(Summary):
    """The keys that may be absent come with a draft, and not with aspects alone."""

    overlap: float
    shared: list[str]
    missing: list[str]
    possible_duplicate: bool
    precedent: bool
    in_force: NotRequired[bool]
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


class Reference(Place):
    """A line that makes a link. `how` is `stated`, or the finder that found it there."""

    how: str
    quote: NotRequired[str]


class Realizing(Summary):
    kind: str | None
    paths: list[str]
    missing: bool
    """Whether its repository is at hand, and its paths match no file there."""
    evidence: list[Reference]


class Covering(Summary):
    origin: NotRequired[Place]
    evidence: list[Reference]
    realizations: list[Realizing]


class Exemption(TypedDict):
    """An exception that holds. `on` is the entry itself, or something that it is part of."""

    on: str
    kind: Literal["not-applicable", "inherited", "accepted"]
    reason: str | None
    owner: str | None
    expires: str | None


CoverageState = Literal[
    "realized", "decided", "excepted", "open", "unknown", "revoked", "closed", "cited"
]
"""The last three are left out of the totals."""


class Covered(Summary):
    """An authority or a risk, with the decisions in force that answer it."""

    state: CoverageState
    decisions: list[Covering]
    code: NotRequired[str]
    family: NotRequired[str]
    owner: NotRequired[str]
    origin: NotRequired[Place]
    revocation_reason: NotRequired[str]
    exception: NotRequired[Exemption]
    unsure: NotRequired[list[Summary]]
    """Decisions that answer it, but lack the status or the dates to tell if they are in force."""
    not_in_force: NotRequired[list[Summary]]
    implemented_by: NotRequired[list[Realizing]]
    suggestions: NotRequired[list[RankedDecision]]


class CoverageCounts(TypedDict):
    """`total` is the sum of the next four. `unknown` is the part of `open` that may not be."""

    total: int
    realized: int
    decided: int
    excepted: int
    open: int
    unknown: NotRequired[int]


class CoverageGroup(CoverageCounts):
    type: Literal["authority", "risk"]
    name: str | None
    id: NotRequired[str]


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


class Limit(TypedDict):
    """Something that keeps the answers from being whole, and its remedy."""

    message: str
    hint: str


class GraphSummary(TypedDict):
    decisions: int
    records: int
    """The decisions that were read from prose."""
    in_force: int
    not_in_force: dict[str, int]
    """The others, by status."""
    files: int
    folders: int
    standards: list[str]
    technologies: list[str]
    limits: list[Limit]
