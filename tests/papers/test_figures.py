from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics

from models.corpus import Row
from models.evaluation.figures import entropy
from models.evaluation.study import study
from models.papers.classes import BY_LEVEL, choose_classes, classified
from models.papers.shap_plots import shares
from tests.papers.conftest import evaluate, handrail


def row(label, lowest, highest, name="set"):
    return Row("text", name, "en", label, lowest, highest)


@pytest.mark.parametrize("count", [2, 5])
def test_the_figures_match_scikit_learns(count):
    chance, classes = np.random.default_rng(0), list("abcde"[:count])
    truth = chance.integers(count, size=400)
    chances = chance.dirichlet(np.ones(count), 400) * 0.8 + np.eye(count)[truth] * 0.2
    model = SimpleNamespace(
        name="", classes=classes, graver_is_known=False, prepare=str, probabilities=lambda _: chances
    )
    figures, said = study([row(classes[n], 0, 3) for n in truth], model)[0], chances.argmax(1)
    assert figures.accuracy == pytest.approx(metrics.accuracy_score(truth, said))
    assert figures.f1 == pytest.approx(
        metrics.f1_score(truth, said, average="binary" if count == 2 else "weighted")
    )
    assert figures.macro_f1 == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    scores = chances[:, 1] if count == 2 else chances
    assert figures.auc == pytest.approx(metrics.roc_auc_score(truth, scores, multi_class="ovr"))
    low, high = figures.intervals["f1"]
    assert figures.f1 - 0.07 < low < figures.f1 - 0.02 and figures.f1 + 0.02 < high < figures.f1 + 0.07


def test_the_entropy_measure_runs_from_doubt_to_certainty():
    measures = [entropy(np.array([[p, 1 - p]])) for p in (0.5, 0.9, 1.0)]
    assert measures == pytest.approx([0, 53.1, 100], abs=0.01)


def test_classes_are_a_sets_two_labels_or_else_go_by_level():
    assert choose_classes([row("high", 2, 3), row("low", 1, 2)]) == ["low", "high"]
    assert choose_classes([row("0", 0, 1), row("1", 2, 2), row("6", 3, 3)]) == BY_LEVEL
    assert choose_classes([row("ill", 0, 3), row("not ill", 0, 3)]) == ["not ill", "ill"]


def test_another_sets_label_is_not_mistaken_for_a_class():
    rows = [row("1", 2, 3), row("1", 1, 1, "graded"), row("6", 3, 3, "graded"), row("?", 0, 3, "graded")]
    assert [position for _, position in classified(rows, ["0", "1"], True)] == [1, 0, 1]


def test_shap_finds_each_words_share():
    def probability(texts):
        return np.array([0.1 + 0.6 * ("grief" in text) - 0.05 * ("tea" in text) for text in texts])

    base, values = shares(["grief", "and", "tea", "and", "rain"], probability)
    assert base == pytest.approx(0.1)
    assert values == pytest.approx({"grief": 0.6, "and": 0, "tea": -0.05, "rain": 0}, abs=1e-6)


@pytest.mark.filterwarnings("error:Glyph")
def test_evaluate_draws_shap_plots_whose_words_stay_text(folder, tmp_path):
    handrail("train", folder / "zh.jsonl", "--arch", "naive-bayes", "--out", tmp_path / "bundle")
    evaluate(folder / "zh-test.jsonl", tmp_path / "bundle", "--shap", tmp_path / "plots", "--shap-posts", 6)
    for name in ("force", "summary"):
        assert ">绝望<" in (tmp_path / "plots" / f"{name}.svg").read_text()
