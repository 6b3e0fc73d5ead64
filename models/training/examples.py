"""What the deep model reads in each epoch. Ordinary posts are too many, so it gets those that fool it."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from models.linear import Floats
from models.text.passages import WINDOW_CHARACTERS, windows
from models.training.lessons import UNKNOWN, Lesson, splices

Judge = Callable[[Sequence[str]], Floats]
"""Log-odds of a wish to die, for each text."""

_WINDOWS_TAUGHT_WHOLE = 4
_MOST_NEGATIVES_A_SET = 4000
# These are multiples of the number of positives.
_SUSPECTS, _HARD, _RANDOM, _SPLICES = 2.0, 0.7, 0.5, 0.25
# Nobody read the ordinary posts for risk: one that the network is this sure of is probably at risk.
_PROBABLY_MISLABELLED = 4.0


class DeepExamples:
    def __init__(
        self, taught: Sequence[Lesson], lang: str, screens: Sequence[Judge], network: Judge, seed: int
    ) -> None:
        """`screens[n]` has not seen `taught[n::len(screens)]`, so it errs on those as on new posts."""
        self._taught, self._size, self._network, self._seed = taught, WINDOW_CHARACTERS[lang], network, seed
        self._positives: list[Lesson] = []
        self._graded_negatives: dict[str, list[Lesson]] = defaultdict(list)
        ordinary: dict[str, list[tuple[float, Lesson]]] = defaultdict(list)
        for fold, screen in enumerate(screens):
            some = taught[fold :: len(screens)]
            cut = [windows(lesson.text, lang) for lesson in some]
            suspicion = iter(screen([window for pieces in cut for window in pieces]).tolist())
            for lesson, pieces in zip(some, cut, strict=True):
                ranked = [(next(suspicion), window) for window in pieces]
                if lesson.ordinary:
                    ordinary[lesson.set] += [
                        (logit, lesson._replace(text=window)) for logit, window in ranked
                    ]
                else:
                    self._add(lesson, len(pieces), *max(ranked))
        # Set by set, or the many windows of long posts would crowd short posts out.
        self._suspects: list[Lesson] = []
        self._others: list[list[Lesson]] = []
        for pairs in ordinary.values():
            worst_first = [lesson for _, lesson in sorted(pairs, key=lambda pair: -pair[0])]
            split = self._times(_SUSPECTS / len(ordinary))
            self._suspects += worst_first[:split]
            self._others.append(worst_first[split:])

    def _add(self, lesson: Lesson, window_count: int, logit: float, worst: str) -> None:
        if not lesson.graded or window_count > _WINDOWS_TAUGHT_WHOLE:
            # A post known only by its forum may hold no sign at all, and would teach false alarms.
            if not lesson.graded and logit < 0:
                return
            lesson = lesson._replace(text=worst, acute=UNKNOWN)
        (self._positives if lesson.wish else self._graded_negatives[lesson.set]).append(lesson)

    def __call__(self, epoch: int) -> list[tuple[str, tuple[float, float]]]:
        chance = random.Random(self._seed * 1000 + epoch)

        def some(lessons: list[Lesson], count: int) -> list[Lesson]:
            return chance.sample(lessons, min(count, len(lessons)))

        chosen = [*self._positives]
        for negatives in self._graded_negatives.values():
            chosen += some(negatives, _MOST_NEGATIVES_A_SET)
        chosen += (self._fooling() if epoch else some(self._suspects, len(self._suspects)))[
            : self._times(_HARD)
        ]
        for others in self._others:
            chosen += some(others, self._times(_RANDOM / len(self._others)))
        chosen += splices(self._taught, self._size, self._times(_SPLICES), chance)
        return [(lesson.text, (lesson.wish, lesson.acute)) for lesson in chosen]

    def _fooling(self) -> list[Lesson]:
        if not self._suspects:
            return []
        logits = self._network([lesson.text for lesson in self._suspects])
        return [self._suspects[n] for n in np.argsort(-logits) if logits[n] < _PROBABLY_MISLABELLED]

    def _times(self, share: float) -> int:
        return int(share * len(self._positives))
