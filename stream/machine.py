"""The one-machine runner: screen, score and store, a thread each, with no broker between them.

The screen works on the next batches while the deep model, outside the GIL, reads the last.
"""

import logging
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from core.errors import IntakeFull
from core.metrics.pipeline import DEAD_LETTERS, DEAD_LETTERS_WAITING, INTAKE_REFUSALS, OLDEST_WAITING
from core.posts import Batch
from core.protocols import ResultStore, Scorer, Screen
from core.results import DEAD, FLAGGED, Results
from core.settings.pipeline import Pipeline
from core.topics import Lane
from stream.dead import FOLDER, DeadFolder
from stream.explaining import explaining
from stream.health import Progress
from stream.stages import (
    SCORE_POSTS,
    SCORE_POSTS_BESIDE_LIVE,
    SCREEN_POSTS,
    count_read,
    count_work,
    score_batches,
    screen_batches,
)
from stream.steps import Step, weigh
from stream.storing import NOT_STORABLE, STORE_POSTS, FloodGuard, store_results, store_weight

log = logging.getLogger(__name__)

# In posts, as `weigh` counts them. Memory is bounded by these, whatever the sources offer.
LIVE_CAPACITY = 20_000
# Posts that the screen has settled no longer count, so this also bounds the time that a stop takes.
BACKFILL_CAPACITY = 4_000
SUBMIT_SECONDS = 30.0
DRAIN_SECONDS = 20.0


@dataclass
class _Passage:
    """A batch on its way. `batch` shrinks to its candidates, and `results` grows, stage by stage."""

    batch: Batch
    results: Results
    cursor: str | None
    weight: int
    stored: Future[None] = field(default_factory=Future)

    def absorb(self, later: Results) -> None:
        for outcome, count in later.counts.items():
            self.results.counts[outcome] = self.results.counts.get(outcome, 0) + count
        self.results.flagged += later.flagged
        self.results.sampled += later.sampled
        self.results.canary_languages += later.canary_languages
        self.results.stage = later.stage


