"""Reddit's posts and comments, as the API and the Pushshift and Arctic Shift dumps give them."""

from collections.abc import Container

from core.posts import Post, Skipped
from ingest.dates import date_or_none
from ingest.fields import DELETED, PLACEHOLDERS, Record, first_text, make_post, part, unescape

PLATFORM = "reddit"
# All that is read here. A dump's objects have a hundred more fields, which need not be decoded.
FIELDS = (
    *("id", "name", "author", "author_fullname", "subreddit", "created_utc", "permalink"),
    *("title", "selftext", "body", "removed_by_category", "_meta"),
)


def is_reddit(fields: Container[str]) -> bool:
    return ("created_utc" in fields or "subreddit" in fields) and ("body" in fields or "selftext" in fields)


def reddit_post(thing: Record, *, escaped: bool = False) -> Post | Skipped:
    """The id is the fullname, t3_ or t1_, since a post and a comment can share the short one."""
    title, body = first_text(thing.get("title")), first_text(thing.get("body"), thing.get("selftext"))
    prefix = "t3_" if title or "body" not in thing else "t1_"
    short_id = thing.get("id")
    name = thing.get("name") or (short_id and prefix + str(short_id).removeprefix(prefix))
    if is_deleted(thing):
        return Skipped(str(name), DELETED)
    text = f"{title}\n\n{body}" if title else body
    permalink = first_text(thing.get("permalink"))
    return make_post(
        unescape(text) if escaped else text,
        name,
        PLATFORM,
        thing.get("author"),
        date_or_none(thing.get("created_utc")),
        f"https://www.reddit.com{permalink}" if permalink.startswith("/") else permalink,
        author_id=thing.get("author_fullname"),
        community=thing.get("subreddit"),
    )


def is_deleted(thing: Record) -> bool:
    """A deleted post keeps its title, and Arctic Shift keeps the text of what was deleted later."""
    return bool(
        first_text(thing.get("body"), thing.get("selftext"), thing.get("title")) in PLACEHOLDERS
        or first_text(thing.get("removed_by_category"))
        or part(thing, "_meta").get("was_deleted_later")
    )
