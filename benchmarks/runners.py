"""Both runners against `handrail score`. Rates leave out start-up, Postgres and the broker."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.figures import Figure
from tests.support.deployment import Deployment
from tests.support.kafka import Broker

_WARM_UP_POSTS = 400
_REQUEST_POSTS = 200
_LOAD_SECONDS = 15
# Asked thirty times a second, on the cores that are being timed: the ORM would cost more than the query.
_NEW_IN_CASES = "SELECT id, key FROM db_casepost WHERE id > %(last)s ORDER BY id"


class Rate(NamedTuple):
    per_cpu_second: float
    per_second: float


def runners(file: Path, scratch: Path) -> Iterator[Figure]:
    """Every figure. `scratch` is an empty folder."""
    before = command_rate(file, scratch / "before", "score")
    rate = command_rate(file, scratch / "run", "run", "--once", "--source")
    yield from post_to_case("run", file, Deployment(scratch / "run-latency"), rate.per_second / 2)
    between = command_rate(file, scratch / "between", "score")
    yield from _compared("run", rate, [before, between], at_least=85)
    with Broker(scratch / "broker") as broker:
        rate = kafka_rate(file, Deployment(scratch / "kafka", broker))
        yield from post_to_case(
            "Kafka", file, Deployment(scratch / "kafka-latency", broker), rate.per_second / 2
        )
    after = command_rate(file, scratch / "after", "score")
    yield from _compared("Kafka", rate, [between, after], at_least=70)


def command_rate(file: Path, folder: Path, *arguments: str) -> Rate:
    with Deployment(folder) as deployment:
        few = _few(file, folder)
        _cost(deployment, *arguments, few)
        start_up, whole = _cost(deployment, *arguments, few), _cost(deployment, *arguments, file)
    posts = _lines(file) - _WARM_UP_POSTS
    return Rate(posts / (whole[0] - start_up[0]), posts / (whole[1] - start_up[1]))


def kafka_rate(file: Path, deployment: Deployment) -> Rate:
    """From the file to the last case, summed over the ingest, screen, score and alerts processes."""
    backfill, posts = ("serve", "ingest", "--once", "--source"), _lines(file)
    with deployment:
        roles = [deployment.start(role) for role in ("screen", "score", "alerts")]
        start_up = _cost(deployment, *backfill, _few(file, deployment.folder))
        roles[1].until(lambda: deployment.settled(_WARM_UP_POSTS))

        def cpu_seconds() -> list[float]:
            return [sum(psutil.Process(role.popen.pid).cpu_times()[:2]) for role in roles]

        before, began = cpu_seconds(), time.perf_counter()
        reading = _cost(deployment, *backfill, file)[0] - start_up[0]
        roles[1].until(lambda: deployment.settled(_WARM_UP_POSTS + posts), pause=0.1)
        spent = [reading, *(after - earlier for after, earlier in zip(cpu_seconds(), before, strict=True))]
        seconds = time.perf_counter() - began - start_up[1]
    print(
        "CPU-seconds of ingest, screen, score and alerts:",
        *(f"{each:.1f}" for each in spent),
        file=sys.stderr,
    )
    return Rate(posts / sum(spent), posts / seconds)


def post_to_case(name: str, file: Path, deployment: Deployment, posts_a_second: float) -> Iterator[Figure]:
    """From the moment that a push is due, however late it leaves, until its case can be read."""
    with file.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, 100_000)]
    numbered = enumerate(islice(cycle(texts), int(posts_a_second * _LOAD_SECONDS)))
    rows = [{"id": str(n), "platform": "load", "author": f"author{n}", "text": text} for n, text in numbered]
    with deployment, ThreadPoolExecutor(32) as pool:
        from alerts.sql import execute

        deployment.start_all()
        waiting = deployment.processes[deployment.roles[0]]
        warm_up = [row | {"platform": "warm-up"} for row in rows[:_WARM_UP_POSTS]]
        waiting.until(lambda: deployment.push(warm_up) == 200)
        waiting.until(lambda: deployment.settled(len(warm_up)))

        def push(start: int) -> None:
            time.sleep(max(0, began + start / posts_a_second - time.perf_counter()))
            while deployment.push(rows[start : start + _REQUEST_POSTS]) != 200:
                time.sleep(0.1)

        began, seen_at, last_id = time.perf_counter(), {}, 0
        pushes = [pool.submit(push, start) for start in range(0, len(rows), _REQUEST_POSTS)]

        def look() -> bool:
            nonlocal last_id
            finished = all(each.done() for each in pushes) and deployment.settled(len(warm_up) + len(rows))
            for pk, key in execute(_NEW_IN_CASES, last=last_id):
                last_id, seen_at[bytes(key)] = pk, time.perf_counter() - began
            return finished

        waiting.until(look, pause=0.03)
    due_at = {deployment.key(row): (n - n % _REQUEST_POSTS) / posts_a_second for n, row in enumerate(rows)}
    delays = sorted(seen_at[key] - due for key, due in due_at.items() if key in seen_at)
    label = f"{name}: post to case at {posts_a_second:,.0f} a second"
    yield Figure(f"{label}, median", delays[len(delays) // 2], "s")
    yield Figure(f"{label}, p99", delays[len(delays) * 99 // 100], "s", at_most=1)


def _compared(name: str, rate: Rate, scores: list[Rate], at_least: float) -> Iterator[Figure]:
    """`handrail score` is timed on either side of a runner, since a shared host drifts."""
    reference = statistics.mean(each.per_cpu_second for each in scores)
    yield Figure(f"score, before and after {name}", reference, "posts per CPU-second")
    yield Figure(f"{name}: file to cases", rate.per_cpu_second, "posts per CPU-second")
    yield Figure(f"{name}: file to cases, on every core", rate.per_second, "posts per second")
    share = 100 * rate.per_cpu_second / reference
    yield Figure(f"{name} against score", share, "%", at_least=at_least)


def _cost(deployment: Deployment, *arguments: object) -> tuple[float, float]:
    """A command's CPU-seconds and seconds."""

    def so_far() -> tuple[float, float]:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()

    before = so_far()
    deployment.do(*arguments)
    after = so_far()
    return after[0] - before[0], after[1] - before[1]


def _few(file: Path, folder: Path) -> Path:
    with file.open("rb") as lines:
        (folder / "few.jsonl").write_bytes(b"".join(islice(lines, _WARM_UP_POSTS)))
    return folder / "few.jsonl"


def _lines(file: Path) -> int:
    with file.open("rb") as lines:
        return sum(1 for line in lines if line.strip())
