"""Trains a published system as its paper did, into a bundle for `handrail evaluate`."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs
from scipy.special import log_softmax

from core.errors import HandrailError
from models.bundle import MANIFEST, Bundle, Design, Manifest, make_folder
from models.corpus import Row
from models.papers.classes import Examples, choose_classes, classified, graver_is_known
from models.papers.classical import Classical
from models.papers.classifier import BLENDED
from models.papers.extra import need
from models.papers.preparation import preparation
from models.papers.presets import Preset, find_preset
from models.training.changes import Changes
from models.training.rows import hold_out, in_language, language_of


def train_study(
    rows: list[Row],
    dev: list[Row],
    *,
    architecture: str,
    preset_name: str,
    out: Path,
    lang: str | None = None,
    name: str | None = None,
    own_labels: bool = False,
    **changed: Any,
) -> Bundle:
    """The further arguments are those of `Changes`."""
    changes = Changes(**changed)
    preset_name, preset = find_preset(architecture, preset_name)
    if preset.blend:
        need("skops.io")  # Now, and not after the hours that a network may take.
    lang = lang or language_of(rows, preset.lang)
    rows, dev = in_language(rows, lang), in_language(dev, lang, "--dev posts")
    classes = choose_classes(rows, own_labels)
    by_level = graver_is_known(rows, classes)
    usual = Design(architecture, preset.encoder(lang), preset.head, 1 if len(classes) == 2 else len(classes))
    design, vectors = changes.design(usual, preset.vectors, neural=preset.schedule is not None)
    schedule = changes.schedule(preset.schedule) if preset.schedule else None
    preset = replace(preset, vectors=vectors, schedule=schedule)
    if (out / MANIFEST).exists():
        raise HandrailError(f"{out} holds a model already: choose another --out.")

    if not dev and (preset.blend or (schedule and schedule.patience)):
        rows, dev = hold_out(rows)
    taught, held_out = (_examples(classified(some, classes, by_level), preset) for some in (rows, dev))
    counts = dict(zip(classes, np.bincount(taught.labels, minlength=len(classes)).tolist(), strict=True))
    if not all(counts.values()):
        raise HandrailError(
            f"No post of the class {min(counts, key=counts.__getitem__)!r} is left to train on: add some."
        )
    print(f"Training {architecture} on {len(taught.texts):,} posts in {lang}: {counts}", file=sys.stderr)

    training = {
        "preset": preset_name,
        "posts": Counter(row.set for row in rows),
        "classes": counts,
        "graver_is_known": by_level,
        "schedule": schedule and asdict(schedule),
        "vectors": vectors and vectors.facts(),
    }
    manifest = Manifest(
        name=name or f"{lang}-{architecture}",
        lang=lang,
        preparation=preset.preparation,
        design=_pinned(design),
        classes=classes,
        training=training,
    )
    make_folder(out)
    if schedule:
        from models.papers.neural import fit_network  # A classical model does without torch.

        fit_network(manifest.design, preset, taught, held_out, out)
    else:
        Classical.fit(architecture, vectors, *taught).save(out)
    if preset.blend:
        manifest = structs.replace(manifest, blend=_blend(Bundle(out, manifest), taught, held_out))
    manifest.write(out)
    for leftover in out.glob("checkpoint-*"):
        leftover.unlink()
    return Bundle.open(out)


def _examples(members: Sequence[tuple[Row, int]], preset: Preset) -> Examples:
    prepare = preparation(preset.preparation)
    prepared = ((prepare(row.text), label) for row, label in members)
    kept = [(text, label) for text, label in prepared if len(text) - text.count(" ") >= preset.shortest]
    return Examples([text for text, _ in kept], np.array([label for _, label in kept], np.intp))


def _pinned(design: Design) -> Design:
    if not design.encoder:
        return design
    from models.networks.encoder import checksum, fetch

    return structs.replace(
        design, encoder=structs.replace(design.encoder, sha256=checksum(fetch(design.encoder)))
    )


def _blend(bundle: Bundle, taught: Examples, held_out: Examples) -> float:
    """Adds a TF-IDF model, and returns the weight for it that gives the lowest held-out loss."""
    from models.papers.neural import load_logits

    linear = Classical.fit(BLENDED, None, *taught)
    linear.save(bundle.folder)
    if not held_out.texts:
        return 0.5
    deep, shallow = load_logits(bundle)(held_out.texts), linear.logits(held_out.texts)

    def loss(weight: float) -> float:
        chances = log_softmax((1 - weight) * deep + weight * shallow, axis=1)
        return -float(chances[np.arange(len(chances)), held_out.labels].mean())

    return min((tenths / 10 for tenths in range(10)), key=loss)
