"""The one training loop, with progress, checkpoints and resume."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor

from models.batching import tokenize
from models.networks.network import Network
from models.networks.running import autocast, best_device, halves, in_batches, tensors
from models.training.checkpoint import Checkpoint
from models.training.schedule import Schedule

Loss = Callable[[Tensor, Tensor], Tensor]
Example = tuple[str, Sequence[float]]
"""A text and its targets."""

_CHECKPOINT_SECONDS = 60
_TEXTS_FOR_STATISTICS = 2000
_LONGEST_RUN = 16
_console = Console(stderr=True)


def fit(
    network: Network,
    examples: Callable[[int], Sequence[Example]],
    loss: Loss,
    schedule: Schedule,
    checkpoint: Path,
    held_out: Sequence[Example] = (),
) -> None:
    """Train on `examples(epoch)`, going on from `checkpoint` if an interrupted run left it."""
    device = best_device()
    network.to(device)
    if halves(device):
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
                layer.bfloat16()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = _optimizer(weights, schedule)
    state, resume_at = Checkpoint(checkpoint, network, optimizer), (0, 0)
    if checkpoint.exists():
        resume_at = state.resume()
        _console.print("Resuming after {} epochs and {} steps".format(*resume_at))
    saved_at = time.monotonic()

    for epoch in range(resume_at[0], schedule.epochs):
        if schedule.is_spent(state.held_out_losses):
            break
        tokens, wanted = _encode(network, examples(epoch), schedule, device)
        batches = _batches(tokens, schedule.batch_size, random.Random(schedule.seed * 1000 + epoch))
        first = resume_at[1] if epoch == resume_at[0] else 0
        losses = []
        network.train()
        with Progress(console=_console, transient=True, disable=not _console.is_terminal) as progress:
            for step in progress.track(range(first, len(batches)), description=f"Epoch {epoch + 1}"):
                done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
                optimizer.param_groups[0]["lr"] = schedule.rate_at(done, state.held_out_losses)
                runs = [[tokens[row] for row in run] for run in batches[step]]
                targets = wanted[[row for run in batches[step] for row in run]]
                losses.append(_backward(network, runs, targets, loss, schedule))
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimizer.step()
                optimizer.zero_grad()
                # Features mean little before warm-up, and later the network needs time to adapt.
                if (epoch, step) == (0, len(batches) // 2) and hasattr(network.head, "freeze_statistics"):
                    _freeze_statistics(network, tokens, wanted)
                if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    state.save(epoch, step + 1)
                    saved_at = time.monotonic()
                    _console.print(f"Epoch {epoch + 1}: checkpoint at step {step + 1} of {len(batches)}")
        summary = f"{len(tokens):,} examples, loss {sum(losses) / max(len(losses), 1):.4f}"
        if schedule.patience and held_out:
            tokens, wanted = _encode(network, held_out, schedule, device)
            state.note(loss(in_batches(network.eval(), tokens, device), wanted).item())
            summary += f", held out {state.held_out_losses[-1]:.4f}"
        state.save(epoch + 1, 0)
        _console.print(f"Epoch {epoch + 1} of {schedule.epochs}: {summary}")
    if state.best:
        network.restore(state.best)
    network.float().eval()


def _optimizer(weights: Sequence[Tensor], schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.optimizer == "rmsprop":
        return torch.optim.RMSprop(weights, alpha=0.9, eps=1e-7)
    if schedule.optimizer == "sgd":
        return torch.optim.SGD(weights, momentum=0.9)
    return torch.optim.AdamW(weights, weight_decay=schedule.weight_decay, fused=True)


def _encode(
    network: Network, examples: Sequence[Example], schedule: Schedule, device: torch.device
) -> tuple[list[list[int]], Tensor]:
    texts, targets = zip(*examples, strict=True)
    return tokenize(network.tokenizer, texts, schedule.max_tokens), torch.tensor(targets, device=device)


def _batches(tokens: list[list[int]], size: int, chance: random.Random) -> list[list[list[int]]]:
    """A step takes several runs of like length: little padding, and length cannot stand for the label."""
    order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]) * chance.uniform(0.95, 1.05))
    length = max(min(size // 2, _LONGEST_RUN), size // 8, 1)
    runs = [order[start : start + length] for start in range(0, len(order), length)]
    chance.shuffle(runs)
    return [runs[start : start + size // length] for start in range(0, len(runs), size // length)]


def _backward(
    network: Network, runs: list[list[list[int]]], targets: Tensor, loss: Loss, schedule: Schedule
) -> float:
    with autocast(targets.device):
        # The runs meet before the answer, so that batch normalisation sees them all.
        pooled = torch.cat([network.pool(*tensors(run, targets.device)) for run in runs])
        logits = network.head.answer(pooled)
    value = loss(logits.float(), targets) * len(targets) / schedule.batch_size
    matrices = [weight for weight in network.head.parameters() if weight.ndim > 1 and schedule.penalty]
    (value + schedule.penalty * sum(matrix.square().sum() for matrix in matrices)).backward()  # type: ignore[no-untyped-call]
    return value.item()


def _freeze_statistics(network: Network, tokens: list[list[int]], wanted: Tensor) -> None:
    sample = random.Random(0).sample(range(len(tokens)), min(len(tokens), _TEXTS_FOR_STATISTICS))
    summaries = in_batches(
        lambda ids, mask: network.head.summarise(network.encoder(ids, mask), mask),
        [tokens[row] for row in sample],
        wanted.device,
    )
    network.head.freeze_statistics(summaries, wanted[sample, 0].round().long())
