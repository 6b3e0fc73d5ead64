"""Logistic regression on hashed n-grams. The screen judges a text's worst passage, the gist all of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from models.ngrams import SLOTS, ngrams
from models.text.passages import passages

Floats = NDArray[np.float64]

PASSAGE_CHARACTERS = {"en": 160, "zh": 80}
# Few enough that the arrays stay in the processor's cache.
_PASSAGES_AT_ONCE = 512
_LENGTH_PRIOR = 8
# Calm words in the same passage would hide a plain statement, so any few tokens can raise it alone.
_STRETCH_TOKENS, _STRETCH_DISCOUNT = 6, 2.5
_STRETCH_SCALE = (_STRETCH_TOKENS + _LENGTH_PRIOR) ** -0.5


def length_scale(token_counts: NDArray[np.intp]) -> Floats:
    return np.asarray(1 / np.sqrt(token_counts + _LENGTH_PRIOR))


class Linear:
    def __init__(self, lang: str, weights: NDArray[np.floating], bias: float) -> None:
        self.lang, self.weights, self.bias = lang, weights, bias

    @classmethod
    def load(cls, path: Path, lang: str) -> "Linear":
        stored = load_file(path)
        weights = np.zeros(SLOTS, np.float16)
        weights[stored["slots"]] = stored["weights"]
        return cls(lang, weights, float(stored["bias"][0]))

    def save(self, path: Path) -> None:
        slots = np.flatnonzero(self.weights).astype(np.uint32)
        path.write_bytes(
            save(
                {
                    "slots": slots,
                    "weights": self.weights[slots].astype(np.float16),
                    "bias": np.array([self.bias]),
                }
            )
        )

    def logits(self, texts: Sequence[str]) -> Floats:
        """The log-odds of each cleaned text's worst passage."""
        size = PASSAGE_CHARACTERS[self.lang]
        pieces: list[str] = []
        firsts = []
        for text in texts:
            firsts.append(len(pieces))
            pieces += passages(text, size)
        whole, stretch = self._judge(pieces)
        worst = np.maximum(whole, stretch - _STRETCH_DISCOUNT)
        return np.maximum.reduceat(worst, firsts) if texts else np.zeros(0)

    def passage_logits(self, pieces: Sequence[str]) -> Floats:
        return self._judge(pieces)[0]

    def _judge(self, pieces: Sequence[str]) -> tuple[Floats, Floats]:
        """The log-odds of each piece, and of its worst few tokens as if they stood alone."""
        whole, stretch = np.full((2, len(pieces)), self.bias, np.float64)
        for start in range(0, len(pieces), _PASSAGES_AT_ONCE):
            some = slice(start, start + _PASSAGES_AT_ONCE)
            for slots, owners in ngrams(pieces[some], self.lang):
                counts = np.bincount(owners)
                ends = counts.cumsum()
                sums = np.zeros(len(owners) + 1)
                weights = sum(self.weights.take(slot).astype(np.float32) for slot in slots)
                np.cumsum(weights, out=sums[1:], dtype=np.float64)
                whole[some] += (sums[ends] - sums[ends - counts]) * length_scale(counts)
                lasts = np.minimum(np.arange(_STRETCH_TOKENS, len(owners) + _STRETCH_TOKENS), ends[owners])
                stretch[some] += np.maximum.reduceat(sums[lasts] - sums[:-1], ends - counts) * _STRETCH_SCALE
        return whole, stretch
