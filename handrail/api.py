"""The Python API: score texts in your own process, with no database."""

from collections.abc import Iterable, Iterator

from core.assessments import Assessment, Span
from core.posts import MAX_POST_CHARACTERS, Post, Skipped
from core.settings import Settings, load_settings
from models.assessing import assess
from models.scoring import load_scorer
from models.screening import load_screen


class Models:
    """Loading takes a second or two, so keep one. Threads may share it."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        self._screen = load_screen(settings)
        self._scorer = load_scorer(settings, self._screen)

    def score(self, texts: Iterable[str]) -> Iterator[Assessment]:
        """One result a text, in order. Long lists cost far less a text than single ones."""
        if isinstance(texts, str):
            raise TypeError("score() takes many texts: pass [text].")
        chunks = assess(map(_post, texts), self._screen, self._scorer)
        return (result for chunk in chunks for _, result in chunk)

    def explain(self, text: str) -> list[Span]:
        """The passages of the text that raised or lowered its result."""
        post = _post(text)
        return self._scorer.explain(post) if isinstance(post, Post) else []


def _post(text: str) -> Post | Skipped:
    if not isinstance(text, str):
        raise TypeError(f'A text must be a str, not {type(text).__name__}: give "" for a missing one.')
    return Post(text, "", "") if len(text) <= MAX_POST_CHARACTERS else Skipped("", "too_long")
