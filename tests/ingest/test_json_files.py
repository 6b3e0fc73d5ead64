import gzip
import json
import os
import pty
import select
import subprocess
import sys
import tracemalloc
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import HandrailError
from core.posts import MAX_POST_CHARACTERS, Post, Skipped
from ingest.files import FileOptions, read_posts, read_rows, text
from ingest.files.json_documents import document_records
from ingest.files.unpack import zstd_module
from tests.ingest.files import json_lines, outcomes, read, read_until_fault, written

ROWS = [
    {
        "id": "1",
        "text": "A café\u2028by the river",
        "platform": "Forum",
        "author": "wren",
        "lang": "en",
        "likes": 3,
    },
    {
        "id": 2,
        "text": "今天下雨了",
        "created_at": "2026-03-01T16:15:00+08:00",
        "url": "https://example.org/2",
    },
]
POSTS = [
    Post("A café\u2028by the river", "1", "forum", "wren", lang="en"),
    Post(
        "今天下雨了",
        "2",
        "file",
        created_at=datetime(2026, 3, 1, 8, 15, tzinfo=UTC),
        url="https://example.org/2",
    ),
]
CLEAN = json_lines(*ROWS)
MANY = json_lines(*({"id": n, "text": f"Walk number {n * 7919}"} for n in range(20_000))).encode()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\n \n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.encode("utf-16"),
        b"".join(json_lines(row).encode("utf-8-sig") for row in ROWS),
        json_lines(*({key.upper(): value for key, value in row.items()} for row in ROWS)),
        json.dumps(ROWS),
        json.dumps({"posts": ROWS, "next": None}, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        gzip.compress(CLEAN.encode()),
        b"".join(zstd_module().compress(json_lines(row).encode()) for row in ROWS),
    ],
    ids=range(11),
)
def test_every_way_of_saving_gives_the_same_posts(tmp_path, capsys, content):
    assert read(tmp_path, content) == POSTS
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "bad", ["marker", '{"text": "marker', '["marker"]', '{"text": ["marker"]}', '{"a": "marker"}', "[" * 9999]
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_malformed_line_is_named_by_number_and_costs_no_other(tmp_path, capsys, bad, place):
    lines = [json.dumps(row) for row in ROWS]
    lines.insert(place, bad)
    assert read(tmp_path, "\n".join(lines)) == [
        *POSTS[:place],
        Skipped(f"line {place + 1}", "malformed"),
        *POSTS[place:],
    ]
    report = capsys.readouterr().err
    assert f"line {place + 1} " in report
    assert "marker" not in report


@pytest.mark.parametrize("content", ["{'text': 'a'}\n{'text': 'b'}", "text,author\na,b,c\nd,e,f"])
def test_a_file_of_nothing_but_faulty_lines_is_no_success(tmp_path, content):
    items, message = read_until_fault(tmp_path, content)
    assert outcomes(items) == ["malformed"] * 2
    assert "that can be read" in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('{"id": 12.0, "text": "t", "created_at": "last week"}', Post("t", "12", "file")),
        (
            '{"id": 123456789012345678901234567890, "text": "t"}',
            Post("t", "123456789012345678901234567890", "file"),
        ),
        (
            '{"id": "1", "text": "half \\ud83d", "author": "\\udc00"}',
            Post("half \ufffd", "1", "file", "\ufffd"),
        ),
        ('{"id": "1\\u0000", "text": "a\0b\tc", "lang": NaN}', Post("a\0b\tc", "1", "file")),
        ('{"id": "1", "text": 520, "author": [], "platform": {}, "url": true}', Post("520", "1", "file")),
        ('{"id": "1", "text": "t", "author": "[deleted]", "created_at": 1e400}', Post("t", "1", "file")),
        (json.dumps({"id": "1", "text": "t", "author": "w" * 999}), Post("t", "1", "file")),
        ('{"id": "1", "text": "t", "author": "wren", "id_str": "9"}', Post("t", "1", "file", "wren")),
        ('{"id": "1", "text": null}', Skipped("1", "no_text")),
        ('{"id": "1", "text": " [removed] "}', Skipped("1", "deleted")),
    ],
)
def test_an_odd_optional_field_never_costs_the_post(tmp_path, line, expected):
    assert read(tmp_path, f"{line}\n{CLEAN}{line}") == [expected, *POSTS, expected]
    assert read(tmp_path, f"[{line}, {json.dumps(ROWS[0])}]") == [expected, POSTS[0]]


