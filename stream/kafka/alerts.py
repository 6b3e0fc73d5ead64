"""The alerts role: results from Kafka into the database, committed only once they are stored."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import partial

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition
from kafka.errors import KafkaError

from core import wire
from core.errors import HandrailError
from core.posts import Batch
from core.protocols import ResultStore
from core.results import Results
from core.settings import Settings
from stream.health import Health, Progress
from stream.kafka.backlog import incoming, report_backlog
from stream.kafka.clients import CONNECT_SECONDS, Sender, new_consumer
from stream.kafka.faults import plain_errors
from stream.kafka.records import Incoming, Records
from stream.kafka.watch import Reading, watching
from stream.steps import Step
from stream.storing import NOT_STORABLE, STORE_POSTS, Flood, expect_canaries, store_results, store_weight
from stream.threads import spawn

log = logging.getLogger(__name__)

_POLL_RECORDS = 200
_COMMIT_SECONDS = 1.0
_DRAIN_SECONDS = 30
_EXPLANATIONS_ASKED = 32
_ASK_AGAIN_SECONDS = 60


@contextmanager
def alerting(
    store: ResultStore, settings: Settings, records: Records, health: Health
) -> Iterator[list[Future[None]]]:
    """Yields futures that fail if the role does. Leaving the block drains."""
    stall_seconds = settings.pipeline.stall_seconds
    readings = [Reading(topic, Progress(stall_seconds)) for topic in records.topics.results.values()]
    expect_canaries()
    report = partial(report_backlog, topics=records.topics)
    with (
        closing(Sender(settings.kafka)) as sender,
        watching(settings.kafka, health, readings, stall_seconds / 8, report),
    ):
        alerts = _Alerts(store, settings, records, sender)
        consumers = [spawn(f"alerts-{each.topic.lane}", partial(alerts.consume, each)) for each in readings]
        try:
            yield [*consumers, spawn("unexplained", alerts.ask_for_explanations)]
        finally:
            alerts.stopping.set()
            wait(consumers, _DRAIN_SECONDS)
            alerts.step.close()


class _Alerts:
    def __init__(self, store: ResultStore, settings: Settings, records: Records, sender: Sender) -> None:
        self._store, self._kafka, self._records, self._sender = store, settings.kafka, records, sender
        self.stopping = threading.Event()
        self.step = Step("alerts", self._store_all, STORE_POSTS, retry=True)

    def consume(self, reading: Reading) -> None:
        with plain_errors(self._kafka), closing(self._join(reading)) as consumer:
            committed_at, uncommitted = time.monotonic(), False
            while not self.stopping.is_set():
                polled = [record for records in consumer.poll(500).values() for record in records]
                if polled:
                    results = [r for record in polled for r in self._open(incoming(reading.topic, record))]
                    if not self._stored(results, reading):
                        return
                    uncommitted = True
                if uncommitted and time.monotonic() - committed_at > _COMMIT_SECONDS:
                    committed_at, uncommitted = time.monotonic(), not _commit(consumer)
            _commit(consumer)

    def ask_for_explanations(self) -> None:
        """The database knows which cases still want one, so a request that a scorer drops is made again."""
        asked: dict[bytes, float] = {}
        while not self.stopping.wait(1):
            now = time.monotonic()
            asked = {key: at for key, at in asked.items() if now - at < _ASK_AGAIN_SECONDS}
            try:
                wanted = self._store.unexplained(_EXPLANATIONS_ASKED)
                new = [wire.Unexplained(key, post) for key, post in wanted.items() if key not in asked]
                if new:
                    self._sender.send([self._records.of_unexplained(request) for request in new])
            except HandrailError as error:
                log.debug("Explanations must wait: %s", error)
            else:
                asked |= {request.key: now for request in new}

    def _join(self, reading: Reading) -> KafkaConsumer:
        session_ms = self._kafka.session_timeout_seconds * 1000
        consumer = new_consumer(
            self._kafka,
            group_id=reading.topic.group,
            max_poll_records=_POLL_RECORDS,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 4),
            request_timeout_ms=session_ms + 15_000,
            metrics_enabled=False,
        )
        consumer.subscribe([reading.topic.name], listener=_Membership(reading))
        return consumer

    def _open(self, record: Incoming) -> Sequence[Results]:
        try:
            return self._records.open(record.value, list[Results])
        except wire.Unreadable as error:
            letter, counts = self._records.bury(record, error.reason)
            self._sender.send([letter])
            return counts

    def _stored(self, results: Sequence[Results], reading: Reading) -> bool:
        """Waits out an absent database. False if the role is stopping before it is back."""
        lane = reading.topic.lane
        for stored in self.step.submit_all([(each, store_weight([each])) for each in results], lane):
            while wait([stored], 0.5).not_done:
                if isinstance(self.step.failure, Flood):
                    raise self.step.failure
                if self.step.failure and self.stopping.is_set():
                    return False
        reading.progress.advance()
        return True

    def _store_all(self, results: list[Results]) -> list[Results]:
        store_results(self._store, results, {}, self._bury)
        return results

    def _bury(self, refused: Results) -> None:
        """As a raw record, so that a replay takes its posts down the whole path."""
        batch = Batch(refused.origin, [each.post for each in refused.flagged], deletions=refused.deletions)
        raw = self._records.of_batch(self._records.topics.raw, batch)
        letter = wire.DeadLetter(raw.topic, -1, -1, NOT_STORABLE, len(batch.posts), raw.value)
        self._sender.send([self._records.of_dead_letter(letter, "alerts")])


class _Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def on_partitions_revoked(self, revoked: Sequence[TopicPartition]) -> None:
        self._reading.partitions = None

    def on_partitions_assigned(self, assigned: Sequence[TopicPartition]) -> None:
        self._reading.partitions = {each.partition for each in assigned}


def _commit(consumer: KafkaConsumer) -> bool:
    try:
        consumer.commit(timeout_ms=CONNECT_SECONDS * 1000)
    except KafkaError as error:
        log.warning("Offsets were not committed, so some results may come again: %s", error)
        return False
    return True
