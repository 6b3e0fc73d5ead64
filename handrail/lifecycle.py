"""How a long-running command starts, waits and stops."""

import atexit
import gc
import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from types import FrameType

from core.errors import HandrailError
from core.logs import tell_user
from core.settings.pipeline import Pipeline
from stream.health import Health, serving_health

METRICS_PORTS = {"run": 9460, "ingest": 9461, "screen": 9462, "score": 9463, "alerts": 9464, "console": 9465}
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Stop(BaseException):
    """Raised in the main thread, which only starts things and waits, so no work is cut short."""


class Service(ExitStack):
    """Holds what a command started, and stops it in reverse order."""

    def __init__(self) -> None:
        super().__init__()
        self.on_ready: Callable[[], None] = lambda: None
        self.health = Health()

    def serve_health(self, pipeline: Pipeline, role: str) -> None:
        host, port = pipeline.metrics_host, pipeline.metrics_port
        try:
            self.enter_context(
                serving_health(self.health, host, METRICS_PORTS[role] if port is None else port)
            )
        except HandrailError:
            if role != "run" or port is not None:
                raise
            # Nobody asked for that port, so a second `run` on the machine must not fail over it.
            port = self.enter_context(serving_health(self.health, host, 0))
            logging.getLogger(__name__).info("Port %d is taken: metrics are on %d", METRICS_PORTS[role], port)

    def wait(self, until: Sequence[Future[None]] = (), check: Callable[[], None] = lambda: None) -> None:
        """Until one of these ends or `check` raises. With neither, until a signal."""
        # Or each full collection would walk all that start-up made, and hold posts up for 0.2 s.
        gc.freeze()
        self.health.started = True
        self.on_ready()
        never: Future[None] = Future()
        while not (ended := wait([*until, never], 0.5, FIRST_COMPLETED).done):
            check()
        for future in ended:
            future.result()


@contextmanager
def service(*, must_finish: bool = False) -> Iterator[Service]:
    """SIGTERM, Ctrl-C and a closed terminal end the block and drain. A second signal changes nothing."""
    received: list[int] = []
    draining = False

    def stop(number: int, _: FrameType | None) -> None:
        received.append(number)
        if len(received) == 1 and not draining:
            raise _Stop

    for number in _SIGNALS:
        # nohup asks for SIGHUP to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
            # As it exits, Python restores the default action, and a late signal would hide a clean stop.
            atexit.register(signal.signal, number, signal.SIG_IGN)
    with Service() as started:
        try:
            yield started
        except _Stop:
            if must_finish:
                tell_user("Stopped early. The same command carries on where this left off.")
                raise SystemExit(128 + received[0]) from None
        finally:
            draining, started.health.started = True, False
