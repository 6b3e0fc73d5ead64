"""Half-precision inference with torch: length buckets, CUDA graphs and pinned memory.

Launches are asynchronous, so the next texts are tokenized while the last batch runs.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from core.errors import HandrailError
from models.batching import by_width, pad, tokenize
from models.bundle import Bundle
from models.linear import Floats
from models.networks.network import Network, load_for_inference

_WIDTHS = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_TEXTS_TOKENIZED_AT_ONCE = 2048

Forward = Callable[[Tensor, Tensor], Tensor]


class GpuEngine:
    def __init__(self, network: Network, device: torch.device, token_budget: int = 32_768) -> None:
        # float16 keeps three more bits than bfloat16, which a score needs to stay within 0.01.
        self._network = network.to(device, torch.float16)
        self._device, self._token_budget = device, token_budget
        self._graphs: dict[tuple[int, ...], Forward] = {}
        self._pool = torch.cuda.graph_pool_handle() if device.type == "cuda" else None

    @classmethod
    def load(cls, bundle: Bundle) -> "GpuEngine":
        if not torch.cuda.is_available():
            raise HandrailError(
                "models.device is cuda, but torch finds no GPU: check the driver, or use cpu."
            )
        return cls(load_for_inference(bundle), torch.device("cuda"))

    def logits(self, texts: Sequence[str], floors: Floats | None = None) -> NDArray[np.float32]:
        """Reads every text to the end: stopping at an early exit would break the graphs in two."""
        while True:
            try:
                return self._logits(texts)
            except torch.OutOfMemoryError:
                if self._token_budget < 2 * _WIDTHS[-1]:
                    raise
            self._token_budget //= 2
            self._graphs.clear()
            if self._pool is not None:
                self._pool = torch.cuda.graph_pool_handle()
                torch.cuda.empty_cache()

    @torch.inference_mode()
    def _logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        by_length = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        order: list[int] = []
        answers = []
        for start in range(0, len(texts), _TEXTS_TOKENIZED_AT_ONCE):
            rows = by_length[start : start + _TEXTS_TOKENIZED_AT_ONCE]
            tokens = tokenize(self._network.tokenizer, [texts[row] for row in rows])
            for width, some in by_width([len(ids) for ids in tokens], self._token_budget, _WIDTHS):
                # Heights are powers of two, so that few graphs serve every batch.
                height = min(1 << (len(some) - 1).bit_length(), self._token_budget // width)
                batch = pad([tokens[position] for position in some], (height, width))
                answers.append(self._launch(np.stack(batch))[: len(some)])
                order += [rows[position] for position in some]
        return np.asarray(torch.cat(answers).float().cpu().numpy()[np.argsort(order)])

    def _launch(self, ids_and_mask: NDArray[np.int64]) -> Tensor:
        inputs = torch.from_numpy(ids_and_mask)
        if self._pool is None:
            logits: Tensor = self._network(*inputs)
            return logits
        if inputs.shape not in self._graphs:
            self._graphs[inputs.shape] = self._capture(inputs.to(self._device))
        return self._graphs[inputs.shape](*inputs.pin_memory())

    def _capture(self, inputs: Tensor) -> Forward:
        warm_up = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        warm_up.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(warm_up):
            self._network(*inputs)
        torch.cuda.current_stream().wait_stream(warm_up)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self._pool, capture_error_mode="thread_local"):
            output: Tensor = self._network(*inputs)

        def replay(ids: Tensor, mask: Tensor) -> Tensor:
            inputs[0].copy_(ids, non_blocking=True)
            inputs[1].copy_(mask, non_blocking=True)
            graph.replay()
            # Graphs share one pool, so the next replay may overwrite the output.
            return output.clone()

        return replay
