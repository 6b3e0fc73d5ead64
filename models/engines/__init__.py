"""Runs a network: int8 on a CPU, half precision on a GPU."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from core.settings.models import Models
from models.bundle import Bundle
from models.linear import Floats


class Engine(Protocol):
    def logits(self, texts: Sequence[str], floors: Floats | None = None) -> NDArray[np.float32]:
        """One row of raw log-odds a prepared text.

        Where an early exit puts a text's wish to die under its floor, the row may be that estimate.
        """


def load_engine(bundle: Bundle, settings: Models, cache: Path) -> Engine:
    if settings.device == "cuda" or (settings.device == "auto" and _has_gpu()):
        from models.engines.gpu import GpuEngine

        return GpuEngine.load(bundle)
    from models.engines.cpu import CpuEngine

    return CpuEngine(bundle, cache, settings.threads)


def _has_gpu() -> bool:
    # Importing torch takes seconds and much memory, so ask it only where there is a driver.
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
