"""`make bench`: python -m benchmarks DATA [PART…]. Run it on an idle machine."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import features, scoring, screening, traffic
from benchmarks.figures import Figure, conclude
from benchmarks.runners import runners
from core.settings import load_settings
from models.bundle import LANGUAGES
from models.scoring import load_scorer

PARTS = ("peer", "screen", "scaling", "runners")
SLOW_PARTS = ("features",)


def figures(split: Path, scratch: Path, parts: list[str]) -> Iterator[Figure]:
    load_scorer(load_settings())  # So that no timing includes the export.
    mixes = {lang: traffic.mix(split, lang) for lang in LANGUAGES}
    if "peer" in parts:
        for lang, mix in mixes.items():
            yield from scoring.against_the_peer(lang, mix, scratch)
    if "screen" in parts:
        for lang, mix in mixes.items():
            yield from screening.short_posts(lang, traffic.repeated(mix, scoring.POSTS))
    if "scaling" in parts:
        yield from scoring.starting(scratch)
        for lang, mix in mixes.items():
            yield from scoring.longer_posts(lang, mix, scratch)
    if "runners" in parts:
        each = [traffic.repeated(mix, scoring.POSTS // 2) for mix in mixes.values()]
        both = traffic.write(
            scratch / "both.jsonl", [text for pair in zip(*each, strict=True) for text in pair]
        )
        (scratch / "runners").mkdir()
        yield from runners(both, scratch / "runners")
    if "features" in parts:
        yield from features.commands(split, scratch)
        yield from features.pushes(mixes["en"], scratch / "pushes")


if __name__ == "__main__":
    if (
        len(sys.argv) < 2
        or not (Path(sys.argv[1]) / "test").is_dir()
        or set(sys.argv[2:]) - {*PARTS, *SLOW_PARTS}
    ):
        sys.exit(
            f"Name the corpus's folder (make bench DATA=FOLDER), then any of {', '.join(PARTS + SLOW_PARTS)}."
        )
    # The figures are per CPU-second, which a GPU would flatter.
    os.environ["HANDRAIL_MODELS__DEVICE"] = "cpu"
    with tempfile.TemporaryDirectory() as folder:
        conclude(figures(Path(sys.argv[1]) / "test", Path(folder), sys.argv[2:] or list(PARTS)))
