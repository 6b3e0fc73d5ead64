import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from models.text.cleaning import clean, clean_all
from models.text.language import is_foreign, readings
from models.text.passages import bounds


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        ('Fish &amp; chips<br/><a href="https://example.org/a">here</a>', "fish & chips here"),
        ("<I am so tired>", "<i am so tired>"),
        ("see https://example.org/a?b=1 and www.example.org now", "see and now"),
        ("好累https://example.org/a不想醒来", "好累 不想醒来"),
        ("@a_friend thank you", "thank you"),
        ("#CantGoOn #so_tired", "cant go on so tired"),
        ("**really** tired\r\n\r\nof it", "really tired of it"),
        ("ＴＩＲＥＤ，I’m ti\u200bred\0", "tired,i'm tired"),
        ("#树洞#今天好累", "树洞 今天好累"),
        ("回复@某某:加油//@另一位:我撑不住了", "加油"),
        ("@某某我撑不住了", "@某某我撑不住了"),
        ("@某某我撑不住了 救救我", "@某某我撑不住了 救救我"),
        ("awww.i am tired", "awww.i am tired"),
        ("https://example.org/a...so tired", "...so tired"),
        pytest.param("tired &#" + "9" * 5000, "tired " + "9" * 5000, id="endless entity"),
        pytest.param("累" + "\u0316" * 5000, "累" + "\u0316" * 100, id="endless marks"),
        ("我想離開這個世界", "我想离开这个世界"),
        ("su1c1d3, s*icidal, sucide, sewer slide", "suicide, suicidal, suicide, suicide"),
        ("k!ll mys3lf, d1e, d i e", "kill myself, die, die"),
        ("想s了 想si 自鲨 zisha 自 杀", "想死了 想死 自杀 自杀 自杀"),
        ("a skill, a diet, 5 kms, 想see 紫砂壶", "a skill, a diet, 5 kms, 想see 紫砂壶"),
    ],
)
def test_cleaning(written, cleaned):
    assert clean(written) == cleaned


@given(st.text(st.characters() | st.sampled_from("<>&#@/:\n\0\ud800想死ab ")))
def test_any_text_cleans_to_one_encodable_line(text):
    cleaned = clean(text)
    assert cleaned.encode().decode().splitlines() == ([cleaned] if cleaned else [])


@pytest.mark.parametrize(
    ("cleaned", "langs"),
    [
        ("bye", ["en"]),
        ("累", ["zh"]),
        ("今天真的好累 so done", ["zh", "en"]),
        ("we had a very good bowl of 面 at the station today", ["en", "zh"]),
        ("привет", []),
        ("123 :)", []),
    ],
)
def test_script_decides_which_models_read_a_post(cleaned, langs):
    assert [lang for lang, _ in readings(cleaned)] == langs


@pytest.mark.parametrize(
    ("cleaned", "hint", "foreign"),
    [
        ("mañana vamos a comer en casa de mi abuela", None, True),
        ("今日はとても天気がいいですね", None, True),
        ("ok сегодня очень хорошая погода", None, True),
        ("ok", None, False),
        ("hasta luego", None, False),
        ("so tired of everything lately", "es", False),
        ("今天の晚饭", None, False),
        ("whatever ¯\\_(ツ)_/¯", None, False),
    ],
)
def test_only_a_confident_guess_makes_a_post_foreign(cleaned, hint, foreign):
    assert is_foreign(cleaned, readings(cleaned)[0][0], hint) is foreign


PIECES = st.sampled_from([*"自想乾隆這s .\n\0\ufeff", "sha", "&#65279;", "//@雨:"])


@given(st.lists(st.lists(PIECES, max_size=6).map("".join)))
@example(["雨\ufeff自", "sha雨&#65279;", "ok", "這"])
def test_a_text_is_cleaned_alike_whatever_stands_beside_it(texts):
    assert clean_all(texts) == [clean(text) for text in texts]


@given(st.text("ab .。,", max_size=600), st.integers(24, 120))
def test_passages_cover_the_text_within_their_size(text, size):
    found = bounds(text, size)
    assert {at for start, end in found for at in range(start, end)} == set(range(len(text)))
    assert all(end - start <= size for start, end in found)
    assert len(found) <= 2 * len(text) / size + 1


@given(st.integers(0, 200))
def test_a_short_phrase_stands_whole_in_some_passage(words_before):
    text = "word " * words_before + "this phrase stays whole " + "word " * 100
    assert any("this phrase stays whole" in text[start:end] for start, end in bounds(text, 200))
