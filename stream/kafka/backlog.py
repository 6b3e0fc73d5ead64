"""What waits in the topics, as the brokers see it: a stalled consumer cannot hide that."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError, KafkaTimeoutError
from kafka.structs import OffsetAndMetadata

from core.errors import HandrailError
from core.metrics.pipeline import DEAD_LETTERS_WAITING, OLDEST_WAITING, RETENTION_USED, WAITING_RECORDS
from core.posts import Batch
from core.settings.pipeline import Kafka
from core.topics import Lane, Topic, Topics
from core.wire import Unreadable
from stream.kafka.clients import CONFIRM_SECONDS, new_consumer, open_admin
from stream.kafka.records import Incoming, Records

Ranges = dict[int, range]
"""Offsets, by partition."""


class Backlog:
    """Use from one thread."""

    def __init__(self, admin: KafkaAdminClient, reader: KafkaConsumer) -> None:
        self._admin, self._reader = admin, reader

    def stored(self, topic: Topic) -> Ranges:
        [described] = self._admin.describe_topics([topic.name])
        partitions = [TopicPartition(topic.name, each["partition_index"]) for each in described["partitions"]]
        first = self._admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.EARLIEST))
        end = self._admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        return {each.partition: range(first[each].offset, end[each].offset) for each in partitions}

    def waiting(self, topic: Topic) -> Ranges:
        """What the topic's group has not finished. Partitions with nothing waiting are left out."""
        committed = self._committed(topic)
        unfinished = {
            partition: range(max(offsets.start, committed.get(partition, 0)), offsets.stop)
            for partition, offsets in self.stored(topic).items()
        }
        return {partition: offsets for partition, offsets in unfinished.items() if offsets}

    def count(self, topic: Topic) -> int:
        return sum(map(len, self.waiting(topic).values()))

    def finish(self, topic: Topic, partition: int, offset: int) -> None:
        """Mark all before `offset` as finished, in a group that has no members."""
        marks = {TopicPartition(topic.name, partition): OffsetAndMetadata(offset, "", -1)}
        for outcome in self._admin.alter_group_offsets(topic.group, marks).values():
            if outcome.errno:
                raise outcome()

    def read(self, topic: Topic, partition: int, offsets: range) -> Iterator[tuple[Incoming, float]]:
        """Each record with the time that it was written."""
        where = TopicPartition(topic.name, partition)
        self._reader.assign([where])
        self._reader.seek(where, offsets.start)
        position = offsets.start
        while position < offsets.stop:
            fetched = self._reader.poll(CONFIRM_SECONDS * 1000, max_records=offsets.stop - position)
            if not fetched:
                raise KafkaTimeoutError
            for record in fetched[where]:
                position = record.offset + 1
                yield incoming(topic, record), record.timestamp / 1000

    def _committed(self, topic: Topic) -> dict[int, int]:
        deadline = time.monotonic() + CONFIRM_SECONDS
        while True:
            try:
                marks = self._admin.list_group_offsets(topic.group)[topic.group]
                return {
                    where.partition: mark.offset for where, mark in marks.items() if where.topic == topic.name
                }
            except (CoordinatorNotAvailableError, CoordinatorLoadInProgressError):
                # A new cluster makes its table of offsets when it is first asked.
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)


def incoming(topic: Topic, record: Any) -> Incoming:
    return Incoming(topic, record.partition, record.offset, record.key, record.value, record.headers or ())


@contextmanager
def open_backlog(kafka: Kafka) -> Iterator[Backlog]:
    # Brokers send one batch of records however small the limit, and that is all that a look needs.
    small = {"max_partition_fetch_bytes": 1, "fetch_max_wait_ms": 10, "metrics_enabled": False}
    with open_admin(kafka) as admin, closing(new_consumer(kafka, **small)) as reader:
        yield Backlog(admin, reader)


def report_backlog(backlog: Backlog, topics: Topics) -> None:
    for topic in topics.flow:
        waiting = backlog.waiting(topic)
        heads = (backlog.read(topic, partition, offsets[:1]) for partition, offsets in waiting.items())
        age = max((time.time() - written for head in heads for _, written in head), default=0.0)
        WAITING_RECORDS.labels(topic.reader, topic.lane).set(sum(map(len, waiting.values())))
        OLDEST_WAITING.labels(topic.reader, topic.lane).set(age)
        RETENTION_USED.labels(topic.reader, topic.lane).set(age / (topic.retention_hours * 3600))
    DEAD_LETTERS_WAITING.labels(topics.dead.name).set(backlog.count(topics.dead))


def forget_backlog() -> None:
    """Figures that can no longer be checked must not go on looking healthy."""
    for gauge in (WAITING_RECORDS, OLDEST_WAITING, RETENTION_USED, DEAD_LETTERS_WAITING):
        gauge.clear()


def require_right_key(kafka: Kafka, records: Records) -> None:
    """For the roles without a database. Only roles whose key the database has checked write raw posts."""
    refusals = set()
    with open_backlog(kafka) as backlog:
        for topic in (records.topics.raw[lane] for lane in Lane):
            for partition, offsets in backlog.stored(topic).items():
                for record, _ in backlog.read(topic, partition, offsets[-1:]) if offsets else ():
                    try:
                        records.open(record.value, Batch)
                    except Unreadable as error:
                        refusals.add(error.reason)
                    else:
                        return
    if "unknown_key" in refusals:
        raise HandrailError(
            "The newest posts in Kafka were encrypted with a key that this process lacks: "
            "give every role the same HANDRAIL_ENCRYPTION_KEYS."
        )
