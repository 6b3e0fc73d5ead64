"""What the two linear models are taught."""

import random
from collections.abc import Sequence

import numpy as np

from models.bundle import GIST_WEIGHTS, SCREEN_WEIGHTS, Bundle
from models.linear import PASSAGE_CHARACTERS, Linear
from models.text.passages import passages
from models.training.lessons import Lesson, splices
from models.training.model_labels import SENTENCE_SET
from models.training.regression import fit_linear


def train_screen(taught: Sequence[Lesson], lang: str, seed: int, parent: Bundle | None) -> Linear:
    size, posts = PASSAGE_CHARACTERS[lang], _posts(taught)
    examples = [
        *posts,
        *(lesson for lesson in taught if lesson.set == SENTENCE_SET),
        *splices(taught, size, sum(lesson.graded for lesson in taught) // 10, random.Random(seed)),
    ]
    targets, weights = np.array([_for_screen(lesson) for lesson in examples]).T
    start = Linear.load(parent.file(SCREEN_WEIGHTS), lang) if parent else None
    cut = [passages(lesson.text, size) for lesson in examples]
    return fit_linear(lang, cut, targets, weights, len(posts), start)


def train_gist(taught: Sequence[Lesson], lang: str, parent: Bundle | None) -> Linear:
    posts = _posts(taught)
    targets = np.array([post.wish for post in posts])
    start = Linear.load(parent.file(GIST_WEIGHTS), lang) if parent else None
    return fit_linear(lang, [[post.text] for post in posts], targets, np.ones(len(posts)), len(posts), start)


def _posts(taught: Sequence[Lesson]) -> list[Lesson]:
    return [lesson for lesson in taught if lesson.set != SENTENCE_SET]


def _for_screen(lesson: Lesson) -> tuple[float, float]:
    """Target and weight. The screen is for recall: the close calls are the deep model's."""
    if not lesson.graded:
        return lesson.wish, 1.0
    return (1.0, 2.0) if lesson.wish else (0.3, 0.3) if lesson.distress else (0.0, 0.15)
