"""Reads a file from start to end."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.posts import MAX_POST_CHARACTERS, Post, Skipped
from ingest.fields import TOO_LONG, Item, Record
from ingest.files.json_lines import parse_line
from ingest.files.layouts import archived_text, quick_reader_like, read_record
from ingest.files.options import DEFAULTS, FileOptions
from ingest.files.plain import QuickReader, with_column_names
from ingest.files.reading import NoText, Reading, Unreadable
from ingest.files.records import Records, records
from ingest.files.unpack import Broken, unpacked

# If this many records lack the text field before any has it, the file calls it something else.
_TEXTLESS_AT_START = 100


def read_items(path: Path, options: FileOptions) -> Iterator[Item]:
    reading = Reading(path, options)
    quick: QuickReader | None = None
    any_read, any_refused, textless = False, False, 0
    with _opened(reading) as numbered:
        for reading.number, raw in numbered:
            if quick:
                try:
                    item = quick(raw)  # type: ignore[arg-type]
                except (ValueError, RecursionError):
                    pass
                else:
                    yield item if type(item) is Post else _told(item, reading)
                    continue
            try:
                if (record := _record(raw)) is None:
                    continue
                items = read_record(record, reading)
            except Unreadable as fault:
                yield reading.refuse(fault)
                any_refused = True
                textless += isinstance(fault, NoText)
                if textless == _TEXTLESS_AT_START and not any_read:
                    break
                continue
            if not any_read and isinstance(raw, str):
                quick = quick_reader_like(record, reading)
            any_read = True
            for found in items:
                yield _told(found, reading)
    if textless and not any_read:
        raise reading.no_text_column()
    if any_refused and not any_read:
        raise reading.error(f"has no {reading.unit} that can be read: mend the faults that are named above.")


def read_rows(path: Path, options: FileOptions = DEFAULTS) -> Iterator[tuple[int, Record]]:
    """Any table's rows with their line numbers, under lower-case column names. Bad lines are left out."""
    reading = Reading(path, options)
    with _opened(reading) as numbered:
        for reading.number, raw in numbered:
            try:
                if (record := _record(raw)) is not None:
                    row = with_column_names(record, reading)
                    if "text" not in row and (text := archived_text(record, reading)):
                        row["text"] = text
                    yield reading.number, row
            except Unreadable as fault:
                reading.refuse(fault)


@contextmanager
def _opened(reading: Reading) -> Iterator[Records]:
    with unpacked(reading) as stream:
        try:
            yield records(stream, reading)
        except Broken:
            raise reading.cut_short() from None
    reading.finish()


def _record(raw: str | Record | Unreadable) -> Record | None:
    if isinstance(raw, Unreadable):
        raise raw.with_traceback(None)
    return parse_line(raw) if isinstance(raw, str) else raw


def _told(item: Item, reading: Reading) -> Item:
    if type(item) is Skipped and item.reason == TOO_LONG:
        reading.say(f"has a post of over {MAX_POST_CHARACTERS:,} characters, which is not scored")
    return item
