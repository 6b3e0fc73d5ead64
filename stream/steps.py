"""A thread that gathers whatever is waiting into one call, live work first."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.posts import Batch
from core.topics import Lane
from stream.threads import spawn

log = logging.getLogger(__name__)

In = TypeVar("In")
Out = TypeVar("Out")

# Under a live load that never lets up, a backfill still gets one turn this often. Without it,
# its consumer would look dead to Kafka and to the liveness probe.
BACKFILL_PATIENCE_SECONDS = 10.0
# After this long without live work, a backfill takes calls of full size again.
QUIET_SECONDS = 10.0
_RETRY_SECONDS = (0.2, 0.5, 1.0, 2.0, 5.0)
_CHARACTERS_PER_POST = 500


def weigh(batch: Batch) -> int:
    """A batch's cost in short posts."""
    return len(batch.posts) + sum(len(post.text) for post in batch.posts) // _CHARACTERS_PER_POST


@dataclass
class _Job(Generic[In, Out]):
    item: In
    weight: int
    done: Future[Out]
    since: float


class Step(Generic[In, Out]):
    """Calls `work` on up to `limit` weight of waiting items, and never waits for more to come.

    While live items are coming, a backfill's calls take only `beside_live`, since those wait for them.
    Within a lane, items finish in the order that they came. The caller bounds how many wait.
    With `retry`, a call that raises is made again until it succeeds; without, its items fail.
    """

    def __init__(
        self,
        name: str,
        work: Callable[[list[In]], Sequence[Out]],
        limit: int,
        beside_live: int | None = None,
        *,
        retry: bool = False,
    ) -> None:
        self.name = name
        self.failure: Exception | None = None
        """Why the last call raised, until one succeeds."""
        self.backfill_first = False
        """For as long as something else waits for the backfill's items to finish."""
        self._work, self._limit, self._retry = work, limit, retry
        self._beside_live, self._live_served = beside_live or limit, -math.inf
        self._waiting: dict[Lane, deque[_Job[In, Out]]] = {lane: deque() for lane in Lane}
        self._changed = threading.Condition()
        self._closed = False
        self._backfill_served = time.monotonic()
        self.ended = spawn(name, self._run)

    def submit(self, item: In, lane: Lane, weight: int) -> Future[Out]:
        job: _Job[In, Out] = _Job(item, weight, Future(), time.monotonic())
        job.done.set_running_or_notify_cancel()
        with self._changed:
            self._waiting[lane].append(job)
            self._changed.notify()
        return job.done

    def submit_all(self, weighed: Sequence[tuple[In, int]], lane: Lane) -> list[Future[Out]]:
        """The step sees these arrive together."""
        with self._changed:
            return [self.submit(item, lane, weight) for item, weight in weighed]

    def oldest_seconds(self, lane: Lane) -> float:
        with self._changed:
            return time.monotonic() - self._waiting[lane][0].since if self._waiting[lane] else 0.0

    def idle(self) -> bool:
        return not any(self._waiting.values())

    def close(self) -> None:
        """Stop after the call under way. Items still waiting never finish."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _run(self) -> None:
        failures = 0
        while gathered := self._gather():
            lane, jobs = gathered
            try:
                outputs = self._work([job.item for job in jobs])
            except Exception as error:
                if self._retry:
                    log.warning("The %s stage will try again: %s", self.name, error, exc_info=not failures)
                    self.failure = error
                    time.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])
                    failures += 1
                    continue
                for job in jobs:
                    job.done.set_exception(error)
            else:
                self.failure, failures = None, 0
                for job, output in zip(jobs, outputs, strict=True):
                    job.done.set_result(output)
            with self._changed:
                for _ in jobs:
                    self._waiting[lane].popleft()

    def _gather(self) -> tuple[Lane, list[_Job[In, Out]]] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not self.idle())
            if self._closed:
                return None
            lane = self._next_lane()
            quiet = not self._waiting[Lane.LIVE] and time.monotonic() - self._live_served > QUIET_SECONDS
            limit = self._limit if lane is Lane.LIVE or quiet else self._beside_live
            jobs: list[_Job[In, Out]] = []
            weight = 0
            for job in self._waiting[lane]:
                weight += job.weight
                if jobs and weight > limit:
                    break
                jobs.append(job)
            return lane, jobs

    def _next_lane(self) -> Lane:
        now = time.monotonic()
        passed_over = min(self.oldest_seconds(Lane.BACKFILL), now - self._backfill_served)
        patient = passed_over < BACKFILL_PATIENCE_SECONDS and not (
            self.backfill_first and self._waiting[Lane.BACKFILL]
        )
        if self._waiting[Lane.LIVE] and patient:
            self._live_served = now
            return Lane.LIVE
        self._backfill_served = now
        return Lane.BACKFILL
