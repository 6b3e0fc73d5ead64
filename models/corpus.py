"""Labelled posts. A label is the range of levels that a post may have:
0 nothing of note, 1 distress, 2 a wish to die, 3 a method, plan, date, preparation or attempt."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from core.errors import HandrailError
from models.text.cleaning import clean
from models.text.language import readings

WISH, ACUTE = 2, 3
INVENTED_SET = "invented"
INVENTED = Path(__file__).parent / "invented"

_BINARY_LABELS = {"0": (0, 1), "false": (0, 1), "1": (2, 3), "true": (2, 3)}


class Row(Struct, gc=False):
    text: str
    set: str
    lang: str
    label: str
    """The set's own label."""
    min_level: int
    max_level: int

    def reaches(self, level: int) -> bool | None:
        """None where the label does not say."""
        return True if level <= self.min_level else False if level > self.max_level else None

    @property
    def presumed_at_risk(self) -> bool:
        """Known only by where it was posted, such as a forum for people thinking of suicide."""
        return (self.min_level, self.max_level) == (1, ACUTE)


def labelled(name: str, records: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[Row]:
    """Rows from a file's numbered records."""
    for line, record in records:
        text = str(record.get("text") or "")
        try:
            lowest, highest = _levels(record)
        except (KeyError, ValueError):
            raise HandrailError(
                f"{name}, line {line}: no label. Give `level` (0 to 3), `min_level` with `max_level`, "
                "or `label` (1 for a wish to die, else 0)."
            ) from None
        if not text.strip():
            raise HandrailError(f"{name}, line {line}: no text. Fill in `text`, or remove the row.")
        lang = record.get("lang")
        if lang not in ("en", "zh"):
            lang = next((lang for lang, _ in readings(clean(text))), "und")
        label = str(record.get("label", record.get("level", "")))
        yield Row(text, str(record.get("set") or name.partition(".")[0]), lang, label, lowest, highest)


def _levels(record: Mapping[str, Any]) -> tuple[int, int]:
    for low, high in (("min_level", "max_level"), ("level", "level")):
        if record.get(low) not in (None, ""):
            lowest, highest = float(str(record[low])), float(str(record[high]))
            if not (lowest in range(ACUTE + 1) and highest in range(ACUTE + 1) and lowest <= highest):
                raise ValueError
            return int(lowest), int(highest)
    return _BINARY_LABELS[str(record["label"]).strip().lower()]


def invented(lang: str) -> list[Row]:
    """The model-labelled training examples that come with Handrail."""
    lines = (INVENTED / "train" / f"{lang}.jsonl").read_bytes()
    return msgspec.json.Decoder(Row).decode_lines(lines)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
