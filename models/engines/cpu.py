"""int8 inference with OpenVINO."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.batching import MAX_TOKENS, by_width, pad, tokenize
from models.bundle import Bundle
from models.engines.exported import MODEL, REMAINDER, TOKENIZER, exported
from models.engines.runtime import openvino
from models.linear import Floats

# A change of shape takes as long as forty tokens, and the kernels for each height times width take 5 MB
# and are kept. So shapes are few, and twice a width is again a width.
_HEIGHTS = (8, 4, 2, 1)
_TOKENS_A_BATCH = 512
# int8 magnifies the rounding that padding changes, so a post is always padded alike.
_WIDTHS = (8, 16, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, MAX_TOKENS)
# Bounds the memory of the states that wait at an early exit.
_TOKENS_AT_ONCE = 16_384

# The tokenizer's own threads would ignore the thread limit.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

Array = NDArray[np.float32]


class CpuEngine:
    def __init__(self, bundle: Bundle, cache: Path, threads: int | None) -> None:
        # OpenVINO would keep a compiled copy for each way that the path is spelled.
        folder = exported(bundle, cache).resolve()
        threads = threads or _usable_cores()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._model = _Compiled(folder / MODEL, threads)
        self._remainder = bundle.manifest.early_exit and _Compiled(folder / REMAINDER, threads)

    def logits(self, texts: Sequence[str], floors: Floats | None = None) -> Array:
        tokens = tokenize(self._tokenizer, texts)
        if not self._remainder:
            return self._model.run(tokens)[0]
        floors = np.full(len(texts), -np.inf) if floors is None else floors
        logits = np.full((len(texts), self._model.outputs), np.nan, np.float32)
        lengths = np.array([len(ids) for ids in tokens])
        order = lengths.argsort()
        for rows in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // _TOKENS_AT_ONCE)) + 1):
            logits[rows], states = self._model.run([tokens[row] for row in rows])
            going_on = np.flatnonzero(logits[rows, 0] >= floors[rows])
            logits[rows[going_on]], _ = self._remainder.run(
                [tokens[row] for row in rows[going_on]], [states[at] for at in going_on.tolist()]
            )
            del states  # Or they would be held beside the next.
        return logits


class _Compiled:
    def __init__(self, path: Path, threads: int) -> None:
        model = _compile(path, threads)
        self.outputs = model.output(0).get_partial_shape()[1].get_length()
        self._requests = openvino.AsyncInferQueue(model, threads + 1)
        self._requests.set_callback(_collect)

    def run(self, tokens: list[list[int]], states: Sequence[Array] = ()) -> tuple[Array, dict[int, Array]]:
        """Each text's log-odds, and its states if the model ends at an early exit."""
        logits = np.full((len(tokens), self.outputs), np.nan, np.float32)
        reached: dict[int, Array] = {}
        for width, rows in batches([len(ids) for ids in tokens]):
            given = [np.stack([states[row] for row in rows])] if states else []
            inputs = [*pad([tokens[row] for row in rows], (len(rows), width)), *given]
            self._requests.start_async(inputs, (rows, logits, reached))
        self._requests.wait_all()
        return logits, reached


def _compile(path: Path, threads: int) -> "openvino.CompiledModel":
    options = {
        # A batch a thread scales better than threads within a batch.
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": threads,
        "ENABLE_CPU_PINNING": False,
        # In bfloat16, what is not int8 would move a score with its batch.
        "INFERENCE_PRECISION_HINT": "f32",
    }
    if not os.access(path.parent, os.W_OK):
        return openvino.Core().compile_model(path, "CPU", options)
    # Compiling is most of a start. OpenVINO keeps the result for each kind of processor, but takes no lock.
    with FileLock(path.with_suffix(".lock")):
        return openvino.Core().compile_model(path, "CPU", options | {"CACHE_DIR": str(path.parent)})


def batches(lengths: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """A width, and the positions to pad to it."""
    for width, rows in by_width(lengths, sys.maxsize, _WIDTHS):
        while rows:
            height = next(each for each in _HEIGHTS if each <= min(len(rows), _TOKENS_A_BATCH // width))
            yield width, rows[-height:]
            del rows[-height:]


def _collect(request: "openvino.InferRequest", target: tuple[list[int], Array, dict[int, Array]]) -> None:
    rows, logits, reached = target
    answers, *others = request.output_tensors
    logits[rows] = answers.data
    for states in others:
        reached.update(zip(rows, states.data.copy(), strict=True))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
