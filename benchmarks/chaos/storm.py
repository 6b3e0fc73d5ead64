"""The faults, and a supervisor that restarts whatever ends, as Kubernetes would."""

import re
import signal
import threading
import time
from collections import Counter
from contextlib import closing, suppress

from kafka import KafkaProducer

from benchmarks.chaos.feed import Feed
from core.wire import MAX_RECORD_BYTES

SESSION_SECONDS = 3
WEBHOOK_SECONDS = 2
_BAD_RECORDS = [b"not a record", None, bytes(MAX_RECORD_BYTES + 20_000)]


class Stuck(Exception):
    """Something that must come true did not."""


class Storm:
    def __init__(self, deployment, receiver, chance, patience):
        from alerts import partners
        from db.models import Partner
        from review.access.accounts import create_user

        self.deployment, self.receiver, self.chance, self._patience = deployment, receiver, chance, patience
        self.feed = Feed(deployment, chance)
        self.faults, self.unplanned_exits = Counter(), Counter()
        self.bad_records = 0
        self._reader = "ingest" if deployment.broker else "run"
        self._file_posts = 0
        self._clinician = create_user("clinician", "supervisor")
        partner = partners.save(None, Partner(name="Invented partner", webhook_url=receiver.url))
        create_user("volunteer", "partner", partner=partner)

    def blow(self, posts, kills):
        """One kill a round, with fresh posts on their way, and the other faults spread among the rounds."""
        roles = self.deployment.roles
        victims = [role for _ in range(kills) for role in self.chance.sample(roles, len(roles))][:kills]
        others = [self.crash_postgres, self.freeze, self.fail_partner]
        if self.deployment.broker:
            others += [self.restart_broker, self.inject, self.add_scorer]
        schedule = [(self.chance.randrange(kills), fault) for fault in others * max(1, kills // 20)]
        self._file_posts = -(-posts // 2 // (victims.count(self._reader) + 1))
        for role in roles:
            self._start(role)
        for number, victim in enumerate(victims):
            for fault in (fault for due, fault in schedule if due == number):
                self.feed.push(100)
                fault()
                self.faults[fault.__name__] += 1
            self.kill(victim, -(-posts // 2 // kills))
            self.refer()
        self.remove_scorer()

    def kill(self, role, posts):
        self.until(lambda: self.deployment.probe(role, "/readyz"), f"{role} is ready")
        before = self._work_done(role)
        self.feed.push(posts)
        if role == "ingest":
            # It is only ever busy just after it starts, with a file.
            self._restart(role, signal.SIGTERM)
            self.until(lambda: self._work_done(role), "ingest reads its file", pause=0.02)
        else:
            give_up = time.monotonic() + 3 * SESSION_SECONDS
            self.until(lambda: self._work_done(role) > before or time.monotonic() > give_up, "", pause=0.05)
            time.sleep(self.chance.uniform(0, 0.3))
        self._restart(role, signal.SIGKILL, new_file=role != "ingest")
        self.faults["kill"] += 1

    def crash_postgres(self):
        self.deployment.counts()
        self.deployment.crash_postgres()

    def restart_broker(self):
        self.deployment.broker.stop(cleanly=self.faults["restart_broker"] % 2 == 1)
        self.deployment.broker.start()

    def freeze(self):
        """For longer than Kafka waits, so that the worker wakes to find its partitions gone."""
        role = self.chance.choice([r for r in self.deployment.roles if r not in ("ingest", "console")])
        self.until(lambda: self.deployment.probe(role, "/readyz"), f"{role} is ready")
        frozen = self.deployment.processes[role].popen
        frozen.send_signal(signal.SIGSTOP)
        self.feed.push(200)
        time.sleep(SESSION_SECONDS + 2)
        frozen.send_signal(signal.SIGCONT)

    def add_scorer(self):
        """Or remove the one that was added."""
        self.remove_scorer() if "score2" in self.deployment.processes else self._start("score2")

    def remove_scorer(self):
        if "score2" in self.deployment.processes:
            self.until(lambda: self.deployment.probe("score2", "/readyz"), "the second scorer is ready")
            self.deployment.processes.pop("score2").stop()
            self.faults["remove_scorer"] += 1

    def inject(self):
        prefix = self.deployment.env["HANDRAIL_KAFKA__PREFIX"]
        with closing(KafkaProducer(bootstrap_servers=self.deployment.broker.address)) as producer:
            for topic in ("raw", "candidates", "results"):
                for value in _BAD_RECORDS:
                    producer.send(f"{prefix}posts.{topic}", value, key=self.chance.randbytes(4)).get(120)
                    self.bad_records += 1

    def fail_partner(self):
        """It leaves the next webhook unanswered until the call times out, and then answers with errors."""
        heard = len(self.receiver.requests)
        self.receiver.replies += [504, 500]
        self.receiver.open.clear()
        self.until(self.refer, "a case can be referred")
        self.until(lambda: len(self.receiver.requests) > heard, "the partner is called")
        threading.Timer(WEBHOOK_SECONDS + 1, self.receiver.open.set).start()

    def refer(self):
        from alerts import decisions, queue, referrals
        from alerts.errors import Refused
        from alerts.review import Review

        def refer_next():
            # A case is refused if a new post has joined it since it was taken.
            with suppress(Refused):
                while case := queue.take_next(self._clinician):
                    if not case.referrals.exists():
                        return referrals.refer(self._clinician, case.pk, Review(case.version))
                    decisions.keep_referral(self._clinician, case.pk, Review(case.version))
            return None

        return self.deployment.query(refer_next)

    def until(self, condition, meaning, pause=0.2):
        deadline = time.monotonic() + self._patience
        while not condition():
            if time.monotonic() > deadline:
                raise Stuck(f"waited {self._patience} s until {meaning}")
            for name, process in list(self.deployment.processes.items()):
                if not process.running():
                    self.unplanned_exits[name] += 1
                    self._start(name, new_file=False)
            time.sleep(pause)

    def _restart(self, name, number, *, new_file=True):
        self.deployment.processes[name].stop(number)
        self._start(name, new_file=new_file)

    def _start(self, name, *, new_file=True):
        if name == self._reader and new_file:
            self.feed.write_file(self._file_posts)
        unfinished = self.feed.unfinished_files() if name == self._reader else []
        self.deployment.start(name, *(word for path in unfinished for word in ("--source", path)))

    def _work_done(self, role):
        counter = "handrail_post_to_case_seconds_count" if role == "alerts" else "handrail_stage_posts_total"
        metrics = self.deployment.probe(role, "/metrics") or ""
        return sum(map(float, re.findall(rf"^{counter}{{.*}} (\S+)$", metrics, re.MULTILINE)))
