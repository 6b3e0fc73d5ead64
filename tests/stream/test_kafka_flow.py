import threading

from prometheus_client import REGISTRY

from core.errors import HandrailError
from core.posts import Deletion
from core.topics import Lane
from stream.canary import sending_canaries
from stream.kafka import faust_app, intake
from stream.kafka.backlog import open_backlog, report_backlog
from stream.threads import spawn
from tests.stream.installation import Installation
from tests.stream.support import RISKY, batch
from tests.support.threads import eventually


def test_posts_deletions_canaries_and_explanations_cross_and_a_drain_commits_them(broker):
    gone = Deletion("test", "old")
    with Installation(broker) as handrail:
        store = handrail.store
        with handrail.alerts(), handrail.score(), handrail.screen(), sending_canaries(handrail.intake, 60):
            handrail.intake.submit(
                [batch("fine", RISKY, skipped={"deleted": 1}, deletions=[gone], cursor="3")]
            )
            handrail.intake.backfill(batch("hopeless", "BREAKS THE SCORER", backfill=True) for _ in range(20))
            expected = {
                "read": 43,
                "screened_out": 1,
                "below_threshold": 20,
                "flagged": 21,
                "unscored:deleted": 1,
            }
            eventually(lambda: store.counts() == expected)
            eventually(lambda: len(store.parts("explanations")) == 21)
            eventually(lambda: store.parts("canary_languages") == ["en", "zh"])
            assert handrail.health.alive()
        assert (store.parts("deletions"), store.cursors) == ([gone], {"test": "3"})
        assert [handrail.waiting(topic) for topic in handrail.topics.flow] == [0] * 6


def test_a_live_post_overtakes_a_backfill_and_a_stall_shows_in_liveness_and_metrics(broker):
    with Installation(broker, stall_seconds=6) as handrail:
        gate, score = threading.Semaphore(0), handrail.scorer.score
        handrail.scorer.score = lambda posts: gate.acquire() and score(posts)
        records = handrail.records()
        archive = [batch(*["hopeless"] * 100, backfill=True) for _ in range(600)]
        handrail.sender.send([records.of_batch(handrail.topics.candidates, each) for each in archive])
        handrail.sender.send([records.of_batch(handrail.topics.candidates, batch(RISKY))])
        with handrail.score():
            eventually(lambda: not handrail.health.alive())
            gate.release(10_000)
            eventually(lambda: any(call[0].text == RISKY for call in handrail.scorer.calls))
            eventually(handrail.health.alive)
        assert RISKY in [call[0].text for call in handrail.scorer.calls[:3]]

        handrail.intake.submit([batch("fine")])
        with open_backlog(handrail.kafka) as backlog:
            report_backlog(backlog, handrail.topics)
    labels = {"stage": "screen", "lane": "live"}
    assert REGISTRY.get_sample_value("handrail_waiting_records", labels) == 1
    age = REGISTRY.get_sample_value("handrail_oldest_waiting_seconds", labels)
    assert REGISTRY.get_sample_value("handrail_retention_used_ratio", labels) == age / 86_400 > 0


def test_a_scorer_holds_only_so_many_bytes_of_records(broker, monkeypatch):
    monkeypatch.setattr(faust_app, "_BYTES_IN_HAND", 25_000)
    with Installation(broker) as handrail:
        records = handrail.records()
        archive = [batch("hopeless " * 1100, backfill=True) for _ in range(40)]
        handrail.sender.send([records.of_batch(handrail.topics.candidates, each) for each in archive])
        with handrail.score():
            eventually(lambda: sum(map(len, handrail.scorer.calls)) == 40)
        assert max(map(len, handrail.scorer.calls)) <= 3


def test_a_backfill_waits_for_the_slowest_stage(broker, monkeypatch, caplog):
    monkeypatch.setattr(intake, "BACKFILL_BACKLOG", 48)
    caplog.set_level("INFO", intake.__name__)
    with Installation(broker) as handrail:
        topics, records = handrail.topics, handrail.records()
        handrail.sender.send([records.of_batch(topics.candidates, batch(RISKY, backfill=True))] * 48)
        archive = (batch("fine", backfill=True, cursor=str(number)) for number in range(20))
        fed = spawn("feed", lambda: handrail.intake.backfill(archive))
        eventually(lambda: "48 records to go" in caplog.text)
        handrail.intake.submit([batch("live", source="live", cursor="1")])
        assert (handrail.waiting(topics.raw[Lane.BACKFILL]), handrail.store.cursors) == (0, {"live": "1"})
        with open_backlog(handrail.kafka) as backlog:
            for partition, offsets in backlog.waiting(topics.candidates[Lane.BACKFILL]).items():
                backlog.finish(topics.candidates[Lane.BACKFILL], partition, offsets.stop)
        fed.result(60)
        assert (handrail.waiting(topics.raw[Lane.BACKFILL]), handrail.store.cursors["test"]) == (20, "19")


def test_results_wait_in_kafka_while_the_database_is_away(broker):
    with Installation(broker) as handrail:
        refusals = []

        def away(results):
            refusals.append(results)
            raise HandrailError("The database is away.")

        handrail.store.refuse = away
        handrail.intake.submit([batch("fine")])
        with handrail.alerts():
            eventually(lambda: len(refusals) > 1)
        assert handrail.waiting(handrail.topics.results[Lane.LIVE]) == 1
        handrail.store.refuse = lambda results: None
        with handrail.alerts():
            eventually(lambda: handrail.store.counts() == {"read": 1})
