"""One language's models, reading cleaned text."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.bundle import Calibration
from models.engines import Engine
from models.linear import PASSAGE_CHARACTERS, Floats, Linear
from models.text.passages import sentences, windows

# Bounded, so that neither calm surroundings nor sheer length can overrule the deep model.
_GIST_BOUND = 3.0
# The screen's log-odds from which a sentence is read alone, and what the deep model's then lose.
_ALARMING, _OUT_OF_CONTEXT = 1.0, 1.5


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


class Evidence(NamedTuple):
    """What the models make of each text, in raw log-odds."""

    gist: Floats
    """Of the whole text, which tells a passing mention from what the post is about."""
    brief: NDArray[np.bool_]
    """No longer than a tweet."""
    long: NDArray[np.bool_]
    """Of several windows, each a chance of a false alarm. It is only true or false, so that no post is
    long enough to drown a sentence."""
    firsts: list[int]
    """Where each text's windows begin, in the two below."""
    wish: Floats
    acute: Floats

    def worst(self, by_window: Floats) -> Floats:
        return np.maximum.reduceat(by_window, self.firsts)

    def logits(self, calibration: Calibration) -> Floats:
        """For each window."""
        scale = calibration.score
        by_text = scale.gist * self.gist + scale.brief * self.brief + scale.long * self.long + scale.intercept
        return np.asarray(
            scale.deep * self.wish + by_text.repeat(np.diff(self.firsts, append=len(self.wish)))
        )

    def shortfalls(self, calibration: Calibration, line: float) -> Floats:
        """For each window, the deep log-odds to add for the calibrated ones to reach `line`."""
        return (line - self.logits(calibration)) / calibration.score.deep

    def probabilities(self, calibration: Calibration) -> tuple[Floats, Floats]:
        """Each text's `score` and `acute`, from its worst windows."""
        wish = sigmoid(self.logits(calibration))
        acute = sigmoid(calibration.acute.deep * self.acute + calibration.acute.intercept)
        return self.worst(wish), self.worst(wish * acute)


def gather(
    texts: Sequence[str],
    screen: Linear,
    gist: Linear,
    engine: Engine,
    floor: float,
    exit_floors: Callable[[Evidence], Floats] | None = None,
) -> Evidence:
    """Read each text's worst window, and every other that the screen puts at `floor` or above.

    `exit_floors` makes the engine's floors from the evidence as it stands without the deep model.
    """
    cut = [windows(text, screen.lang) for text in texts]
    chosen = [
        [window for logit, window in ranked if logit >= min(floor, ranked[0][0])]
        for ranked in _ranked(cut, screen)
    ]
    # Calm neighbours dull a sentence, so the most alarming one is also read alone.
    parts = [sentences(" ".join(read)) for read in chosen]
    firsts, pieces, discounts = [], list[str](), list[float]()
    for read, ranked in zip(chosen, _ranked(parts, screen), strict=True):
        alone = [sentence.strip() for logit, sentence in ranked[:1] if logit >= _ALARMING]
        firsts.append(len(pieces))
        pieces += read + alone
        discounts += [0.0] * len(read) + [_OUT_OF_CONTEXT] * len(alone)
    unread = Evidence(
        gist=gist.passage_logits(texts).clip(-_GIST_BOUND, _GIST_BOUND),
        brief=np.array([len(text) <= PASSAGE_CHARACTERS[screen.lang] for text in texts]),
        long=np.array([len(some) > 1 for some in cut]),
        firsts=firsts,
        wish=-np.array(discounts),
        acute=np.zeros(len(pieces)),
    )
    deep = _read(engine, pieces, exit_floors(unread) if exit_floors else np.full(len(pieces), -np.inf))
    return unread._replace(wish=unread.wish + deep[:, 0], acute=deep[:, 1])


def _read(engine: Engine, pieces: list[str], floors: Floats) -> Floats:
    """Identical texts are common, and are read once: for each floor, or a score would depend on its batch."""
    asked = list(zip(pieces, floors.round(1).tolist(), strict=True))
    positions = {each: position for position, each in enumerate(dict.fromkeys(asked))}
    deep = engine.logits([piece for piece, _ in positions], np.array([floor for _, floor in positions]))
    if not np.isfinite(deep).all():
        raise FloatingPointError("The deep model gave no number for a post.")
    return deep.astype(np.float64)[[positions[each] for each in asked]]


def _ranked(groups: list[list[str]], screen: Linear) -> list[list[tuple[float, str]]]:
    """Each group's texts with the screen's log-odds, worst first."""
    suspicion = iter(screen.logits([text for group in groups for text in group]).tolist())
    return [sorted(((next(suspicion), text) for text in group), reverse=True) for group in groups]
