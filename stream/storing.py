"""The last stage: results into the database, without letting one bad post hold up the others."""

import logging
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from uuid import NAMESPACE_OID, uuid5

from msgspec.structs import replace

from core.errors import HandrailError
from core.metrics.pipeline import CANARY_TIMESTAMP, POST_TO_CASE
from core.posts import Origin
from core.protocols import ResultStore
from core.results import DEAD, FLAGGED, Results
from core.topics import Lane
from stream.canary import LANGUAGES

log = logging.getLogger(__name__)

# The most flagged posts in one transaction, which a live post may have to wait for.
STORE_POSTS = 500
NOT_STORABLE = "not_storable"
_FLOOD_SECONDS = 600


class Flood(HandrailError):
    """So many records fail that the fault must be the stage's own."""


class FloodGuard:
    """Per process, and reset by a restart. It only slows a flood: a dead letter keeps its posts."""

    def __init__(self, limit: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit, self._clock = limit, clock
        self._times: deque[float] = deque(maxlen=limit)

    def admit(self, reason: str) -> None:
        """Call before setting a record aside."""
        if len(self._times) == self._limit and self._clock() - self._times[0] < _FLOOD_SECONDS:
            raise Flood(
                f"Stopped after {self._limit} dead letters in ten minutes (the next: {reason}): "
                "mend their cause, or raise pipeline.dead_letter_limit. Unread records are kept."
            )
        self._times.append(self._clock())


def derived(origin: Origin, *marks: object) -> Origin:
    """An origin that is counted apart from this one, and is the same on every replay."""
    return replace(origin, batch_id=uuid5(NAMESPACE_OID, repr((origin.batch_id, *marks))).hex)


def store_weight(results: Sequence[Results]) -> int:
    return sum(1 + len(each.flagged) + len(each.sampled) + len(each.deletions) for each in results)


def store_results(
    store: ResultStore,
    results: Sequence[Results],
    cursors: Mapping[str, str],
    bury: Callable[[Results], object],
) -> int:
    """One transaction, unless the database refuses it. What it refuses alone goes to `bury`.

    `bury` must keep that for a replay, or raise: the cursors move past it. Returns the posts buried.
    A HandrailError means that the database is away or misconfigured, and is left to the caller.
    """
    buried = 0
    if not accepts(store, results, cursors):
        for each in results:
            if not accepts(store, [each], {}):
                buried += _store_apart(store, each, bury)
        store.record([], cursors)
    now = time.time()
    for each in results:
        for _ in each.flagged:
            POST_TO_CASE.labels(Lane.of(each.origin)).observe(now - each.origin.read_at)
        for language in each.canary_languages:
            CANARY_TIMESTAMP.labels(language).set(each.origin.read_at)
    return buried


def expect_canaries() -> None:
    """So that a canary that never comes at all grows old too."""
    for language in LANGUAGES:
        CANARY_TIMESTAMP.labels(language).set_to_current_time()


def _store_apart(store: ResultStore, results: Results, bury: Callable[[Results], object]) -> int:
    def alone(*marks: object, **part: object) -> bool:
        return accepts(store, [replace(Results(derived(results.origin, *marks), results.stage), **part)], {})

    # Raises, and so blames no post, if the database takes nothing at all.
    store.record([Results(derived(results.origin, "probe"), results.stage)], {})
    refused = [f for index, f in enumerate(results.flagged) if not alone("flagged", index, flagged=[f])]
    undeleted = [
        d for index, d in enumerate(results.deletions) if not alone("deletion", index, deletions=[d])
    ]
    counts = dict(results.counts)
    if refused or undeleted:
        bury(Results(results.origin, results.stage, flagged=refused, deletions=undeleted))
        counts[FLAGGED] = counts.get(FLAGGED, 0) - len(refused)
        counts[DEAD] = counts.get(DEAD, 0) + len(refused)
    store.record(
        [Results(results.origin, results.stage, counts, canary_languages=results.canary_languages)], {}
    )
    return len(refused)


def accepts(store: ResultStore, results: Sequence[Results], cursors: Mapping[str, str]) -> bool:
    try:
        store.record(results, cursors)
    except HandrailError:
        raise
    except Exception:
        log.exception("The database refused %d results", len(results))
        return False
    return True
