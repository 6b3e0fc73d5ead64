"""Posts by class, with their words counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from core.errors import HandrailError
from models.corpus import Row
from models.papers.classes import BY_LEVEL, choose_classes, classified
from models.papers.preparation import STOP_WORDS
from models.text.cleaning import clean
from models.word_table import split


@dataclass
class Group:
    name: str
    texts: list[str] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    """In words."""
    words: Counter[str] = field(default_factory=Counter)
    bigrams: Counter[str] = field(default_factory=Counter)
    """Of neighbours once stop words are gone."""
    posts_with: Counter[str] = field(default_factory=Counter)
    """For words and bigrams."""
    different_posts_with: Counter[str] = field(default_factory=Counter)
    _seen: set[str] = field(default_factory=set)

    def add(self, text: str) -> None:
        words = split(clean(text))
        bigrams = [" ".join(pair) for pair in pairwise(filter(is_content, words))]
        self.texts.append(text)
        self.lengths.append(len(words))
        self.words.update(words)
        self.bigrams.update(bigrams)
        self.posts_with.update({*words, *bigrams})
        if (said := " ".join(words)) not in self._seen:
            self._seen.add(said)
            self.different_posts_with.update({*words, *bigrams})


def is_content(word: str) -> bool:
    return word not in STOP_WORDS and not word.isdigit()


def by_class(rows: Sequence[Row], own_labels: bool) -> list[Group]:
    """Posts that fall into no 2 to 20 classes make one group."""
    try:
        classes = choose_classes(rows, own_labels)
        members = classified(rows, classes, classes == BY_LEVEL)
    except HandrailError:
        classes, members = ["all posts"], [(row, 0) for row in rows]
    groups = [Group(name) for name in classes]
    for row, position in members:
        groups[position].add(row.text)
    return groups
