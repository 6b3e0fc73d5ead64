from tokenizers import Tokenizer
from tokenizers.models import Unigram

from models.networks.vocabulary import trimmed
from models.word_table import posts_by_term


def test_a_trimmed_vocabulary_reads_latin_and_han_as_before():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "дом", "今天", "Ab", "ab", "の", "好", "😭", "a", "b"]
    whole = Tokenizer(Unigram([(piece, -1.0) for piece in pieces], 3))
    cut, former = trimmed(whole)
    assert set(pieces) - set(cut.get_vocab()) == {"дом", "Ab", "の"}
    assert [former[n] for n in cut.encode("今天ab好😭?").ids] == whole.encode("今天ab好😭?").ids


def test_a_repeated_post_does_not_make_its_words_common():
    assert posts_by_term([["rare", "word"]] * 5 + [["other", "word"]]) == {"rare": 1, "word": 2, "other": 1}
