"""A bundle: a folder with a manifest and the weights of one language's models."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from safetensors import SafetensorError, safe_open

from core.errors import HandrailError
from core.settings.models import Models

FORMAT = 1
MANIFEST = "manifest.json"
SCREEN_WEIGHTS = "screen.safetensors"
GIST_WEIGHTS = "gist.safetensors"
NETWORK_WEIGHTS = "network.safetensors"
EXIT_WEIGHTS = "exit.safetensors"
CALIBRATION_TEXT = "calibration.txt"
PACKAGED = Path(__file__).parent / "bundles"
LANGUAGES = ("en", "zh")


class Encoder(Struct, frozen=True):
    name: str
    """A model on Hugging Face, or a folder."""
    layers: int | None = None
    """How many of its first layers are used. By default, all."""
    adapter_rank: int = 16
    """The rank of the LoRA adapter. At 0, the encoder itself is trained and stored."""
    sha256: str | None = None


class Design(Struct, frozen=True):
    """All that it takes to build a network again."""

    architecture: str
    encoder: Encoder | None
    head: dict[str, Any] = {}
    outputs: int = 2
    """A network that serves has two: a wish to die, and an acute sign given that wish."""


class Scale(Struct, frozen=True):
    """Turns raw log-odds into calibrated ones."""

    deep: float = 0.0
    screen: float = 0.0
    gist: float = 0.0
    brief: float = 0.0
    long: float = 0.0
    intercept: float = 0.0


class Calibration(Struct, frozen=True):
    screen: Scale
    score: Scale
    acute: Scale
    acute_share: float
    """The share of acute posts among positives, which stands in where only the screen has read."""


class Thresholds(Struct, frozen=True):
    screen: float
    """The screen's raw log-odds from which the deep model reads a short post."""
    screen_long: float
    """The same for each window of a long post, whose many passages give it many chances."""
    high: float
    """The `score` from which a post is flagged."""
    urgent: float
    """The share of its `score` that `acute` must reach for a flagged post to be urgent."""


class EarlyExit(Struct, frozen=True):
    layer: int
    """After how many layers of the encoder the network's answer is estimated."""
    margin: float
    """How far under the flagging threshold, in log-odds, an estimate must put a text for it to stand."""


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    lang: str
    preparation: str = "handrail-1"
    design: Design
    calibration: Calibration | None = None
    thresholds: Thresholds | None = None
    early_exit: EarlyExit | None = None
    classes: list[str] = []
    """What a model for `evaluate` only tells apart; of two, the graver is last."""
    blend: float = 0.0
    """The weight of a TF-IDF model's log-odds beside the network's."""
    training: dict[str, Any] = {}
    figures: dict[str, Any] = {}

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def make_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HandrailError(
            f"Cannot make the folder {out} ({error.strerror}): choose another --out."
        ) from None


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError) as error:
            raise HandrailError(
                f"No usable model in {folder} ({error}): name a folder that `handrail train` wrote."
            ) from None
        if manifest.format > FORMAT:
            raise HandrailError(f"The model in {folder} is from a newer Handrail: upgrade Handrail.")
        return cls(folder, manifest)

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file():
            raise HandrailError(f"The model in {self.folder} lacks {name}: copy the whole folder again.")
        if path.suffix == ".safetensors":
            try:
                safe_open(path, "numpy")
            except SafetensorError:
                raise HandrailError(f"{path} is damaged: copy the whole folder again.") from None
        return path

    def checksum(self, facts: object, *names: str) -> str:
        digest = hashlib.sha256(msgspec.json.encode(facts))
        for name in names:
            digest.update(self.file(name).read_bytes())
        return digest.hexdigest()


class ServingBundle:
    """A bundle with all that the pipeline needs: a screen, the acute output and a calibration."""

    def __init__(self, bundle: Bundle, threshold: float | None = None) -> None:
        manifest = bundle.manifest
        if manifest.calibration is None or manifest.thresholds is None:
            raise HandrailError(
                f"The model in {bundle.folder} is for `handrail evaluate` only: "
                "train it with `--preset pipeline` to score with it."
            )
        self.bundle, self.lang = bundle, manifest.lang
        self.calibration, self.early_exit = manifest.calibration, manifest.early_exit
        self.thresholds = msgspec.structs.replace(
            manifest.thresholds, high=threshold or manifest.thresholds.high
        )
        self.lowest_threshold = min(self.thresholds.high, manifest.thresholds.high)
        """What the early exit's margin counts from: it was never shown to be safe under a higher one."""
        facts = (manifest.design, self.calibration, self.thresholds)
        checksum = bundle.checksum(facts, SCREEN_WEIGHTS, GIST_WEIGHTS, NETWORK_WEIGHTS)
        if manifest.early_exit:
            checksum = bundle.checksum((checksum, manifest.early_exit), EXIT_WEIGHTS)
        self.id = f"{manifest.name}@{checksum[:8]}"


def serving_bundles(settings: Models) -> dict[str, ServingBundle]:
    bundles = {}
    for lang in LANGUAGES:
        bundle = Bundle.open(getattr(settings, lang) or PACKAGED / lang)
        if bundle.manifest.lang != lang:
            raise HandrailError(
                f"models.{lang} names {bundle.folder}, a model for {bundle.manifest.lang}: "
                f"set it as models.{bundle.manifest.lang} instead."
            )
        bundles[lang] = ServingBundle(bundle, getattr(settings, f"{lang}_threshold"))
    return bundles
