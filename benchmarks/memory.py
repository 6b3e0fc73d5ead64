"""Whether a scorer's memory stays flat: python -m benchmarks.memory DATA [POSTS [ORDINARY]]."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks import traffic
from benchmarks.figures import Figure, conclude

_POSTS_A_NUMBER = 5_000  # Fewer than it takes a text to come round again.


def over_many_posts(split: Path, posts: int = 10_000_000, ordinary_percent: int = 100) -> Iterator[Figure]:
    """Both languages through one `handrail score`, from a pipe. No two posts are the same.

    Each tenth starts with ordinary traffic. Any rest is tweets, which a slow processor gets through sooner.
    """
    pairs = zip(traffic.mix(split, "en"), cycle(traffic.mix(split, "zh")))
    ordinary = cycle(text for pair in pairs for text in pair)
    tweets = cycle(row["text"] for row in traffic.rows(split, "tweets"))
    command = [sys.executable, "-m", "handrail", "score", "-"]
    megabytes = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as scorer:
        assert scorer.stdin
        for n in range(1, posts + 1):
            text = next(ordinary if n * 1000 // posts % 100 < ordinary_percent else tweets)
            scorer.stdin.write(json.dumps({"id": str(n), "text": f"{n // _POSTS_A_NUMBER} {text}"}) + "\n")
            if n % (posts // 100) == 0:
                megabytes.append(psutil.Process(scorer.pid).memory_info().rss / 1e6)
                print(f"{n:,} posts: {megabytes[-1]:,.0f} MB", file=sys.stderr)
    if scorer.returncode:
        sys.exit("handrail score failed")
    yield Figure("peak in the first tenth", max(megabytes[:10]), "MB")
    yield Figure(
        "last tenth against the first", max(megabytes[-10:]) / max(megabytes[:10]), "times", at_most=1.1
    )
    yield Figure(f"peak over {posts:,} posts", max(megabytes), "MB", at_most=1000, headline=True)


if __name__ == "__main__":
    os.environ["HANDRAIL_MODELS__DEVICE"] = "cpu"
    conclude(over_many_posts(Path(sys.argv[1]) / "test", *map(int, sys.argv[2:])))
