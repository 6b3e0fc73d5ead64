"""The second stage: the deep models."""

import math
import threading
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.assessments import SCORED, Assessment, Priority, Span
from core.posts import Post
from core.settings import Settings
from models.bundle import GIST_WEIGHTS, Thresholds
from models.engines import Engine, load_engine
from models.explanation import explain
from models.linear import Floats, Linear
from models.reading import Evidence, gather, log_odds
from models.routing import Routed
from models.screening import DIGITS, LinearScreen, load_screen

# A post that comes during an explanation waits only for so many texts.
_TEXTS_A_TURN = 6
# In tokens. Fifteen texts of each usual length make a batch of each height; longer ones mostly come alone.
_WARM_UP_LENGTHS = [*range(4, 48, 8)] * 15 + [60, 76, 92, 124, 156, 188, 252, 316, 380, 508]
_RANK = {Priority.NONE: 0, Priority.HIGH: 1, Priority.URGENT: 2}


def priority(score: float, acute: float, thresholds: Thresholds) -> Priority:
    if score < thresholds.high:
        return Priority.NONE
    return Priority.URGENT if acute >= thresholds.urgent * score else Priority.HIGH


class _InTurn(NamedTuple):
    """An engine serves one caller at a time, and each may use every core."""

    engine: Engine
    turn: threading.Lock

    def logits(self, texts: Sequence[str], floors: Floats | None = None) -> NDArray[np.float32]:
        with self.turn:
            return self.engine.logits(texts, floors)


class DeepScorer:
    def __init__(self, screen: LinearScreen, engines: Mapping[str, Engine]) -> None:
        self._screen, self.engines, self._every_window = screen, engines, False
        self._turn = threading.Lock()
        self._gists = {
            lang: Linear.load(b.bundle.file(GIST_WEIGHTS), lang) for lang, b in screen.bundles.items()
        }

    def reading_every_window(self) -> "DeepScorer":
        twin = copy(self)
        twin._every_window = True
        return twin

    def warm_up(self) -> None:
        """An engine makes its kernels for a shape of batch when it first meets one, and posts would wait."""
        for engine in self.engines.values():
            _InTurn(engine, self._turn).logits(["a " * tokens for tokens in _WARM_UP_LENGTHS])

    def score(self, posts: Sequence[Post]) -> list[Assessment]:
        """A post in two languages takes the graver of its two results."""
        routed = Routed(posts)
        gravest: dict[int, tuple[int, float, float, Priority, str]] = {}
        for lang, (positions, texts) in routed.by_language.items():
            if not texts:
                continue
            bundle = self._screen.bundles[lang]
            scores, acutes = self._gather(lang, texts).probabilities(bundle.calibration)
            for position, score, acute in zip(
                positions, scores.round(DIGITS).tolist(), acutes.round(DIGITS).tolist(), strict=True
            ):
                level = priority(score, acute, bundle.thresholds)
                result = (_RANK[level], score, acute, level, bundle.id)
                gravest[position] = max(result, gravest.get(position, result))

        def assess(position: int) -> Assessment:
            flagged = position in gravest and gravest[position][0] > 0
            if not flagged and (unscored := routed.unscored(position)):
                return unscored
            _, score, acute, level, model = gravest[position]
            return Assessment(routed.langs[position], SCORED, level, score, acute, "deep", model)

        return [assess(position) for position in range(len(posts))]

    def explain(self, post: Post) -> list[Span]:
        def in_turns(texts: Sequence[str]) -> list[float]:
            starts = range(0, len(texts), _TEXTS_A_TURN)
            return [margin for at in starts for margin in self._margins(texts[at : at + _TEXTS_A_TURN])]

        return explain(post.text, in_turns)

    def _margins(self, texts: Sequence[str]) -> list[float]:
        """How far each original text stands above the flagging threshold, in log-odds."""
        margins = [-math.inf] * len(texts)
        for lang, (positions, cleaned) in Routed([Post(text, "", "") for text in texts]).by_language.items():
            if cleaned:
                bundle = self._screen.bundles[lang]
                line = log_odds(bundle.thresholds.high)
                evidence = self._gather(lang, cleaned)
                logits = evidence.worst(evidence.logits(bundle.calibration))
                for position, logit in zip(positions, logits, strict=True):
                    margins[position] = max(margins[position], float(logit) - line)
        return margins

    def _gather(self, lang: str, texts: Sequence[str]) -> Evidence:
        bundle, engine = self._screen.bundles[lang], _InTurn(self.engines[lang], self._turn)
        read = partial(gather, texts, self._screen.models[lang], self._gists[lang], engine)
        if self._every_window:
            return read(-math.inf)
        if not bundle.early_exit:
            return read(bundle.thresholds.screen_long)
        line = log_odds(bundle.lowest_threshold) - bundle.early_exit.margin
        return read(bundle.thresholds.screen_long, lambda unread: unread.shortfalls(bundle.calibration, line))


def load_scorer(settings: Settings, screen: LinearScreen | None = None) -> DeepScorer:
    screen = screen or load_screen(settings)
    engines = {
        lang: load_engine(b.bundle, settings.models, settings.cache) for lang, b in screen.bundles.items()
    }
    return DeepScorer(screen, engines)
