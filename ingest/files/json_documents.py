"""JSON that is not one record a line: an array, a list inside an object, or indented objects in a row."""

import json
import re
from collections.abc import Iterator

from ingest.fields import Record
from ingest.files.reading import Undecodable, Unreadable
from ingest.files.text import BAD_BYTES, MAX_LINE_CHARACTERS
from ingest.files.unpack import Broken
from ingest.lenient_json import without_surrogates

# A page is an object around a list of records.
_PAGE = re.compile(r'\s*\{\s*("user"\s*:\s*\{[^\0]{0,9999}?\}\s*,\s*)?"(weibo|posts)"\s*:\s*\[(?=\s*[{\]])')
# The archive that X gives an account's owner assigns its array to a variable.
_ARRAY = r'\s*(window\.YTD\.\w+\.part\d+\s*=\s*)?\[(?=\s*(\{\s*"|\]\s*\Z))'
# All that stands before the first record.
_OPENING = re.compile("|".join([_ARRAY, _PAGE.pattern, r'\s*(?=\{\n[ \t]+")']))
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]}\ufeff]*")
_FURTHER_KEYS = re.compile(r'\s*\]\s*,(?=\s*")')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder(strict=False).raw_decode


def opening(head: str) -> str | None:
    found = _OPENING.match(head)
    return found[0] if found else None


def document_records(texts: Iterator[str], opening: str) -> Iterator[Record | Unreadable]:
    """Holds one record at a time. Bad JSON ends it, since nothing marks where the next record begins."""
    buffer, at = next(texts), len(opening)
    paged, in_list, rest_of_page = "{" in opening, opening.endswith("["), False
    while True:
        if paged and (further := _FURTHER_KEYS.match(buffer, at)):
            # Another page may follow, so the rest of this one is read, as an object of its own.
            buffer, at, in_list, rest_of_page = "{" + buffer[further.end() :], 0, False, True
        between = _BETWEEN_RECORDS.match(buffer, at)
        start = between.end() if between else at
        closed = not in_list or "]" in buffer[at:start]
        if paged and closed and (page := _PAGE.match(buffer, start)):
            at, in_list, rest_of_page = page.end(), True, False
            continue
        try:
            record, end = _decode(buffer, start)
        except (ValueError, RecursionError):
            if more := _more(texts, len(buffer) - at):
                buffer, at = buffer[at:] + more, 0
                continue
            if start < len(buffer) or not closed:
                raise Broken from None
            return
        at, source = end, buffer[start:end]
        if rest_of_page:
            rest_of_page = False
            if "text" not in record:
                continue
        if BAD_BYTES in source:
            yield Undecodable()
        elif type(record) is not dict:
            yield Unreadable("is malformed: not a JSON object")
        else:
            yield without_surrogates(record) if _SURROGATE_ESCAPE.search(source) else record


def _more(texts: Iterator[str], held: int) -> str:
    """At least as much again, so that a long record is not decoded once for each piece of it."""
    if held > MAX_LINE_CHARACTERS:
        raise Broken
    pieces, length = [], 0
    while length <= held and (text := next(texts, None)) is not None:
        pieces.append(text)
        length += len(text)
    return "".join(pieces)
