"""Trains a bundle that can serve: the linear models, the deep model and their calibration."""

import random
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from core.errors import HandrailError
from models.batching import tokenize
from models.bundle import (
    CALIBRATION_TEXT,
    GIST_WEIGHTS,
    MANIFEST,
    NETWORK_WEIGHTS,
    SCREEN_WEIGHTS,
    Bundle,
    Design,
    Manifest,
    make_folder,
)
from models.corpus import Row, digest, invented
from models.engines.cpu import CpuEngine
from models.linear import Floats
from models.networks import encoder
from models.networks.network import Network, load_network
from models.networks.running import best_device, in_batches
from models.text.cleaning import clean
from models.training.calibration import Calibrated, calibrate
from models.training.early_exit import train_exit
from models.training.examples import DeepExamples
from models.training.lessons import lessons
from models.training.loop import fit
from models.training.schedule import Schedule
from models.training.shallow import train_gist, train_screen
from models.word_table import WordTable

_CALIBRATION_TEXTS = 64
_POSITIVES_TO_CALIBRATE = 100


@dataclass(frozen=True)
class Job:
    name: str
    lang: str
    design: Design
    schedule: Schedule
    out: Path
    cache: Path
    start: Bundle | None = None
    """The bundle to fine-tune."""
    words: Callable[[Sequence[str]], WordTable] | None = None
    """Makes the word vectors, for a network without a pretrained encoder."""


def train(job: Job, rows: Sequence[Row], held_out_rows: Sequence[Row]) -> Bundle:
    taught, held_out = lessons(rows, job.lang), lessons(held_out_rows, job.lang)
    if len({lesson.wish > 0 for lesson in taught}) < 2:
        raise HandrailError(
            f"Training needs posts in {job.lang} with and without a wish to die: add both kinds."
        )
    if len({lesson.wish > 0 for lesson in held_out}) < 2:
        raise HandrailError(
            f"Calibration needs held-out posts in {job.lang} with and without a wish to die: "
            "add more posts, or give both kinds as --dev."
        )
    if (job.out / MANIFEST).exists() and not any(job.out.glob("checkpoint-*")):
        raise HandrailError(f"{job.out} holds a model already, which may be in use: choose another --out.")
    design = job.design
    if design.encoder:
        checksum = encoder.checksum(encoder.fetch(design.encoder))
        design = replace(design, encoder=replace(design.encoder, sha256=checksum))
    make_folder(job.out)
    torch.manual_seed(job.schedule.seed)

    print(f"Training the linear models on {len(taught):,} posts", file=sys.stderr)
    screen_for = partial(train_screen, lang=job.lang, seed=job.schedule.seed, parent=job.start)
    screen_for(taught).save(job.out / SCREEN_WEIGHTS)
    train_gist(taught, job.lang, job.start).save(job.out / GIST_WEIGHTS)

    if job.start:
        network = load_network(job.start)
    else:
        network = Network(design, job.words([lesson.text for lesson in taught]) if job.words else None)
    # A checkpoint serves only the run that wrote it.
    origin = [
        job.start and job.start.checksum(None, NETWORK_WEIGHTS),
        network.table and network.table.rows.tobytes(),
    ]
    run = digest(msgspec.json.encode([design, job.schedule, taught, origin]).decode())
    checkpoint = job.out / f"checkpoint-{run}.safetensors"
    halves = [screen_for(taught[1 - fold :: 2]).logits for fold in range(2)]
    examples = DeepExamples(taught, job.lang, halves, partial(_judge, network), job.schedule.seed)
    fit(network, examples, _loss, job.schedule, checkpoint)
    network.save(job.out)

    print(f"Calibrating on {len(held_out):,} posts", file=sys.stderr)
    (job.out / CALIBRATION_TEXT).write_text(_calibration_text(job.lang), "utf-8")
    training = {"posts": Counter(row.set for row in rows), "schedule": asdict(job.schedule)}
    manifest = Manifest(name=job.name, lang=job.lang, design=design, training=training)
    manifest.write(job.out)
    enough = sum(lesson.wish > 0 for lesson in held_out) >= _POSITIVES_TO_CALIBRATE
    if job.start and not enough:
        calibrated = Calibrated(job.start.manifest.calibration, job.start.manifest.thresholds, None, {})
    else:
        # An exit belongs to one network, and is safe only with a margin that held-out posts have shown.
        texts = [lesson.text for lesson in taught]
        manifest = replace(
            manifest, early_exit=train_exit(Bundle(job.out, manifest), texts) if enough else None
        )
        manifest.write(job.out)
        bundle = Bundle(job.out, manifest)
        calibrated = calibrate(held_out, bundle, CpuEngine(bundle, job.cache, None))
    replace(manifest, **calibrated._asdict()).write(job.out)
    for leftover in job.out.glob("checkpoint-*"):
        leftover.unlink()
    return Bundle.open(job.out)


def _judge(network: Network, texts: Sequence[str]) -> Floats:
    logits = in_batches(network.eval(), tokenize(network.tokenizer, texts), best_device())
    return np.asarray(logits[:, 0].cpu().double().numpy())


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    losses = binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return (losses * ~targets.isnan()).sum(1).mean()


def _calibration_text(lang: str) -> str:
    """Invented posts of many lengths, so that no real one enters a bundle."""
    chance, texts = random.Random(0), [clean(row.text) for row in invented(lang)]
    return "".join(" ".join(chance.sample(texts, 1 + n % 4)) + "\n" for n in range(_CALIBRATION_TEXTS))
