"""Whether a scorer's memory stays flat: python -m benchmarks.memory DATA [POSTS]."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks import traffic
from benchmarks.figures import Figure, conclude


def over_many_posts(split: Path, posts: int) -> Iterator[Figure]:
    """Both languages through one `handrail score`, from a pipe. No two posts are the same."""
    texts = [text for pair in zip(traffic.mix(split, "en"), cycle(traffic.mix(split, "zh"))) for text in pair]
    command = [sys.executable, "-m", "handrail", "score", "-"]
    megabytes = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as scorer:
        assert scorer.stdin
        for n, text in enumerate(islice(cycle(texts), posts), 1):
            scorer.stdin.write(json.dumps({"id": str(n), "text": f"{n // len(texts)} {text}"}) + "\n")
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
    conclude(over_many_posts(Path(sys.argv[1]) / "test", int(sys.argv[2]) if sys.argv[2:] else 10_000_000))
