"""Cleaning. Each step runs only where its trigger occurs, since most posts need few of them."""

import html
import re
from collections.abc import Iterable
from unicodedata import normalize

import opencc

from models.text.spelling import respell_chinese, respell_english

HAN = re.compile("[\u3400-\u9fff]")
LATIN = re.compile("[a-z]")

# Only real tags: people also put their own words in angle brackets.
_TAG = re.compile(
    r"</?(?:a|b|br|div|em|i|img|li|p|span|strong|u|ul)(?:\s+[\w:-]+=(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s\"'<>]+))*\s*/?>",
    re.IGNORECASE,
)
_LINK = re.compile(r"(?:https?://|(?<![a-z])www\.)(?:[!-(*+\-/-~]|\.(?!\.))+")
_REPOST_CHAIN = re.compile(r"//\s?@[\w-]{1,30}\s?:")
# A Chinese handle runs into the author's words with no visible end, so it goes only from a reply's head.
_MENTION = re.compile(r"回复@[\w-]{1,30} ?:|@[A-Za-z0-9_]{1,30}:?")
_HASHTAG = re.compile(r"#[A-Za-z_]+")
_WORD_IN_HASHTAG = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[#_]")
# A pattern that begins with one plain set of characters is searched for several times as fast.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\ud800-\udfff\0]")
_EMPHASIS = re.compile(r"[*~^#_=](?:[*~^#_=]+|(?<=#))")
_NO_ENTITY = re.compile(r"&#(?=[0-9]{8})")
# NFKC takes quadratic time on a long run of combining marks.
_LONG_RUN_OF_MARKS = re.compile(r"\W{200,}")
_to_simplified = opencc.OpenCC("t2s").convert
_SEPARATOR = "\ufeff"  # Invisible, so no text still holds one.


def clean(text: str) -> str:
    """The author's own words, in lower case, Simplified script and plain spelling, on one line."""
    return clean_all([text])[0]


def clean_all(texts: Iterable[str]) -> list[str]:
    stripped = [_own_words(text) for text in texts]
    # In one call, since a call to OpenCC costs more than a short post's conversion.
    joined = _SEPARATOR.join(text for text, chinese in stripped if chinese)
    converted = iter(respell_chinese(_to_simplified(joined)).split(_SEPARATOR))
    return [
        " ".join(_EMPHASIS.sub(" ", next(converted) if chinese else text).split())
        for text, chinese in stripped
    ]


def _own_words(text: str) -> tuple[str, bool]:
    """In lower case and plain English spelling, and whether the post has Chinese in it."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "&" in text:
        text = html.unescape(_NO_ENTITY.sub(" ", text))
    chinese = False
    if not text.isascii() or "\0" in text:
        if len(text) > 1000:
            text = _LONG_RUN_OF_MARKS.sub(lambda run: run[0][-100:], text)
        # NFKC in its two steps, since the second is then seldom needed, and it is nine tenths of the cost.
        text = normalize("NFC", normalize("NFKD", _INVISIBLE.sub("", text))).replace("’", "'")
        chinese = HAN.search(text) is not None
    if "http" in text or "www." in text:
        text = _LINK.sub(" ", text)
    if "@" in text:
        if "//" in text:
            text = _REPOST_CHAIN.split(text, maxsplit=1)[0]
        text = _MENTION.sub(" ", text)
    if "#" in text:
        text = _HASHTAG.sub(lambda tag: _WORD_IN_HASHTAG.sub(" ", tag[0]), text)
    text = text.lower()
    if LATIN.search(text):
        text = respell_english(text)
    return text, chinese
