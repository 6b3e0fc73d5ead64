"""What the operator sets differently from a preset."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from core.errors import HandrailError
from models.bundle import Design, Encoder
from models.papers.vectors import Vectors
from models.training.schedule import Schedule

DESIGN_OPTIONS = ("encoder", "layers", "adapter_rank", "vectors", "liwc")


@dataclass(frozen=True)
class Changes:
    epochs: int | None = None
    rate: float | None = None
    batch_size: int | None = None
    max_tokens: int | None = None
    seed: int = 0
    encoder: str | None = None
    layers: int | None = None
    adapter_rank: int | None = None
    vectors: str | None = None
    """`word2vec` or `fasttext` to train them, or a file."""
    liwc: Path | None = None
    head: dict[str, Any] = field(default_factory=dict)

    def schedule(self, usual: Schedule) -> Schedule:
        return replace(usual, **self._given("epochs", "rate", "batch_size", "max_tokens", "seed"))

    def refuse(self, subject: str, *options: str) -> None:
        if option := next(iter(self._given(*options)), None):
            raise HandrailError(f"--{option.replace('_', '-')} does not apply to {subject}: leave it out.")

    def design(
        self, usual: Design, vectors: Vectors | None, *, neural: bool = True
    ) -> tuple[Design, Vectors | None]:
        """A network reads an encoder or word vectors, and most can read either."""
        name, encoder = usual.architecture, usual.encoder
        lexicon = vectors is not None and vectors.kind == "lexicon"
        applies = {
            "encoder": neural and not lexicon,
            "layers": neural and bool(self.encoder or (encoder and not self.vectors)),
            "vectors": not (lexicon or self.encoder or name == "bert") and bool(neural or vectors),
            "liwc": lexicon,
        }
        applies["adapter_rank"] = applies["layers"]
        self.refuse(f"this {name}", *(option for option, does in applies.items() if not does))
        if self.head and name != "dual-channel":
            raise HandrailError(f"The ablations are dual-channel's: leave them out for {name}.")

        if self.encoder:
            source = str(Path(self.encoder).resolve()) if Path(self.encoder).is_dir() else self.encoder
            encoder, vectors = (
                Encoder(source, None, encoder.adapter_rank) if encoder else Encoder(source),
                None,
            )
        elif self.vectors or self.liwc:
            encoder, vectors = None, self._vectors(vectors or Vectors("word2vec"))
        if encoder:
            encoder = structs.replace(encoder, **self._given("layers", "adapter_rank"))
        return structs.replace(usual, encoder=encoder, head=usual.head | self.head), vectors

    def _vectors(self, usual: Vectors) -> Vectors:
        if self.vectors in ("word2vec", "fasttext"):
            return replace(usual, kind=self.vectors)  # type: ignore[arg-type]
        return replace(usual, file=Path(self.vectors) if self.vectors else self.liwc)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
