"""Cuts long text into overlapping passages, so that no sentence is lost at a cut."""

import re

WINDOW_CHARACTERS = {"en": 320, "zh": 100}
# Even at one token a character, this fits the encoder's 512 positions.
_WHOLE_CHARACTERS = {"en": 510, "zh": 200}

_LAST_SENTENCE_END = re.compile(r".*[.!?。！？;\n]", re.DOTALL)
_LAST_PAUSE = re.compile(r".*[ ,，]", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?。！？;\n]")
_PAUSE = re.compile(r"[ ,，]")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?] )|(?<=。)|(?<=[\u3400-\u9fff][!?])")


def bounds(text: str, size: int) -> list[tuple[int, int]]:
    """Start and end of passages of at most `size` characters that together cover the text.

    A passage ends with a sentence where it can. Where it cannot, the next repeats its last quarter.
    """
    found, start = [], 0
    while len(text) - start > size:
        earliest, latest = start + size // 2, start + size
        if sentence := _LAST_SENTENCE_END.match(text, earliest, latest):
            end = following = sentence.end()
        else:
            pause = _LAST_PAUSE.match(text, latest - size // 8, latest)
            end = pause.end() if pause else latest
            pause = _PAUSE.search(text, end - size // 3, end - size // 4)
            following = pause.end() if pause else end - size // 4
        found.append((start, end))
        start = following
    # A short tail reads badly alone, so it takes in the sentences before it.
    if start and (sentence := _SENTENCE_END.search(text, len(text) - size, start)):
        start = sentence.end()
    return [*found, (start, len(text))]


def passages(text: str, size: int) -> list[str]:
    return [text] if len(text) <= size else [text[start:end] for start, end in bounds(text, size)]


def is_long(text: str, lang: str) -> bool:
    return len(text) > _WHOLE_CHARACTERS[lang]


def windows(text: str, lang: str) -> list[str]:
    """What the deep model reads: a short post whole, a longer one in passages."""
    return passages(text, WINDOW_CHARACTERS[lang]) if is_long(text, lang) else [text]


def sentences(text: str) -> list[str]:
    return _BETWEEN_SENTENCES.split(text)
