"""The results of the planning methods. They are plain JSON, and the same through every door."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..core.results import Entity, Finding, Place, Summary


class TicketSummary(TypedDict):
    """A ticket. The `status` of an open one is ready, claimed or blocked."""

    number: int
    title: str
    type: str
    interaction: str
    status: str
    blocked_by: list[int]
    unblocks: int
    link: str
    owner: NotRequired[str]
    claimed_by: NotRequired[str]


class MapOverview(TypedDict):
    """A map's state, the tickets that can be claimed, and the open ones that are `held`."""

    title: str
    link: str
    state: str
    reason: str
    frontier: list[TicketSummary]
    afk_ready: int
    held: list[TicketSummary]
    fog: list[str]
    notes: NotRequired[list[str]]


class MapStanding(MapOverview):
    """A map as the graph holds it."""

    id: str


class MapFrontier(MapOverview):
    """A map as its files or its issues hold it."""

    backend: str


class MapChange(MapFrontier):
    """A map after a change to one ticket."""

    ticket: TicketSummary
    preempted: NotRequired[str]


class MapVerification(MapFrontier):
    """What is wrong with a map, and what was repaired."""

    ok: bool
    checked: int
    findings: list[Finding]
    repaired: list[str]


Stage = Literal["question", "map", "bundle", "dossier"]


class PendingQuestion(Entity):
    stage: Stage
    """The furthest stage that it has reached."""


class RelatedDecision(Summary):
    """An earlier decision: one with the `answer` to a question, or one that resembles it."""

    answer: NotRequired[str]
    score: NotRequired[float]
    origin: NotRequired[Place]
    terms: NotRequired[list[str]]


class Precedent(Summary):
    """A decision in force that answers a question."""

    answer: str
    origin: NotRequired[Place]


class BundleItem(TypedDict, extra_items=Any):
    """An item of a bundle. It also has any other key that the file gives it."""

    id: str
    question: str
    category: str
    status: str
    category_reason: NotRequired[str]
    reclassified_from: NotRequired[str]
    context: NotRequired[str | None]
    risk_if_wrong: NotRequired[str | None]
    proposed_default: NotRequired[str | None]
    why_now: NotRequired[str | None]
    options: NotRequired[list[str]]
    resolution: NotRequired[str | None]
    resolved_by: NotRequired[str]
    resolved_at: NotRequired[str]
    follows: NotRequired[str]
    precedent: NotRequired[list[Precedent]]


class BundleCounts(TypedDict):
    """The number of items in each category, and of interrupts so far."""

    must_confirm: int
    assumable: int
    deferrable: int
    interrupts_consumed: int


class InterruptBudget(TypedDict):
    """How often a person may be interrupted."""

    total: int
    consumed: int
    remaining: int


class BundleStatus(TypedDict):
    """A bundle's items, and the ids of those that are `waiting` for a person."""

    epic: str
    path: str
    summary: BundleCounts
    budget: InterruptBudget
    decisions: list[BundleItem]
    waiting: list[str]
    notes: NotRequired[list[str]]


class BundleAdded(BundleStatus):
    """A bundle, and the ids of its new items."""

    added: list[str]


class BundleAnswered(BundleStatus):
    """A bundle, and the ids of the items that were answered."""

    answered: list[str]


class PacketQuestion(TypedDict):
    """An item as it is put to a person."""

    id: str
    question: str
    why_now: str
    options: list[str]
    default_action: str
    deadline: str
    missing: NotRequired[list[str]]
    precedent: NotRequired[list[Precedent]]


class Packet(TypedDict):
    """All the questions that one interrupt puts to a person."""

    epic: str
    interrupt_number: int
    total_interrupts_in_budget: int
    questions: list[PacketQuestion]


class DossierSummary(TypedDict):
    """A dossier, and the ids of those that a change to it has `superseded`."""

    id: str
    path: str
    title: str
    status: str
    question: NotRequired[str]
    chosen: NotRequired[str]
    user_question: NotRequired[str]
    superseded: NotRequired[list[str]]
    notes: NotRequired[list[str]]


class NewDossier(DossierSummary):
    """A new dossier, and the decisions that its author should read first."""

    related: list[RelatedDecision]


DossierNeed = Literal["research", "acceptance", "answer", "completion"]


class PendingDossier(DossierSummary):
    """A dossier that is not settled, and what it `needs` next."""

    needs: DossierNeed
