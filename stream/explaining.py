"""Explanations cost many times a score, so they are computed only while no post is waiting."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager

from core.assessments import Span
from core.posts import Origin, Post
from core.protocols import Scorer
from core.results import Explanation, Results
from stream.threads import spawn

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.5
_STOP_SECONDS = 10


@contextmanager
def explaining(
    scorer: Scorer,
    idle: Callable[[], bool],
    wanted: Callable[[], Mapping[bytes, Post]],
    deliver: Callable[[Results], object],
) -> Iterator[None]:
    """An explanation that is dropped here is not lost: the database goes on asking for it."""
    stopping = threading.Event()

    def explain_next() -> bool:
        posts = wanted() if idle() else {}
        for key, post in posts.items():
            deliver(
                Results(Origin("explain"), "explain", explanations=[Explanation(key, _spans(scorer, post))])
            )
        return bool(posts)

    def run() -> None:
        pause = 0.0
        while not stopping.wait(pause):
            try:
                pause = 0.0 if explain_next() else _PAUSE_SECONDS
            except Exception as error:
                log.warning("An explanation must wait: %s", error)
                pause = 10 * _PAUSE_SECONDS

    ended = spawn("explain", run)
    try:
        yield
    finally:
        stopping.set()
        wait([ended], _STOP_SECONDS)


def _spans(scorer: Scorer, post: Post) -> list[Span]:
    try:
        return scorer.explain(post)
    except Exception:
        # An empty answer keeps this post from being asked for again and again.
        log.exception("A post could not be explained")
        return []
