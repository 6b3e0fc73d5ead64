"""The papers' data sets as their authors publish them, turned into records of the corpus format."""

import csv
import io
import re
import sys
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

import webencodings

from core.errors import HandrailError
from models.text.cleaning import HAN

Record = Mapping[str, Any]

_LEVELS = {
    "suicide": (1, 3),
    "suicidewatch": (1, 3),
    "non-suicide": (0, 1),
    "teenagers": (0, 1),
    "depression": (0, 3),
    "anxiety": (0, 3),
    "bipolar": (0, 3),
    "offmychest": (0, 3),
    "depression-topic": (0, 3),
    "other-topic": (0, 0),
    "low": (1, 2),
    "high": (2, 3),
}
_ANSWERS = {
    **dict.fromkeys(("0", "false", "no", "n", "否"), (0, 1)),
    **dict.fromkeys(("1", "true", "yes", "y", "是"), (2, 3)),
}
_INTENTIONS = {"0": "non-suicide", "1": "suicide"}
_TOPICS = {"0": "depression-topic", "1": "other-topic"}
_RISKS = {("0", "1"): "low", ("1", "0"): "high"}
_HEAD_BYTES = 100_000
_SEAM = re.compile(r"(?<=[a-z.!?)])(?=[A-Z])")


def first_line(path: Path, encoding: str) -> str:
    """Empty where there is none to look at: the ordinary reader then names the cause."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return _decoded(file.read(_HEAD_BYTES), encoding, "replace").readline().rstrip("\n")
    except (OSError, LookupError):
        pass
    return ""


def _decoded(content: bytes, encoding: str, errors: str) -> io.StringIO:
    return io.StringIO(webencodings.decode(content, encoding, errors)[0], newline=None)


def text_column(header: str) -> str | None:
    return "tweet" if {"tweet", "intention"} <= set(re.findall(r"\w+", header[:100].lower())) else None


def headerless(path: Path, first: str, encoding: str) -> Iterator[tuple[int, Record]] | None:
    """The records of a Weibo file that has no header, if `first` is the first line of one."""
    if re.match(r"(0\t1|1\t0)\t", first):
        return _lines(path, encoding, topics=False)
    if re.fullmatch(r"[^\t]+\t[01]\s*", first) and HAN.search(first):
        print(f"handrail: {path}: read as the dual-channel paper's set, where 0 is at risk", file=sys.stderr)
        return _lines(path, encoding, topics=True)
    return None


def _lines(path: Path, encoding: str, *, topics: bool) -> Iterator[tuple[int, Record]]:
    try:
        with _decoded(path.read_bytes(), encoding, "strict") as lines:
            rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE if topics else csv.QUOTE_MINIMAL)
            for cells in rows:
                if not "".join(cells).strip():
                    continue
                label = _TOPICS.get(cells[-1].strip()) if topics else _RISKS.get(tuple(cells[:2]))  # type: ignore[arg-type]
                if label is None:
                    raise HandrailError(
                        f"{path}, line {rows.line_num}: no label like line 1's. Mend the row."
                    )
                yield rows.line_num, _record(" ".join(cells[:-1] if topics else cells[2:]), label)
    except UnicodeError:
        raise HandrailError(f"{path} is not valid {encoding}: name its encoding with --encoding.") from None


def translate(record: Record, own_labels: bool = False, classes: Container[str] = ()) -> Record | None:
    """A row with a yes or no, or of Komati's Reddit set, the Twitter set or SWMH, in the corpus format.

    A label among `classes`, or any with `own_labels`, need not say a level. Other such labels give None.
    """
    if record.get("level") not in (None, "") or record.get("min_level") not in (None, ""):
        return record
    text = str(record.get("text") or "")
    if "label" in record:
        label = _name(record["label"]).removeprefix("self.")
    elif "class" in record:
        label = _name(record["class"])
        if label in _INTENTIONS.values():
            # Only the positives have title and body run together, which would give the label away.
            text = _SEAM.sub(" ", text)
    else:
        label = _INTENTIONS.get(_name(record.get("intention")), "")
    if not label:
        return record
    if label in _ANSWERS and not own_labels:
        return {**record, **_record(text, label, _ANSWERS)}
    return {**record, **_record(text, label)} if label in _LEVELS or own_labels or label in classes else None


def _name(value: object) -> str:
    return str("" if value is None else value).strip().lower().removesuffix(".0")


def _record(text: str, label: str, levels: Mapping[str, tuple[int, int]] = _LEVELS) -> Record:
    lowest, highest = levels.get(label, (0, 3))
    return {"text": text, "label": label, "min_level": lowest, "max_level": highest}
