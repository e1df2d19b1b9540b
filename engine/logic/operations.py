"""The logic methods of KnowledgeBase."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from ...queries.names import resolve
from ..core import arguments
from ..core.context import Context
from ..core.project import StrPath
from ..store.log import Moment

if TYPE_CHECKING:
    from .evaluate import Evaluator
    from .results import Batch, Evaluation, Proof


class LogicOperations:
    _context: Context

    def evaluator(
        self,
        id: str,
        *,
        allow_code: str | Sequence[str] = (),
        llm_url: str | None = None,
        llm_model: str | None = None,
    ) -> Callable[[Mapping[str, Any]], Evaluation]:
        """A rule or computation, as it is now, as a function from inputs to its answer.

        `allow_code` lists the module prefixes that logic of style `code` may run.
        """
        return self._evaluator(id, allow_code, llm_url, llm_model)

    def evaluate(
        self,
        id: str,
        inputs: Mapping[str, Any],
        *,
        allow_code: str | Sequence[str] = (),
        llm_url: str | None = None,
        llm_model: str | None = None,
    ) -> Evaluation:
        """Answers once. It takes the options of `evaluator`."""
        return self._evaluator(id, allow_code, llm_url, llm_model)(inputs)

    def evaluate_batch(
        self,
        id: str,
        batch: Iterable[Mapping[str, Any]] | StrPath | BinaryIO,
        *,
        allow_code: str | Sequence[str] = (),
        llm_url: str | None = None,
        llm_model: str | None = None,
    ) -> Batch:
        """Answers each input of a list, or of CSV or JSON Lines in a file or binary stream."""
        from ...formats.batches import records_of

        evaluator = self._evaluator(id, allow_code, llm_url, llm_model)
        totals: list[int] = []
        result = evaluator.each(records_of(batch, evaluator.reads, totals))
        if totals:
            result["left_out"] = totals
            result["notes"] = [
                f"Line {line} is a row of totals, and is left out." for line in totals
            ]
        return result

    def prove(
        self,
        id: str,
        other: str | None = None,
        *,
        against: Moment | os.PathLike[str] | None = None,
        budget: int | None = None,
    ) -> Proof:
        """Finds a rule's gaps, overlaps and dead rows, or where it disagrees with `other`.

        `against` compares it with itself at a transaction or time, or in a file given as a Path.
        Past `budget` steps the verdict is `unknown`.
        """
        from .prove import prove

        return prove(self._context, id, other, against, budget)

    def _evaluator(
        self, id: str, allow_code: str | Sequence[str], llm_url: str | None, llm_model: str | None
    ) -> Evaluator:
        from .evaluate import Evaluator
        from .external import Permissions

        permissions = Permissions(arguments.many(allow_code), llm_url, llm_model)
        with self._context.reading() as graph:
            return Evaluator.of(graph, resolve(graph, id, self._context.locate), permissions)
