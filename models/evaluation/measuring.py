"""Measures either kind of bundle, into what `handrail evaluate` prints and plots."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.posts import Post
from core.settings import Settings
from models.bundle import Bundle
from models.corpus import Row
from models.evaluation.figures import Flags
from models.evaluation.predictions import predict
from models.evaluation.report import Report, Truth, report
from models.evaluation.study import Study, study, study_tables
from models.evaluation.tables import Table, tables
from models.evaluation.workload import Traffic
from models.linear import Floats
from models.papers.classifier import Classifier
from models.papers.shap_plots import Probability
from models.scoring import load_scorer
from models.text.cleaning import clean

Explainable = tuple[Callable[[str], str], Probability]
"""The model's text preparation, and the probability that it gives prepared texts."""


class Measured(NamedTuple):
    figures: Report | Study
    tables: list[Table]
    truth: Flags
    scores: Floats
    explainable: Callable[[], Explainable]


def measure_pipeline(rows: Sequence[Row], settings: Settings, traffic: Traffic) -> Measured:
    truth = Truth(rows)  # It refuses useless labels before the models load.
    said = predict(rows, settings)
    figures = report(rows, said, traffic)

    def explainable() -> Explainable:
        score = load_scorer(settings).score
        return clean, lambda texts: np.array(
            [result.score or 0.0 for result in score([Post(text, "", "") for text in texts])]
        )

    at_risk, scores = truth.at_risk[truth.known], said.scores[truth.known]
    return Measured(figures, list(tables(figures, traffic)), at_risk, scores, explainable)


def measure_classifier(rows: Sequence[Row], bundle: Bundle, *, raw: bool) -> Measured:
    """Plots are of the gravest class against the rest."""
    model = Classifier(bundle, raw=raw)
    figures, labels, chances = study(rows, model)

    def explainable() -> Explainable:
        return model.prepare, lambda texts: model.probabilities(texts)[:, -1]

    gravest = labels == len(model.classes) - 1
    return Measured(figures, list(study_tables(figures)), gravest, chances[:, -1], explainable)
