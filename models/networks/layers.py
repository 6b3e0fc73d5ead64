"""Layers that several heads share. Each masks padding, so that no score depends on its batch.

States are [batch, steps, features]; a mask is [batch, steps], 1 for a token and 0 for padding.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn


def masked(states: Tensor, mask: Tensor) -> Tensor:
    return states * mask.unsqueeze(-1).to(states.dtype)


def max_pool(features: Tensor, mask: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Fewer steps, and their mask. The features must be as `Convolutions` gives them."""

    def pool(channels: Tensor) -> Tensor:
        # In two dimensions, since exporting max_pool1d fixes the length.
        return nn.functional.max_pool2d(nn.functional.pad(channels, (0, size - 1))[:, :, None], (1, size))[
            :, :, 0
        ]

    return pool(features.transpose(1, 2)).transpose(1, 2), pool(mask.unsqueeze(1).float())[:, 0].long()


def last(states: Tensor, mask: Tensor) -> Tensor:
    return masked(states, mask * (mask.cumsum(1) == mask.sum(1, keepdim=True))).sum(1)


def highest(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(mask.unsqueeze(-1) == 0, -1e4).amax(dim=1)


def dense(width: int, sizes: Sequence[int], dropout: float) -> list[nn.Module]:
    return [
        layer
        for before, after in pairwise((width, *sizes))
        for layer in (nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout))
    ]


class Head(nn.Module, ABC):
    """Pools a text's states into one vector, and answers from that."""

    answer: nn.Sequential

    @abstractmethod
    def pool(self, states: Tensor, mask: Tensor) -> Tensor: ...

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.answer(self.pool(states, mask))
        return logits


class BatchNorm(nn.BatchNorm1d):
    def forward(self, features: Tensor) -> Tensor:
        if self.training and len(features) == 1:
            # An epoch's last batch can be one text, which has no variance.
            return nn.functional.batch_norm(
                features, self.running_mean, self.running_var, self.weight, self.bias
            )
        return super().forward(features)


class Convolutions(nn.Module):
    """Parallel kernels of several sizes. The result is never negative, and zero on padding."""

    def __init__(self, width: int, filters: int, kernels: Sequence[int]) -> None:
        super().__init__()
        self.kernels = nn.ModuleList(nn.Conv1d(width, filters, size, padding=size // 2) for size in kernels)
        self.width = filters * len(kernels)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        channels = masked(states, mask).transpose(1, 2)
        features = torch.cat([kernel(channels)[:, :, : mask.shape[1]] for kernel in self.kernels], dim=1)
        return masked(features.relu().transpose(1, 2), mask)


class BiLSTM(nn.Module):
    """Reverses each text by its own length: unlike a packed sequence, that can be exported."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden, batch_first=True)
        self.backwards = nn.LSTM(width, hidden, batch_first=True)
        self.width = 2 * hidden

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        mirror = (mask.sum(1, keepdim=True) - mask.cumsum(1)).unsqueeze(-1)

        def reverse(steps: Tensor) -> Tensor:
            return steps.gather(1, mirror.expand(-1, -1, steps.shape[2]))

        both = [self.forwards(states)[0], reverse(self.backwards(reverse(states))[0])]
        return masked(torch.cat(both, dim=-1), mask)

    def ends(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each direction's state once it has read the whole text."""
        forwards, backwards = self(states, mask).chunk(2, dim=-1)
        return torch.cat([last(forwards, mask), backwards[:, 0]], dim=-1)


class Attention(nn.Module):
    """A weighted mean of the steps, by their match with a learned query."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        match = self.query(states.tanh()).masked_fill(mask.unsqueeze(-1) == 0, -1e4)
        pooled: Tensor = (match.softmax(dim=1) * states).sum(1)
        return pooled
