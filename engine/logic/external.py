"""Runs the logic styles that ask something else: a Python function, or a model."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from ...ontology.errors import InputError, ServiceError, quote

FUNCTION = re.compile(r"((?:[^\W\d]\w*\.)*[^\W\d]\w*):([^\W\d]\w*)")
Ask = Callable[[dict[str, Any]], Any]


class Permissions(NamedTuple):
    """What the caller grants. The environment adds to it; a file never does."""

    allow_code: Sequence[str] = ()
    llm_url: str | None = None
    llm_model: str | None = None

    def allows(self, module: str) -> bool:
        granted = [*self.allow_code, *os.environ.get("DECISIS_ALLOW_CODE", "").split(",")]
        prefixes = filter(None, (prefix.strip().rstrip(".") for prefix in granted))
        return any(f"{module}.".startswith(f"{prefix}.") for prefix in prefixes)


def function_of(id: str, written: str, permissions: Permissions) -> Ask:
    if not (parts := FUNCTION.fullmatch(written)):
        message = f"{id} names {quote(written)}, which is no Python function."
        raise InputError("unsupported-logic", message, "Write it as package.module:name.")
    _require_allowed(id, parts[1], permissions)
    try:
        function = getattr(import_module(parts[1]), parts[2])
    except (Exception, SystemExit) as error:
        hint = "Install the module, or put its folder on PYTHONPATH."
        raise _failure(f"{written} cannot be loaded", error, hint) from None
    # An allowed module must not lend out whatever it happens to import.
    _require_allowed(id, str(getattr(function, "__module__", None)), permissions)

    def call(inputs: dict[str, Any]) -> Any:
        try:
            return function(inputs)
        except (Exception, SystemExit) as error:
            hint = "It is called with one mapping of the inputs, and returns an outcome."
            raise _failure(f"{written} failed", error, hint) from None

    return call


def model_of(id: str, fields: Mapping[str, Any], permissions: Permissions) -> Ask:
    from ...connectors.chat import ChatModel

    model = ChatModel.configured(permissions.llm_url, permissions.llm_model)
    if model is None:
        hint = "Set DECISIS_LLM_URL and DECISIS_LLM_MODEL, or give --llm-url and --llm-model."
        raise InputError("no-model", f"{id} asks a model, and none is set up.", hint)
    outcomes = list(fields.get("outcomes", ()))
    if not outcomes:
        message = f"{id} asks a model, but lists no outcomes for it to choose from."
        raise InputError("unsupported-logic", message, "Make it a rule with `outcomes`.")
    schema = {
        "type": "object",
        "properties": {"outcome": {"type": "string", "enum": outcomes}},
        "required": ["outcome"],
        "additionalProperties": False,
    }
    instruction = "\n\n".join(
        filter(None, (fields.get("question"), fields["logic"]["instruction"]))
    )

    def ask(inputs: dict[str, Any]) -> Any:
        answer = model.ask(instruction, inputs, schema)
        if answer.get("outcome") not in outcomes:
            message = f"The model answered {quote(answer)}, which is not an outcome of {id}."
            hint = f"It must choose one of {', '.join(outcomes)}. Try again, or another model."
            raise ServiceError("outside-outcomes", message, hint)
        return answer["outcome"]

    return ask


def _require_allowed(id: str, module: str, permissions: Permissions) -> None:
    if not permissions.allows(module):
        hint = f"If you trust it, give --allow-code {module} or set DECISIS_ALLOW_CODE."
        raise InputError("code-not-allowed", f"{id} runs code in {module}.", hint)


def _failure(what: str, error: BaseException, hint: str) -> InputError:
    return InputError("code-failed", f"{what}: {type(error).__name__}: {error}", hint)
