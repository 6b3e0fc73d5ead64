"""Wires the one-machine runner, for `handrail run` and `handrail demo`."""

import socket
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass

from core.errors import HandrailError
from core.logs import configure_logging
from core.results import DEAD, FLAGGED, READ, UNSCORED_PREFIX
from core.settings import Settings
from db.errors import DatabaseUnavailable
from handrail.backfill import Backfill
from handrail.inlets import start_console, start_sources
from handrail.lifecycle import Service, service
from handrail.store import Store, open_store
from models.scoring import load_scorer
from models.screening import load_screen
from review.site.server import listen
from stream.canary import LANGUAGES
from stream.dead import DeadFolder
from stream.machine import Machine
from stream.storing import expect_canaries
from stream.threads import spawn


@dataclass(frozen=True)
class Running:
    store: Store
    machine: Machine
    url: str
    sources: list[str]


def start(
    started: Service,
    settings: Settings,
    sock: socket.socket | None,
    *,
    once: bool = False,
    demo: bool = False,
) -> Running:
    """What can fail quickly comes first. The pipeline stops after its sources, and the database last."""
    health = started.health
    started.serve_health(settings.pipeline, "run")
    screen = load_screen(settings)
    store = started.enter_context(open_store(settings, demo=demo, generate_keys=True))
    scorer = load_scorer(settings, screen)
    url = settings.console.base_url(sock.getsockname()[1] if sock else None)
    dead = DeadFolder(settings.home, store.keyring, store.results)
    machine = Machine(
        screen, scorer, store.results, dead, settings.pipeline, sample=bool(settings.sample.per_day)
    )
    started.enter_context(closing(machine))
    sweeps = started.enter_context(store.sweeps(url, () if once else LANGUAGES))
    health.liveness += [machine.alive, sweeps.healthy]
    health.readiness.append(lambda: machine.failure() is None)
    sources = []
    if not once:
        expect_canaries()
        sources = start_sources(started, settings, store, machine)
        started.enter_context(machine.explaining())
    if sock:
        start_console(started, sock, machine)
    return Running(store, machine, url, sources)


def run(settings: Settings, backfill: Backfill, port: int | None) -> None:
    configure_logging(settings.pipeline.log_level)
    backfill.check()
    with service(must_finish=backfill.once) as started:
        # `--once` takes no port unasked, so that it can load a file beside a `run` that is up.
        wanted = port is not None or not backfill.once
        sock = started.enter_context(listen(settings.console, port)) if wanted else None
        running = start(started, settings, sock, once=backfill.once)
        machine = running.machine
        fed = spawn("backfill", lambda: backfill.feed(machine.backfill, running.store.cursors))
        if backfill.once:
            _finish(started, machine, fed)
        else:
            _greet(running, backfill, port)
            started.wait(check=lambda: fed.result() if fed.done() else None)


def _finish(started: Service, machine: Machine, fed: Future[None]) -> None:
    def give_up() -> None:
        failure = machine.failure()
        if failure and not (isinstance(failure, DatabaseUnavailable) and machine.alive()):
            raise failure
        if not machine.alive():
            raise HandrailError("Posts are waiting and none gets done: run the same command again.")

    try:
        started.wait([fed], give_up)
    finally:
        if fed.done() and (counts := machine.counts):
            unscored = sum(count for outcome, count in counts.items() if outcome.startswith(UNSCORED_PREFIX))
            dead = f", {counts[DEAD]:,} dead" if counts[DEAD] else ""
            print(f"{counts[READ]:,} posts read: {counts[FLAGGED]:,} flagged, {unscored:,} unscored{dead}.")


def _greet(running: Running, backfill: Backfill, port: int | None) -> None:
    from review.access.accounts import any_user

    lines = [f"Handrail is running at {running.url}. Ctrl-C stops it."]
    if not any_user():
        option = "" if port is None else f" --port {running.url.rpartition(':')[2]}"
        lines.append(f"There is no user yet. In another terminal: handrail users create NAME{option}")
    if not running.sources and not backfill.files:
        lines.append(
            "No live source is set up. Load a file with `handrail run --source FILE --once`, "
            "add a source as docs/sources.md says, or look around with `handrail demo`."
        )
    print(*lines, sep="\n", flush=True)
