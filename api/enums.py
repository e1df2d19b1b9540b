"""Arguments with a closed set of values. A schema lists them, and the engine reads them."""

from typing import Annotated

from pydantic import Field

from ..ontology.vocabulary import DECISION_KINDS, LAYERS

Kind = Annotated[str, Field(json_schema_extra={"enum": [*DECISION_KINDS]})]
Layer = Annotated[str, Field(json_schema_extra={"enum": [*LAYERS]})]
