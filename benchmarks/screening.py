"""Cleaning and the screen alone."""

import multiprocessing
import statistics
import time
from collections.abc import Iterator

from benchmarks.figures import Figure
from core.posts import Post
from core.settings import load_settings
from models.screening import load_screen
from stream.stages import SCREEN_POSTS

_SHORT_CHARACTERS = 280
# One pass takes a few seconds, and a shared host drifts over those.
_PASSES = 9


def short_posts(lang: str, texts: list[str]) -> Iterator[Figure]:
    """In a process of its own, as in the screen role: this one's heap holds torch and the peer."""
    with multiprocessing.get_context("spawn").Pool(1) as alone:
        rates = alone.apply(_rates, [[text for text in texts if len(text) <= _SHORT_CHARACTERS]])
    label, unit = f"{lang}: clean and screen, short posts", "posts per CPU-second"
    yield Figure(label, statistics.median(rates), unit, at_least=30_000)
    yield Figure(f"{label}, slowest pass", min(rates), unit)


def _rates(texts: list[str]) -> list[float]:
    screen, posts, rates = load_screen(load_settings()), [Post(text, "", "") for text in texts], []
    for _ in range(_PASSES):
        started = time.process_time()
        for start in range(0, len(posts), SCREEN_POSTS):
            screen.screen(posts[start : start + SCREEN_POSTS])
        rates.append(len(posts) / (time.process_time() - started))
    return rates
