"""Labelled posts as the models learn them, and splices made of them."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from models.corpus import ACUTE, WISH, Row
from models.text.cleaning import clean
from models.text.language import readings
from models.text.passages import passages, sentences

UNKNOWN = math.nan

_PRESUMED = 0.9


class Lesson(NamedTuple):
    text: str
    wish: float
    acute: float
    """Known only where there is a wish."""
    set: str
    graded: bool
    """From a set that was read for risk, whose negatives lie near the line."""
    distress: bool

    @property
    def ordinary(self) -> bool:
        return not self.wish and not self.graded


def lessons(rows: Sequence[Row], lang: str) -> list[Lesson]:
    graded = {row.set for row in rows if row.reaches(WISH)}
    found = []
    for row in rows:
        wish, acute = _PRESUMED if row.presumed_at_risk else row.reaches(WISH), row.reaches(ACUTE)
        if wish is not None and (text := dict(readings(clean(row.text))).get(lang)):
            answer = float(acute) if wish == 1 and acute is not None else UNKNOWN
            distress = row.min_level == row.max_level == 1
            found.append(Lesson(text, float(wish), answer, row.set, row.set in graded, distress))
    return found


def splices(taught: Sequence[Lesson], size: int, count: int, chance: random.Random) -> list[Lesson]:
    """Short graded posts set inside ordinary text. Negatives too, or the seam would be the sign."""
    short = [lesson for lesson in taught if lesson.graded and len(lesson.text) < size // 2]
    hosts = [lesson.text for lesson in taught if lesson.ordinary and len(lesson.text) > size]
    made = []
    for lesson in chance.choices(short, k=count) if short and hosts else ():
        host = chance.choice(passages(chance.choice(hosts), size - len(lesson.text)))
        parts = sentences(host)
        parts.insert(chance.randint(0, len(parts)), f" {lesson.text}{chance.choice('.. ')} ")
        made.append(lesson._replace(text=clean("".join(parts))))
    return made
