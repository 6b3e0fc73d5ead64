import csv
import gzip
import io
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.posts import Post
from ingest.dates import parse_date
from tests.ingest.files import outcomes, read, read_until_fault

HEADER = ["id", "text", "author", "created_at"]
ROWS = [
    ["007", 'Tea, toast; and a "walk"\nthen home', "wren", "2026-03-14T08:15:00Z"],
    ["8", "今天下雨了", "moss", ""],
]
MOMENT = datetime(2026, 3, 14, 8, 15, tzinfo=UTC)
POSTS = [Post(ROWS[0][1], "007", "file", "wren", created_at=MOMENT), Post("今天下雨了", "8", "file", "moss")]


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


TITLE = [["Posts", "text"], [], ["Saved on Monday"]]
SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";").encode("utf-8-sig"),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "unicode text": table(delimiter="\t").encode("utf-16"),
    "old mac": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "typed header": table([[" ID", "Text ", "AUTHOR", "Created At"], *ROWS]),
    "spaces": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title and empty rows": table([*TITLE, HEADER, [""] * 4, ROWS[0], [], ROWS[1], []]),
    "trailing separators": table([[*row, ""] for row in ROWS]).join([table([HEADER]), ""]),
    "appended": "\ufeff" + table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER, ROWS[1]]),
    "gzip": gzip.compress(table().encode()),
    "xlsx": workbook([*TITLE, HEADER, [*ROWS[0][:3], MOMENT.replace(tzinfo=None)], [], [8, *ROWS[1][1:]]]),
    "xlsx in two sheets, gzipped": gzip.compress(workbook([HEADER, ROWS[0]], [["notes"]], [HEADER, ROWS[1]])),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, capsys, way):
    assert read(tmp_path, SAVED[way]) == POSTS
    assert capsys.readouterr().err == ""


texts = st.text(st.sampled_from("ab 雨,;\t|\"'\n{}:\\"), min_size=1, max_size=12).filter(str.strip)


@given(st.lists(texts, max_size=5), st.sampled_from(",;\t|"), st.booleans())
def test_any_text_survives_any_delimiter(tmp_path_factory, texts, delimiter, with_ids):
    rows = [["text", "id"], *([text, n] for n, text in enumerate(texts))]
    content = table(rows if with_ids else [row[:1] for row in rows], delimiter=delimiter if with_ids else ",")
    assert outcomes(read(tmp_path_factory.getbasetemp(), content)) == [text.strip() for text in texts]


@pytest.mark.parametrize(("encoding", "text"), [("gb18030", "今天下雨了"), ("cp1252", "A café – shut")])
def test_another_encoding_is_never_guessed(tmp_path, encoding, text):
    content = f"id,text\n1,{text}\n".encode(encoding)
    items, message = read_until_fault(tmp_path, content)
    assert outcomes(items) == ["malformed"]
    assert "--encoding gb18030 or --encoding cp1252" in message
    assert outcomes(read(tmp_path, content, encoding=encoding)) == [text]


def test_a_large_file_in_another_encoding_is_refused_early(tmp_path):
    items, _ = read_until_fault(tmp_path, ("text\n" + "今天下雨了\n" * 9999).encode("gbk"))
    assert len(items) < 20


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ('2,"Never closed,moss', '"Never closed'),
        ('2,"Stop" she said,moss', '"Stop" she said'),
        ('2,"Never, ever closed,moss', "malformed"),
        ("2,One, two,moss", "malformed"),
        ("2", "malformed"),
    ],
)
@pytest.mark.parametrize("last", ["4,d,fern", '4,"d\n",fern'])
def test_a_broken_row_is_named_and_swallows_no_other(tmp_path, capsys, row, outcome, last):
    items = read(tmp_path, f'id,text,author\n1,"a\na",wren\n{row}\n3,c,wren\n{last}\n')
    assert outcomes(items) == ["a\na", outcome, "c", "d"]
    assert "line 4 " in capsys.readouterr().err


def test_unquoted_commas_in_a_last_text_column_are_text(tmp_path):
    assert outcomes(read(tmp_path, "id,text\n1,One, two,three\n")) == ["One, two,three"]


