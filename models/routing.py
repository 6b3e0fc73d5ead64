"""Sorts posts to the models that read them, and says why a post has no score."""

from collections.abc import Sequence

from core.assessments import NO_TEXT, OTHER_LANGUAGE, Assessment
from core.posts import Post
from models.bundle import LANGUAGES
from models.text.cleaning import clean_all
from models.text.language import has_letters, is_foreign, readings


class Routed:
    def __init__(self, posts: Sequence[Post]) -> None:
        self._posts = posts
        self._cleaned = clean_all(post.text for post in posts)
        self.langs: list[str | None] = []
        """Each post's main language."""
        self.by_language: dict[str, tuple[list[int], list[str]]] = {lang: ([], []) for lang in LANGUAGES}
        """The positions of the posts that a language's model reads, and the text that it reads."""
        for position, cleaned in enumerate(self._cleaned):
            found = readings(cleaned)
            self.langs.append(found[0][0] if found else None)
            for lang, text in found:
                positions, texts = self.by_language[lang]
                positions.append(position)
                texts.append(text)

    def unscored(self, position: int) -> Assessment | None:
        """For an unflagged post: its result, if no model could really read it."""
        lang, cleaned = self.langs[position], self._cleaned[position]
        if lang is None:
            return Assessment(None, OTHER_LANGUAGE if has_letters(cleaned) else NO_TEXT)
        return (
            Assessment(None, OTHER_LANGUAGE)
            if is_foreign(cleaned, lang, self._posts[position].lang)
            else None
        )
