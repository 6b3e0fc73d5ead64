"""Teaches an early exit to foresee what the finished network will answer."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import save

from models.batching import by_length, tokenize
from models.bundle import EXIT_WEIGHTS, SCREEN_WEIGHTS, Bundle, EarlyExit
from models.linear import Linear
from models.networks.early_exit import WithExit
from models.networks.network import load_for_inference
from models.networks.running import autocast, best_device, tensors
from models.text.passages import windows

# In a shallower encoder, an exit saves too little to pay for its memory.
_FEWEST_LAYERS = 8
# Every token's states are held, at two bytes for each unit of the encoder's width.
_TEXTS, _TOKENS = 20_000, 1_000_000
_TOKENS_A_STEP, _EPOCHS, _RATE = 768, 4, 3e-3
# Beyond these log-odds, how far beyond makes no difference to a decision.
_CALMEST, _GRAVEST = -7, 2
# An estimate that is too high costs time, but one that is too low can cost a person.
_WEIGHT_OF_TOO_LOW = 4


def train_exit(bundle: Bundle, texts: Sequence[str]) -> EarlyExit | None:
    """Writes an exit into a bundle whose encoder is deep enough. Calibration sets the margin."""
    design, device = bundle.manifest.design, best_device()
    network = load_for_inference(bundle)
    if not design.encoder or network.encoder.depth < _FEWEST_LAYERS:
        return None
    both = WithExit(network, network.encoder.depth // 4, design.outputs).to(device)
    tokens, steps = tokenize(network.tokenizer, _suspects(bundle, texts)), []
    tokens = tokens[: np.searchsorted(np.cumsum([len(ids) for ids in tokens]), _TOKENS)]
    for rows in by_length([len(ids) for ids in tokens], _TOKENS_A_STEP):
        ids, mask = tensors([tokens[row] for row in rows], device)
        with torch.no_grad(), autocast(device):
            answers, _, states = both(ids, mask)
        steps.append((states.bfloat16().cpu(), mask.cpu(), answers.float().clamp(_CALMEST, _GRAVEST).cpu()))

    optimizer = torch.optim.AdamW(both.estimator.cpu().parameters())
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=_EPOCHS * len(steps))
    for epoch in range(_EPOCHS):
        for states, mask, answers in random.Random(epoch).sample(steps, len(steps)):
            errors = both.estimator(states.float(), mask) - answers
            (errors.square() * torch.where(errors < 0, _WEIGHT_OF_TOO_LOW, 1)).sum().backward()
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
    (bundle.folder / EXIT_WEIGHTS).write_bytes(save(both.estimator.half().state_dict()))
    return EarlyExit(both.layer, margin=0.0)


def _suspects(bundle: Bundle, texts: Sequence[str]) -> list[str]:
    """The windows most like those that the screen will pass, worst first."""
    lang = bundle.manifest.lang
    pieces = sorted({window for text in texts for window in windows(text, lang)})
    suspicion = Linear.load(bundle.file(SCREEN_WEIGHTS), lang).logits(pieces)
    return [pieces[row] for row in np.argsort(-suspicion)[:_TEXTS]]
