"""A bundle that is for `handrail evaluate` only, loaded."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import softmax

from core.errors import HandrailError
from models.bundle import Bundle
from models.linear import Floats
from models.papers.classical import DEFINITIONS, Classical
from models.papers.preparation import preparation

Logits = Callable[[Sequence[str]], Floats]
"""For each prepared text, a column for each class."""

BLENDED = "logistic"


class Classifier:
    def __init__(self, bundle: Bundle, *, raw: bool = False) -> None:
        """With `raw`, it reads posts as written, as in the OnSIDe paper's cross-platform test."""
        manifest = bundle.manifest
        self.name, self.classes = manifest.name, manifest.classes
        self.prepare = preparation("raw" if raw else manifest.preparation)
        self.graver_is_known: bool = manifest.training.get("graver_is_known", len(self.classes) == 2)
        try:
            self._parts = list(_parts(bundle))
            fits = self.probabilities(["a"]).shape == (1, len(self.classes))
        except (KeyError, TypeError, ValueError):
            fits = False
        if not fits:
            raise HandrailError(
                f"The files in {bundle.folder} are not one model that this Handrail knows: "
                "copy the whole folder again, or upgrade Handrail."
            )

    def probabilities(self, prepared: Sequence[str]) -> Floats:
        return np.asarray(softmax(sum(weight * logits(prepared) for weight, logits in self._parts), axis=1))


def _parts(bundle: Bundle) -> Iterator[tuple[float, Logits]]:
    """Each model of the bundle, with its weight."""
    architecture, blend = bundle.manifest.design.architecture, bundle.manifest.blend
    if blend:
        yield blend, Classical.load(BLENDED, bundle).logits
    if architecture in DEFINITIONS:
        yield 1.0, Classical.load(architecture, bundle).logits
    else:
        from models.papers.neural import load_logits  # A classical model does without torch.

        yield 1 - blend, load_logits(bundle)
