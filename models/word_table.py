"""A vocabulary with a row of numbers for each word: word vectors, lexicon categories or weights."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import rjieba
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from models.text.cleaning import HAN

UNKNOWN = "[unknown]"
# A rarer word could point to the person who wrote it.
MIN_POSTS = 5

_WORD = re.compile(r"\w+(?:'\w+)?")


def split(text: str) -> list[str]:
    """Words in lower case; for Chinese, jieba's."""
    return _WORD.findall((" ".join(rjieba.cut(text)) if HAN.search(text) else text).lower())


def posts_by_term(posts: Iterable[Iterable[str]]) -> Counter[str]:
    """A post that is repeated counts once."""
    return Counter(term for terms in dict.fromkeys(map(tuple, posts)) for term in dict.fromkeys(terms))


def vocabulary(counts: Counter[str], size: int | None) -> list[str]:
    return [UNKNOWN, *(term for term, posts in counts.most_common(size) if posts >= MIN_POSTS)]


class WordTable(NamedTuple):
    words: list[str]
    """The first stands for every other word."""
    rows: NDArray[np.float32]

    @classmethod
    def unpack(cls, words: NDArray[np.uint8], rows: NDArray[np.float32]) -> "WordTable":
        return cls(words.tobytes().decode().split("\n"), rows)

    def packed_words(self) -> NDArray[np.uint8]:
        """The words as an array, to be stored beside the numbers."""
        return np.frombuffer(bytearray("\n".join(self.words).encode()), np.uint8)

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(self.words)}, UNKNOWN))
        tokenizer.normalizer = normalizers.Lowercase()
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD.pattern), "removed", invert=True)
        # The engines cannot call jieba. Added tokens are found by longest match, which comes close.
        tokenizer.add_tokens([word for word in self.words if HAN.search(word)])
        return tokenizer
