"""The options that choose the judge of the semantic check."""

import functools
from collections.abc import Callable
from typing import Any

import click

from .options import together

_NAMES = ("llm_url", "llm_model", "embedding_model", "nli_model")


def _as_models(function: Callable[..., Any]) -> Any:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        models = {name: options.pop(name) for name in _NAMES}
        return function(*arguments, models=models, **options)

    return call


embedding_option = click.option(
    "--embedding-model",
    metavar="NAME|DIR",
    help="A local ONNX embedding model. Default: DECISIS_EMBEDDING_MODEL.",
)
judge_options = together(
    click.option(
        "--llm-url", metavar="URL", help="An OpenAI-compatible endpoint. Default: DECISIS_LLM_URL."
    ),
    click.option("--llm-model", metavar="NAME", help="Its model. Default: DECISIS_LLM_MODEL."),
    embedding_option,
    click.option(
        "--nli-model", metavar="NAME|DIR", help="A local NLI model. Default: DECISIS_NLI_MODEL."
    ),
    _as_models,
)
"""Passes on `models`."""
