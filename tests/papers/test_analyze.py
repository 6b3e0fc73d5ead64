import re

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from models.analysis.keywords import information_gain, log_likelihood
from tests.papers.conftest import handrail, invented, write_lines


def analyze(tmp_path, records, *more):
    done = handrail(
        "analyze", write_lines(tmp_path / "posts.jsonl", records), "--out", tmp_path / "a.html", *more
    )
    return (tmp_path / "a.html").read_text(), done.stderr


def figures(page, name):
    cells = re.search(rf"<th>[^<]*{name}</th>(.*?)</tr>", page, re.DOTALL)[1]
    return [float(value) for value in re.findall(r">(-?[\d.]+)</td>", cells)]


def test_the_english_report_sets_the_classes_side_by_side(tmp_path):
    records = [
        row | {"text": ("i " if row["min_level"] else "we ") + row["text"]} for row in invented("en", 0)
    ]
    page, _ = analyze(tmp_path, records)
    assert figures(page, "First person singular") == [0, 100]
    calm, grave = figures(page, "Compound")
    assert grave < -0.5 and calm > 0.5
    assert figures(page, "death")[0] == 0 < figures(page, "death")[1]
    assert "<th>hopeless grief</th><td>80</td>" in page
    assert re.search(r"<th>hopeless</th><td>[\d.]+</td><td>1.0000</td>", page)
    assert not re.search("https?:|<script|<link|src=", page)


def test_the_chinese_report_has_parts_of_speech_and_a_liwc_profile(tmp_path):
    (tmp_path / "own.dic").write_text("%\n1\tdespair\n%\n绝望\t1\n")
    page, _ = analyze(tmp_path, invented("zh", 0), "--liwc", tmp_path / "own.dic")
    assert '<html lang="zh">' in page and "词云" in page and "VADER" not in page
    assert figures(page, "despair")[0] == 0 < figures(page, "despair")[1]
    others, at_risk = figures(page, "Verbs")
    assert 0 < others < 100 and 0 < at_risk < 100
    assert "<th>离开</th>" in page.partition("Verbs by log-likelihood")[2].partition("Nouns by")[0]


@pytest.mark.parametrize(("padding", "warns"), [(" and so on" * 9, True), ("", False)])
def test_it_warns_when_length_alone_predicts_the_label(tmp_path, padding, warns):
    records = [{"text": "rain " * (n % 7 + 1) + padding * (n % 2), "label": n % 2} for n in range(140)]
    page, said = analyze(tmp_path, records)
    assert ("Length alone predicts" in page, "Length alone predicts" in said) == (warns, warns)


def test_labels_stay_text_and_rare_words_stay_out(tmp_path):
    records = [{"text": f"cold rain {n}", "label": "<img src=x> {0}"} for n in range(5)]
    records += [{"text": f"zanzibar {n}", "label": "b"} for n in range(4)] * 2
    page, _ = analyze(tmp_path, records, "--own-labels")
    assert "&lt;img src=x&gt; {0}" in page and "<img" not in page
    assert "cold rain" in page and "zanzibar" not in page


def test_the_word_statistics_match_their_definitions():
    assert log_likelihood(np.array([10.0]), np.array([0.0]), 0.25) == pytest.approx(20 * np.log(4))
    bits = mutual_info_score(None, None, contingency=np.array([[3, 7], [15, 5]])) / np.log(2)
    assert information_gain(np.array([[3.0], [15.0]]), np.array([10.0, 20.0])) == pytest.approx(bits)
