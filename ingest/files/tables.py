"""Finds a table's header, and names the cells below it."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from ingest.fields import Record
from ingest.files.reading import Reading, Unreadable
from ingest.reddit.posts import is_reddit

ROWS_ABOVE_HEADER = 50
PLAIN_COLUMNS = ("text", "id", "platform", "author", "created_at", "url", "lang")

Row = tuple[int, list[str] | Unreadable]

_TEXT_COLUMNS = frozenset({"text", "正文", "微博正文"})
_REDDIT_TEXT_COLUMNS = frozenset({"selftext", "body"})
_SURE = 2


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Created At`, `created-at` and `createdAt` are all `created_at`."""
    name = re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", heading).strip("\ufeff").strip().lower())
    return "created_at" if name == "createdat" else name


def _text_columns(names: Collection[str], reading: Reading) -> frozenset[str]:
    if named := reading.options.text_column:
        return frozenset({column_name(named)})
    return _REDDIT_TEXT_COLUMNS if _TEXT_COLUMNS.isdisjoint(names) and is_reddit(names) else _TEXT_COLUMNS


def header_likeness(cells: Sequence[str], reading: Reading) -> int:
    """Zero without a text column. A title may say "text" too, so another known column makes it sure."""
    names = {column_name(cell) for cell in cells if len(cell) < 200}
    if names.isdisjoint(wanted := _text_columns(names, reading)):
        return 0
    return 1 if (names - wanted).isdisjoint(PLAIN_COLUMNS) else _SURE


def check_header(header: Sequence[str], above: Sequence[Sequence[str]], reading: Reading) -> None:
    """Raises if it may be a row of data that says "text", as a column of message types does."""
    if reading.options.text_column or header_likeness(header, reading) == _SURE:
        return
    adjoining = takewhile(bool, map(_filled, reversed(above)))
    if 1 < _filled(header) <= max(adjoining, default=0):
        raise reading.error(
            "has a cell that says 'text', but below what looks like its header: "
            "name the posts' column with --text-column."
        )


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def named_rows(
    header: list[str], rows: Iterable[Row], reading: Reading, delimiter: str | None = None, spare: int = 0
) -> Iterator[tuple[int, Record | Unreadable]]:
    """In CSV, a row may end in `spare` empty cells that the header lacks."""
    names, text_at = _columns(header, reading)
    heading = names[text_at]
    headings = {
        mark + spelling
        for spelling in (header[text_at], heading, heading.title(), heading.upper())
        for mark in ("", "\ufeff")
    }
    for number, cells in rows:
        width = len(names)
        if isinstance(cells, Unreadable):
            yield number, cells
        elif not any(map(str.strip, cells)):
            continue
        elif not headings.isdisjoint(cells) and _is_header_again(cells, names):
            names, text_at = _columns(cells, reading)
        elif len(cells) <= text_at:
            yield number, _TOO_FEW
        elif delimiter is None or len(cells) == text_at + 1:
            yield number, dict(zip(names, cells, strict=False))
        elif text_at == width - 1:
            # With the text last, the cells beyond it can only be more of it.
            if "".join(cells[width:]).strip():
                cells[text_at] = delimiter.join(cells[text_at:])
            yield number, dict(zip(names, cells, strict=False))
        else:
            # People put a space after a comma, and programs that write CSV do not.
            goes_on = cells[text_at + 1].startswith(" ") and not cells[text_at + 1].isspace()
            if len(cells) > width and (
                goes_on or len(cells) > width + spare or "".join(cells[width:]).strip()
            ):
                yield number, _TOO_MANY
                continue
            if goes_on:
                reading.number = number
                reading.note(
                    f"has {delimiter!r} and a space after its text: if the text goes on, put it in quotes"
                )
            yield number, dict(zip(names, cells, strict=False))


def _columns(header: list[str], reading: Reading) -> tuple[list[str], int]:
    """Their names, and the place of the text."""
    names = [column_name(cell) for cell in header]
    text_at = next(index for index, name in enumerate(names) if name in _text_columns(names, reading))
    for name in (names[text_at], "author"):
        if names.count(name) > 1:
            raise reading.error(f"has two columns named {name!r}: rename one.")
    return names, text_at


def _is_header_again(cells: list[str], names: list[str]) -> bool:
    """A crawler that appends repeats its header, and joined files may order their columns differently."""
    old, new = set(names) - {""}, {column_name(cell) for cell in cells if cell}
    return len(old & new) > 1 and (old <= new or new <= old)


_TOO_FEW = Unreadable("is malformed or cut short: it ends before its text column")
_TOO_MANY = Unreadable("is malformed: it has more cells than the header, so put its text in quotes")
