"""One pass over one file: its options, and what its user must be told. No message holds a post's text."""

from collections import Counter
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from core.errors import HandrailError
from core.logs import tell_user
from core.posts import Skipped
from ingest.dates import AmbiguousDate, parse_date
from ingest.fields import MALFORMED
from ingest.files.options import FileOptions

STANDARD_INPUT = Path("-")


class Unreadable(Exception):
    """A line that holds no post. The message completes "line 12 ..."."""

    reason = MALFORMED


class Undecodable(Unreadable):
    def __init__(self) -> None:
        super().__init__("has bytes that are not valid in its encoding (see --encoding)")


class NoText(Unreadable):
    def __init__(self) -> None:
        super().__init__("has no text field (see --text-column)")


class Reading:
    def __init__(self, path: Path, options: FileOptions) -> None:
        self.path = path
        self.options = options
        self.name = "standard input" if path == STANDARD_INPUT else str(path)
        self.unit = "line"
        self.number = 0
        """The line, row or record in hand."""
        self._refused: Counter[type[Unreadable]] = Counter()
        self._noted: Counter[str] = Counter()

    def refuse(self, fault: Unreadable) -> Skipped:
        """Report the line in hand. Raises if the fault is plainly the whole file's."""
        self._refused[type(fault)] += 1
        self.say(str(fault))
        if self._refused[Undecodable] >= max(20, self.number // 100):
            raise self.wrong_encoding()
        return Skipped(f"{self.unit} {self.number}", fault.reason)

    def say(self, problem: str) -> None:
        self.tell(f"{self.unit} {self.number} {problem}")

    def tell(self, news: str) -> None:
        tell_user(f"{self.name}: {news}")

    def note(self, problem: str) -> None:
        """Tell of an odd optional value once. `finish` says how many more there were."""
        self._noted[problem] += 1
        if self._noted[problem] == 1:
            self.say(problem)

    def date(self, value: Any, zone: tzinfo = UTC) -> datetime | None:
        if not value:
            return None
        try:
            return parse_date(value, zone, self.options.date_order)
        except AmbiguousDate:
            self.note("has a date that reads two ways, left empty: pass --date-order dmy or mdy")
        except ValueError:
            self.note("has a date that cannot be read, left empty: write it like 2026-03-01T16:15:00Z")
        return None

    def finish(self) -> None:
        for problem, count in self._noted.items():
            if count > 1:
                self.tell(f"each of {count} {self.unit}s {problem}")
        if self._refused[Undecodable]:
            raise self.wrong_encoding()

    def error(self, problem: str) -> HandrailError:
        return HandrailError(f"{self.name} {problem}")

    def wrong_encoding(self) -> HandrailError:
        return self.error(
            f"is not valid {self.options.encoding.upper()}: "
            "name its encoding, as in --encoding gb18030 or --encoding cp1252."
        )

    def no_text_column(self) -> HandrailError:
        wanted = self.options.text_column or "text"
        return self.error(f"has no column or field named {wanted!r}: name the right one with --text-column.")

    def cut_short(self) -> HandrailError:
        done = f"after {self.unit} {self.number}, and was read that far" if self.number else "at its start"
        return self.error(f"is cut short or damaged {done}: fetch or copy it again.")
