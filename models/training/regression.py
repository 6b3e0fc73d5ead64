"""Fits the linear models."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from models.linear import Floats, Linear, length_scale
from models.ngrams import SLOTS, ngrams
from models.word_table import MIN_POSTS

_PENALTY = 1.0
_ROUNDS = 3
# Most weights are smaller than this, and only make a bundle large.
_NEGLIGIBLE = 0.03
_PASSAGES_AT_ONCE = 20_000


def fit_linear(
    lang: str,
    cut: Sequence[Sequence[str]],
    targets: Floats,
    weights: Floats,
    originals: int,
    start: Linear | None,
) -> Linear:
    """Each text comes cut into passages. Only the text is labelled, so its worst is found by fitting again.

    Texts past the first `originals` are made from those, and do not count as posts of their own.
    With `start`, weights are drawn towards its own instead of towards zero.
    """
    owners = np.repeat(np.arange(len(cut)), [len(pieces) for pieces in cut])
    pieces = [piece for some in cut for piece in some]
    features = _features(pieces, lang)
    by_post = sparse.csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
    distinct = list({tuple(text): n for n, text in enumerate(cut[:originals])}.values())
    posts = np.bincount((by_post[distinct] @ features).indices, minlength=SLOTS)
    slots = np.flatnonzero(posts >= MIN_POSTS)
    features = features[:, slots]

    # Scaling a feature by its log-count ratio lets a telling n-gram take a large weight cheaply.
    present = ((by_post @ features) > 0).astype(np.float32)
    rates = [
        (present.T @ side + 1) / (side.sum() + 1) for side in (weights * targets, weights * (1 - targets))
    ]
    scale = 0.5 + np.abs(np.log(rates[0] / rates[1]))
    features = (features @ sparse.diags_array(scale)).tocsr()

    offsets = start.passage_logits(pieces) if start else np.zeros(len(pieces))
    solution = np.zeros(len(slots) + 1)
    share = 1 / np.bincount(owners)[owners]
    for _ in range(_ROUNDS if len(pieces) > len(cut) else 1):
        used = np.flatnonzero(share)
        wanted, weight = targets[owners][used], (weights[owners] * share)[used]
        solution = _logistic(features[used], offsets[used], wanted, weight, solution)
        share = _worst(features @ solution[:-1] + offsets, owners)

    table = start.weights.astype(np.float32) if start else np.zeros(SLOTS, np.float32)
    table[slots] += solution[:-1] * scale
    table[np.abs(table) < _NEGLIGIBLE] = 0
    return Linear(lang, table, float(solution[-1]) + (start.bias if start else 0.0))


def _features(pieces: Sequence[str], lang: str) -> sparse.csr_array:
    blocks = []
    for start in range(0, len(pieces), _PASSAGES_AT_ONCE):
        some = pieces[start : start + _PASSAGES_AT_ONCE]
        block = sparse.csr_array((len(some), SLOTS), dtype=np.float32)
        for slots, owners in ngrams(some, lang):
            values = np.tile(length_scale(np.bincount(owners))[owners], len(slots)).astype(np.float32)
            block += sparse.csr_array(
                (values, (np.tile(owners, len(slots)), np.concatenate(slots))), block.shape
            )
        blocks.append(block)
    return sparse.vstack(blocks, format="csr")


def _worst(logits: Floats, owners: NDArray[np.intp]) -> Floats:
    """1 for each post's worst passage, 0 for the others."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    worst = logits == np.maximum.reduceat(logits, firsts)[owners]
    return np.asarray(worst / np.bincount(owners, worst)[owners])


def _logistic(
    features: sparse.csr_array, offsets: Floats, targets: Floats, weights: Floats, guess: Floats
) -> Floats:
    """Scikit-learn's takes neither offsets nor soft targets. The last coefficient is the bias."""

    def cost(solution: Floats) -> tuple[float, Floats]:
        logits = features @ solution[:-1] + solution[-1] + offsets
        errors = weights * (special.expit(logits) - targets)
        loss = weights @ (np.logaddexp(0, logits) - targets * logits) + _PENALTY / 2 * solution @ solution
        return loss, np.append(errors @ features, errors.sum()) + _PENALTY * solution

    return np.asarray(optimize.minimize(cost, guess, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x)
