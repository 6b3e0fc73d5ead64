"""A GPU scorer against a transformers loop on the same model: python -m benchmarks.gpu DATA."""

import statistics
import sys
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch

from benchmarks import traffic
from benchmarks.figures import Figure, conclude
from core.settings import load_settings
from models.batching import pad, tokenize
from models.bundle import Bundle, serving_bundles
from models.engines.gpu import GpuEngine
from models.networks.network import Network, load_for_inference
from models.text.cleaning import clean
from models.text.passages import windows

_POSTS = 50_000
_LOOP_BATCHES = (64, 256, 1024, 4096)


def figures(split: Path) -> Iterator[Figure]:
    for lang, serving in serving_bundles(load_settings().models).items():
        posts = traffic.repeated(traffic.mix(split, lang), _POSTS)
        yield from against_a_loop(serving.bundle, posts)


def against_a_loop(bundle: Bundle, posts: Sequence[str]) -> Iterator[Figure]:
    lang = bundle.manifest.lang
    texts = [window for post in posts for window in windows(clean(post), lang)]
    engine = GpuEngine.load(bundle)
    ours = _seconds(partial(engine.logits, texts))
    plain = load_for_inference(bundle).to("cuda", torch.bfloat16)
    loop, size = min((_seconds(partial(_loop, plain, size, texts)), size) for size in _LOOP_BATCHES)
    yield Figure(f"{lang}: the loop, {size} texts a batch", len(posts) / loop, "posts a second")
    yield Figure(f"{lang}: the engine", len(posts) / ours, "posts a second")
    yield Figure(f"{lang}: the engine against the loop", loop / ours, "times", at_least=2, headline=True)


@torch.inference_mode()
def _loop(network: Network, size: int, texts: Sequence[str]) -> None:
    ordered = sorted(texts, key=len)
    for start in range(0, len(ordered), size):
        batch = pad(tokenize(network.tokenizer, ordered[start : start + size]))
        network(*(torch.from_numpy(array).to("cuda") for array in batch)).cpu()


def _seconds(work: Callable[[], object]) -> float:
    work()  # Warms up.
    return statistics.median(timeit.repeat(work, "gc.enable()", number=1, repeat=3))


if __name__ == "__main__":
    if len(sys.argv) != 2 or not torch.cuda.is_available():
        sys.exit("Name the corpus's folder, on a machine with a CUDA device.")
    conclude(figures(Path(sys.argv[1]) / "test"))
