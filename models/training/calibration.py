"""Calibrates scores and chooses thresholds, on posts that training never saw."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from models.bundle import GIST_WEIGHTS, SCREEN_WEIGHTS, Bundle, Calibration, EarlyExit, Scale, Thresholds
from models.engines import Engine
from models.linear import Floats, Linear
from models.reading import Evidence, gather, log_odds
from models.training.lessons import Lesson


class _Policy(NamedTuple):
    high: float
    urgent: float
    tightest_screen: float
    tightest_long_screen: float
    """A few held-out posts cannot show that a tighter screen would lose nobody."""


# Chosen on the corpus's dev split, where a miss weighs more than a false alarm.
_POLICIES = {
    "en": _Policy(0.55, 0.05, -2.2, -1.5),
    "zh": _Policy(0.15, 0.2, -1.75, -1.75),
}
_MISSED, _LOWEST_HIGH = 0.05, 0.05
_LOST_TO_SCREEN = 0.005
_LOOSEST_SCREEN = -4.0
_SURE = 4.0
# A few held-out posts cannot show that an early exit with a narrower margin would lose nobody.
_NARROWEST_MARGIN = 3.0


class Calibrated(NamedTuple):
    calibration: Calibration | None
    thresholds: Thresholds | None
    early_exit: EarlyExit | None
    figures: dict[str, Any]
    """Of the held-out posts, which chose the thresholds too."""


def calibrate(held_out: Sequence[Lesson], bundle: Bundle, engine: Engine) -> Calibrated:
    lang = bundle.manifest.lang
    policy = _POLICIES[lang]
    screen, gist = (Linear.load(bundle.file(name), lang) for name in (SCREEN_WEIGHTS, GIST_WEIGHTS))
    every_suspicion = screen.logits([lesson.text for lesson in held_out])
    every_wish = np.array([lesson.wish > 0.5 for lesson in held_out])
    rows = np.flatnonzero(every_wish | (every_suspicion >= _LOOSEST_SCREEN))
    read, wish, suspicion = [held_out[row] for row in rows.tolist()], every_wish[rows], every_suspicion[rows]
    evidence = gather([lesson.text for lesson in read], screen, gist, engine, _LOOSEST_SCREEN)
    brief, long = evidence.brief, evidence.long
    acute = np.array([lesson.acute for lesson in read])
    known = ~np.isnan(acute)
    calibration = Calibration(
        screen=_platt(every_wish, screen=every_suspicion),
        score=_platt(
            wish,
            deep=evidence.worst(evidence.wish),
            gist=evidence.gist,
            brief=brief.astype(float),
            long=long.astype(float),
        ),
        acute=_platt(acute[known] > 0.5, deep=evidence.worst(evidence.acute)[known]),
        acute_share=float((acute[known].sum() + 1) / (known.sum() + 2)),
    )
    scores = evidence.probabilities(calibration)[0]
    # Where posts at risk are rarer than in the corpus, all scores are lower, and so must the threshold be.
    sure = scores[[lesson.wish == 1 for lesson in read]]
    high = float(np.clip(np.quantile(sure, _MISSED) if len(sure) else 1, _LOWEST_HIGH, policy.high))
    flagged = scores >= high
    floor = _floor(suspicion[wish & flagged], policy.tightest_screen)
    long_floor = max(floor, _floor(suspicion[wish & flagged & long], policy.tightest_long_screen))
    flagged &= suspicion >= np.where(long, long_floor, floor)
    alerts = wish[flagged]
    found = [read[row].text for row in np.flatnonzero(wish & flagged)]
    if early_exit := bundle.manifest.early_exit if found else None:
        whole = gather(found, screen, gist, engine, long_floor)
        early = gather(found, screen, gist, engine, long_floor, lambda unread: unread.wish + np.inf)
        early_exit = EarlyExit(early_exit.layer, exit_margin(whole, early, calibration, log_odds(high)))
    figures = {
        "held_out": len(held_out),
        "at_risk": int(wish.sum()),
        "at_risk_flagged": int(alerts.sum()),
        "others_flagged": int((~alerts).sum()),
    }
    return Calibrated(calibration, Thresholds(floor, long_floor, high, policy.urgent), early_exit, figures)


def exit_margin(whole: Evidence, early: Evidence, calibration: Calibration, line: float) -> float:
    """Wide enough that each text is read to the end in at least one window that flags it."""
    flagging = whole.logits(calibration) >= line
    estimates = whole.worst(np.where(flagging, early.logits(calibration), -np.inf))
    # The tenth allows for the rounding of the engine's floors.
    needed = line - estimates[np.isfinite(estimates)].min(initial=line) + 0.1
    return max(round(float(needed), 2), _NARROWEST_MARGIN)


def _floor(found: Floats, tightest: float) -> float:
    """The screen's threshold, from its log-odds for the posts at risk that the deep model finds."""
    floor = np.quantile(found, _LOST_TO_SCREEN) if len(found) else _LOOSEST_SCREEN
    return float(np.clip(floor, _LOOSEST_SCREEN, tightest))


def _platt(labels: NDArray[np.bool_], **columns: Floats) -> Scale:
    """Two imagined posts, one sure each way, keep a fit on few labels close to the model's own odds."""
    sure = np.array([0.0 if name in ("brief", "long") else _SURE for name in columns])
    features = np.vstack([np.column_stack(list(columns.values())), -sure, sure])
    model = LogisticRegression().fit(features, [*labels, False, True])
    return Scale(
        **dict(zip(columns, model.coef_[0].tolist(), strict=True)), intercept=float(model.intercept_[0])
    )
