"""The examples that train a model, as written, on a few invented posts and a tiny encoder."""

import csv
import json
import shlex

import pytest

from models.bundle import Bundle
from models.training import request
from tests.docs.reference import DOCS
from tests.docs.test_manual import blocks
from tests.papers.conftest import handrail, invented, write_lines

TINY_BUNDLES = DOCS.parent / "tests" / "models" / "format_1"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("labelled.csv", "held-out.csv")):
        with (tmp_path / name).open("w", newline="") as file:
            rows = [(row["text"], row["min_level"]) for row in invented("en", seed)]
            csv.writer(file).writerows([("text", "level"), *rows])


def run_example(page):
    """What each command printed, of the page's example that trains."""
    (example,) = [block for block in blocks(DOCS / page, "sh") if "handrail train" in block]
    printed = []
    for line in example.splitlines():
        words = shlex.split(line, comments=True)
        start = words.index("handrail")
        done = handrail(*words[start + 1 :], **dict(word.split("=") for word in words[:start]))
        assert done.exit_code == 0, done.stderr
        printed.append(done.stdout)
    return printed


def test_the_example_of_retraining_runs(tmp_path, monkeypatch):
    # The real default, with all the invented examples, takes minutes.
    (tmp_path / "encoder").symlink_to(TINY_BUNDLES / "encoder")
    every = request.invented
    monkeypatch.setattr(request, "PACKAGED", TINY_BUNDLES)
    monkeypatch.setattr(request, "invented", lambda lang: every(lang)[::50])
    write_lines(tmp_path / "posts.jsonl", [{"text": "cold rain hopeless grief death"}])

    _, measured, scored = run_example("models.md")
    line = json.loads(scored)
    assert line["model"] in measured
    assert Bundle.open(tmp_path / "clinic").manifest.training["posts"].keys() == {"labelled", "invented"}


def test_the_example_of_a_study_runs(tmp_path):
    _, _, measured, _ = run_example("research.md")
    assert "hopeless" in (tmp_path / "labelled-analysis.html").read_text()
    assert "160 (0 in none of the classes)" in measured
    assert ">hopeless<" in (tmp_path / "plots" / "summary.svg").read_text()
    assert Bundle.open(tmp_path / "winner").manifest.thresholds