def test_a_post_without_an_id_has_the_same_one_wherever_it_stands(tmp_path):
    rows = [{"text": "a", "author": "wren"}, {"text": "a", "author": "moss"}, {"text": "b", "author": "wren"}]
    ids = [post.id for post in read(tmp_path, json_lines(*rows))]
    assert len(set(ids)) == 3
    assert [post.id for post in read(tmp_path, "author,text\nwren,b\nmoss,a\nwren,a\n")] == ids[::-1]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text", "type"]), inner)
    ),
    max_leaves=4,
)
FIELDS = """text id platform author created_at url lang id_str user data includes body title subreddit name
created_utc referenced_tweets edit_history_tweet_ids idstr bid user_id 正文 微博正文 weibo_id
user_screen_name delete"""


@given(st.lists(st.dictionaries(st.sampled_from(FIELDS.split()), values, max_size=12), max_size=8))
def test_any_objects_give_encodable_posts_and_cost_no_neighbour(tmp_path_factory, records):
    lines = [json.dumps(record) for record in [*records, ROWS[0]]]
    items = read(tmp_path_factory.getbasetemp(), "\n".join(lines))
    assert items[-1] == POSTS[0]
    posts = [item for item in items if isinstance(item, Post)]
    assert msgspec.json.decode(msgspec.json.encode(posts), type=list[Post]) == posts


@given(st.lists(st.text(st.sampled_from('a雨😀"\\{}[], \n'), max_size=9), max_size=5), st.integers(1, 9))
def test_a_document_reads_the_same_however_its_pieces_fall(texts, size):
    records = [{"text": text} for text in texts]
    rest = json.dumps(records)[1:]
    pieces = ["[", *(rest[at : at + size] for at in range(0, len(rest), size))]
    assert list(document_records(iter(pieces), "[")) == records


def test_text_column_names_an_unusual_field(tmp_path):
    content = json_lines({"Message": "a", "text": "not this"}, {"Message": "b"})
    assert outcomes(read(tmp_path, content, text_column="message")) == ["a", "b"]


def test_a_file_without_the_text_field_stops_early_and_names_the_option(tmp_path):
    items, message = read_until_fault(tmp_path, json_lines(*[{"message": "a"}] * 5000))
    assert len(items) == 100
    assert "--text-column" in message


def test_a_line_of_bad_bytes_costs_no_other_and_the_end_names_the_option(tmp_path, capsys):
    items, message = read_until_fault(tmp_path, b'{"text": "caf\xe9"}\n' + CLEAN.encode())
    assert items == [Skipped("line 1", "malformed"), *POSTS]
    assert "--encoding gb18030" in message
    assert "line 1 " in capsys.readouterr().err


def test_posts_and_lines_past_the_limits_are_counted(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(text, "MAX_LINE_CHARACTERS", 200_000)
    sizes = MAX_POST_CHARACTERS, MAX_POST_CHARACTERS + 1, 900_000, 1
    items = read(tmp_path, json_lines(*({"text": "a" * size} for size in sizes)))
    assert outcomes(items) == ["a" * MAX_POST_CHARACTERS, "too_long", "too_long", "a"]
    assert capsys.readouterr().err.count("characters") == 2


def test_fault_18_a_dump_with_a_two_gibibyte_window_is_read(tmp_path):
    content = CLEAN.encode()
    header = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3])
    frame = header + (len(content) << 3 | 1).to_bytes(3, "little") + content
    with pytest.raises(zstd_module().ZstdError, match="too much memory"):
        zstd_module().decompress(frame)
    assert read(tmp_path, frame) == POSTS


