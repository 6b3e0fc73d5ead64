import string

from tokenizers.implementations import BertWordPieceTokenizer


def tiny_encoder(folder, characters="", layers=2):
    """A small BERT with random weights that reads letter by letter. Returns its folder."""
    import torch
    from transformers import BertConfig, BertModel

    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    tokens += sorted(set(string.punctuation + characters) - set(tokens))
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    BertWordPieceTokenizer({token: n for n, token in enumerate(tokens)}).save(str(folder / "tokenizer.json"))
    return folder
