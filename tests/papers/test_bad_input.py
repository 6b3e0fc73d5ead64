"""What `evaluate` and `train` say when a study's files or options are wrong."""

import json
import shutil

import pytest

from core.errors import HandrailError
from tests.papers.conftest import evaluate, handrail, invented, write_lines


def named(seed):
    """By the alphabet, the harmless class would be the graver."""
    return [
        {"text": row["text"], "label": "At risk" if row["min_level"] else "Control"}
        for row in invented("en", seed)
    ]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    file = write_lines(folder / "posts.jsonl", named(0))
    handrail("train", file, "--arch", "logistic", "--own-labels", "--out", folder / "bundle")
    return folder / "bundle"


def test_a_models_own_classes_need_no_option(bundle, tmp_path):
    assert evaluate(write_lines(tmp_path / "test.jsonl", named(1)), bundle)["accuracy"] == 1


def test_a_third_label_costs_only_its_own_rows(bundle, tmp_path):
    file = write_lines(tmp_path / "test.jsonl", [*named(1), {"text": "cold rain", "label": "Unsure"}])
    figures = evaluate(file, bundle, "--own-labels")
    assert (figures["unlabelled"], figures["accuracy"]) == (1, 1)


def test_levels_are_never_matched_to_classes_of_unknown_order(bundle, folder):
    with pytest.raises(HandrailError, match="label them at risk or control"):
        evaluate(folder / "en-test.jsonl", bundle)


def test_posts_in_the_other_language_are_counted(bundle, folder, tmp_path):
    file = write_lines(tmp_path / "test.jsonl", named(1))
    assert "left out 160 posts" in handrail("evaluate", file, folder / "zh.jsonl", "--bundle", bundle).stderr
    with pytest.raises(HandrailError, match="None of the 160 posts is in the model's language"):
        evaluate(folder / "zh.jsonl", bundle)


@pytest.mark.parametrize(
    "change", [{"classes": ["a", "b", "c"]}, {"design": {"architecture": "newer", "encoder": None}}]
)
def test_a_bundle_whose_files_do_not_fit_is_refused(bundle, folder, tmp_path, change):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / "manifest.json").write_text(json.dumps(json.loads((copy / "manifest.json").read_text()) | change))
    with pytest.raises(HandrailError, match="whole folder again"):
        evaluate(folder / "en-test.jsonl", copy)


@pytest.mark.parametrize(("command", "option"), [("evaluate", "--report"), ("analyze", "--out")])
def test_a_report_never_replaces_a_file_of_posts(folder, tmp_path, command, option):
    other = shutil.copy(folder / "en.jsonl", tmp_path)
    done = handrail(command, option, other, folder / "en-test.jsonl")
    assert done.exit_code == 2 and "is no HTML page" in done.stderr
    assert (tmp_path / "en.jsonl").read_bytes() == (folder / "en.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--out", "en.jsonl"], "Cannot make the folder"),
        (["--out", "new", "--lang", "zh"], "None of the 160 posts"),
        (["--out", "new", "--dev", "zh.jsonl"], "None of the 160 --dev posts"),
    ],
)
def test_a_study_that_cannot_be_trained_gets_its_cause(folder, monkeypatch, more, cause):
    monkeypatch.chdir(folder)
    with pytest.raises(HandrailError, match=cause):
        handrail("train", "en.jsonl", "--arch", "logistic", *more)
