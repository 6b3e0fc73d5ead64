"""The roles that use the database, and no model."""

from contextlib import closing

from core.settings import Settings
from handrail.backfill import Backfill
from handrail.inlets import start_console, start_sources
from handrail.lifecycle import Service
from handrail.roles.common import role
from handrail.store import Store, open_store
from stream.canary import LANGUAGES
from stream.kafka.clients import Sender
from stream.kafka.intake import KafkaIntake
from stream.kafka.records import Records
from stream.kafka.watch import watching
from stream.threads import spawn


def ingest(settings: Settings, backfill: Backfill) -> None:
    backfill.check()
    with role("ingest", settings, must_finish=backfill.once) as (started, records):
        store, intake = _open_intake(started, settings, records)
        if backfill.once:
            started.wait([spawn("backfill", lambda: backfill.feed(intake.backfill, store.cursors))])
            return
        started.enter_context(
            watching(settings.kafka, started.health, [], settings.pipeline.stall_seconds / 8)
        )
        start_sources(started, settings, store, intake)
        fed = spawn("backfill", lambda: backfill.feed(intake.backfill, store.cursors))
        started.wait(check=lambda: fed.result() if fed.done() else None)


def alerts(settings: Settings) -> None:
    from stream.kafka.alerts import alerting

    with role("alerts", settings) as (started, records):
        store = started.enter_context(open_store(settings, generate_keys=False))
        sweeps = started.enter_context(store.sweeps(settings.console.base_url(None), LANGUAGES))
        started.health.liveness.append(sweeps.healthy)
        started.wait(started.enter_context(alerting(store.results, settings, records, started.health)))


def console(settings: Settings, port: int | None) -> None:
    from review.site.server import listen

    with listen(settings.console, port) as sock, role("console", settings) as (started, records):
        _, intake = _open_intake(started, settings, records)
        start_console(started, sock, intake)
        started.wait()


def _open_intake(started: Service, settings: Settings, records: Records) -> tuple[Store, KafkaIntake]:
    store = started.enter_context(open_store(settings, generate_keys=False))
    sender = started.enter_context(closing(Sender(settings.kafka)))
    return store, started.enter_context(closing(KafkaIntake(settings.kafka, sender, records, store.cursors)))
