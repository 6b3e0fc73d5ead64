"""The GPU engine: on the CPU everywhere, and with its CUDA graphs where there is a GPU."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from models.batching import pad, tokenize
from models.bundle import Design, Encoder
from models.engines.gpu import GpuEngine
from models.networks.network import HEADS, Network
from models.word_table import UNKNOWN, WordTable
from tests.support.encoders import tiny_encoder

WORDS = [UNKNOWN, "rain", "bus", "work", "late", "cold"]
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_a_gpu)])
def device(request):
    return torch.device(request.param)


@pytest.fixture
def network(tmp_path):
    encoder = Encoder(str(tiny_encoder(tmp_path)), adapter_rank=0)
    return lively(Network(Design("dual-channel", encoder)))


def lively(network):
    """Fresh weights answer nearly alike to every text, which would hide a mix-up of rows."""
    network.eval().requires_grad_(False).head.answer[-1].weight.mul_(10)
    return network


def texts(count, seed=0, most_words=20):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS[1:], k=chance.randint(0, most_words))) for _ in range(count)]


def one_by_one(network, some):
    tokens = tokenize(network.tokenizer, some)
    return np.concatenate([network(*map(torch.from_numpy, pad([ids]))).numpy() for ids in tokens])


@pytest.mark.parametrize("architecture", HEADS)
def test_every_architecture_answers_as_in_full_precision(device, architecture):
    torch.manual_seed(0)
    table = WordTable(WORDS, torch.randn(len(WORDS), 16).abs().numpy())
    network, some = lively(Network(Design(architecture, None), table)), texts(20)
    full = one_by_one(network, some)
    assert GpuEngine(network, device, token_budget=512).logits(some) == pytest.approx(full, abs=0.02)


def test_calls_of_any_size_from_any_thread_keep_their_rows_apart(device, network):
    calls = [texts(count, seed) for seed, count in enumerate([1, 300, 7, 1, 64, 300])]
    calls.append(texts(5, most_words=300))
    full = [one_by_one(network, some) for some in calls]
    assert full[1].std(0).min() > 0.1
    engine = GpuEngine(network, device, token_budget=1024)
    for some, expected in zip(calls, full, strict=True):
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(engine.logits, some).result() == pytest.approx(expected, abs=0.02)


def test_running_out_of_memory_halves_the_batch(device, network):
    some, room = texts(80), [0]
    full = one_by_one(network, some)

    def run_out(module, inputs):
        if inputs[0].numel() > room[0]:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(run_out)
    with pytest.raises(torch.OutOfMemoryError):
        GpuEngine(network, device, token_budget=2048).logits(some)
    room[0] = 512
    assert GpuEngine(network, device, token_budget=2048).logits(some) == pytest.approx(full, abs=0.02)
