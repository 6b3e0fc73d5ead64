"""CSV with any usual delimiter."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_low

from ingest.fields import Record
from ingest.files.reading import Reading, Undecodable, Unreadable
from ingest.files.tables import ROWS_ABOVE_HEADER, Row, check_header, header_likeness, named_rows
from ingest.files.text import BAD_BYTES, MAX_LINE_CHARACTERS, OVERLONG_LINE, Overlong
from ingest.files.unpack import Broken

_DELIMITERS = ",;\t|"

csv.field_size_limit(MAX_LINE_CHARACTERS)


def csv_records(lines: Iterator[str], reading: Reading) -> Iterator[tuple[int, Record | Unreadable]]:
    head: list[str] = []
    try:
        head.extend(islice(lines, ROWS_ABOVE_HEADER + 1))
    except Broken:
        if len(head) > 1:
            yield from csv_records(iter(head), reading)
        raise
    if not "".join(head).strip():
        return
    at, delimiter = max(
        ((at, delimiter) for at in range(len(head)) for delimiter in _DELIMITERS),
        key=lambda place: header_likeness(_cells(head[place[0]], place[1]), reading),
    )
    header = _cells(head[at], delimiter)
    if not header_likeness(header, reading):
        raise reading.wrong_encoding() if {BAD_BYTES, "\0"} & set("".join(head)) else reading.no_text_column()
    check_header(header, [_cells(line, delimiter) for line in head[:at]], reading)
    padded = f"{delimiter} " in head[at]
    rows = _rows(chain(head[at + 1 :], lines), at + 2, delimiter, padded, len(header), reading)
    yield from named_rows(header, rows, reading, delimiter, _spare_cells(header, head[at + 1 :], delimiter))


def _spare_cells(header: list[str], lines: list[str], delimiter: str) -> int:
    """Some programs end every row but the header with a delimiter. On a single row, it hides a cut text."""
    rows = csv.reader((line[:100_000] for line in lines), delimiter=delimiter, skipinitialspace=True)
    return max(median_low([len(cells) - len(header) for cells in rows if any(cells)] or [0]), 0)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _rows(
    lines: Iterator[str], number: int, delimiter: str, padded: bool, width: int, reading: Reading
) -> Iterator[Row]:
    """A stray quote would swallow the rows below it, so the lines of a row that fails are read again."""
    held: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.pop() if again else next(lines, None)) is not None:
            held.append(line)
            yield line + "\n"

    cells: list[str] = []
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True):
                if len(held) > 1 and width > 1 and _each_is_a_row(held, delimiter, width):
                    reading.number = number
                    reading.note("has a quote that joins it to the rows below: check that they are one post")
                yield number, _fault("".join(held)) or cells
                number += len(held)
                held.clear()
        except csv.Error:
            # The last line may begin a sound row of several lines. The ones before it cannot.
            if len(held) > 1:
                again.append(held.pop())
            for line in held:
                yield number, _fault(line) or _row_of_one_line(line, delimiter, width, reading, number)
                number += 1
            held.clear()
        else:
            if 0 < len(cells) < width and "".join(cells).strip():
                reading.say("is the last and has too few cells: the file may be cut short")
            return


def _each_is_a_row(lines: list[str], delimiter: str, width: int) -> bool:
    """Two stray quotes make sound CSV. In a post's own lines, a space would follow the first comma."""
    return all(
        line.count(delimiter) >= width - 1 and line.partition(delimiter)[2][:1] != " " for line in lines
    )


def _row_of_one_line(
    line: str, delimiter: str, width: int, reading: Reading, number: int
) -> list[str] | Unreadable:
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        cells = line.split(delimiter)
    if len(cells) != width and width > 1:
        return Unreadable("is malformed or cut short: a quote is not closed")
    reading.number = number
    reading.say("has a quote that is not closed, or is cut short: it was read as it stands")
    return cells


def _fault(text: str) -> Unreadable | None:
    if BAD_BYTES in text:
        return Undecodable()
    return Overlong() if OVERLONG_LINE in text else None
