"""The off-the-shelf scorer: bert-base over every post, in OpenVINO int8, sorted by length, 256 tokens."""

import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tokenizers import Tokenizer

from models.batching import by_length, pad, tokenize
from models.bundle import Encoder
from models.engines.runtime import openvino
from models.networks.encoder import fetch

ENCODERS = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}
_MAX_TOKENS = 256
_TOKEN_BUDGETS = (256, 512, 1024, 2048)


class Peer:
    """Only tokenizing and inference are timed, with the batch size and precision that suit it best."""

    def __init__(self, lang: str, texts: Sequence[str], cache: Path) -> None:
        folder = fetch(Encoder(ENCODERS[lang]))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        path = cache / "peers" / f"{lang}-{version('openvino')}.xml"
        if not path.exists():
            _export(folder, tokenize(self._tokenizer, texts[:16], _MAX_TOKENS), path)
        trials = []
        for precision in ("f32", "bf16"):
            options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": precision}
            self._model = openvino.Core().compile_model(path, "CPU", options)
            for self._budget in _TOKEN_BUDGETS:
                trials.append((self.rate(texts[:100]), len(trials), self._model, self._budget))
        _, _, self._model, self._budget = max(trials)

    def rate(self, texts: Sequence[str]) -> float:
        """Posts per CPU-second."""
        started = time.process_time()
        tokens = tokenize(self._tokenizer, texts, _MAX_TOKENS)
        for rows in by_length([len(ids) for ids in tokens], self._budget):
            self._model(pad([tokens[row] for row in rows]))
        return len(texts) / (time.process_time() - started)


def _export(folder: Path, tokens: list[list[int]], path: Path) -> None:
    import nncf
    import torch
    from transformers import AutoModelForSequenceClassification

    classifier = AutoModelForSequenceClassification.from_pretrained(
        folder, return_dict=False, attn_implementation="eager"
    ).eval()
    axes = {0: "batch", 1: "steps"}
    with TemporaryDirectory() as scratch:
        onnx, example = Path(scratch) / "peer.onnx", tuple(map(torch.from_numpy, pad(tokens[:2])))
        torch.onnx.export(classifier, example, onnx, dynamic_shapes=(axes, axes), verbose=False)
        samples = nncf.Dataset([pad([ids]) for ids in tokens])
        model = nncf.quantize(
            openvino.Core().read_model(onnx), samples, model_type=nncf.ModelType.TRANSFORMER
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        openvino.save_model(model, path, compress_to_fp16=False)
