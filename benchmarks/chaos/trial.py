"""One runner through one storm, and the verdict."""

import json
import random
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

from benchmarks.chaos.feed import BAD_LINES
from benchmarks.chaos.storm import SESSION_SECONDS, WEBHOOK_SECONDS, Storm, Stuck
from tests.support.deployment import Deployment
from tests.support.processes import COMMAND
from tests.support.receiver import Receiver

_SETTINGS = {
    "HANDRAIL_KAFKA__SESSION_TIMEOUT_SECONDS": SESSION_SECONDS,
    "HANDRAIL_REFERRALS__TIMEOUT_SECONDS": WEBHOOK_SECONDS,
    "HANDRAIL_REFERRALS__ACCEPT_MINUTES": 600,
}


@dataclass
class Verdict:
    posts: int
    positives: int
    lost: int
    referrals: int
    faults: dict
    unplanned_exits: dict
    seconds: float
    misses: list[str]


def trial(folder, broker, *, posts, kills, seed, command=COMMAND, patience=180):
    """With a broker, which it restarts, the Kafka runner; with None, `handrail run`."""
    began, misses = time.monotonic(), []
    with Receiver() as receiver, Deployment(folder, broker, command=command, **_SETTINGS) as deployment:
        storm = Storm(deployment, receiver, random.Random(seed), patience)
        with closing(storm.feed) as feed:
            try:
                storm.blow(posts, kills)
                _await_calm(storm)
            except Stuck as error:
                misses.append(str(error))
        misses += [
            f"{name} ended with {code} on SIGTERM" for name, code in deployment.stop_all().items() if code
        ]
        lost, case_misses = deployment.query(lambda: _check_cases(deployment, feed.positives))
        referrals, webhook_misses = deployment.query(lambda: _check_webhooks(receiver))
        misses += case_misses + webhook_misses + _check_counts(storm)
    figures = (feed.pushed + feed.lines, len(feed.positives), lost, referrals)
    return Verdict(
        *figures, dict(storm.faults), dict(storm.unplanned_exits), time.monotonic() - began, misses
    )


def _expected_read(storm):
    return storm.feed.pushed + storm.feed.lines + storm.bad_records


def _await_calm(storm):
    from db.models import Delivery

    deployment = storm.deployment
    pending = Delivery.objects.filter(state="pending").exists
    storm.until(storm.feed.all_pushed, "every push is taken")
    storm.until(lambda: not storm.feed.unfinished_files(), "every file is read")
    storm.until(lambda: deployment.settled(_expected_read(storm)), "the counts add up")
    storm.until(lambda: not deployment.query(pending), "every webhook is delivered")
    for name in list(deployment.processes):
        storm.until(lambda name=name: deployment.probe(name, "/readyz"), f"{name} is ready")
        storm.until(lambda name=name: deployment.probe(name, "/healthz"), f"{name} is alive")


def _check_cases(deployment, positives):
    from db.models import CasePost

    cases_of_post, cases_of_person = defaultdict(list), defaultdict(set)
    for key, case in CasePost.objects.values_list("key", "case_id"):
        cases_of_post[bytes(key)].append(case)
    for row in positives:
        cases_of_person[row["author"]].update(cases_of_post[deployment.key(row)])
    held = [len(cases_of_post[deployment.key(row)]) for row in positives]
    faults = {
        "positives are in no case": held.count(0),
        "positives are stored more than once": sum(count > 1 for count in held),
        "people have more than one case": sum(len(cases) > 1 for cases in cases_of_person.values()),
        "more posts are counted as flagged than are in cases": deployment.counts()["flagged"]
        - CasePost.objects.count(),
    }
    return held.count(0), [f"{count} {fault}" for fault, count in faults.items() if count]


def _check_webhooks(receiver):
    from db.models import Delivery, Referral

    ids = defaultdict(set)
    for request in receiver.requests:
        ids[request.json["data"]["referral_id"]].add(request.headers["webhook-id"])
    delivered = set(Delivery.objects.filter(state="delivered").values_list("referral_id", flat=True))
    referrals = list(Referral.objects.values_list("pk", flat=True))
    wrong = [each for each in referrals if each not in delivered or len(ids[str(each)]) != 1]
    misses = [f"{len(wrong)} referrals were not delivered under exactly one webhook-id"] if wrong else []
    return len(referrals), misses if referrals else ["no case was referred"]


def _check_counts(storm):
    deployment = storm.deployment
    counts = deployment.counts()
    expected = {"read": _expected_read(storm), "in_flight": 0, "dead": storm.bad_records}
    refused = sum(counts["unscored_reasons"].get(reason, 0) for reason in ("malformed", "too_long"))
    counts["bad lines"], expected["bad lines"] = refused, len(BAD_LINES) * len(storm.feed.files)
    if deployment.broker:
        letters = json.loads(deployment.do("dead", "list", "--json"))
        counts["dead letters"] = len({each["place"] for each in letters})
        expected["dead letters"] = storm.bad_records
    return [
        f"{name} is {counts[name]}, not {value}" for name, value in expected.items() if counts[name] != value
    ]