def test_a_last_row_that_is_cut_short_is_read_and_reported(tmp_path, capsys):
    assert outcomes(read(tmp_path, "id,text,author\n1,a,wren\n2,Half a sen")) == ["a", "Half a sen"]
    assert "line 3 is the last" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,message\n1,a\n", "--text-column"),
        ("text,Text\na,b\n", "two columns named 'text'"),
        (workbook([["message"], ["a"]]), "--text-column"),
        (SAVED["xlsx"][:-200], "cut short"),
    ],
    ids=["no text", "two texts", "xlsx without text", "cut xlsx"],
)
def test_an_ambiguous_table_gets_its_cause(tmp_path, content, cause):
    assert cause in read_until_fault(tmp_path, content)[1]


def test_text_column_names_an_unusual_column(tmp_path):
    assert outcomes(read(tmp_path, "id;Post Body\n1;a\n", text_column="post body")) == ["a"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-14 08:15", "2026-03-14T16:15:00.000+0800", "2026/3/14 8:15", "2026年3月14日 08:15"),
        *("14.03.2026 08:15", "14/03/2026 08:15:00", "3/14/26 8:15 AM", "March 14, 2026 8:15 am UTC"),
        *("Sat Mar 14 16:15:00 +0800 2026", "Sat, 14 Mar 2026 08:15:00 GMT", "２０２６-０３-１４ ０８:１５"),
        *(1773476100, "1773476100.0", "1773476100000", "46095.34375", "46095,34375"),
    ],
)
def test_a_date_reads_the_same_in_any_spelling(spelling):
    assert parse_date(spelling) == MOMENT


@pytest.mark.parametrize("spelling", ["March 14", "soon", "31/02/2026", "2026-03-14 08:15 CST", "9" * 400])
def test_what_is_not_one_moment_is_no_date(spelling):
    with pytest.raises(ValueError):
        parse_date(spelling)


@given(st.integers(10**9, 4 * 10**9))
def test_an_epoch_is_never_taken_for_a_compact_date(seconds):
    assert parse_date(str(seconds)).timestamp() == seconds


@pytest.mark.parametrize("epoch", ["2001011012", "1712031400", "2003010100000"])
def test_an_epoch_that_looks_like_a_compact_date_is_an_epoch(epoch):
    assert parse_date(epoch).timestamp() == int(epoch[:10])


@pytest.mark.parametrize(("order", "month"), [("dmy", 2), ("mdy", 1), (None, None)])
def test_a_date_that_reads_two_ways_is_never_guessed(tmp_path, capsys, order, month):
    [post] = read(tmp_path, "text,created_at\na,01/02/2026\n", date_order=order)
    assert (post.created_at and post.created_at.month) == month
    assert ("--date-order" in capsys.readouterr().err) == (order is None)


@pytest.mark.parametrize("save", [table, workbook])
def test_a_cell_that_says_text_is_no_header(tmp_path, save):
    content = save([["id", "type", "message"], ["1", "photo", "a"], ["2", "text", "b"], ["3", "text", "c"]])
    items, message = read_until_fault(tmp_path, content)
    assert (items, "--text-column" in message) == ([], True)
    assert outcomes(read(tmp_path, content, text_column="message")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Posts, Monday\nid,text\n1,a\n", {}),
        ("Posts, Monday\n\ntext,mood\na,calm\n", {}),
        ("Posts,\ntext,mood\na,calm\n", {}),
        ("Posts, Monday\ntext,mood\na,calm\n", {"text_column": "text"}),
    ],
)
def test_a_title_as_wide_as_the_header_is_still_a_title(tmp_path, content, options):
    assert outcomes(read(tmp_path, content, **options)) == ["a"]


def test_two_author_columns_are_never_chosen_between(tmp_path):
    assert "two columns named 'author'" in read_until_fault(tmp_path, "author,text,Author\nwren,a,moss\n")[1]


def test_a_last_text_column_may_begin_with_an_unquoted_comma(tmp_path):
    assert outcomes(read(tmp_path, "id,text\n1,, and then\n")) == [", and then"]


