"""What one package needs from another that it may not import. `handrail/` hands these over."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from core.assessments import Assessment, Span
from core.posts import Batch, Post
from core.results import Results


class Screen(Protocol):
    def screen(self, posts: Sequence[Post]) -> list[Assessment | None]:
        """One entry a post: its final result, or None where the deep model must read it."""


class Scorer(Protocol):
    def score(self, posts: Sequence[Post]) -> list[Assessment]:
        """One entry a post. Blocks, mostly outside the GIL. Safe from any thread."""

    def explain(self, post: Post) -> list[Span]:
        """Costs many times what scoring does, and lets `score` in between its steps."""


class Intake(Protocol):
    def submit(self, batches: Sequence[Batch]) -> None:
        """Return once the batches are durable and their cursors saved. Safe from any thread.

        Raises IntakeFull when there is no room. After any exception, offer them again.
        """


class CursorStore(Protocol):
    def load(self, source: str) -> str | None: ...

    def save(self, source: str, cursor: str) -> None: ...


class SourceState(StrEnum):
    OK = "ok"
    THROTTLED = "throttled"
    QUOTA_SPENT = "quota_spent"
    UNAUTHORIZED = "unauthorized"
    FAILING = "failing"


class SourceLog(Protocol):
    """Keeps each live source's health for `handrail status` and the console's banner."""

    def expect(self, sources: Mapping[str, float]) -> None:
        """Name every configured source, with the seconds without a success that make it silent."""

    def report(self, source: str, state: SourceState, detail: str = "") -> None:
        """OK is a success, with or without posts."""

    def gap(self, source: str, since: datetime, until: datetime, reason: str) -> None:
        """Posts of this period could not be read."""


class StoredPosts(Protocol):
    def ids(self, platform: str) -> list[str]:
        """The ids of the posts whose text is still held, to check for deletion."""


class ResultStore(Protocol):
    def record(self, results: Sequence[Results], cursors: Mapping[str, str]) -> None:
        """Store the results and the sources' cursors in one transaction. Idempotent."""

    def unexplained(self, limit: int) -> dict[bytes, Post]:
        """Posts of open cases that lack an explanation, by key, most urgent first."""
