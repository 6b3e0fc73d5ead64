"""`handrail score` against the peer, side by side."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import traffic
from benchmarks.figures import Figure
from benchmarks.peer import Peer
from benchmarks.timing import handrail
from core.settings import load_settings

POSTS = 100_000
_POSTS_WITHOUT_SCREEN = 8_000
_POSTS_FOR_PEER = 1_000


def against_the_peer(lang: str, mix: list[str], scratch: Path) -> Iterator[Figure]:
    settings = load_settings()
    texts = traffic.repeated(mix, POSTS)
    full = traffic.write(scratch / f"{lang}.jsonl", texts)
    fewer = traffic.write(scratch / f"{lang}-fewer.jsonl", texts[:_POSTS_WITHOUT_SCREEN])
    # Evenly through the lengths: a few long posts more or less would move the peer's figure.
    sample = sorted(texts[: len(mix)], key=len)[:: len(mix) // _POSTS_FOR_PEER]
    peer_rate = Peer(lang, texts, settings.cache).rate(sample)
    one, two = handrail("score", full), handrail("score", full, cores=2)
    deep = handrail("score", fewer, "--no-screen")
    tenth = handrail("score", traffic.write(scratch / "tenth.jsonl", texts[: POSTS // 10]))
    yield Figure(f"{lang}: the peer", peer_rate, "posts per CPU-second")
    yield Figure(f"{lang}: score", POSTS / one.cpu_seconds, "posts per CPU-second")
    yield Figure(
        f"{lang}: score against the peer",
        POSTS / one.cpu_seconds / peer_rate,
        "times",
        at_least=30,
        headline=True,
    )
    deep_rate = _POSTS_WITHOUT_SCREEN / deep.cpu_seconds
    yield Figure(f"{lang}: --no-screen against the peer", deep_rate / peer_rate, "times", at_least=2)
    gains = [one.seconds / two.seconds]
    gains += [handrail("score", full).seconds / handrail("score", full, cores=2).seconds for _ in range(2)]
    yield Figure(f"{lang}: two cores against one", statistics.median(gains), "times", at_least=1.7)
    yield Figure(f"{lang}: two cores against one, worst of three", min(gains), "times")
    yield Figure(
        f"{lang}: ten times the posts", one.cpu_seconds / tenth.cpu_seconds, "times the time", at_most=11
    )
    yield Figure(f"{lang}: peak memory, two cores", max(two.megabytes), "MB", at_most=1000)


def longer_posts(lang: str, mix: Sequence[str], scratch: Path) -> Iterator[Figure]:
    # A repost chain would end a joined post early.
    costs, mix = [], [text for text in mix if "//" not in text]
    for joined in (10, 100):
        texts = traffic.repeated(list(mix), 500 * joined)
        posts = [" ".join(texts[start : start + joined]) for start in range(0, len(texts), joined)]
        costs.append(handrail("score", traffic.write(scratch / "long.jsonl", posts)).cpu_seconds)
    yield Figure(f"{lang}: posts ten times as long", costs[1] / costs[0], "times the time", at_most=11)


def starting(scratch: Path) -> Iterator[Figure]:
    file = traffic.write(scratch / "two.jsonl", ["I want to die", "我不想活了"])
    for name, arguments, limit in (
        ("warm start to a deep score", ("score", file), 3),
        ("--help", ("--help",), 0.3),
    ):
        yield Figure(
            name,
            statistics.median(handrail(*arguments, cores=2).seconds for _ in range(3)),
            "s",
            at_most=limit,
        )
