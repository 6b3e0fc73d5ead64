"""Hashed n-grams of many texts at once, in NumPy: a Python loop over words would be the whole cost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import rjieba
from numpy.typing import NDArray

SLOT_BITS = 22
SLOTS = 1 << SLOT_BITS

_GAP, _LETTER, _HAN, _END = range(4)
_KINDS = np.full(0x110000, _GAP, np.uint8)
for _first, _last in ("09", "az", "\u00c0\u024f"):
    _KINDS[ord(_first) : ord(_last) + 1] = _LETTER
_KINDS[0x3400:0xA000] = _HAN
_KINDS[ord("\n")] = _END

# Bundles hold weights by slot, so these constants are part of the bundle format.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_BY_POSITION = np.cumprod(np.full(32, 0x100000001B3 * 0x2545F491 % 2**64, np.uint64))
_STEM_LETTERS = 5


class Ngrams(NamedTuple):
    """For each token: the slot of the n-gram that ends there, and the text that it stands in."""

    slots: list[NDArray[np.intp]]
    owners: NDArray[np.intp]


def ngrams(texts: Sequence[str], lang: str) -> Iterator[Ngrams]:
    """The features of cleaned texts: words for English; characters and jieba's words for Chinese."""
    joined = "\n".join(texts).replace("'", "") + "\n"
    words, stems, owners = _tokens(joined, han_alone=True)
    if lang != "zh":
        yield Ngrams([*_slots(words, 3, salt=1), *_slots(stems, 1, salt=2)], owners)
        return
    yield Ngrams(_slots(words, 3, salt=1), owners)
    words, _, owners = _tokens(" ".join(rjieba.cut(joined, False)), han_alone=False)
    yield Ngrams(_slots(words, 2, salt=3), owners)


def _tokens(
    joined: str, *, han_alone: bool
) -> tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.intp]]:
    """Each token's hash, its stem's hash and its text's number. A text's end is a token too."""
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    kinds = _KINDS.take(points)
    kept = np.flatnonzero(kinds)
    joins = kinds == _LETTER if han_alone else (kinds == _LETTER) | (kinds == _HAN)
    joins[1:] &= joins[:-1].copy()
    joins[0] = False
    starts = np.flatnonzero(~joins[kept])
    lengths = np.diff(starts, append=len(kept))
    positions = np.arange(len(kept)) - np.repeat(starts, lengths)
    sums = np.zeros(len(kept) + 1, np.uint64)
    np.cumsum(points[kept] * _BY_POSITION[positions & 31], out=sums[1:])
    ends = kinds[kept[starts]] == _END
    before = sums[starts]
    words = sums[starts + lengths] - before
    words[ends] = 0
    return words, sums[starts + np.minimum(lengths, _STEM_LETTERS)] - before, np.cumsum(ends) - ends


def _slots(tokens: NDArray[np.uint64], longest: int, salt: int) -> list[NDArray[np.intp]]:
    found, history = [], np.full(len(tokens), salt, np.uint64)
    after_end = np.concatenate(([True], tokens[:-1] == 0))
    for length in range(longest):
        hashes = (history ^ tokens) * _MIX
        hashes ^= hashes >> np.uint64(29)
        found.append(((hashes * _MIX) >> np.uint64(64 - SLOT_BITS)).view(np.intp))
        # No n-gram reaches into the text before, or a score would depend on its batch.
        history = np.roll(hashes, 1)
        history[after_end] = salt + 16 * (length + 1)
    return found
