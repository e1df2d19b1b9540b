"""A parsed query. Parameters and saved queries are already filled in."""

from dataclasses import dataclass

from .dates import Period
from .fields import Literal


@dataclass(slots=True)
class Aspect:
    keyword: str


@dataclass(slots=True)
class Compare:
    """`=` holds if any value is equal, which is also how `in [...]` is spelled here."""

    field: str
    operator: str
    values: list[Literal]


@dataclass(slots=True)
class Contains:
    field: str
    phrase: str


@dataclass(slots=True)
class Has:
    field: str


@dataclass(slots=True)
class Linked:
    link: str
    transitive: bool
    target: "Query"


@dataclass(slots=True)
class Matches:
    text: str


@dataclass(slots=True)
class InForce:
    period: Period | None


@dataclass(slots=True)
class Not:
    condition: "Condition"


@dataclass(slots=True)
class And:
    conditions: list["Condition"]


@dataclass(slots=True)
class Or:
    conditions: list["Condition"]


Condition = Aspect | Compare | Contains | Has | Linked | Matches | InForce | Not | And | Or


@dataclass(slots=True)
class Follow:
    link: str
    transitive: bool


@dataclass(slots=True)
class Where:
    condition: Condition


@dataclass(slots=True)
class Sort:
    keys: list[tuple[str, bool]]
    """Each field, and whether it descends."""


@dataclass(slots=True)
class LimitStage:
    most: int


@dataclass(slots=True)
class Select:
    fields: list[str]


@dataclass(slots=True)
class Count:
    fields: list[str]
    """What to count by. Empty for one total."""


Step = Follow | Where | Sort | LimitStage | Select | Count


@dataclass(slots=True)
class Every:
    type: str | None
    """None for entities of any type."""


@dataclass(slots=True)
class One:
    name: str
    node: int = 0
    """Filled in by the planner."""


@dataclass(slots=True)
class Query:
    source: Every | One
    steps: list[Step]

    @property
    def gives_rows(self) -> bool:
        return any(isinstance(step, Select | Count) for step in self.steps)

    @property
    def filters(self) -> list[Condition] | None:
        """Its conditions, if it only narrows a type and so can be asked of any few entities."""
        conditions = [step.condition for step in self.steps if isinstance(step, Where)]
        only_narrows = isinstance(self.source, Every) and len(conditions) == len(self.steps)
        return conditions if only_narrows else None
