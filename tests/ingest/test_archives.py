import json
from datetime import UTC, datetime

import pytest

from core.keys import Keyring, new_key
from core.posts import Deletion, Post
from ingest.files import FileOptions, read_batches
from tests.ingest.files import json_lines, outcomes, read, written

MOMENT = datetime(2026, 3, 1, 8, 15, tzinfo=UTC)


def people(posts):
    return [(post.id, post.text, post.author, post.author_id) for post in posts]


def test_reddit_dumps(tmp_path):
    comment = {"id": "a1", "author": "wren", "body": "Tea &amp; toast", "created_utc": "1772352900"}
    post = {
        "id": "a1",
        "title": "Today",
        "selftext": "A walk",
        "created_utc": 1772352900,
        "subreddit": "quiet",
    }
    items = read(
        tmp_path,
        json_lines(
            comment,
            post | {"author": "[deleted]", "permalink": "/r/quiet/a1/"},
            post | {"selftext": ""},
            post | {"selftext": "[removed]"},
            comment | {"body": "[deleted]"},
            comment | {"_meta": {"was_deleted_later": True}},
        ),
    )
    assert items[:2] == [
        Post("Tea & toast", "t1_a1", "reddit", "wren", created_at=MOMENT),
        Post(
            "Today\n\nA walk",
            "t3_a1",
            "reddit",
            None,
            None,
            MOMENT,
            "https://www.reddit.com/r/quiet/a1/",
            None,
            "quiet",
        ),
    ]
    assert outcomes(items[2:]) == ["Today", "deleted", "deleted", "deleted"]


ORIGINAL = {"id": "10", "author_id": "1", "text": "The whole &lt;3 of it"}
LONG = {
    "id": "12",
    "author_id": "2",
    "text": "Cut…",
    "note_tweet": {"text": "Not cut"},
    "edit_history_tweet_ids": ["11", "12"],
}
REPOST = {
    "id": "13",
    "author_id": "2",
    "text": "RT @wren: The…",
    "referenced_tweets": [{"type": "retweeted", "id": "10"}],
}
WREN, MOSS = {"id": "1", "username": "wren"}, {"id": "2", "username": "moss"}
PAGE = {"data": [LONG, REPOST], "includes": {"users": [WREN, MOSS], "tweets": [ORIGINAL]}, "__twarc": {}}
ERRORS = {"errors": [{"title": "operational-disconnect"}], "__twarc": {}}
X_FILES = {
    "fault_9_pages": json_lines(ERRORS, PAGE, ERRORS, {"meta": {"result_count": 0}}),
    "new names": json_lines(PAGE).replace("tweet", "post").replace("reposted", "retweeted"),
    "stream": json_lines(PAGE | {"data": LONG}, PAGE | {"data": REPOST}),
    "flattened": json_lines(
        LONG | {"author": MOSS},
        REPOST | {"author": {}, "referenced_tweets": [ORIGINAL | {"type": "retweeted", "author": WREN}]},
    ),
    "v1.1": json_lines(
        {"limit": {"track": 4}},
        {
            "id_str": "11",
            "text": "Cut…",
            "extended_tweet": {"full_text": "Not cut"},
            "user": {"id_str": "2", "screen_name": "moss"},
        },
        {
            "id_str": "13",
            "full_text": REPOST["text"],
            "retweeted_status": {
                "id_str": "10",
                "full_text": ORIGINAL["text"],
                "user": {"id_str": "1", "screen_name": "wren"},
            },
        },
    ),
}


@pytest.mark.parametrize("layout", X_FILES)
def test_x_archives_give_whole_posts_under_their_authors(tmp_path, capsys, layout):
    posts = read(tmp_path, X_FILES[layout])
    assert people(posts) == [("11", "Not cut", "moss", "2"), ("10", "The whole <3 of it", "wren", "1")]
    assert {post.platform for post in posts} == {"x"}
    assert capsys.readouterr().err == ""


def test_a_repost_without_its_original_is_counted_and_not_its_senders(tmp_path):
    unmarked = {"data": [{"id": "13", "text": REPOST["text"]}]}
    assert outcomes(read(tmp_path, json_lines(REPOST, unmarked))) == ["repost", "repost"]


def test_a_delete_notice_is_handed_on_after_its_post(tmp_path, pipeline):
    content = json_lines({"id_str": "5", "text": "a"}, {"delete": {"status": {"id_str": "5"}}})
    assert outcomes(read(tmp_path, content)) == ["a"]
    batches = list(read_batches(written(tmp_path, content), FileOptions(), pipeline))
    assert [(len(batch.posts), batch.deletions) for batch in batches[:2]] == [
        (1, []),
        (0, [Deletion("x", "5")]),
    ]