class Machine:
    """An Intake. A stage that fails holds its batches and tries again, so their order never changes."""

    def __init__(
        self,
        screen: Screen,
        scorer: Scorer,
        store: ResultStore,
        dead: DeadFolder,
        settings: Pipeline,
        *,
        sample: bool = True,
    ) -> None:
        self._screen, self._scorer, self._store, self._sample = screen, scorer, store, sample
        self._dead, self._flood = dead, FloodGuard(settings.dead_letter_limit)
        DEAD_LETTERS_WAITING.labels(FOLDER).set_function(dead.count)
        self._progress = Progress(settings.stall_seconds)
        self._room = threading.Condition()
        self._held = dict.fromkeys(Lane, 0)
        self._closing = False
        self.counts: Counter[str] = Counter()
        """What became of the posts that this process has stored."""
        self._steps: list[Step[_Passage, _Passage]] = [
            Step("screen", self._screen_all, SCREEN_POSTS, retry=True),
            Step("score", self._score_all, SCORE_POSTS, SCORE_POSTS_BESIDE_LIVE, retry=True),
            Step("alerts", self._store_all, STORE_POSTS, retry=True),
        ]
        for step in self._steps:
            for lane in Lane:
                OLDEST_WAITING.labels(step.name, lane).set_function(partial(step.oldest_seconds, lane))

    def submit(self, batches: Sequence[Batch]) -> None:
        weights = [1 + weigh(batch) for batch in batches]
        with self._room:
            held = self._held[Lane.LIVE]
            full = self._closing or self.failure() or (held and held + sum(weights) > LIVE_CAPACITY)
            stored = [] if full else list(map(self._admit, batches, weights))
        if full or wait(stored, SUBMIT_SECONDS).not_done:
            INTAKE_REFUSALS.inc()
            raise IntakeFull

    def backfill(self, batches: Iterable[Batch]) -> None:
        """Pull batches as room frees. Returns or raises only once all that were pulled are stored."""
        try:
            for batch in batches:
                weight = 1 + weigh(batch)
                with self._room:
                    self._room.wait_for(
                        lambda: self._closing or self._held[Lane.BACKFILL] < BACKFILL_CAPACITY
                    )
                    if self._closing:
                        return
                    self._admit(batch, weight)
        finally:
            with self._room:
                self._room.wait_for(lambda: self._closing or not self._held[Lane.BACKFILL])

    @contextmanager
    def explaining(self) -> Iterator[None]:
        wanted = partial(self._store.unexplained, 1)
        with explaining(self._scorer, self.idle, wanted, lambda results: self._store.record([results], {})):
            yield

    def idle(self) -> bool:
        return not any(self._held.values())

    def alive(self) -> bool:
        return self.idle() or self._progress.alive()

    def failure(self) -> Exception | None:
        return next((step.failure for step in self._steps if step.failure), None)

    def close(self) -> None:
        """Take no more, and store what is held. What cannot be stored, its source delivers again."""
        with self._room:
            self._closing = True
            self._room.notify_all()
            if not self._room.wait_for(self.idle, 0 if self.failure() else DRAIN_SECONDS):
                log.warning("Stopping with batches unstored: their sources will deliver them again")
        for step in self._steps:
            step.close()
        wait([step.ended for step in self._steps], DRAIN_SECONDS)
        OLDEST_WAITING.clear()

    def _admit(self, batch: Batch, weight: int) -> Future[None]:
        if self.idle():
            self._progress.advance()
        passage = _Passage(batch, count_read(batch), batch.cursor, weight)
        count_work(passage.results)
        self._held[Lane.of(batch.origin)] += weight
        self._forward(0, passage)
        return passage.stored

    def _forward(self, position: int, passage: _Passage) -> None:
        lane = Lane.of(passage.batch.origin)
        if position < len(self._steps):
            storing = self._steps[position] is self._steps[-1]
            weight = store_weight([passage.results]) if storing else weigh(passage.batch)
            done = self._steps[position].submit(passage, lane, weight)
            done.add_done_callback(lambda _: self._forward(position + 1, passage))
            return
        self._progress.advance()
        self._lighten(passage, 0)
        passage.stored.set_result(None)

    def _lighten(self, passage: _Passage, weight: int) -> None:
        with self._room:
            self._held[Lane.of(passage.batch.origin)] -= passage.weight - weight
            passage.weight = weight
            self._room.notify_all()

    def _screen_all(self, passages: list[_Passage]) -> list[_Passage]:
        screened = screen_batches(self._screen, [passage.batch for passage in passages], sample=self._sample)
        for passage, each in zip(passages, screened, strict=True):
            passage.absorb(each.results)
            passage.batch = each.candidates
            if passage.batch.origin.backfill:
                self._lighten(passage, 1 + weigh(passage.batch))
        return passages

    def _score_all(self, passages: list[_Passage]) -> list[_Passage]:
        scored = score_batches(self._scorer, [passage.batch for passage in passages], sample=self._sample)
        for passage, results in zip(passages, scored, strict=True):
            passage.absorb(results)
        return passages

    def _store_all(self, passages: list[_Passage]) -> list[_Passage]:
        cursors = {p.batch.origin.source: p.cursor for p in passages if p.cursor is not None}
        buried = store_results(self._store, [passage.results for passage in passages], cursors, self._bury)
        for passage in passages:
            self.counts.update(passage.results.counts)
        self.counts.update({FLAGGED: -buried, DEAD: buried})
        return passages

    def _bury(self, refused: Results) -> None:
        self._flood.admit(NOT_STORABLE)
        self._dead.keep(refused)
        DEAD_LETTERS.labels("alerts", NOT_STORABLE).inc()
        log.error("The database refused %d flagged posts: see `handrail dead list`", len(refused.flagged))
