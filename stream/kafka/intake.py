"""The way into Kafka, for live sources, files and the push API."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from core.errors import HandrailError, IntakeFull
from core.metrics.pipeline import INTAKE_REFUSALS
from core.posts import Batch
from core.protocols import CursorStore
from core.settings.pipeline import Kafka
from core.topics import Lane
from core.wire import MAX_RECORD_BYTES
from stream.kafka.backlog import open_backlog
from stream.kafka.clients import Sender
from stream.kafka.faults import BrokersAway
from stream.kafka.records import Outgoing, Records
from stream.stages import count_read, count_work
from stream.storing import derived

log = logging.getLogger(__name__)

# Leaves room for the assessments that join the posts on their way.
_MAX_BATCH_BYTES = MAX_RECORD_BYTES - 100_000
_BACKFILL_BATCHES = 16
# The most records that may wait on the backfill topics. Enough lag to scale up to every partition, and
# little enough that a stage which gets one turn in ten seconds reads it all well within its retention.
BACKFILL_BACKLOG = 10_000
_TELL_SECONDS = 600


class KafkaIntake:
    def __init__(self, kafka: Kafka, sender: Sender, records: Records, cursors: CursorStore) -> None:
        self._kafka, self._sender, self._records, self._cursors = kafka, sender, records, cursors
        self._closing = threading.Event()
        self._room = 0
        """The batches that a backfill may send before it looks at the backlog again."""
        self._tell_at = 0.0

    def submit(self, batches: Sequence[Batch]) -> None:
        fitted = [each for batch in batches for each in fit_records(self._records, batch)]
        try:
            self._sender.send([record for _, record in fitted])
        except BrokersAway as error:
            log.warning("Posts must wait: %s", error)
            INTAKE_REFUSALS.inc()
            raise IntakeFull from None
        self._announce([batch for batch, _ in fitted if not batch.origin.canary])
        latest = {batch.origin.source: batch.cursor for batch in batches if batch.cursor is not None}
        for source, cursor in latest.items():
            self._cursors.save(source, cursor)

    def backfill(self, batches: Iterable[Batch]) -> None:
        """Keeps pace with the stages. Returns or raises only once all that it pulled is in Kafka."""
        held: list[Batch] = []
        try:
            for batch in batches:
                held.append(batch)
                if len(held) == _BACKFILL_BATCHES:
                    self._insist(held)
                if self._closing.is_set():
                    return
        finally:
            self._insist(held)

    def close(self) -> None:
        self._closing.set()

    def _insist(self, held: list[Batch]) -> None:
        while held:
            try:
                if self._has_room():
                    self.submit(held)
                    self._room -= len(held)
                    held.clear()
            except (IntakeFull, HandrailError) as error:
                log.warning("The backfill must wait: %s", error)
            if held and self._closing.wait(1):
                held.clear()

    def _has_room(self) -> bool:
        """A file is read far faster than it is scored, and Kafka deletes old records, read or not."""
        if self._room <= 0:
            topics = [topic for topic in self._records.topics.flow if topic.lane is Lane.BACKFILL]
            with open_backlog(self._kafka) as backlog:
                waiting = sum(map(backlog.count, topics))
            self._room = BACKFILL_BACKLOG - waiting
            if self._room <= 0 and time.monotonic() > self._tell_at:
                self._tell_at = time.monotonic() + _TELL_SECONDS
                log.info("The backfill keeps pace with the stages, which have %d records to go", waiting)
        return self._room > 0

    def _announce(self, batches: list[Batch]) -> None:
        """Lets the database count posts as in flight. The screen says it again, so this may be lost."""
        read = [count_read(batch) for batch in batches]
        for results in read:
            count_work(results)
        # Deletions could overfill this one record, so the screen alone tells of their batches.
        lanes = ([r for r in read if Lane.of(r.origin) is lane and not r.deletions] for lane in Lane)
        with suppress(BrokersAway):
            self._sender.send([self._records.of_results(lane) for lane in lanes if lane], confirm=False)


def fit_records(records: Records, batch: Batch) -> Iterator[tuple[Batch, Outgoing]]:
    """One record, as a rule. A batch that makes none is halved, until the post to blame is skipped."""
    if not (batch.posts or batch.skipped or batch.deletions):
        return
    batch = replace(batch, cursor=None)
    try:
        record = records.of_batch(records.topics.raw, batch)
    except UnicodeEncodeError:
        reason = "malformed"
    else:
        if len(record.value) <= _MAX_BATCH_BYTES:
            yield batch, record
            return
        reason = "too_long"
    half = (len(batch.posts) + len(batch.deletions)) // 2
    if not half:
        skipped = {**batch.skipped, reason: batch.skipped.get(reason, 0) + 1}
        remainder = Batch(batch.origin, skipped=skipped)
        yield remainder, records.of_batch(records.topics.raw, remainder)
        return
    posts, deletions, cut = batch.posts, batch.deletions, max(0, half - len(batch.posts))
    yield from fit_records(
        records, Batch(derived(batch.origin, 0), posts[:half], batch.skipped, deletions[:cut])
    )
    yield from fit_records(records, Batch(derived(batch.origin, 1), posts[half:], {}, deletions[cut:]))
