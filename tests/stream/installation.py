"""The Kafka roles inside the test's process, on keyword models and a store in memory."""

from contextlib import ExitStack, closing

from core.keys import Keyring, new_key
from core.settings import Settings
from core.settings.pipeline import Kafka, Pipeline
from core.topics import Topics
from stream.health import Health
from stream.kafka.admin import ensure_topics
from stream.kafka.agents import scoring, screening
from stream.kafka.alerts import alerting
from stream.kafka.backlog import open_backlog
from stream.kafka.clients import Sender
from stream.kafka.intake import KafkaIntake
from stream.kafka.records import Records
from tests.stream.support import MemoryStore
from tests.support.doubles import KeywordScorer, KeywordScreen
from tests.support.processes import handrail


class Installation(ExitStack):
    def __init__(self, broker, kafka=None, **pipeline):
        super().__init__()
        prefix = broker.environment()["HANDRAIL_KAFKA__PREFIX"]
        self.kafka = Kafka(
            **{"brokers": [broker.address], "prefix": prefix, "partitions": 2, **(kafka or {})}
        )
        self.settings = Settings.model_construct(kafka=self.kafka, pipeline=Pipeline(**pipeline))
        self.topics, self.key = Topics(self.kafka), new_key()
        self.store, self.scorer, self.health = MemoryStore(), KeywordScorer(), Health()
        ensure_topics(self.kafka)
        self.sender = self.enter_context(closing(Sender(self.kafka)))
        self.intake = KafkaIntake(self.kafka, self.sender, self.records(), self.store)

    def records(self, *keys):
        keyring = Keyring(keys or [self.key], self.key)
        return Records(self.topics, keyring, self.settings.pipeline.dead_letter_limit)

    def screen(self):
        return screening(KeywordScreen(), self.settings, self.records(), self.health)

    def score(self):
        return scoring(self.scorer, self.settings, self.records(), self.health)

    def alerts(self):
        return alerting(self.store, self.settings, self.records(), self.health)

    def serve(self, role, **settings):
        """The real command, for the roles that need no database."""
        environment = {
            "HANDRAIL_KAFKA__BROKERS": self.kafka.brokers[0],
            "HANDRAIL_KAFKA__PREFIX": self.kafka.prefix,
            "HANDRAIL_ENCRYPTION_KEYS": self.key,
            "HANDRAIL_PSEUDONYM_KEY": self.key,
            "HANDRAIL_PIPELINE__METRICS_PORT": "0",
        }
        return handrail("serve", role, env=environment | settings)

    def start_all(self):
        for role in (self.alerts(), self.score(), self.screen()):
            self.enter_context(role)

    def waiting(self, topic):
        with open_backlog(self.kafka) as backlog:
            return backlog.count(topic)
