import pytest

from core.errors import HandrailError
from models.corpus import labelled


def row(**fields):
    return next(labelled("mine.csv", [(7, {"text": "some words"} | fields)]))


@pytest.mark.parametrize(
    ("fields", "levels"),
    [
        ({"min_level": 1, "max_level": 3, "label": "0"}, (1, 3)),
        ({"level": "3"}, (3, 3)),
        ({"level": 0}, (0, 0)),
        ({"level": "2.0"}, (2, 2)),
        ({"label": " TRUE"}, (2, 3)),
        ({"label": 0, "level": ""}, (0, 1)),
    ],
)
def test_labels_become_a_range_of_levels(fields, levels):
    assert (row(**fields).min_level, row(**fields).max_level) == levels


@pytest.mark.parametrize(
    "fields", [{}, {"level": 4}, {"level": "1.5"}, {"label": "maybe"}, {"min_level": 3, "max_level": 2}]
)
def test_a_row_without_a_usable_label_is_named(fields):
    with pytest.raises(HandrailError, match=r"mine\.csv, line 7"):
        row(**fields)


def test_language_and_set_are_filled_in():
    assert (row(level=0, text="今天很好").lang, row(level=0).lang, row(level=0).set) == ("zh", "en", "mine")
