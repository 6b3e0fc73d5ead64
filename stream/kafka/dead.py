"""The dead letters in Kafka. A consumer group's offset marks those dealt with."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

from core import wire
from core.posts import Batch, Origin
from core.results import DEAD, READ, Results
from core.settings.pipeline import Kafka
from stream.dead import Buried
from stream.kafka.backlog import Backlog, open_backlog
from stream.kafka.clients import Sender
from stream.kafka.intake import fit_records
from stream.kafka.records import MAX_DEAD_LETTER_BYTES, Incoming, Outgoing, Records
from stream.storing import derived


@dataclass(frozen=True)
class DeadTopic:
    kafka: Kafka
    records: Records

    def letters(self) -> list[Buried]:
        with open_backlog(self.kafka) as backlog:
            return [buried for buried, _, _ in _waiting(backlog, self.records)]

    def replay(self) -> tuple[int, int]:
        """Returns how many were sent again and how many still cannot be opened. Safe to repeat."""
        replayed = left = 0
        with open_backlog(self.kafka) as backlog, closing(Sender(self.kafka)) as sender:
            for buried, record, revival in _waiting(backlog, self.records):
                sender.send(revival)
                replayed, left = replayed + buried.replayable, left + (not buried.replayable)
                if not left:
                    backlog.finish(record.topic, record.partition, record.offset + 1)
        return replayed, left

    def discard(self) -> int:
        with open_backlog(self.kafka) as backlog:
            waiting = backlog.waiting(self.records.topics.dead)
            for partition, offsets in waiting.items():
                backlog.finish(self.records.topics.dead, partition, offsets.stop)
        return sum(map(len, waiting.values()))


def _waiting(backlog: Backlog, records: Records) -> Iterator[tuple[Buried, Incoming, list[Outgoing]]]:
    for partition, offsets in backlog.waiting(records.topics.dead).items():
        for record, written in backlog.read(records.topics.dead, partition, offsets):
            try:
                letter = records.open(record.value, wire.DeadLetter, limit=MAX_DEAD_LETTER_BYTES)
            except wire.Unreadable as error:
                letter = wire.DeadLetter(record.topic.name, partition, record.offset, error.reason, 0, None)
            revival = _revival(records, letter)
            place = letter.topic + (f"[{letter.partition}]@{letter.offset}" if letter.offset >= 0 else "")
            at = datetime.fromtimestamp(written, UTC)
            yield Buried(at, place, letter.reason, letter.posts, bool(revival)), record, revival


def _revival(records: Records, letter: wire.DeadLetter) -> list[Outgoing]:
    """The posts are read anew, so their first reading, which ended as dead, is taken off the counts."""
    try:
        if letter.topic in {topic.name for topic in records.topics.results.values()}:
            results = records.open(letter.value, list[Results], limit=MAX_DEAD_LETTER_BYTES)
            # One batch has several such records, and each was counted by its own place.
            origin = derived(results[0].origin, letter.partition, letter.offset)
            outputs = [records.of_results([each]) for each in results]
        else:
            batch = records.open(letter.value, Batch, limit=MAX_DEAD_LETTER_BYTES)
            again = Batch(derived(batch.origin, "replay"), batch.posts, deletions=batch.deletions)
            origin, outputs = batch.origin, [record for _, record in fit_records(records, again)]
    except (wire.Unreadable, IndexError):
        return []
    refund = Origin("dead", batch_id=derived(origin, "refund", letter.topic).batch_id)
    return [
        *outputs,
        records.of_results([Results(refund, "ingest", {READ: -letter.posts, DEAD: -letter.posts})]),
    ]