@pytest.mark.parametrize(
    "content",
    [zstd_module().compress(MANY), gzip.compress(MANY), b"[" + MANY.replace(b"\n", b",")],
    ids=["fault_18_zstd", "gzip", "array"],
)
def test_a_file_that_is_cut_short_gives_what_was_read_and_says_how_far(tmp_path, content):
    items, message = read_until_fault(tmp_path, content[: len(content) * 3 // 4])
    assert len(items) > 10_000
    assert [post.id for post in items] == [str(n) for n in range(len(items))]
    assert "cut short" in message
    assert f" {len(items)}, " in message


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = written(tmp_path, gzip.compress(json_lines({"text": "a" * 5000}).encode() * 4000, 1))
    tracemalloc.start()
    count = sum(1 for _ in read_posts(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 4000
    assert peak < 4_000_000


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN, {"encoding": "klingon"}, "--encoding klingon is unknown"),
        (CLEAN.encode("utf-16-le"), {}, "--encoding utf-16le"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), {}, "old or password-protected Excel"),
    ],
)
def test_a_file_that_cannot_be_read_at_all_gets_its_cause(tmp_path, content, options, cause):
    assert cause in read_until_fault(tmp_path, content, **options)[1]


@pytest.mark.parametrize("name", ["missing", "."])
def test_a_path_that_is_no_file_gets_its_cause(tmp_path, name):
    with pytest.raises(HandrailError, match="cannot be opened"):
        list(read_posts(tmp_path / name))


def test_rows_keep_every_field_and_their_line_numbers(tmp_path):
    path = written(tmp_path, '{"Body": "a", "Min Level": 2}\nnot json\n\n{"body": "b"}')
    assert list(read_rows(path, FileOptions(text_column="body"))) == [
        (1, {"body": "a", "text": "a", "min_level": 2}),
        (4, {"body": "b", "text": "b"}),
    ]


COUNT = (
    "import sys, pathlib; from ingest.files import *; "
    "print(len(list(read_posts(pathlib.Path(sys.argv[1]), FileOptions(progress=True)))))"
)


def test_standard_input_is_recognised_like_a_file():
    run = subprocess.run([sys.executable, "-c", COUNT, "-"], input=gzip.compress(MANY), capture_output=True)
    assert (run.stdout, run.stderr) == (b"20000\n", b"")


def test_a_terminal_shows_a_progress_bar_apart_from_the_results(tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", COUNT, written(tmp_path, gzip.compress(MANY), "[a].gz")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as run:
        shown = b""
        while b"100%" not in shown:
            assert select.select([screen], [], [], 60)[0]
            shown += os.read(screen, 4096)
        assert run.stdout.read() == b"20000\n"
    os.close(screen)
    os.close(terminal)
    assert b"[a].gz" in shown


@given(
    st.lists(st.sampled_from([{}, {"next": "]}"}, {"next": {"posts": [1]}}]), min_size=2), st.integers(1, 9)
)
def test_pages_saved_one_after_another_are_all_read(further_keys, size):
    pages = [{"posts": [{"text": str(n)}] * (n % 3), **keys} for n, keys in enumerate(further_keys)]
    opening = '{"posts": ['
    rest = json_lines(*pages).removeprefix(opening)
    pieces = [opening, *(rest[at : at + size] for at in range(0, len(rest), size))]
    assert list(document_records(iter(pieces), opening)) == [post for page in pages for post in page["posts"]]


@pytest.mark.parametrize("cut", ['], "next": "a', '], "next": 1}\n{"posts": [{"text": "b"}'])
def test_pages_that_are_cut_short_say_so(tmp_path, cut):
    items, message = read_until_fault(tmp_path, '{"posts": [{"text": "a"}' + cut)
    assert (items[0].text, "cut short" in message) == ("a", True)


def test_a_first_field_named_posts_does_not_hide_the_text(tmp_path):
    content = json_lines({"posts": [4, 5], "text": "a"}, {"posts": [], "text": "b"})
    assert outcomes(read(tmp_path, content)) == ["a", "b"]
