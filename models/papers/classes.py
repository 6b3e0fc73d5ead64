"""What a study tells apart: a set's own labels, or whether there is a wish to die."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import HandrailError
from models.corpus import WISH, Row

BY_LEVEL = ["no wish to die", "wish to die"]
_MOST_CLASSES = 20


class Examples(NamedTuple):
    texts: list[str]
    labels: NDArray[np.intp]


def choose_classes(rows: Sequence[Row], own_labels: bool = False) -> list[str]:
    """Own labels if asked for, if there are two that differ in level, or if levels do not part the rows.

    The gravest comes last. Equals go by name, with "no", "non-" and "not" first.
    """
    gravity = _gravity(rows)
    pair = len(gravity) == len(set(gravity.values())) == 2 and len({row.set for row in rows}) == 1
    if not (own_labels or pair) and {True, False} <= {_at_risk(row) for row in rows}:
        return BY_LEVEL
    if not 2 <= len(gravity) <= _MOST_CLASSES:
        raise HandrailError(
            f"Give posts with 2 to {_MOST_CLASSES} different labels: these have {len(gravity):,}."
        )
    return sorted(gravity, key=lambda label: (gravity[label], not label.startswith("no"), label))


def graver_is_known(rows: Sequence[Row], classes: Sequence[str]) -> bool:
    """Whether there are two classes, in an order that is more than the alphabet's."""
    gravity = _gravity(rows)
    return len(classes) == 2 and (
        classes[0].startswith("no") or classes[0] == "0" or gravity[classes[0]] != gravity[classes[1]]
    )


def classified(rows: Sequence[Row], classes: Sequence[str], by_level: bool) -> list[tuple[Row, int]]:
    """The rows that have a class, with its position. With `by_level`, another set's rows go by theirs."""
    # Sets use the same label, such as "1", for different things.
    others = {row.set for row in rows if row.label not in classes and by_level and _at_risk(row) is not None}
    found = []
    for row in rows:
        if row.label in classes and row.set not in others:
            found.append((row, classes.index(row.label)))
        elif by_level and (at_risk := _at_risk(row)) is not None:
            found.append((row, int(at_risk)))
    return found


def only_labels_part(rows: Sequence[Row]) -> bool:
    """As in a set labelled by topic or forum, whose levels do not give both answers on a wish to die."""
    answers = {_at_risk(row) for row in rows}
    return None in answers and len(answers) < 3 and len({row.label for row in rows}) > 1


def _gravity(rows: Sequence[Row]) -> dict[str, int]:
    return {row.label: row.min_level + row.max_level for row in rows}


def _at_risk(row: Row) -> bool | None:
    return row.presumed_at_risk or row.reaches(WISH)
