"""The stages: plain functions from batches to results, which both runners call.

Each reads all the batches that it is given in one call to its model, and gives one output a
batch. An output depends on its own batch alone, so a replay gives the same again.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from core.assessments import SCORED, SCORING_FAILED, Assessment, Priority
from core.errors import HandrailError
from core.metrics.pipeline import MODEL_FAILURES, SCORES, STAGE_POSTS
from core.posts import Batch, Origin, Post
from core.protocols import Scorer, Screen
from core.results import (
    BELOW_THRESHOLD,
    FLAGGED,
    READ,
    SCREENED_OUT,
    UNSCORED_PREFIX,
    Flagged,
    Results,
    Sampled,
    Stage,
)
from stream.canary import CANARIES
from stream.sample import sample_weight

log = logging.getLogger(__name__)

T = TypeVar("T")

# The most posts in one call. Larger ones are hardly quicker, and a live post may wait for one.
SCREEN_POSTS = 2000
SCORE_POSTS = 1024
# For a backfill while live posts are coming: a quarter of the wait for them, at a fifth more work a post.
SCORE_POSTS_BESIDE_LIVE = 256
_NOT_SCORED = Assessment(None, SCORING_FAILED, Priority.HIGH)


class ModelBroken(HandrailError):
    """The model fails on any post, so the posts must wait for it."""


@dataclass
class Screened:
    results: Results
    candidates: Batch


def count_read(batch: Batch) -> Results:
    if batch.origin.canary:
        return Results(batch.origin, "ingest")
    counts = {UNSCORED_PREFIX + reason: count for reason, count in batch.skipped.items()}
    counts[READ] = len(batch.posts) + sum(batch.skipped.values())
    return Results(batch.origin, "ingest", counts, deletions=batch.deletions)


def screen_batches(screen: Screen, batches: Sequence[Batch], *, sample: bool) -> list[Screened]:
    """A post that makes the screen raise goes on to the deep model."""
    screened = []
    for batch, found in zip(batches, _judge(screen.screen, batches, "screen", None), strict=True):
        candidates = Batch(batch.origin, [post for post, assessment in found if assessment is None])
        results = _tally(batch.origin, "screen", found, sample=sample)
        if not batch.origin.canary:
            STAGE_POSTS.labels("screen", "passed").inc(len(candidates.posts))
        screened.append(Screened(results, candidates))
    return screened


def score_batches(scorer: Scorer, batches: Sequence[Batch], *, sample: bool) -> list[Results]:
    """A post that makes the deep model raise is flagged as not scored."""
    judged = _judge(scorer.score, batches, "score", _NOT_SCORED)
    for batch, found in zip(batches, judged, strict=True):
        for _, assessment in () if batch.origin.canary else found:
            if assessment.score is not None:
                SCORES.labels(assessment.lang).observe(assessment.score)
    return [_tally(b.origin, "score", found, sample=sample) for b, found in zip(batches, judged, strict=True)]


def _judge(
    model: Callable[[Sequence[Post]], list[T]], batches: Sequence[Batch], stage: Stage, on_failure: T
) -> list[list[tuple[Post, T]]]:
    def isolating(posts: Sequence[Post]) -> list[T]:
        try:
            return model(posts)
        except Exception as error:
            if len(posts) > 1:
                return isolating(posts[: len(posts) // 2]) + isolating(posts[len(posts) // 2 :])
            _check_model(model, stage)
            log.error("A post made the %s stage's model raise", stage, exc_info=error)
            MODEL_FAILURES.labels(stage).inc()
            return [on_failure]

    posts = [post for batch in batches for post in batch.posts]
    answers = iter(isolating(posts) if posts else ())
    return [list(zip(batch.posts, islice(answers, len(batch.posts)), strict=True)) for batch in batches]


def _check_model(model: Callable[[Sequence[Post]], object], stage: Stage) -> None:
    """Blaming the posts for a broken model would bury the queue in cases that were not scored."""
    try:
        model(CANARIES)
    except Exception as error:
        log.error("The %s stage's model fails on the canaries", stage, exc_info=error)
        raise ModelBroken(
            f"The {stage} stage's model fails on every post ({type(error).__name__}): "
            "check its bundle and device with `handrail doctor`. No post is lost."
        ) from None


def _tally(
    origin: Origin, stage: Stage, found: Iterable[tuple[Post, Assessment | None]], *, sample: bool
) -> Results:
    results = Results(origin, stage)
    if origin.canary:
        results.canary_languages = [a.lang for _, a in found if a and a.flagged and a.lang]
        return results
    outcomes = []
    unflagged = SCREENED_OUT if stage == "screen" else BELOW_THRESHOLD
    for post, assessment in found:
        if assessment is None:
            continue
        if assessment.priority is Priority.NONE and assessment.status == SCORED:
            outcomes.append(unflagged)
            if sample and (weight := sample_weight(post, assessment)):
                results.sampled.append(Sampled(post, assessment, weight))
        elif assessment.flagged or assessment.status == SCORING_FAILED:
            outcomes.append(FLAGGED)
            results.flagged.append(Flagged(post, assessment if assessment.flagged else _NOT_SCORED))
        else:
            outcomes.append(UNSCORED_PREFIX + assessment.status)
    results.counts = dict(Counter(outcomes))
    count_work(results)
    return results


def count_work(results: Results) -> None:
    for outcome, count in results.counts.items():
        STAGE_POSTS.labels(results.stage, outcome.partition(":")[0]).inc(count)
