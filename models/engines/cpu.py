"""int8 inference with OpenVINO, on a model that is exported once and cached."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from core.errors import HandrailError
from models.batching import MAX_TOKENS, by_width, pad, tokenize
from models.bundle import CALIBRATION_TEXT, NETWORK_WEIGHTS, Bundle
from models.engines.runtime import openvino

MODEL = "model.xml"
TOKENIZER = "tokenizer.json"
# Raise this when models/engines/export.py changes what it writes.
_EXPORT_VERSION = 3
# The kernels for each shape of batch take 2.5 MB and are kept, so there are only 48 shapes.
_TOKENS_AT_ONCE = 256
# int8 magnifies the rounding that padding changes, so a post is always padded alike.
_WIDTHS = (*range(8, 96, 8), 96, 112, 128, 160, 192, 256, 384, MAX_TOKENS)

# The tokenizer's own threads would ignore the thread limit.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def exported(bundle: Bundle, cache: Path) -> Path:
    """The folder of the int8 model. Once it is there, neither torch nor the network is needed."""
    facts = (bundle.manifest.design, _EXPORT_VERSION, version("openvino"))
    folder = cache / "models" / bundle.checksum(facts, NETWORK_WEIGHTS, CALIBRATION_TEXT)[:24]
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                print(f"Preparing the {bundle.manifest.name} model, once.", file=sys.stderr)
                _export(bundle, folder)
    except OSError as error:
        raise HandrailError(
            f"Cannot write to {cache} ({error.strerror}): set HANDRAIL_CACHE to a writable folder."
        ) from None
    return folder


def _export(bundle: Bundle, folder: Path) -> None:
    # In a process of its own, so that the scorer never holds torch's memory.
    command = [sys.executable, "-P", "-m", "models.engines.export", str(bundle.folder), str(folder)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        said = result.stdout.strip().rpartition("\n")[2]
        raise HandrailError(said or f"Could not export the model in {bundle.folder}: see the error above.")


class CpuEngine:
    def __init__(self, bundle: Bundle, cache: Path, threads: int | None) -> None:
        folder = exported(bundle, cache)
        threads = threads or _usable_cores()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._outputs = bundle.manifest.design.outputs
        model = openvino.Core().compile_model(
            folder / MODEL,
            "CPU",
            {
                # A batch a thread scales better than threads within a batch.
                "INFERENCE_NUM_THREADS": threads,
                "NUM_STREAMS": threads,
                "ENABLE_CPU_PINNING": False,
                # In bfloat16, what is not int8 would move a score with its batch.
                "INFERENCE_PRECISION_HINT": "f32",
            },
        )
        self._requests = openvino.AsyncInferQueue(model, threads + 1)
        self._requests.set_callback(_collect)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = tokenize(self._tokenizer, texts)
        logits = np.full((len(texts), self._outputs), np.nan, np.float32)
        for width, rows in batches([len(ids) for ids in tokens]):
            self._requests.start_async(pad([tokens[row] for row in rows], (len(rows), width)), (logits, rows))
        self._requests.wait_all()
        return logits


def batches(lengths: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """A width, and a number of positions that is a power of two."""
    for width, rows in by_width(lengths, sys.maxsize, _WIDTHS):
        while rows:
            height = 1 << min(len(rows), max(_TOKENS_AT_ONCE // width, 1)).bit_length() - 1
            yield width, rows[-height:]
            del rows[-height:]


def _collect(request: "openvino.InferRequest", target: tuple[NDArray[np.float32], list[int]]) -> None:
    logits, rows = target
    logits[rows] = request.get_output_tensor().data


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
