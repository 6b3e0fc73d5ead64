"""Turns what the operator asked for into a training job."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from core.errors import HandrailError
from models.bundle import PACKAGED, Bundle, ServingBundle
from models.corpus import Row, invented
from models.presets import PIPELINE
from models.training.changes import DESIGN_OPTIONS, Changes
from models.training.model_labels import Levels, labelled_sentences
from models.training.pipeline import Job, train
from models.training.rows import hold_out, in_language, language_of
from models.training.schedule import Schedule

# Fine-tuning should move a good model a little.
_FINE_TUNING_RATE = 0.3


def train_to_serve(
    rows: list[Row],
    dev: list[Row],
    levels: Levels,
    *,
    architecture: str,
    out: Path,
    cache: Path,
    lang: str | None,
    start: str | None,
    name: str | None,
    **changed: Any,
) -> Bundle:
    """The further arguments are those of `Changes`."""
    preset = PIPELINE[architecture]
    lang = lang or language_of(rows, preset.lang)
    rows, dev = in_language(rows, lang), in_language(dev, lang, "--dev posts")
    if not dev:
        rows, dev = hold_out(rows)
    rows = rows + labelled_sentences(rows, levels)
    changes, design, rate, bundle = Changes(**changed), preset.design, preset.rate, None
    if design.encoder:
        # Each language has its encoder, whichever head reads it.
        usual = next(other.design.encoder for other in PIPELINE.values() if other.lang == lang)
        design = replace(design, encoder=usual)
    design, vectors = changes.design(design, preset.vectors)
    if start:
        changes.refuse("a model that is fine-tuned", *DESIGN_OPTIONS)
        if changes.head:
            raise HandrailError("The ablations do not apply to a model that is fine-tuned: leave them out.")
        bundle = ServingBundle(Bundle.open(PACKAGED / lang if start == "default" else Path(start))).bundle
        design, rate = bundle.manifest.design, rate * _FINE_TUNING_RATE
        if (design.architecture, bundle.manifest.lang) != (architecture, lang):
            raise HandrailError(
                f"The model in {bundle.folder} is {design.architecture} for {bundle.manifest.lang}: "
                "fine-tune it with that --arch, on posts in that language."
            )
        # Or it would forget the hard kinds of post that the operator's file lacks.
        rows = rows + invented(lang)
    schedule = changes.schedule(Schedule(preset.epochs, rate))
    words = vectors.table if vectors else None
    job = Job(name or f"{lang}-{architecture}", lang, design, schedule, out, cache, bundle, words)
    return train(job, rows, dev)
