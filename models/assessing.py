"""Both stages over a stream of posts, in order and in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from core.assessments import Assessment
from core.errors import HandrailError
from core.posts import Post, Skipped
from core.protocols import Scorer, Screen

# Chunks double from the first size to the last, since the other cores wait until the first is screened.
_POSTS_AT_FIRST, _POSTS_AT_ONCE = 1024, 8192
_CHARACTERS_AT_ONCE = 2_000_000
# One is in the deep model while the next is made ready for it, so that no core waits for Python.
_CHUNKS_AHEAD = 2

Assessed = list[tuple[Post | Skipped, Assessment]]


def assess(
    items: Iterable[Post | Skipped], screen: Screen | None, scorer: Scorer, *, overlap: bool = True
) -> Iterator[Assessed]:
    """With `overlap`, the next posts are read and screened while the deep model works.

    If reading fails, all that was read is yielded before the error is raised.
    """
    with ThreadPoolExecutor(_CHUNKS_AHEAD) as deep:
        pending: list[Future[Assessed]] = []
        try:
            for chunk in _chunks(items):
                posts = [item for item in chunk if isinstance(item, Post)]
                screened = screen.screen(posts) if screen else [None] * len(posts)
                pending.append(deep.submit(_finish, chunk, posts, screened, scorer))
                if len(pending) > (_CHUNKS_AHEAD if overlap else 0):
                    yield pending.pop(0).result()
        except HandrailError:
            yield from (future.result() for future in pending)
            raise
        yield from (future.result() for future in pending)


def _finish(
    chunk: Sequence[Post | Skipped],
    posts: Sequence[Post],
    screened: Sequence[Assessment | None],
    scorer: Scorer,
) -> Assessed:
    deep = iter(scorer.score([post for post, result in zip(posts, screened, strict=True) if result is None]))
    results = (result or next(deep) for result in screened)
    return [
        (item, next(results) if isinstance(item, Post) else Assessment(None, item.reason)) for item in chunk
    ]


def _chunks(items: Iterable[Post | Skipped]) -> Iterator[list[Post | Skipped]]:
    chunk, characters, most = [], 0, _POSTS_AT_FIRST
    try:
        for item in items:
            chunk.append(item)
            characters += len(item.text) if isinstance(item, Post) else 0
            if len(chunk) == most or characters > _CHARACTERS_AT_ONCE:
                yield chunk
                chunk, characters, most = [], 0, min(2 * most, _POSTS_AT_ONCE)
    except HandrailError:
        yield chunk
        raise
    yield chunk
