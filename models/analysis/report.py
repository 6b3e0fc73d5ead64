"""The analyses as one self-contained page. It holds no post, and no word that few posts use."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import rjieba

from models.analysis import profiles
from models.analysis.chinese import CHINESE
from models.analysis.groups import Group, is_content
from models.analysis.keywords import Keyword, keywords
from models.analysis.lengths import Shortcut, length_bands, length_summary
from models.analysis.profiles import Profile
from models.papers.extra import need
from models.papers.lexicons import Lexicon

LENGTH_WARNING = (
    "Length alone predicts the label: counting characters gives a balanced accuracy of {0:.0%}, where "
    "chance gives {1:.0%}. A model can score well here without reading the words."
)
_TOP, _IN_CLOUD = 20, 50


class Comparison(NamedTuple):
    """A table with a column for each class."""

    title: str
    rows: dict[str, list[float]]
    digits: int = 1


class Ranking(NamedTuple):
    """A list for each class: a term, and its figures."""

    title: str
    columns: list[str]
    lists: list[list[tuple[str, ...]]]


def as_page(
    groups: Sequence[Group], lang: str, lexicon: Lexicon | None, shortcut: Shortcut | None, min_posts: int
) -> str:
    def shown(term: str) -> bool:
        return is_content(term) and sum(group.different_posts_with[term] for group in groups) >= min_posts

    def say(english: str, *values: object) -> str:
        wordings = [CHINESE[english], english] if lang == "zh" and english in CHINESE else [english]
        return " ".join(wording.format(*values) if values else wording for wording in wordings)

    template = Path(__file__).with_name("report.html").read_text("utf-8")
    page: str = (
        need("jinja2")
        .Template(template, autoescape=True)
        .render(
            say=say,
            lang=lang,
            groups=groups,
            min_posts=min_posts,
            shortcut=shortcut,
            length_warning=LENGTH_WARNING,
            lexicon=lexicon,
            vader=(profiles.VADER_POSTS, profiles.VADER_CHARACTERS),
            clouds=[_cloud(_top(group.words, shown, _IN_CLOUD)) for group in groups],
            rankings=list(_rankings(groups, lang, shown)),
            comparisons=list(_comparisons(groups, lang, lexicon)),
        )
    )
    return page


def _top(counts: Counter[str], shown: Callable[[str], bool], size: int) -> list[tuple[str, int]]:
    return Counter({term: count for term, count in counts.items() if shown(term)}).most_common(size)


def _cloud(top: list[tuple[str, int]]) -> list[tuple[str, float]]:
    """Words with their sizes, the largest in the middle."""
    sized = [(word, round(0.5 + 2.7 * math.sqrt(count / top[0][1]), 2)) for word, count in top]
    return sized[1::2][::-1] + sized[::2]


def _rankings(groups: Sequence[Group], lang: str, shown: Callable[[str], bool]) -> Iterator[Ranking]:
    for title, counts in (
        ("Top words", [g.words for g in groups]),
        ("Top bigrams", [g.bigrams for g in groups]),
    ):
        lists = [[(term, f"{count:,}") for term, count in _top(some, shown, _TOP)] for some in counts]
        yield Ranking(title, ["Count"], lists)  # type: ignore[arg-type]
    if len(groups) < 2:
        return

    def ranking(title: str, found: Sequence[Sequence[Keyword]]) -> Ranking:
        lists = [
            [(word, f"{ratio:.1f}", f"{gain:.4f}") for word, ratio, gain in some[:_TOP]] for some in found
        ]
        return Ranking(title, ["Log-likelihood", "Information gain (bits)"], lists)  # type: ignore[arg-type]

    found = [keywords(group, groups, shown) for group in groups]
    yield ranking("Words by log-likelihood", found)
    yield ranking(
        "Words by information gain", [sorted(some, key=lambda k: -k.information_gain) for some in found]
    )
    for part in ("Verbs", "Nouns") if lang == "zh" else ():
        yield ranking(
            f"{part} by log-likelihood",
            [
                [k for k in some if profiles.part_of_speech(rjieba.tag(k.word)[0][1]) == part]
                for some in found
            ],
        )


def _comparisons(groups: Sequence[Group], lang: str, lexicon: Lexicon | None) -> Iterator[Comparison]:
    def side_by_side(profile: Callable[[Group], Profile]) -> dict[str, list[float]]:
        columns = [profile(group) for group in groups]
        return {name: [column[name] for column in columns] for name in columns[0]}

    yield Comparison("Lengths", side_by_side(length_summary))
    yield Comparison("Lengths in words (% of posts)", side_by_side(length_bands))
    if lang == "en":
        yield Comparison("VADER sentiment", side_by_side(profiles.sentiment), 3)
    if lexicon:
        rows = side_by_side(lambda group: profiles.categories(group, lexicon))
        widest = sorted(rows.items(), key=lambda row: (min(row[1]) - max(row[1]), -max(row[1])))
        yield Comparison(f"{lexicon.name} categories that differ most (% of words)", dict(widest[:_TOP]), 2)
    if lang == "zh":
        yield Comparison("Parts of speech (% of words)", side_by_side(profiles.parts_of_speech))
    yield Comparison("Personal pronouns (% of them)", side_by_side(profiles.pronouns))
