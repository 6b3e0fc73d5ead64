"""Which posts a model is trained on."""

import sys
from collections import Counter
from collections.abc import Sequence

from core.errors import HandrailError
from models.bundle import LANGUAGES
from models.corpus import Row, digest

_HELD_OUT_SHARE = 0.15


def language_of(rows: Sequence[Row], usual: str) -> str:
    """The architecture's usual language, unless nearly all posts are in the other."""
    counts = Counter(row.lang for row in rows)
    return usual if counts[usual] * 10 >= len(rows) else max(LANGUAGES, key=lambda lang: counts[lang])


def in_language(rows: Sequence[Row], lang: str, what: str = "posts") -> list[Row]:
    """A model reads one language. The user is told how many rows that leaves out."""
    kept = [row for row in rows if row.lang == lang]
    if rows and not kept:
        raise HandrailError(
            f"None of the {len(rows):,} {what} is in the model's language: give some in {lang}."
        )
    if left_out := len(rows) - len(kept):
        print(f"handrail: left out {left_out:,} {what} that are not in {lang}", file=sys.stderr)
    return kept


def hold_out(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """By a hash of the text, so that a repeated post never stands on both sides."""
    sides: tuple[list[Row], list[Row]] = ([], [])
    for row in rows:
        sides[int(digest(row.text), 16) % 100 < 100 * _HELD_OUT_SHARE].append(row)
    return sides
