"""Pooling, with a real embedding model."""

import json
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from decisis.connectors.local_models import Embedder
from decisis.engine import ServiceError
from support import write


def test_a_model_is_pooled_as_its_configuration_says():
    def similarity(mode):
        config = {"pooling_mode_cls_token": False, f"pooling_mode_{mode}": True}
        write("model/1_Pooling/config.json", json.dumps(config))
        return Embedder("model").similarities(pair)[0]

    name, pair = "Xenova/all-MiniLM-L6-v2", [("The logo is green", "Orders are in PostgreSQL")]
    Path("model/onnx").mkdir(parents=True)
    for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
        Path("model", file).symlink_to(hf_hub_download(name, file))
    assert Embedder("model").similarities(pair)[0] == similarity("mean_tokens")
    # This model's first token is much alike for any two texts.
    assert similarity("cls_token") > similarity("mean_tokens") + 0.2
    with pytest.raises(ServiceError, match="not supported"):
        similarity("weightedmean_tokens")
