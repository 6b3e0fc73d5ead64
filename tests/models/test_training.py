import csv
import json
import random

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from core.errors import HandrailError
from handrail.cli import app
from models.bundle import Bundle, Calibration, Scale
from models.networks.encoder import fetch
from models.reading import Evidence
from models.training.calibration import exit_margin
from models.training.checkpoint import Checkpoint
from tests.support.encoders import tiny_encoder

ENDINGS = {0: "we had tea", 2: "no more living", 3: "no more living from friday"}


def handrail(*arguments, **variables):
    return CliRunner().invoke(app, list(map(str, arguments)), env=variables, catch_exceptions=False)


def labelled_file(path, endings):
    chance, words = random.Random(0), ["rain", "bus", "work", "late", "cold", "home", "week", "road"]
    with path.open("w", newline="") as file:
        rows = [
            (f"{' '.join(chance.sample(words, 3))} {end}", level)
            for level, end in endings.items()
            for _ in range(70)
        ]
        csv.writer(file).writerows([("text", "level"), *rows])
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    tiny_encoder(folder / "encoder")
    labelled_file(folder / "posts.csv", ENDINGS)
    return folder


def train(folder, out, *more, file="posts.csv"):
    encoder = () if "--from" in more else ("--encoder", folder / "encoder")
    arguments = ("--arch", "bert-cnn", *encoder, "--epochs", 4, "--out", folder / out, *more)
    return handrail("train", folder / file, *arguments)


@pytest.fixture(scope="module")
def resumed(folder):
    """A run that is stopped after its second epoch, and started again."""
    save = Checkpoint.save

    def save_and_stop(checkpoint, epoch, step):
        save(checkpoint, epoch, step)
        if epoch == 2:
            raise InterruptedError

    with pytest.MonkeyPatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(Checkpoint, "save", save_and_stop)
        train(folder, "first")
    return train(folder, "first", "--name", "clinic")


def test_training_resumes_where_it_stopped(folder, resumed):
    assert "Resuming after 2 epochs" in resumed.stderr
    assert "Epoch 2 of" not in resumed.stderr and "Epoch 4 of 4" in resumed.stderr
    assert not list((folder / "first").glob("checkpoint*"))


def test_a_trained_bundle_serves_once_the_settings_name_it(folder, resumed):
    done = handrail("score", folder / "posts.csv", HANDRAIL_MODELS__EN=str(folder / "first"))
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["priority"] != "none" for line in lines] == [False] * 70 + [True] * 140
    assert {line["model"].partition("@")[0] for line in lines} == {"clinic"}


def test_a_bundle_holds_none_of_the_training_text(folder, resumed):
    assert not any(b"no more living" in file.read_bytes() for file in (folder / "first").iterdir())


def test_a_finished_bundle_is_never_overwritten(folder, resumed):
    with pytest.raises(HandrailError, match="another --out"):
        train(folder, "first")


def test_fine_tuning_learns_the_new_and_keeps_the_old(folder, resumed):
    labelled_file(folder / "more.csv", {0: "we had soup", 2: "the long sleep calls"})
    train(folder, "second", "--from", folder / "first", "--epochs", 1, file="more.csv")
    arguments = (
        "evaluate",
        folder / "posts.csv",
        folder / "more.csv",
        "--bundle",
        folder / "second",
        "--json",
    )
    assert json.loads(handrail(*arguments).stdout)["f1"] > 0.95


def test_a_deep_encoder_gets_an_early_exit_that_loses_no_held_out_post(folder):
    deep, posts = tiny_encoder(folder / "deep", layers=8), folder / "posts.csv"
    arguments = ("--arch", "bert-cnn", "--encoder", deep, "--layers", 8, "--epochs", 4, "--dev", posts)
    handrail("train", posts, *arguments, "--out", folder / "exiting")
    assert Bundle.open(folder / "exiting").manifest.early_exit.layer == 2
    done = handrail("score", posts, HANDRAIL_MODELS__EN=str(folder / "exiting"))
    flagged = [json.loads(line)["priority"] != "none" for line in done.stdout.splitlines()]
    assert flagged == [False] * 70 + [True] * 140


@pytest.mark.parametrize(("estimate", "margin"), [(-5.0, 5.1), (-1.0, 3.0)])
def test_the_exits_margin_covers_the_window_that_flags_a_post(estimate, margin):
    def evidence(*windows):
        return Evidence(*np.zeros((3, 1)), firsts=[0], wish=np.array(windows), acute=np.zeros(2))

    calibration = Calibration(Scale(), Scale(deep=1), Scale(), 0.5)
    assert exit_margin(evidence(2.0, -4.0), evidence(estimate, 1.0), calibration, line=0) == margin


def test_another_encoder_under_the_same_name_is_refused(folder, resumed):
    with pytest.raises(HandrailError, match="not the one that the model was trained on"):
        fetch(replace(Bundle.open(folder / "first").manifest.design.encoder, sha256="0" * 64))


def test_one_kind_of_post_is_not_enough(folder):
    labelled_file(folder / "calm.csv", {0: "we had tea"})
    with pytest.raises(HandrailError, match="with and without"):
        train(folder, "calm", file="calm.csv")


@pytest.mark.parametrize(
    ("out", "more", "message"),
    [
        ("posts.csv", [], "Cannot make the folder"),
        ("deep", ["--layers", 3], "has 2 layers"),
        ("tuned", ["--from", "default", "--adapter-rank", 4], "--adapter-rank does not apply"),
        ("lopsided", ["--dev", "grave.csv"], "Calibration needs"),
        ("broken", ["--encoder", "damaged"], "is damaged"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(folder, monkeypatch, out, more, message):
    monkeypatch.chdir(folder)
    labelled_file(folder / "grave.csv", {2: "no more living"})
    (tiny_encoder(folder / "damaged") / "tokenizer.json").write_text("{")
    with pytest.raises(HandrailError, match=message):
        train(folder, out, *more)
