import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.linear import Linear
from models.ngrams import SLOTS, ngrams
from models.training.regression import MIN_POSTS, fit_linear

WEIGHTS = np.random.default_rng(0).normal(size=SLOTS).astype(np.float32)


@pytest.mark.parametrize("lang", ["en", "zh"])
@given(texts=st.lists(st.text("ab c'.我想今天é😀", max_size=300), min_size=1, max_size=6))
def test_a_text_scores_the_same_in_any_batch(lang, texts):
    model = Linear(lang, WEIGHTS, -1.0)
    assert model.logits(texts) == pytest.approx([model.logits([text])[0] for text in texts], abs=1e-6)


def test_a_long_text_is_judged_by_its_worst_passage():
    calm, alarming = (
        [f"a calm day number {n}." for n in range(20)],
        [f"alarm bells number {n}." for n in range(20)],
    )
    model = fit_linear(
        "en", [[text] for text in calm + alarming], np.repeat([0.0, 1.0], 20), np.ones(40), 40, None
    )
    short, long, without = model.logits(
        [
            " ".join(calm[:n] + extra + calm[:n])
            for n, extra in ((10, alarming[:4]), (20, alarming[:4]), (20, []))
        ]
    )
    assert min(short, long) > without + 1


@pytest.mark.parametrize(("posts", "kept"), [(MIN_POSTS - 1, False), (MIN_POSTS, True)])
def test_no_weight_is_kept_for_a_word_in_few_posts(posts, kept):
    originals = [f"zebra zebra {n}" for n in range(posts)] * 2 + [f"calm day {n}" for n in range(10)]
    splices = ["zebra"] * 10
    targets = np.array([float("zebra" in text) for text in originals + splices])
    model = fit_linear(
        "en", [[text] for text in originals + splices], targets, np.ones(len(targets)), len(originals), None
    )
    slot = next(ngrams(["zebra"], "en")).slots[0][0]
    assert bool(model.weights[slot]) is kept


def test_the_screen_opens_as_it_was_saved(tmp_path):
    weights = np.where(WEIGHTS > 2, WEIGHTS, 0).astype(np.float16)
    Linear("zh", weights, -2.5).save(tmp_path / "screen")
    opened = Linear.load(tmp_path / "screen", "zh")
    assert (opened.bias, opened.weights.tobytes()) == (-2.5, weights.tobytes())
