import json
import sys
import zipfile

import numpy as np
import pytest
from safetensors.numpy import load_file

from core.errors import HandrailError
from models.bundle import Bundle
from models.networks.network import load_network
from models.papers.presets import ARCHITECTURES, PRESETS
from models.training.checkpoint import Checkpoint
from tests.papers.conftest import FILLER, evaluate, handrail, invented, write_lines

SYSTEMS = [(paper, architecture) for paper, presets in PRESETS.items() for architecture in presets]


def train(file, architecture, out, *more):
    return handrail("train", file, "--arch", architecture, "--out", out, *more)


def test_the_list_has_every_architecture_once():
    names = handrail("train", "--list").stdout.split()
    assert names == ARCHITECTURES and len(set(names)) == 20


@pytest.mark.parametrize(("paper", "architecture"), SYSTEMS)
def test_every_system_learns_and_is_stored_without_a_pickle(folder, tmp_path, paper, architecture):
    preset = PRESETS[paper][architecture]
    more = ["--preset", paper, "--epochs", 3, "--batch-size", 16, "--rate", 3e-3] if preset.schedule else []
    more += ["--encoder", folder / "encoder"] if preset.encoder("en") else []
    train(folder / f"{preset.lang}.jsonl", architecture, tmp_path, *more)
    figures = evaluate(folder / f"{preset.lang}-test.jsonl", tmp_path)
    assert figures["auc"] > 0.9 and figures["posts"] == 160
    assert figures["accuracy"] == np.trace(figures["confusion"]) / 160
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".safetensors", ".skops"}


def test_a_network_on_word_vectors_serves_with_the_pipeline_preset(folder, tmp_path):
    out, cache = tmp_path / "bundle", {"HANDRAIL_CACHE": str(tmp_path / "cache")}
    handrail("train", folder / "en.jsonl", "--arch", "bilstm", "--preset", "pipeline", "--out", out, **cache)
    done = handrail("score", folder / "en-test.jsonl", HANDRAIL_MODELS__EN=str(out))
    flagged = [json.loads(line)["priority"] != "none" for line in done.stdout.splitlines()]
    assert not any(flagged[:80]) and sum(flagged[80:]) > 64


def test_a_set_labelled_by_topic_gets_the_papers_preset(folder, tmp_path):
    (tmp_path / "train.txt").write_text(
        "".join(f"{row['text']}\t{int(not row['min_level'])}\n" for row in invented("zh", 0))
    )
    more = ("--encoder", folder / "encoder", "--epochs", 1)
    assert (
        "`evaluate` only" in train(tmp_path / "train.txt", "dual-channel", tmp_path / "bundle", *more).stderr
    )
    assert Bundle.open(tmp_path / "bundle").manifest.classes == ["other-topic", "depression-topic"]


def test_a_papers_bundle_cannot_serve(folder, tmp_path):
    train(folder / "en.jsonl", "logistic", tmp_path)
    with pytest.raises(HandrailError, match="--preset pipeline"):
        handrail("score", folder / "en-test.jsonl", HANDRAIL_MODELS__EN=str(tmp_path))
    with pytest.raises(HandrailError, match="holds a model already"):
        train(folder / "en.jsonl", "logistic", tmp_path)


def test_five_classes_are_told_apart(folder, tmp_path):
    forums = dict(
        zip(["Anxiety", "bipolar", "depression", "offmychest", "SuicideWatch"], FILLER["en"], strict=False)
    )
    rows = [{"text": f"so much {word}", "label": f"self.{forum}"} for forum, word in forums.items()]
    file = write_lines(tmp_path / "swmh.jsonl", rows * 12 + rows[:1] * 30)
    more = (
        "--preset",
        "bilstm-bert-three-datasets",
        "--encoder",
        folder / "encoder",
        "--rate",
        3e-3,
        "--epochs",
        10,
    )
    train(file, "bert", tmp_path / "bundle", *more)
    figures = evaluate(file, tmp_path / "bundle", "--report", tmp_path / "page.html")
    assert list(figures["by_class"]) == [forum.lower() for forum in forums]
    assert figures["f1"] > 0.9 and "Weighted F1" in (tmp_path / "page.html").read_text()