def test_weibo_crawler_csv_takes_its_author_from_the_file_name(tmp_path):
    content = (
        "\ufeffid,bid,正文,日期,完整日期,源用户id,源用户昵称,源微博id,源微博正文\n"
        "5100000000000001\t,A,下雨了,2026-03-01T16:15:00,2026-03-01 16:15:00,,,,\n"
        "5100000000000002\t,B,转发微博,,,88,青苔,5000000000000009\t,很长的一天\n"
        "5100000000000003\t,C,抱抱你//@小河:晚安,,,88,青苔,5000000000000009\t,很长的一天\n"
        "5100000000000004\t,D,抱歉，此微博已被作者删除。查看帮助：网页链接,,,,,,\n"
    )
    *posts, placeholder = read(tmp_path, content, "7000000001.csv")
    assert people(posts) == [
        ("5100000000000001", "下雨了", None, "7000000001"),
        ("5000000000000009", "很长的一天", "青苔", "88"),
        ("5100000000000003", "抱抱你//@小河:晚安", None, "7000000001"),
    ]
    assert (posts[0].platform, posts[0].created_at, placeholder.reason) == ("weibo", MOMENT, "deleted")


@pytest.mark.parametrize("indent", [None, 4])
def test_weibo_crawler_json(tmp_path, indent):
    own = {
        "id": 5100000000000001,
        "bid": "A",
        "user_id": 7,
        "screen_name": "小河",
        "text": "下雨了",
        "created_at": "2026-03-01T16:15:00",
    }
    repost = own | {"text": "转发微博", "retweet": own | {"id": 9.0, "user_id": 88, "screen_name": "青苔"}}
    posts = read(tmp_path, json.dumps({"user": {"id": "7"}, "weibo": [own, repost]}, indent=indent))
    assert people(posts) == [("5100000000000001", "下雨了", "小河", "7"), ("9", "下雨了", "青苔", "88")]
    assert posts[0].created_at == MOMENT


def test_weibo_crawler_comments(tmp_path):
    [post] = read(
        tmp_path, "id,weibo_id,created_at,user_screen_name,text\n51\t,41,2026-03-01 16:15,小河,晚安\n"
    )
    assert (post.id, post.author, post.community, post.created_at) == ("comment:51", "小河", "41", MOMENT)


def test_fault_19_ids_that_a_spreadsheet_damaged_never_merge_posts_or_people(tmp_path, capsys):
    content = (
        "id,bid,user_id,用户昵称,微博正文,发布时间\n"
        "5100000000000011\t,A,7,小河,一,2026-03-01 16:15\n"
        "5100000000000010,B,7,小河,二,\n"
        "5100000000000010,C,7,小河,三,\n"
        "5.1E+15,D,7.1E+09,青苔,四,\n"
        "5.1E+15,E,7.1E+09,远山,四,\n"
    )
    posts = read(tmp_path, content.encode("gb18030"), encoding="gb18030")
    assert (posts[0].id, posts[0].created_at) == ("5100000000000011", MOMENT)
    keyring = Keyring([new_key()], new_key())
    assert len({keyring.post_key(post) for post in posts}) == 5
    assert [("E+" in post.id, post.author_id) for post in posts[3:]] == [(False, None)] * 2
    assert "line 5 has an id that a spreadsheet rounded" in capsys.readouterr().err


def test_reddit_posts_as_scripts_save_them_keep_all_their_words(tmp_path):
    post = {"id": "a1", "subreddit": "quiet", "title": "Today"}
    nan = float("nan")
    items = read(
        tmp_path,
        json_lines(
            post | {"body": "A walk"},
            post | {"body": None, "selftext": "A walk", "removed_by_category": nan},
            post | {"selftext": nan},
            post | {"content": "A walk"},
        ),
    )
    assert outcomes(items) == ["Today\n\nA walk", "Today\n\nA walk", "Today", "malformed"]
    assert {post.id for post in items[:3]} == {"t3_a1"}


@pytest.mark.parametrize("indent", [None, 2])
def test_plain_posts_under_data_are_not_taken_for_a_page_of_x(tmp_path, indent):
    page = {"data": [{"id": 1, "text": "a", "author": "wren"}, {"id": 2}, {"id": 3, "text": "b"}]}
    first, second, third = read(tmp_path, json.dumps(page, indent=indent))
    assert (first, second.reason, third) == (
        Post("a", "1", "file", "wren"),
        "malformed",
        Post("b", "3", "file"),
    )


@pytest.mark.parametrize(("header", "name"), [("bid,正文", "20260301.csv"), ("作者,正文", "7000000001.csv")])
def test_only_a_crawler_file_named_by_a_user_id_is_one_persons(tmp_path, header, name):
    assert [post.author_id for post in read(tmp_path, f"{header}\nA,一\nB,二\n", name)] == [None, None]


def test_a_weibo_post_of_endless_spaces_is_refused_like_any_long_one(tmp_path):
    assert outcomes(
        read(tmp_path, json_lines({"正文": f"。{' ' * 200_000}好"}, {"正文": f"{' ' * 200_000}好"}))
    ) == [
        "too_long",
        "好",
    ]


def test_the_archive_that_x_gives_an_accounts_owner(tmp_path):
    tweets = [
        {"tweet": {"id_str": str(number), "full_text": text, "created_at": "Sun Mar 01 08:15:00 +0000 2026"}}
        for number, text in enumerate(["Tea &amp; toast", "RT @moss: A walk"], 1)
    ]
    items = read(tmp_path, "window.YTD.tweets.part0 = " + json.dumps(tweets, indent=2))
    assert outcomes(items) == ["Tea & toast", "repost"]
    assert (items[0].id, items[0].platform, items[0].created_at) == ("1", "x", MOMENT)
