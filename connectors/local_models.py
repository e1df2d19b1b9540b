"""Models that run in this process, named on the model hub or kept in a folder.

Each loads on first use. No code that comes with a model is run.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ..ontology.errors import ServiceError, quote
from .extras import optional

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_POOLED_OUTPUT = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "pooling_mode_cls_token": lambda tokens: tokens[0],
    "pooling_mode_lasttoken": lambda tokens: tokens[-1],
    "pooling_mode_max_tokens": lambda tokens: tokens.max(axis=0),
    "pooling_mode_mean_tokens": lambda tokens: tokens.mean(axis=0),
}
_KEPT_VECTORS = 4_096


class Embedder:
    """A sentence-embedding model in ONNX form, such as Xenova/all-MiniLM-L6-v2."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._runtime = optional("onnxruntime", "semantic")
        self._tokenizers = optional("tokenizers", "semantic")
        self._vector = lru_cache(maxsize=_KEPT_VECTORS)(self._embed)

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of each pair."""
        with _as_service_error(self.name):
            vectors = {text: self._vector(text) for text in {t for pair in pairs for t in pair}}
        return [float(vectors[a] @ vectors[b]) for a, b in pairs]

    def _embed(self, text: str) -> Any:
        # One at a time: in a quantised model, a text's vector depends on the rest of its batch.
        import numpy

        tokenizer, session = self._loaded
        tokens = tokenizer.encode(text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {i.name: numpy.array([given[i.name]], numpy.int64) for i in session.get_inputs()}
        names = [output.name for output in session.get_outputs()]
        wanted = _POOLED_OUTPUT if _POOLED_OUTPUT in names else names[0]
        vector = session.run([wanted], inputs)[0][0]
        if vector.ndim > 1:  # one for each token
            vector = numpy.concatenate([pool(vector) for pool in self._poolings])
        return vector / numpy.linalg.norm(vector)

    @cached_property
    def _poolings(self) -> list[Callable[[Any], Any]]:
        """How the model makes one vector of its tokens'. By default it is their mean."""
        try:
            config = json.loads(Path(self._file("1_Pooling/config.json")).read_bytes())
        except FileNotFoundError:
            config = {}
        modes = [key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
        if unknown := [mode for mode in modes if mode not in _POOLINGS]:
            raise ValueError(f"its {unknown[0]} is not supported")
        return [_POOLINGS[mode] for mode in modes or ["pooling_mode_mean_tokens"]]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        tokenizer = self._tokenizers.Tokenizer.from_file(self._file("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        providers = ["CPUExecutionProvider"]
        return tokenizer, self._runtime.InferenceSession(self._file(*_ONNX_FILES), None, providers)

    def _file(self, *names: str) -> str:
        """The first of these files that the model has."""
        folder = Path(self.name).expanduser()
        for name in names:
            if folder.is_dir():
                if (folder / name).is_file():
                    return str(folder / name)
                continue
            hub = optional("huggingface_hub", "semantic")
            try:
                return hub.hf_hub_download(self.name, name)
            except hub.errors.EntryNotFoundError:
                continue
        raise FileNotFoundError(f"found no {' or '.join(names)}")


class Contradictor:
    """A natural-language inference model, such as cross-encoder/nli-deberta-v3-base."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._torch = optional("torch", "nli")
        self._transformers = optional("transformers", "nli")

    def contradiction(self, a: str, b: str) -> float:
        """The probability that they contradict each other: the mean of both readings."""
        with _as_service_error(self.name), self._torch.inference_mode():
            tokenizer, model, label = self._loaded
            shape = {"padding": True, "truncation": True, "max_length": _MOST_TOKENS}
            logits = model(**tokenizer([a, b], [b, a], return_tensors="pt", **shape)).logits
            return float(logits.softmax(dim=1)[:, label].mean())

    @cached_property
    def _loaded(self) -> tuple[Any, Any, int]:
        library, folder = self._transformers, Path(self.name).expanduser()
        source = str(folder) if folder.is_dir() else self.name
        library.logging.disable_progress_bar()
        model = library.AutoModelForSequenceClassification.from_pretrained(
            source, use_safetensors=True, trust_remote_code=False
        )
        labels = {name.lower(): index for index, name in model.config.id2label.items()}
        if "contradiction" not in labels:
            raise ValueError("it has no label `contradiction`")
        tokenizer = library.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        return tokenizer, model.eval(), labels["contradiction"]


@contextmanager
def _as_service_error(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # These libraries share no narrower base class.
        message = f"The model {name} cannot be used: {quote(' '.join(str(error).split()))}."
        hint = "Give a model's name on the hub, or a folder that holds its files."
        raise ServiceError("model-failed", message, hint) from error
