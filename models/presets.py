"""How each architecture is trained to serve in the pipeline."""

from dataclasses import dataclass, replace

from models.bundle import Design, Encoder
from models.papers.presets import PRESETS
from models.papers.vectors import Vectors


@dataclass(frozen=True)
class PipelinePreset:
    lang: str
    design: Design
    epochs: int
    rate: float
    vectors: Vectors | None = None


_MULTILINGUAL = Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", adapter_rank=32)

PIPELINE = {
    "bert-cnn": PipelinePreset(
        "en",
        Design("bert-cnn", Encoder("intfloat/e5-small-v2", layers=7, adapter_rank=32)),
        3,
        1.5e-3,
    ),
    "dual-channel": PipelinePreset(
        "zh",
        Design("dual-channel", _MULTILINGUAL),
        2,
        1.3e-3,
    ),
}
SERVED_BY_DEFAULT = tuple(PIPELINE)

PIPELINE["bert"] = replace(PIPELINE["bert-cnn"], design=Design("bert", PIPELINE["bert-cnn"].design.encoder))
PIPELINE |= {
    # Every other network keeps its paper's kind of word vectors, with a whole vocabulary.
    name: PipelinePreset(
        preset.lang, Design(name, None), 4, 2e-3, Vectors(preset.vectors.kind, preset.vectors.dimension)
    )
    for paper in PRESETS.values()
    for name, preset in paper.items()
    if preset.schedule and preset.vectors
}
