"""The other commands and the push API, on a small input and one ten times as large."""

import json
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import traffic
from benchmarks.figures import Figure
from benchmarks.timing import handrail
from tests.support.deployment import Deployment


def commands(split: Path, scratch: Path) -> Iterator[Figure]:
    """On Reddit posts of which half are at risk, which is the costly kind."""
    rows = traffic.rows(split, "suicidewatch")
    random.Random(0).shuffle(rows)
    for name, fewest, arguments in (
        ("score --explain", 20, ("score", "--explain")),
        ("evaluate --report", 200, ("evaluate", "--report", "{}.html")),
        ("analyze", 200, ("analyze", "--out", "{}.html")),
        (
            "train --from default",
            200,
            ("train", "--arch=bert-cnn", "--from=default", "--epochs=1", "--out", "{}"),
        ),
    ):
        for count in (fewest, 10 * fewest):
            file, out = scratch / "labelled.jsonl", scratch / f"{arguments[0]}-{count}"
            file.write_text("".join(json.dumps(row) + "\n" for row in rows[:count]))
            cost = handrail(*(argument.format(out) for argument in arguments), file)
            yield Figure(
                f"{name}, {count:,} posts", cost.cpu_seconds, f"CPU-seconds, {max(cost.megabytes):,.0f} MB"
            )


def pushes(texts: list[str], folder: Path) -> Iterator[Figure]:
    """Until the answer, which `handrail run` gives once the posts are scored and stored."""
    rows = [{"id": str(n), "platform": "load", "text": text} for n, text in enumerate(texts)]
    with Deployment(folder) as deployment:
        deployment.start_all()
        deployment.processes["run"].until(lambda: deployment.push(rows[-500:]) == 200)
        for size in (1, 50, 500):
            seconds = []
            for start in range(0, 15 * size, size):
                began = time.perf_counter()
                assert deployment.push(rows[size + start : 2 * size + start]) == 200
                seconds.append(time.perf_counter() - began)
            yield Figure(f"a push of {size} posts, median", 1000 * statistics.median(seconds), "ms")
