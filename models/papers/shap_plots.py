"""SHAP force and summary plots: how each word of a post moves its probability."""

import random
import warnings
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from core.errors import HandrailError
from models.linear import Floats
from models.papers.extra import need
from models.word_table import split

Probability = Callable[[Sequence[str]], Floats]

_COALITIONS = 256
_WORDS_SHOWN = 20


class Shares(NamedTuple):
    base: float
    """The probability of the empty text. With the words' values, it sums to the post's."""
    values: dict[str, float]


def shares(words: Sequence[str], probability: Probability) -> Shares:
    """A word is present or absent, wherever it stands."""
    distinct = list(dict.fromkeys(words))
    places = [distinct.index(word) for word in words]

    def with_only(coalitions: Floats) -> Floats:
        return probability([" ".join(np.array(words)[kept > 0]) for kept in coalitions[:, places]])

    explainer = need("shap").KernelExplainer(with_only, np.zeros((1, len(distinct))))
    values = explainer.shap_values(
        np.ones(len(distinct)),
        nsamples=_COALITIONS,
        l1_reg=f"num_features({min(len(distinct), _WORDS_SHOWN)})",
        silent=True,
    )
    return Shares(float(explainer.expected_value), dict(zip(distinct, values.tolist(), strict=True)))


def write_plots(
    texts: Sequence[str], prepare: Callable[[str], str], probability: Probability, folder: Path, count: int
) -> None:
    """A summary of `count` posts' words, and the force plot of the likeliest of those posts."""
    need("matplotlib").use("svg")
    np.random.seed(0)  # KernelExplainer draws from NumPy's global generator.
    shuffled = random.Random(0).sample(texts, len(texts))
    if not (sample := list(islice(filter(None, (split(prepare(text)) for text in shuffled)), count))):
        raise HandrailError("No post has a word left to explain: give other posts.")
    explained = [shares(words, probability) for words in sample]
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        # Text stays text, so the viewer's fonts draw Chinese, which matplotlib's own lack.
        warnings.filterwarnings("ignore", "Glyph")
        _force_plot(explained)
        _save(folder / "force.svg")
        _summary_plot(explained, sample)
        _save(folder / "summary.svg")


def _force_plot(explained: list[Shares]) -> None:
    base, values = max(explained, key=lambda one: sum(one.values.values()))
    need("shap").force_plot(
        base, np.array(list(values.values())), feature_names=list(values), matplotlib=True, show=False
    )


def _summary_plot(explained: list[Shares], sample: list[list[str]]) -> None:
    shap = need("shap")
    names = list(dict.fromkeys(word for words in sample for word in words))
    table = np.array([[one.values.get(name, 0.0) for name in names] for one in explained])
    counts = np.array([[words.count(name) for name in names] for words in sample])
    shap.plots.beeswarm(
        shap.Explanation(table, data=counts, feature_names=names),
        max_display=_WORDS_SHOWN,
        group_remaining_features=False,
        color_bar_label="Times in the post",
        show=False,
    )


def _save(path: Path) -> None:
    pyplot: Any = need("matplotlib.pyplot")
    with pyplot.rc_context({"svg.fonttype": "none"}):
        pyplot.savefig(path, bbox_inches="tight")
    pyplot.close()
