"""Which clauses of the original text moved the result, found by scoring the text without each."""

import math
import re
from collections.abc import Callable, Sequence

from core.assessments import Span
from models.text.cleaning import HAN
from models.text.passages import WINDOW_CHARACTERS, bounds

Margins = Callable[[Sequence[str]], list[float]]
"""For each text, the log-odds above the flagging threshold; minus infinity for nothing to read."""

_PASSAGES = 3
_MARKS = 4
_NOTICEABLE = 0.7
_EMPTY = -6.0
# Chinese ends a clause with a space as often as with a comma.
_CLAUSE_END = re.compile(r"[.!?;,…]+(?=\s|$)|[。！？；，、\n]+|(?<=[\u3400-\u9fff])[\s.!?;,…~]+")
_LONGEST_CLAUSE = 100


def explain(text: str, margins: Margins) -> list[Span]:
    """Non-overlapping spans, in order. A flagged text always gets one that raised its result."""
    size = 2 * WINDOW_CHARACTERS["zh" if HAN.search(text) else "en"]
    cut = bounds(text, size)
    overall, *each = margins([text, *(text[start:end] for start, end in cut)])
    ranked = sorted(zip(each, cut, strict=True), reverse=True)
    telling = [ranked[0], *(other for other in ranked[1:_PASSAGES] if other[0] > 0)]
    weighed = [
        span for margin, passage in telling for span in _weigh(text, passage, margin, overall, margins)
    ]
    weighed.sort(key=lambda span: -span.weight)
    raised = [span for span in weighed[:_MARKS] if span.weight >= _NOTICEABLE]
    if not raised and weighed and overall > -_NOTICEABLE:
        raised = [Span(weighed[0].start, weighed[0].end, max(weighed[0].weight, 0.01))]
    lowered = [span for span in weighed[::-1][:_MARKS] if span.weight <= -_NOTICEABLE]
    # What dulls a passage that is not flagged did nothing to a text that is.
    if ranked[0][0] < 0 <= overall:
        lowered = []
    marked: list[Span] = []
    for span in raised + lowered:
        if all(span.end <= other.start or other.end <= span.start for other in marked):
            marked.append(span)
    return sorted(marked, key=lambda span: span.start)


def _weigh(text: str, passage: tuple[int, int], whole: float, overall: float, margins: Margins) -> list[Span]:
    first, last = passage
    found = clauses(text, first, last) if math.isfinite(whole) else []
    results = margins(
        [text[first:start] + text[end:last] for start, end in found]
        + [text[start:end] for start, end in found]
    )
    spans = []
    for (start, end), without, alone in zip(found, results, results[len(found) :], strict=False):
        fall = whole - max(without, min(whole, _EMPTY))
        # Of two clauses that say the same, neither is missed: so one that is flagged alone counts too.
        enough = min(alone, overall)
        spans.append(Span(start, end, round(max(fall, enough) if enough > 0 else fall, 2)))
    return spans


def clauses(text: str, first: int, last: int) -> list[tuple[int, int]]:
    found, start = [], first
    for end in [*(match.end() for match in _CLAUSE_END.finditer(text, first, last)), last]:
        while start < end:
            stop = end
            if end - start > _LONGEST_CLAUSE:
                stop = text.rfind(" ", start + _LONGEST_CLAUSE // 3, start + _LONGEST_CLAUSE * 2 // 3) + 1
                stop = stop or start + _LONGEST_CLAUSE // 2
            piece = text[start:stop]
            if any(map(str.isalnum, piece)):
                found.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
            start = stop
    return found
