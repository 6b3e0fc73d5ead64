"""Recognises whose layout a record has, and reads its posts."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import msgspec

from core.posts import Deletion, Post, Skipped
from ingest.fields import Item, Record, identifier, part
from ingest.files import weibo_exports
from ingest.files.plain import QuickReader, plain_post, quick_reader, with_column_names
from ingest.files.reading import Reading, Unreadable
from ingest.reddit import posts as reddit
from ingest.weibo import posts as weibo
from ingest.x import posts as x

_X_V2_FIELDS = frozenset(
    {"__twarc", "edit_history_tweet_ids", "note_tweet", "referenced_tweets"}
    | {"edit_history_post_ids", "note_post", "referenced_posts"}
)
_X_NOTICES = frozenset({"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"})
_ARCHIVE_FIELDS = _X_V2_FIELDS | {"id_str", "idstr", "bid", "weibo_id"}


def read_record(record: Record, reading: Reading) -> Sequence[Item]:
    """Raises Unreadable."""
    items = _archived(record, reading)
    return [plain_post(with_column_names(record, reading), reading)] if items is None else items


def archived_text(record: Record, reading: Reading) -> str | None:
    """The text of a record that is one post in a platform's layout."""
    match _archived(record, reading):
        case [Post(text=text)]:
            return text
    return None


def quick_reader_like(first: Record, reading: Reading) -> QuickReader | None:
    """For the layout of a record that was just read, if that layout has one."""
    if "text" not in first and reddit.is_reddit(first) and not reading.options.text_column:
        return _quick_reddit_reader()
    if _archived(first, reading) is None and _ARCHIVE_FIELDS.isdisjoint(first):
        return quick_reader(first, reading, _ARCHIVE_FIELDS)
    return None


def _archived(record: Record, reading: Reading) -> Sequence[Item] | None:
    if reading.options.text_column:
        return None
    if "text" not in record and "full_text" not in record:
        return _without_text_field(record, reading)
    if _is_plain(record):
        return None
    if "id_str" in record:
        return [x.v1_post(record)]
    if not _X_V2_FIELDS.isdisjoint(record) or ("author_id" in record and type(record.get("author")) is dict):
        return [x.v2_post(record, {}, {})]
    if "idstr" in record:
        return [weibo.api_post(record, thread=identifier(part(record, "status").get("id")))]
    if "bid" in record and "user_id" in record:
        return [weibo_exports.crawler_object(record, reading)]
    if "weibo_id" in record and "user_screen_name" in record and "text" in record:
        return [weibo_exports.crawler_comment(record, reading)]
    return None


def _without_text_field(record: Record, reading: Reading) -> Sequence[Item] | None:
    if reddit.is_reddit(record):
        return [reddit.reddit_post(record, escaped=True)]
    if "正文" in record:
        return [weibo_exports.crawler_row(record, reading)]
    if "微博正文" in record:
        return [weibo_exports.search_row(record, reading)]
    if "full_text" in part(record, "tweet"):
        return [x.v1_post(record["tweet"])]
    posts = x.page_objects(record)
    if any("text" in post for post in posts):
        # Other programs, too, keep their list under "data".
        return _plain_posts(posts, reading) if any(map(_is_plain, posts)) else x.page_posts(record)
    if deleted := identifier(part(part(record, "delete"), "status").get("id_str")):
        return [Deletion(x.PLATFORM, deleted)]
    if record and record.keys() <= _X_NOTICES | {"errors", "meta", "includes", "__twarc"}:
        return []
    return None


def _is_plain(record: Record) -> bool:
    """No platform's own layout has these fields beside a text."""
    return "platform" in record or type(record.get("author")) is str


def _plain_posts(records: list[Record], reading: Reading) -> list[Item]:
    items: list[Item] = []
    for record in records:
        try:
            items.append(plain_post(with_column_names(record, reading), reading))
        except Unreadable as fault:
            items.append(reading.refuse(fault))
    return items


def _quick_reddit_reader() -> QuickReader:
    needed = TypedDict("needed", dict.fromkeys((*reddit.FIELDS, "text"), Any), total=False)  # type: ignore[misc]
    decode: Callable[[str], Any] = msgspec.json.Decoder(needed).decode

    def read(line: str) -> Post | Skipped:
        thing = decode(line)
        if "text" in thing or not reddit.is_reddit(thing):
            raise ValueError
        return reddit.reddit_post(thing, escaped=True)

    return read
