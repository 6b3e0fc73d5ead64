"""A pretrained transformer, from Hugging Face or a folder, with a LoRA adapter."""

import hashlib
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from peft import LoraConfig, get_peft_model
from tokenizers import Tokenizer
from tokenizers.models import Unigram
from torch import Tensor, nn

from core.errors import HandrailError
from models.bundle import Encoder
from models.networks.vocabulary import trimmed

_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def fetch(encoder: Encoder) -> Path:
    """The encoder's folder, downloaded on first use and checked against the bundle's checksum."""
    folder = Path(encoder.name)
    try:
        if not folder.is_dir():
            folder = Path(snapshot_download(encoder.name, allow_patterns=_FILES))
    except (OSError, HFValidationError) as error:
        raise HandrailError(
            f"Cannot fetch the encoder {encoder.name} ({type(error).__name__}): check the name and "
            "the network, or set HF_HOME to a cache that holds it."
        ) from None
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise HandrailError(f"The encoder {encoder.name} lacks {missing[0]}: choose one that has it.")
    if encoder.sha256 and checksum(folder) != encoder.sha256:
        raise HandrailError(
            f"The encoder {encoder.name} is not the one that the model was trained on: "
            f"restore the weights whose SHA-256 is {encoder.sha256}, or train again."
        )
    return folder


def checksum(folder: Path) -> str:
    with (folder / "model.safetensors").open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


def _load(encoder: Encoder) -> tuple[Tokenizer, Any]:
    folder = fetch(encoder)
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        config = transformers.AutoConfig.from_pretrained(folder)
        depth = config.num_hidden_layers
        config.num_hidden_layers = min(encoder.layers or depth, depth)
        # On a CPU, drawing dropout masks costs a third of a training step.
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
        model = transformers.AutoModel.from_pretrained(folder, config=config, use_safetensors=True)
    except Exception as error:  # tokenizers raises the bare class.
        raise HandrailError(
            f"The encoder {encoder.name} is damaged ({type(error).__name__}): fetch or copy it again."
        ) from None
    if (encoder.layers or 0) > depth:
        raise HandrailError(f"The encoder {encoder.name} has {depth} layers: give --layers no more.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer, model


class Transformer(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self.tokenizer, self.model = _load(encoder)
        self.width: int = self.model.config.hidden_size
        self.depth: int = self.model.config.num_hidden_layers
        self.model.pooler = None
        if isinstance(self.tokenizer.model, Unigram):
            self.tokenizer, kept = trimmed(self.tokenizer)
            vectors = self.model.get_input_embeddings()
            vectors.weight = nn.Parameter(vectors.weight.detach()[kept])
        if rank := encoder.adapter_rank:
            adapter = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            self.model = get_peft_model(self.model, adapter)

    def train(self, mode: bool = True) -> "Transformer":
        # On a CPU, the fused attention's backward pass costs a third of a training step.
        self.model.set_attn_implementation("eager" if mode and self.model.device.type == "cpu" else "sdpa")
        return super().train(mode)

    def merge_adapter(self) -> None:
        if hasattr(self.model, "merge_and_unload"):
            self.model = self.model.merge_and_unload()

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.layers(ids, mask)[-1]

    def layers(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """The states before the first layer, and after each."""
        # A ready-made mask keeps data-dependent branches out of the traced graph.
        additive = (mask[:, None, None, :].to(self.model.dtype) - 1) * 1e4
        read = self.model(
            input_ids=ids, attention_mask=additive, token_type_ids=ids * 0, output_hidden_states=True
        )
        return (*read.hidden_states[:-1], read.last_hidden_state)