@pytest.mark.parametrize(
    ("rows", "named"),
    [('1,"Never closed,moss\n2,b,wren\n3,A 12",fern', True), ('1,"Tea, toast\nthen, home",wren', False)],
)
def test_two_stray_quotes_that_join_rows_are_named(tmp_path, capsys, rows, named):
    assert len(read(tmp_path, f"id,text,author\n{rows}\n")) == 1
    assert ("line 2 has a quote" in capsys.readouterr().err) == named


def test_a_brace_in_a_post_does_not_make_a_table_json(tmp_path):
    assert outcomes(read(tmp_path, table([["text"], ["a\n{"], ["b"]]))) == ["a\n{", "b"]


def test_a_sheet_of_rows_without_a_header_is_named(tmp_path, capsys):
    assert read(tmp_path, workbook([HEADER, *ROWS], ROWS)) == POSTS
    assert "sheet 3 has no text column" in capsys.readouterr().err


@pytest.mark.parametrize(
    "author", ["#NAME?", "#REF!", "<NA>", "Anonymous", "unknown", "[Deleted]", "匿名用户"]
)
def test_a_word_for_nobody_does_not_make_strangers_one_person(tmp_path, author):
    assert [post.author for post in read(tmp_path, f"text,author\na,{author}\n")] == [None]


@pytest.mark.parametrize(
    "spelling",
    ["2026/3/14 16:15 GMT+8", "Sat Mar 14 2026 16:15:00 GMT+0800", "14 March 2026 03:15 UTC-05:00"],
)
def test_an_offset_after_gmt_keeps_its_sign(spelling):
    assert parse_date(spelling) == MOMENT


@pytest.mark.parametrize(
    "date", ["2026/3/14 16:15 +99:00", f"2026/3/14{' ' * 200}16:15"], ids=["zone", "long"]
)
def test_an_impossible_date_costs_no_post(tmp_path, date):
    posts = read(tmp_path, f"text,created_at\na,{date}\nb,\n")
    assert [(post.text, post.created_at) for post in posts] == [("a", None), ("b", None)]


@pytest.mark.parametrize(
    "second", ["author,text\nmoss,b", "\ufeffText,Author\nb,moss", "id,author,text\n2,moss,b"]
)
def test_tables_joined_into_one_file_keep_their_own_columns(tmp_path, second):
    posts = read(tmp_path, f"text,author\na,wren\n{second}\n")
    assert [(post.text, post.author) for post in posts] == [("a", "wren"), ("b", "moss")]


def test_a_post_that_says_text_is_a_post(tmp_path):
    assert outcomes(read(tmp_path, "id,text,type,lang\n1,text,text,id\n2,b,text,en\n")) == ["text", "b"]


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("One, two,\nb,", ["malformed", "b"]),
        ("One, two,\nb,wren,\nc,moss,", ["malformed", "b", "c"]),
        ("一,二,\nb,wren", ["malformed", "b"]),
        ('"a\na",wren\nOne,two,,', ["a\na", "malformed"]),
    ],
)
def test_an_unquoted_comma_before_an_empty_cell_cuts_no_text(tmp_path, capsys, rows, wanted):
    assert outcomes(read(tmp_path, f"text,author\n{rows}\n")) == wanted
    assert "put its text in quotes" in capsys.readouterr().err


@pytest.mark.parametrize(("header", "named"), [("text,author", True), ("text, author", False)])
def test_a_text_that_may_go_on_in_the_next_cell_is_named(tmp_path, capsys, header, named):
    assert outcomes(read(tmp_path, f"{header}\na,wren\nOne, two\n")) == ["a", "One"]
    assert ("line 3 has ',' and a space" in capsys.readouterr().err) == named


@pytest.mark.parametrize("save", [table, workbook])
def test_a_table_with_reddits_columns_keeps_its_titles(tmp_path, save):
    header = ["id", "title", "selftext", "author", "created_utc"]
    rows = [["a1", "Today", "A walk", "wren", "1773476100.0"], ["a2", "Title only", "", "moss", ""]]
    assert read(tmp_path, save([header, *rows])) == [
        Post("Today\n\nA walk", "t3_a1", "reddit", "wren", created_at=MOMENT),
        Post("Title only", "t3_a2", "reddit", "moss"),
    ]
