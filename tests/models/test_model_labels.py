import pytest

from core.errors import HandrailError
from models.corpus import Row, digest
from models.training.model_labels import labelled_sentences, narrow, read_levels


def row(text, lowest, highest):
    return Row(text, "mine", "en", "", lowest, highest)


def test_they_narrow_only_what_the_set_left_open():
    rows = [row("some words", 1, 3), row("some words", 0, 0), row("others", 1, 3)]
    narrow(rows, {digest("some words"): 3})
    assert [(one.min_level, one.max_level) for one in rows] == [(3, 3), (0, 0), (1, 3)]


def test_a_labelled_sentence_becomes_one_row_of_its_own():
    rows = [row("Bad week. I wish I were dead. Bye.", 1, 3), row("I wish I were dead. Sorry!", 2, 2)]
    levels = {digest("i wish i were dead."): 2, digest("bad week."): 1, digest("in no post."): 3}
    found = labelled_sentences(rows, levels)
    assert [(one.text, one.max_level) for one in found] == [("bad week.", 1), ("i wish i were dead.", 2)]


def test_a_spreadsheet_s_file_is_read(tmp_path):
    (tmp_path / "labels.csv").write_bytes(b"\xef\xbb\xbfdigest,level\r\nabc,3\r\n")
    assert read_levels(tmp_path / "labels.csv") == {"abc": 3}


@pytest.mark.parametrize("content", [b"text,level\na,1", b"digest,level\na,4", b"digest,level\na", b"\xff"])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(HandrailError, match="`digest` and `level`"):
        read_levels(tmp_path / "labels.csv")
