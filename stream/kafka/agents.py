"""The screen and score roles: Faust agents around the stage functions."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from core import wire
from core.errors import HandrailError
from core.posts import Batch, Post
from core.protocols import Scorer, Screen
from core.results import Results
from core.settings import Settings
from core.topics import Lane, Topic
from stream.explaining import explaining
from stream.health import Health, Progress
from stream.kafka.backlog import require_right_key
from stream.kafka.clients import CONFIRM_SECONDS
from stream.kafka.faust_app import Handler, StageApp
from stream.kafka.records import Incoming, Outgoing, Records
from stream.kafka.watch import Reading, watching
from stream.stages import (
    SCORE_POSTS,
    SCORE_POSTS_BESIDE_LIVE,
    SCREEN_POSTS,
    count_read,
    score_batches,
    screen_batches,
)
from stream.steps import Step, weigh
from stream.threads import spawn

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 40
_WANTED_EXPLANATIONS = 256

Work = Callable[[list[Batch]], list[list[Outgoing]]]


@contextmanager
def screening(screen: Screen, settings: Settings, records: Records, health: Health) -> Iterator[Future[None]]:
    """Yields a future that fails if the role does. Leaving the block drains."""

    def work(batches: list[Batch]) -> list[list[Outgoing]]:
        outputs = []
        screened = screen_batches(screen, batches, sample=bool(settings.sample.per_day))
        for batch, each in zip(batches, screened, strict=True):
            outputs.append([records.of_results([count_read(batch), each.results])])
            if each.candidates.posts:
                outputs[-1].append(records.of_batch(records.topics.candidates, each.candidates))
        return outputs

    with _Agents(settings, records, health).running(records.topics.raw, work, SCREEN_POSTS) as ended:
        yield ended


@contextmanager
def scoring(scorer: Scorer, settings: Settings, records: Records, health: Health) -> Iterator[Future[None]]:
    """Yields a future that fails if the role does. Leaving the block drains."""
    agents = _Agents(settings, records, health)
    wanted: dict[bytes, Post] = {}

    def work(batches: list[Batch]) -> list[list[Outgoing]]:
        scored = score_batches(scorer, batches, sample=bool(settings.sample.per_day))
        return [[records.of_results([results])] for results in scored]

    async def note_request(record: Incoming) -> list[Outgoing]:
        # A request that is dropped here is made again, so none is worth a dead letter.
        with suppress(wire.Unreadable):
            request = records.open(record.value, wire.Unexplained)
            if len(wanted) < _WANTED_EXPLANATIONS:
                wanted[request.key] = request.post
        return []

    def next_wanted() -> dict[bytes, Post]:
        return {key: wanted.pop(key) for key in list(wanted)[:1]}

    def deliver(results: Results) -> None:
        agents.deliver([records.of_results([results])])

    agents.also_live.append((records.topics.unexplained, note_request))
    with (
        agents.running(records.topics.candidates, work, SCORE_POSTS, SCORE_POSTS_BESIDE_LIVE) as ended,
        explaining(scorer, agents.idle, next_wanted, deliver),
    ):
        yield ended


@dataclass
class _Agents:
    """Both lanes' apps on one event loop in a thread, with the model in another."""

    settings: Settings
    records: Records
    health: Health
    also_live: list[tuple[Topic, Handler]] = field(default_factory=list)
    _apps: dict[Lane, StageApp] = field(default_factory=dict)
    _stopping: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def running(
        self, inputs: dict[Lane, Topic], work: Work, limit: int, beside_live: int | None = None
    ) -> Iterator[Future[None]]:
        stall_seconds = self.settings.pipeline.stall_seconds
        step = Step(inputs[Lane.LIVE].reader, work, limit, beside_live)
        readings = [Reading(topic, Progress(stall_seconds)) for topic in inputs.values()]
        # Not asyncio.run, which waits for Faust's tasks: after a fault they may never end.
        loop = asyncio.new_event_loop()
        with watching(self.settings.kafka, self.health, readings, stall_seconds / 8):
            ended = spawn("faust", lambda: loop.run_until_complete(self._serve(readings, step)))
            try:
                yield ended
            finally:
                self._stopping.set()
                if wait([ended], _DRAIN_SECONDS).not_done:
                    log.warning("Stopping undrained: another process will take the unfinished records")
                step.close()
                wait([step.ended], _DRAIN_SECONDS)

    def idle(self) -> bool:
        return not any(app.in_hand for app in list(self._apps.values()))

    def deliver(self, outputs: Sequence[Outgoing]) -> None:
        app = self._apps[Lane.LIVE]
        asyncio.run_coroutine_threadsafe(app.deliver(outputs), app.loop).result(CONFIRM_SECONDS)

    async def _serve(self, readings: list[Reading], step: Step[Batch, list[Outgoing]]) -> None:
        faults: list[BaseException] = []
        for reading in readings:
            app = self._apps[reading.topic.lane] = StageApp(self.settings.kafka, reading, faults.append)
            app.consume(reading.topic, lambda record: self._handle(record, step))
        for topic, handler in self.also_live:
            self._apps[Lane.LIVE].consume(topic, handler)
        apps = list(self._apps.values())
        starting = asyncio.gather(*(app.start() for app in apps))
        while not self._stopping.is_set():
            await asyncio.sleep(0.25)
            # A rebalance waits for the records in hand, and a member that takes a minute is put out.
            step.backfill_first = self._apps[Lane.BACKFILL].rebalancing
            if starting.done():
                starting.result()
            faults += [app.crash_reason or RuntimeError() for app in apps if app.crashed]
            if faults:
                raise faults[0]
            # Faust has ways to stay up and never fetch again, and not every supervisor reads /healthz.
            if not all(reading.progress.alive(patience=2) for reading in readings):
                raise HandrailError("Records are waiting and none gets done: restart this role.")
        await asyncio.gather(*(app.stop() for app in apps))

    async def _handle(self, record: Incoming, step: Step[Batch, list[Outgoing]]) -> list[Outgoing]:
        try:
            batch = self.records.open(record.value, Batch)
            outputs = await asyncio.wrap_future(step.submit(batch, record.topic.lane, weigh(batch)))
            if any(len(output.value) > wire.MAX_RECORD_BYTES for output in outputs):
                raise wire.Unreadable("oversized")
        except wire.Unreadable as error:
            if error.reason == "unknown_key":
                # If it is this process that has the wrong key, nobody could open its dead letter.
                await asyncio.to_thread(require_right_key, self.settings.kafka, self.records)
            letter, counts = self.records.bury(record, error.reason)
            return [letter, self.records.of_results(counts)]
        return outputs