def test_the_output_bias_starts_at_the_odds_of_the_classes(tmp_path):
    file = write_lines(tmp_path / "posts.jsonl", invented("en", 0, [(0, 90), (2, 10)]))
    train(file, "bilstm-small", tmp_path / "bundle", "--dev", file, "--epochs", 1, "--rate", 1e-9)
    bias = load_network(Bundle.open(tmp_path / "bundle")).head.answer[-1].bias
    assert bias.item() == pytest.approx(np.log(1 / 9), abs=0.01)


def test_early_stopping_survives_a_resume_and_keeps_the_best_epoch(folder, tmp_path, monkeypatch):
    """The held-out labels are the wrong way round, so the first epoch is the best."""
    flipped = [{"text": row["text"], "label": int(not row["min_level"])} for row in invented("en", 2)]
    dev = ("--dev", write_lines(tmp_path / "dev.jsonl", flipped))
    train(folder / "en.jsonl", "textcnn", tmp_path / "one", *dev, "--epochs", 1)
    save = Checkpoint.save

    def save_and_stop(self, epoch, step):
        save(self, epoch, step)
        if epoch == 2:
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(Checkpoint, "save", save_and_stop)
        train(folder / "en.jsonl", "textcnn", tmp_path / "many", *dev)
    said = train(folder / "en.jsonl", "textcnn", tmp_path / "many", *dev).stderr
    assert "Resuming after 2" in said and "Epoch 3 of 10" in said and "Epoch 4" not in said
    one, many = (load_file(tmp_path / name / "network.safetensors") for name in ("one", "many"))
    assert np.array_equal(one["head.answer.1.weight"], many["head.answer.1.weight"])


def test_the_ablations_reach_the_bundle(folder, tmp_path):
    more = ("--preset", "paper", "--vectors", "word2vec", "--epochs", 1, "--kernels", "2,4")
    train(folder / "zh.jsonl", "dual-channel", tmp_path, *more, "--serial", "--no-gain", "--no-attention")
    head = load_network(Bundle.open(tmp_path)).head
    assert (head.serial, head.attention, bool((head.gain == 1).all())) == (True, None, True)
    assert [kernel.kernel_size for kernel in head.local.kernels] == [(2,), (4,)]


@pytest.mark.parametrize("architecture", ["logistic", "svm", "lstm"])
def test_a_bundle_keeps_no_word_of_fewer_than_five_posts(tmp_path, architecture):
    rare = [
        {"text": word + " cold rain" * (n + 1), "level": 2}
        for n, word in enumerate(["zanzibar"] * 4 + ["quokka"] * 5)
    ] * 2
    file = write_lines(tmp_path / "posts.jsonl", [*invented("en", 0), *rare])
    train(file, architecture, tmp_path / "bundle", "--dev", file, "--epochs", 1)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "bundle").iterdir())
    assert b"quokka" in stored and b"zanzibar" not in stored


def test_a_classifier_that_names_other_code_is_refused(folder, tmp_path):
    train(folder / "en.jsonl", "logistic", tmp_path)
    path = tmp_path / "classifier.skops"
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["schema.json"] = parts["schema.json"].replace(b"sklearn.linear_model._logistic", b"another_module")
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    with pytest.raises(HandrailError, match="holds more than a model"):
        evaluate(folder / "en.jsonl", tmp_path)


@pytest.mark.parametrize(
    ("architecture", "more", "message"),
    [
        ("svm", ["--preset", "pipeline"], "choose dual-channel-dsi-btcnn"),
        ("lstm", ["--serial"], "dual-channel's"),
        ("logistic", ["--encoder", "any"], "--encoder does not apply"),
        ("lstm", ["--liwc", "any"], "--liwc does not apply"),
        ("lstm", ["--vectors", "missing.vec"], "Cannot read missing.vec"),
        ("dual-channel", ["--kernels", "5,x"], "sizes from 1"),
    ],
)
def test_an_option_that_cannot_work_is_refused(folder, tmp_path, architecture, more, message):
    with pytest.raises(HandrailError, match=message):
        train(folder / "en.jsonl", architecture, tmp_path, *more)


@pytest.mark.parametrize(
    ("architecture", "module"), [("xgboost-tfidf", "xgboost"), ("svm", "skops.io"), ("lstm", "gensim.models")]
)
def test_a_missing_library_names_the_install_command(folder, tmp_path, monkeypatch, architecture, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(HandrailError, match=r"pip install '\.\[research\]'"):
        train(folder / "en.jsonl", architecture, tmp_path)
