"""Writes a bundle's network as a static int8 OpenVINO model: python -m models.engines.export BUNDLE OUT."""

import logging
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from core.errors import HandrailError
from models.batching import pad, tokenize
from models.bundle import CALIBRATION_TEXT, Bundle
from models.engines.exported import MODEL, REMAINDER, TOKENIZER
from models.engines.runtime import openvino
from models.networks.early_exit import with_exit
from models.networks.network import load_for_inference

_SMOOTHING = 0.6
_SMALLEST_QUANTIZED_SIDE = 256


class _Int8Rows(nn.Module):
    """Scales a row after looking it up. NNCF scales the table, which OpenVINO then holds in floats."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.scales = nn.Buffer(table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127)
        self.rows = nn.Buffer((table / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * nn.functional.embedding(ids, self.scales)


def export(bundle: Bundle, folder: Path) -> None:
    network, early_exit = load_for_inference(bundle), bundle.manifest.early_exit
    traced = with_exit(network, bundle, early_exit.layer) if early_exit else network
    if bundle.manifest.design.encoder:
        encoder = network.encoder.model
        encoder.set_input_embeddings(_Int8Rows(encoder.get_input_embeddings().weight))
        # The fused kind exports as many more operations, and each costs time when a batch changes shape.
        encoder.set_attn_implementation("eager")
    tokens = tokenize(network.tokenizer, bundle.file(CALIBRATION_TEXT).read_text("utf-8").splitlines())
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    axes = {0: "batch", 1: "steps"}
    example = tuple(map(torch.from_numpy, pad(tokens[:2])))
    torch.onnx.export(traced, example, partial / "float.onnx", dynamic_shapes=(axes, axes), verbose=False)
    model = quantize(openvino.Core().read_model(partial / "float.onnx"), tokens)
    for name, part in zip((MODEL, REMAINDER), _split(model) if early_exit else [model], strict=False):
        openvino.save_model(part, partial / name, compress_to_fp16=False)
    for intermediate in partial.glob("float.onnx*"):
        intermediate.unlink()
    network.tokenizer.save(str(partial / TOKENIZER))
    partial.rename(folder)


def _split(model: Any) -> tuple[Any, Any]:
    """The model as far as its early exit, and the remainder, which takes the states there as an input."""
    first, second = model.clone(), model.clone()
    answer, _, reached = second.get_results()
    states = reached.input_value(0)
    given = openvino.op.Parameter(states.get_element_type(), states.get_partial_shape())
    for reader in states.get_target_inputs():
        reader.replace_source_output(given.output(0))
    return (
        openvino.Model(first.get_results()[1:], first.get_parameters()),
        openvino.Model([answer], [*second.get_parameters(), given]),
    )


def quantize(model: Any, tokens: list[list[int]]) -> Any:
    """Only the large weight matrices: they are the cost, and int8 convolutions ruin the scores.

    Ranges are static. Dynamic ones would come from the batch, and move a post's score with it.
    """
    import nncf  # After models.engines.runtime has turned telemetry off.

    products = [node for node in model.get_ops() if node.get_type_name() == "MatMul"]
    kept = [node.get_friendly_name() for node in products if not _has_large_weights(node)]
    if len(kept) == len(products):
        return model
    others = ["Add", "Convolution", "Gather", "LSTMSequence", "Multiply"]
    return nncf.quantize(
        model,
        nncf.Dataset([pad([ids]) for ids in tokens]),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(tokens),
        ignored_scope=nncf.IgnoredScope(names=kept, types=others, validate=False),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=_SMOOTHING),
        ),
    )


def _has_large_weights(product: Any) -> bool:
    weights = product.input_value(1)
    return bool(
        weights.get_node().get_type_name() == "Constant"
        and min(weights.get_shape()) >= _SMALLEST_QUANTIZED_SIDE
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    # The parent reads standard output for the cause of a failure, so progress goes to standard error.
    cause, sys.stdout = sys.stdout, sys.stderr
    try:
        export(Bundle.open(Path(sys.argv[1])), Path(sys.argv[2]))
    except HandrailError as error:
        print(error, file=cause)
        sys.exit(1)
