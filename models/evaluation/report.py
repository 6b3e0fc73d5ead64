"""The figures of `handrail evaluate`."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from core.errors import HandrailError
from models.corpus import ACUTE, WISH, Row
from models.evaluation import figures
from models.evaluation.figures import Bin, Flags, Rate, rate
from models.evaluation.predictions import Predictions
from models.evaluation.workload import Proposal, Traffic, Workload, propose, workload

_MOST_LABELS = 15


class Group(Struct):
    at_risk_flagged: Rate
    others_flagged: Rate


class Language(Struct):
    rates: dict[str, Rate]
    workload: Workload | None
    proposal: Proposal | None


class Report(Struct):
    models: list[str]
    posts: int
    unlabelled: int
    """Posts whose label does not say whether there is a wish to die. They are in no figure."""
    unscored: int
    accuracy: float | None
    f1: float | None
    auc: float | None
    entropy: float | None
    precision: Rate
    recall: Rate
    confusion: dict[str, int]
    calibration_error: float | None
    reliability: list[Bin]
    prevalence: float
    languages: dict[str, Language]
    by_set: dict[str, Group]
    by_label: dict[str, Group]
    by_length: dict[str, Group]


class Truth:
    """Masks over the rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.sets, self.langs = np.array([row.set for row in rows]), np.array([row.lang for row in rows])
        self.lowest, self.highest = (
            np.array([(row.min_level, row.max_level) for row in rows]).reshape(-1, 2).T
        )
        self.presumed = np.array([row.presumed_at_risk for row in rows], bool)
        self.at_risk: Flags = (self.lowest >= WISH) | self.presumed
        self.others: Flags = self.highest < WISH
        self.known = self.at_risk | self.others
        if not self.known.any():
            raise HandrailError(
                "No post's label says whether there is a wish to die: give `level` (0 to 3), "
                "or `label` (1 or 0) without --own-labels."
            )
        self.graded = np.isin(self.sets, self.sets[self.lowest >= WISH])


def report(rows: Sequence[Row], said: Predictions, traffic: Traffic) -> Report:
    truth = Truth(rows)
    wanted, flagged, scores = truth.at_risk[truth.known], said.flagged[truth.known], said.scores[truth.known]
    bins = figures.reliability(wanted, scores)

    def groups(masks: dict[str, Flags]) -> dict[str, Group]:
        return {
            name: Group(rate(said.flagged[mask & truth.at_risk]), rate(said.flagged[mask & truth.others]))
            for name, mask in masks.items()
            if (mask & truth.known).any()
        }

    labels = np.array([f"{row.lang} {row.label}" for row in rows])
    few_labels = len({row.label for row in rows}) <= _MOST_LABELS
    return Report(
        models=said.models,
        posts=len(rows),
        unlabelled=int((~truth.known).sum()),
        unscored=int(said.unscored.sum()),
        accuracy=rate(wanted == flagged).rate,
        f1=figures.f1(wanted, flagged),
        auc=figures.auc(wanted, scores),
        entropy=figures.entropy(np.column_stack([1 - scores, scores])),
        precision=rate(wanted[flagged]),
        recall=rate(flagged[wanted]),
        confusion=figures.confusion(wanted, flagged),
        calibration_error=figures.calibration_error(bins),
        reliability=bins,
        prevalence=traffic.prevalence,
        languages={
            lang: _language(truth.langs == lang, truth, said, traffic)
            for lang in np.unique(truth.langs).tolist()
        },
        by_set=groups({name: truth.sets == name for name in np.unique(truth.sets).tolist()}),
        by_label=groups({name: labels == name for name in np.unique(labels).tolist() if few_labels}),
        by_length=groups(figures.length_bands(np.array([len(row.text) for row in rows]))),
    )


def _language(rows: Flags, truth: Truth, said: Predictions, traffic: Traffic) -> Language:
    wish, acute = rows & (truth.lowest >= WISH), rows & (truth.lowest == ACUTE)
    ordinary = rows & truth.others & ~truth.graded
    rates = {
        "level_2_or_3_flagged": rate(said.flagged[wish]),
        "level_3_flagged": rate(said.flagged[acute]),
        "level_3_urgent": rate(said.urgent[acute]),
        "level_2_urgent": rate(said.urgent[wish & (truth.highest == WISH)]),
        "levels_0_1_flagged": rate(said.flagged[rows & truth.others & truth.graded]),
        "presumed_at_risk_flagged": rate(said.flagged[rows & truth.presumed]),
        "ordinary_flagged": rate(said.flagged[ordinary]),
        "ordinary_passed_by_screen": rate(said.passed[ordinary]),
        "positives_lost_to_screen": rate((said.flagged_without_screen & ~said.flagged)[wish]),
    }
    at_risk, background = rows & truth.at_risk, ordinary if ordinary.any() else rows & truth.others
    if not (at_risk.any() and background.any()):
        return Language(rates, None, None)
    load = workload(float(said.flagged[at_risk].mean()), float(said.flagged[background].mean()), traffic)
    capacity = traffic.cases_per_hour
    return Language(
        rates,
        load,
        propose(said.scores[at_risk], said.scores[background], traffic, capacity) if capacity else None,
    )
