"""Levels for loosely labelled posts and for single sentences, kept by digest so that no post is stored."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from core.errors import HandrailError
from models.corpus import ACUTE, WISH, Row, digest
from models.text.cleaning import clean
from models.text.passages import sentences

SENTENCE_SET = "sentences:model-labelled"

Levels = Mapping[str, int]


def read_levels(path: Path) -> Levels:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            return {row["digest"]: range(ACUTE + 1).index(int(row["level"])) for row in csv.DictReader(file)}
    except (KeyError, TypeError, ValueError):
        raise HandrailError(f"{path} must be CSV with the columns `digest` and `level` (0 to 3).") from None


def narrow(rows: Iterable[Row], levels: Levels) -> None:
    """Settle the level of rows whose own label leaves it open."""
    for row in rows:
        if row.reaches(WISH) is None and (level := levels.get(digest(row.text))) is not None:
            row.min_level = row.max_level = level
            row.set += ":model-labelled"


def labelled_sentences(rows: Iterable[Row], levels: Levels) -> list[Row]:
    """Real posts at risk are long, so their sentences stand in for short ones."""
    found = {}
    for row in rows:
        for sentence in map(str.strip, sentences(clean(row.text)) if levels and row.max_level else ()):
            if (level := levels.get(digest(sentence))) is not None and sentence != row.text:
                found[sentence] = Row(sentence, SENTENCE_SET, row.lang, "", level, level)
    return list(found.values())
