"""Which models read a post. Detectors fail on short posts, so script decides that, and a detector
only says afterwards whether an unflagged post may be called scored."""

import re

import pycld2

from models.text.cleaning import HAN, LATIN

_LATIN_WORD = re.compile("[a-z][a-z]{2}")
_LATIN_STRETCH = re.compile("[a-z][ -~]*")
_NOT_HAN = re.compile("[^\u3400-\u9fff]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_PLAINLY_ENGLISH = re.compile(r" (?:the|and|you|with|that|this|have|what|just|not|it|i'm|it's|they) ")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7a3]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u3041-\u30fa\uac00-\ud7a3]")
_ENGLISH_OR_UNKNOWN = {"en", "un", "sco", "zzp"}
_WORDS_FOR_CONFIDENCE = 4


def readings(cleaned: str) -> list[tuple[str, str]]:
    """The text that each language's model reads, the post's main language first."""
    if cleaned.isascii() or not HAN.search(cleaned):
        return [("en", cleaned)] if LATIN.search(cleaned) else []
    if not _LATIN_WORD.search(cleaned):
        return [("zh", cleaned)]
    english = " ".join(_LATIN_STRETCH.findall(cleaned))
    both = [("zh", cleaned), ("en", english)]
    return both if 2 * len(_NOT_HAN.sub("", cleaned)) > english.count(" ") else both[::-1]


def has_letters(cleaned: str) -> bool:
    return _LETTERS.search(cleaned) is not None


def is_foreign(cleaned: str, lang: str, hint: str | None) -> bool:
    """Whether a post that was read as `lang` is confidently in a language without a model."""
    if not cleaned.isascii() and _OTHER_SCRIPT.search(cleaned):
        # Emoticons borrow a letter or two from other scripts, and Chinese borrows の.
        script = _KANA_OR_HANGUL if lang == "zh" else _OTHER_SCRIPT
        foreign = script.findall(cleaned)
        if len(set(foreign)) > 2 and 3 * len(foreign) > sum(map(len, _LETTERS.findall(cleaned))):
            return True
    if lang == "zh" or _PLAINLY_ENGLISH.search(cleaned):
        return False
    words = _LETTERS.findall(cleaned)
    hinted = (hint or "en")[:2].lower()
    if len(words) < _WORDS_FOR_CONFIDENCE and hinted == "en":
        return False
    reliable, _, guesses = pycld2.detect(" ".join(words), isPlainText=True, bestEffort=hinted != "en")
    guess = guesses[0][1]
    return guess not in _ENGLISH_OR_UNKNOWN and (guess == hinted or (reliable and hinted == "en"))
