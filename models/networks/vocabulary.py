"""Cuts a multilingual vocabulary down to the scripts that Handrail reads, which saves 500 MB."""

import json
import re

from tokenizers import Tokenizer

# Cleaned text is lower case. Bundles were trained with this alphabet, so it is part of their format.
_READABLE = re.compile("[ -@[-~\u2000-\u2bff\u3000-\u303f\u3400-\u9fff\U0001f000-\U0001faff]+")


def trimmed(tokenizer: Tokenizer) -> tuple[Tokenizer, list[int]]:
    """A Unigram tokenizer without the other scripts' pieces, and the former id of each piece in it."""
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    # The opening, closing and unknown tokens are named by id, and come first.
    kept = [n for n, (piece, _) in enumerate(pieces) if n < 4 or _READABLE.fullmatch(piece)]
    spec["model"]["vocab"] = [pieces[n] for n in kept]
    spec["added_tokens"] = []
    return Tokenizer.from_str(json.dumps(spec)), kept
