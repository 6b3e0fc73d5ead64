"""The first stage: most posts end here."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.assessments import SCORED, Assessment, Priority
from core.posts import Post
from core.settings import Settings
from models.bundle import SCREEN_WEIGHTS, ServingBundle, serving_bundles
from models.linear import Linear
from models.reading import sigmoid
from models.routing import Routed
from models.text.passages import is_long

DIGITS = 5


class LinearScreen:
    def __init__(self, bundles: Mapping[str, ServingBundle]) -> None:
        self.bundles = bundles
        self.models = {lang: Linear.load(b.bundle.file(SCREEN_WEIGHTS), lang) for lang, b in bundles.items()}

    def screen(self, posts: Sequence[Post]) -> list[Assessment | None]:
        routed = Routed(posts)
        passed = np.zeros(len(posts), bool)
        scores, acutes = np.zeros(len(posts)), np.zeros(len(posts))
        for lang, (positions, texts) in routed.by_language.items():
            bundle, logits = self.bundles[lang], self.models[lang].logits(texts)
            long = [is_long(text, lang) for text in texts]
            floors = np.where(long, bundle.thresholds.screen_long, bundle.thresholds.screen)
            passed[positions] |= logits >= floors
            # Under the flagging threshold, so that a score never contradicts its priority.
            scale = bundle.calibration.screen
            score = np.minimum(sigmoid(scale.screen * logits + scale.intercept), bundle.thresholds.high / 2)
            scores[positions] = np.maximum(scores[positions], score)
            acutes[positions] = np.maximum(acutes[positions], score * bundle.calibration.acute_share)
        ids = {None: None} | {lang: bundle.id for lang, bundle in self.bundles.items()}
        results = zip(
            routed.langs,
            passed.tolist(),
            scores.round(DIGITS).tolist(),
            acutes.round(DIGITS).tolist(),
            strict=True,
        )
        return [
            None
            if suspect
            else routed.unscored(position)
            or Assessment(lang, SCORED, Priority.NONE, score, acute, "screen", ids[lang])
            for position, (lang, suspect, score, acute) in enumerate(results)
        ]


def load_screen(settings: Settings) -> LinearScreen:
    return LinearScreen(serving_bundles(settings.models))
