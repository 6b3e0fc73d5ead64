import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st

from core.errors import HandrailError
from handrail.labelled_posts import read_labelled
from ingest.files import FileOptions
from models.papers.lexicons import load_lexicon
from models.papers.preparation import preparation
from models.papers.vectors import Vectors

ORIGINALS = {
    "komati": (
        ',text,class\n2,"Tired of itI cannot go on",suicide\n3,"New bike, so good",non-suicide\n',
        [("Tired of it I cannot go on", "suicide", 1, 3), ("New bike, so good", "non-suicide", 0, 1)],
    ),
    "twitter": (
        "tweet,intention\ni cannot go on,1.0\nnew bike,0\n",
        [("i cannot go on", "suicide", 1, 3), ("new bike", "non-suicide", 0, 1)],
    ),
    "swmh": (
        "text,label\ni cannot go on,self.SuicideWatch\nmy heart races,self.Anxiety\n",
        [("i cannot go on", "suicidewatch", 1, 3), ("my heart races", "anxiety", 0, 3)],
    ),
    "weibo": (
        '撑不下去了\t0\n\n"熊猫真可爱\t1\n',
        [("撑不下去了", "depression-topic", 0, 3), ('"熊猫真可爱', "other-topic", 0, 0)],
    ),
    "sos": (
        '0\t1\t心里很累\n1\t0\t"已经,决定了"\n',
        [("心里很累", "low", 1, 2), ("已经,决定了", "high", 2, 3)],
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ORIGINALS)
def test_the_papers_own_files_are_read(tmp_path, name, encoding):
    content, wanted = ORIGINALS[name]
    (tmp_path / "file.txt").write_text(content, encoding, newline="\r\n")
    rows = read_labelled([tmp_path / "file.txt"], FileOptions())
    assert [(row.text, row.label, row.min_level, row.max_level) for row in rows] == wanted


def test_a_row_without_its_label_is_named(tmp_path):
    (tmp_path / "dev.txt").write_text("撑不下去了\t0\n熊猫真可爱\n")
    with pytest.raises(HandrailError, match="line 2: no label"):
        read_labelled([tmp_path / "dev.txt"], FileOptions())


def test_any_table_is_read_by_its_named_columns(tmp_path):
    (tmp_path / "notes.csv").write_text("Sentence,Mood\nall is grey,Low mood\nthank you,Not low\n")
    rows = read_labelled(
        [tmp_path / "notes.csv"], FileOptions(text_column="Sentence"), "Mood", own_labels=True
    )
    assert [(row.text, row.label) for row in rows] == [("all is grey", "low mood"), ("thank you", "not low")]


@pytest.mark.parametrize(
    ("name", "text", "prepared"),
    [
        ("onside", "Hmmm, I've had 2 CAFÉ breaks https://example.org/a", "cafe breaks"),
        ("lemmas", "The children were running, 3 times!", "child run time"),
        ("stems", "Running is tiring", "run tire"),
        ("expanded", "I don't like <b>the</b> rain", "i like rain"),
        ("expanded-respelt", "I miss my freinds", "i miss friend"),
        ("weibo", "#今日话题#今天[泪]走了12公里！@someone 转发微博", "今天 走 了 0 公里"),
    ],
)
def test_each_paper_prepares_text_its_way(name, text, prepared):
    assert preparation(name)(text) == prepared


@given(st.text(), st.sampled_from(["raw", "onside", "weibo", "stems", "expanded"]))
def test_any_text_is_prepared_into_one_line(text, name):
    prepared = preparation(name)(text)
    assert prepared == " ".join(prepared.split())


@pytest.mark.parametrize(
    "content",
    [
        "%\n1\tsad\n20\ti (I)\n%\ngrie*\t1\ngriev*\t1\t20\ngrieg\t\nme\t20\n",
        "\ufeffDicTerm,sad,i\ngrie*,X,\ngriev*,X,X\nme,,X\n",
    ],
)
def test_a_liwc_dictionary_matches_words_and_beginnings(tmp_path, content):
    (tmp_path / "own.dic").write_text(content)
    lexicon = load_lexicon(tmp_path / "own.dic")
    assert lexicon.categories == ["sad", "i"]
    assert lexicon.table(["grief", "grieving", "me", "meal"]).tolist() == [[1, 0], [1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize("content", ["", "grief\t1\n", "%\n1\tsad\n%\n"])
def test_another_file_is_no_dictionary(tmp_path, content):
    (tmp_path / "own.dic").write_text(content)
    with pytest.raises(HandrailError, match="not a LIWC dictionary"):
        load_lexicon(tmp_path / "own.dic")


@pytest.mark.parametrize("name", ["glove.txt", "words.vec.gz", "word2vec.bin", "fasttext.bin"])
def test_word_vectors_load_from_the_users_file(tmp_path, name):
    model = FastText([["rain", "bus", "work"]] * 5, vector_size=4, bucket=10, workers=1)
    if name == "fasttext.bin":
        save_facebook_model(model, str(tmp_path / name))
    else:
        model.wv.save_word2vec_format(
            str(tmp_path / name), binary="bin" in name, write_header="glove" not in name
        )
    table = Vectors("word2vec", file=tmp_path / name).table([f"rain bus {n}" for n in range(5)])
    assert table.words[1:] == ["rain", "bus"]
    apart = table.rows[1] - table.rows[2], model.wv["rain"] - model.wv["bus"]
    assert np.corrcoef(apart)[0, 1] == pytest.approx(1)


def test_gensims_own_pickle_is_refused(tmp_path):
    FastText([["rain", "bus"]] * 5, vector_size=4, bucket=10, workers=1).wv.save(str(tmp_path / "own.kv"))
    with pytest.raises(HandrailError, match="no whole set of word vectors"):
        Vectors("word2vec", file=tmp_path / "own.kv").table([f"rain bus {n}" for n in range(5)])


def labelled(tmp_path, content, *more):
    (tmp_path / "sheet.csv").write_text(content)
    rows = read_labelled([tmp_path / "sheet.csv"], FileOptions(), *more)
    return [(row.text, row.min_level, row.max_level) for row in rows]


@pytest.mark.parametrize("column", ["label", "Class"])
@pytest.mark.parametrize(("yes", "no"), [("1.0", "0.0"), ("Yes", "no"), ("TRUE", "FALSE"), ("是", "否")])
def test_a_yes_or_no_reads_the_same_in_any_spelling(tmp_path, column, yes, no):
    assert labelled(tmp_path, f"text,{column}\niPad,{yes}\nb,{no}\n") == [("iPad", 2, 3), ("b", 0, 1)]


@pytest.mark.parametrize(("column", "levels"), [("coder", (0, 1)), ("level", (3, 3))])
def test_the_label_column_that_is_named_counts_before_a_level(tmp_path, column, levels):
    assert labelled(tmp_path, "text,level,coder\na,3,0\n", column) == [("a", *levels)]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("title,selftext,subreddit,label\nToday,Rain,quiet,0\n", "Today\n\nRain"),
        ("正文,label\n下雨,0\n", "下雨"),
    ],
)
def test_an_export_with_labels_added_is_a_labelled_file(tmp_path, content, text):
    assert labelled(tmp_path, content) == [(text, 0, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no posts"),
        ("text,label\n", "holds no posts"),
        ("text,label\na,2\n", "line 2: .*--own-labels"),
    ],
)
def test_a_file_without_usable_labels_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(HandrailError, match=cause):
        labelled(tmp_path, content)
