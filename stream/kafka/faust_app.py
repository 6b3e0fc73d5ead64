"""Faust, held to a pattern that loses nothing.

Its own loops acknowledge a record even when the agent raises, and it only logs a failed send.
So: raw bytes, manual acknowledgement in order and only after every output is confirmed, and
any other fault ends the process.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, cast

import faust
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, EventT, StreamT

from core.settings.pipeline import Kafka
from core.topics import Topic
from stream.kafka.backlog import incoming
from stream.kafka.clients import ssl_context
from stream.kafka.records import MAX_DEAD_LETTER_BYTES, Incoming, Outgoing
from stream.kafka.watch import Reading

Handler = Callable[[Incoming], Awaitable[Sequence[Outgoing]]]

# In hand: enough to fill a model's call and the next, and little enough for a rebalance to wait for.
_RECORDS_IN_HAND, _BYTES_IN_HAND = 256, 1_000_000
_POLL_RECORDS = 32
# Records fetched ahead. A full buffer pauses fetching for a second, so it holds a few seconds' work.
_FETCHED_AHEAD = 512


class _Consumer(driver.Consumer):
    """Commits up to the last record that an agent finished, and never further.

    Faust works the offset out from acknowledgements, but it steps over a single missing one,
    and itself acknowledges the records that it drops during a rebalance.
    """

    def _new_offset(self, tp: TP) -> int | None:
        self._acked[tp].clear()
        self._acked_index[tp].clear()
        return cast(StageApp, self.app).finished.pop(tp, None)


class _Started:
    """The records that an agent has in hand, oldest first."""

    def __init__(self) -> None:
        self._works = asyncio.Queue[tuple[EventT[bytes], asyncio.Task[None]]](_RECORDS_IN_HAND)
        self._bytes, self._lightened = 0, asyncio.Event()

    async def add(self, event: EventT[bytes], work: asyncio.Task[None]) -> None:
        """Returns once there is room for another."""
        self._bytes += len(event.message.value or b"")
        await self._works.put((event, work))
        while self._bytes > _BYTES_IN_HAND:
            self._lightened.clear()
            await self._lightened.wait()

    async def oldest_done(self) -> EventT[bytes]:
        event, work = await self._works.get()
        await work
        self._bytes -= len(event.message.value or b"")
        self._lightened.set()
        return event


class StageApp(faust.App):
    """One consumer group's member. A lane has an app of its own, so that no fetch is shared."""

    def __init__(self, kafka: Kafka, reading: Reading, fail: Callable[[BaseException], None]) -> None:
        super().__init__(
            reading.topic.group,
            broker=[f"kafka://{address}" for address in kafka.brokers],
            broker_credentials=_credentials(kafka),
            broker_client_id="handrail",
            broker_session_timeout=kafka.session_timeout_seconds,
            broker_heartbeat_interval=min(1.0, kafka.session_timeout_seconds / 4),
            broker_request_timeout=max(90, kafka.session_timeout_seconds),
            broker_commit_interval=1.0,
            broker_max_poll_records=_POLL_RECORDS,
            stream_buffer_maxsize=_FETCHED_AHEAD,
            producer_max_request_size=MAX_DEAD_LETTER_BYTES,
            producer_request_timeout=60.0,
            key_serializer="raw",
            value_serializer="raw",
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        cast(Any, self.transport).Consumer = _Consumer
        self.finished: dict[TP, int] = {}
        self.in_hand = 0
        self._reading, self._fail = reading, fail

    async def on_first_start(self) -> None:
        """Faust would make a data folder, which only tables need."""

    def on_rebalance_start(self) -> None:
        self._reading.partitions = None
        super().on_rebalance_start()

    def on_rebalance_end(self) -> None:
        super().on_rebalance_end()
        held = self.consumer.assignment()
        self._reading.partitions = {tp.partition for tp in held if tp.topic == self._reading.topic.name}

    def consume(self, topic: Topic, handle: Handler) -> None:
        async def agent(stream: StreamT[bytes]) -> None:
            started = _Started()
            manual = cast(faust.Stream[bytes], stream).noack()
            acknowledging = asyncio.create_task(self._acknowledge(manual, started))
            try:
                async for event in cast(AsyncIterator[EventT[bytes]], manual.events()):
                    self.in_hand += 1
                    work = asyncio.create_task(self._process(incoming(topic, event.message), handle))
                    await started.add(event, work)
            except Exception as error:
                self._fail(error)
            finally:
                acknowledging.cancel()

        self.agent(self.topic(topic.name), name=topic.name)(agent)

    async def deliver(self, records: Sequence[Outgoing]) -> None:
        """Returns once the brokers have confirmed every record."""
        queued = [await self.producer.send(r.topic, r.key, r.value, None, None, r.headers) for r in records]
        await asyncio.gather(*queued)

    async def _process(self, record: Incoming, handle: Handler) -> None:
        await self.deliver(await handle(record))

    async def _acknowledge(self, stream: StreamT[bytes], started: _Started) -> None:
        try:
            while True:
                event = await started.oldest_done()
                self.finished[event.message.tp] = event.message.offset + 1
                await stream.ack(event)
                self.in_hand -= 1
                if event.message.topic == self._reading.topic.name:
                    self._reading.progress.advance()
        except Exception as error:
            self._fail(error)


def _credentials(kafka: Kafka) -> Any:
    context = ssl_context(kafka)
    if kafka.username and kafka.password and (kafka.security_protocol or "").startswith("SASL"):
        password = kafka.password.get_secret_value()
        return faust.SASLCredentials(
            username=kafka.username, password=password, ssl_context=context, mechanism=kafka.sasl_mechanism
        )
    return context and faust.SSLCredentials(context)
