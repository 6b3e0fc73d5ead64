from contextlib import closing

from kafka import KafkaProducer

from core.keys import new_key
from core.results import Results
from core.topics import Lane
from stream.kafka.dead import DeadTopic
from tests.stream.installation import Installation
from tests.stream.support import RISKY, batch, refuse_poison
from tests.support.threads import eventually


def produce(broker, topic, values):
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for value in values:
            producer.send(topic.name, value, key=b"foreign").get(60)


def test_bad_records_are_set_aside_alone_and_replayed_once_mended(broker):
    with Installation(broker) as handrail:
        topics, store, other_key = handrail.topics, handrail.store, new_key()
        foreign = handrail.records(other_key).of_batch(topics.raw, batch(f"foreign {RISKY}", "fine"))
        handrail.sender.send([foreign])
        produce(broker, topics.raw[Lane.LIVE], [None, b"junk"])
        produce(broker, topics.candidates[Lane.LIVE], [bytes(1_040_000)])
        produce(broker, topics.results[Lane.LIVE], [b"HR\x09"])
        handrail.intake.submit([batch(RISKY) for _ in range(20)])
        with handrail.alerts(), handrail.score(), handrail.screen():
            eventually(lambda: store.counts() == {"read": 26, "flagged": 20, "dead": 6})

        dead = DeadTopic(handrail.kafka, handrail.records(handrail.key, other_key))
        assert sorted((each.reason, each.replayable) for each in dead.letters()) == [
            ("empty", False),
            ("oversized", False),
            ("undecodable", False),
            ("unknown_key", True),
            ("unknown_version", False),
        ]
        assert dead.replay() == (1, 4)
        dead.replay()
        handrail.start_all()
        eventually(lambda: store.counts() == {"read": 26, "flagged": 21, "screened_out": 1, "dead": 4})
        assert dead.discard() >= 4
        assert dead.letters() == []


def test_replaying_a_batchs_several_results_takes_each_off_the_dead_count(broker):
    with Installation(broker) as handrail:
        other_key, origin = new_key(), batch().origin
        parts = [Results(origin, "ingest", {"read": 1}), Results(origin, "screen", {"screened_out": 1})]
        handrail.sender.send([handrail.records(other_key).of_results([part]) for part in parts])
        with handrail.alerts():
            eventually(lambda: handrail.store.counts() == {"read": 2, "dead": 2})
            assert DeadTopic(handrail.kafka, handrail.records(handrail.key, other_key)).replay() == (2, 0)
            eventually(lambda: handrail.store.counts() == {"read": 1, "screened_out": 1})


def test_a_post_that_the_database_refuses_is_replayed_down_the_whole_path(broker):
    with Installation(broker) as handrail:
        store, dead = handrail.store, DeadTopic(handrail.kafka, handrail.records())
        store.refuse = refuse_poison
        handrail.intake.submit([batch(f"POISON {RISKY}", RISKY)])
        handrail.start_all()
        eventually(lambda: store.counts() == {"read": 2, "flagged": 1, "dead": 1})
        store.refuse = lambda results: None
        assert dead.replay() == (1, 0)
        eventually(lambda: store.counts() == {"read": 2, "flagged": 2})


def test_a_flood_stops_the_stage_and_leaves_the_rest_unread(broker):
    with Installation(broker) as handrail:
        raw = handrail.topics.raw[Lane.LIVE]
        produce(broker, raw, [b"junk"] * 10)
        stopped = handrail.serve("screen", HANDRAIL_PIPELINE__DEAD_LETTER_LIMIT="3")
        assert stopped.returncode == 1
        assert "3 dead letters" in stopped.stderr.splitlines()[-1]
        assert handrail.waiting(raw) >= 7
        assert handrail.waiting(handrail.topics.dead) <= 3


def test_a_role_with_the_wrong_key_does_not_start(broker):
    with Installation(broker) as handrail:
        handrail.intake.submit([batch(RISKY)])
        refused = handrail.serve("screen", HANDRAIL_ENCRYPTION_KEYS=new_key())
        assert refused.returncode == 1
        [line] = refused.stderr.splitlines()
        assert "HANDRAIL_ENCRYPTION_KEYS" in line
        assert handrail.waiting(handrail.topics.raw[Lane.LIVE]) == 1
