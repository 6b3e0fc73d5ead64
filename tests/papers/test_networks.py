import numpy as np
import pytest
import torch

from models.batching import pad, tokenize
from models.bundle import CALIBRATION_TEXT, Bundle, Design, Manifest
from models.engines.export import export
from models.engines.exported import MODEL
from models.engines.runtime import openvino
from models.networks.network import HEADS, Network, load_for_inference
from models.training.schedule import Schedule
from models.word_table import UNKNOWN, WordTable

WORDS = [UNKNOWN, *["rain", "bus", "work", "late", "cold", "下雨", "下", "今天"]]
TEXTS = [[1], [2, 3], [1, 2, 3, 4, 5, 0, 2], [5, 4, 3, 2, 1] * 7]
ABLATIONS = [{"serial": True}, {"attention": False}, {"kernels": [2, 6]}, {"projection": 0, "layers": [8]}]


def network(architecture, head=()):
    torch.manual_seed(0)
    design = Design(architecture, None, dict(head))
    return design, Network(design, WordTable(WORDS, torch.rand(len(WORDS), 12).numpy())).eval()


@torch.no_grad()
def logits(model, texts):
    return model(*map(torch.from_numpy, pad(texts))).numpy()


@pytest.mark.parametrize(
    ("architecture", "head"),
    [*((name, {}) for name in HEADS), *(("dual-channel", head) for head in ABLATIONS)],
)
def test_padding_moves_no_score(architecture, head):
    _, model = network(architecture, head)
    alone = np.concatenate([logits(model, [text]) for text in TEXTS])
    assert logits(model, TEXTS) == pytest.approx(alone, abs=1e-5)
    assert len(np.unique(alone, axis=0)) > 1


# Between them, these hold every kind of layer that the default bundles lack.
@pytest.mark.parametrize("architecture", ["cnn", "rnn", "cnn-bilstm-attention", "cnn-bilstm-lexicon"])
def test_the_export_answers_like_torch_at_every_length(architecture, tmp_path):
    design, model = network(architecture)
    model.save(tmp_path)
    (tmp_path / CALIBRATION_TEXT).write_text("rain bus work late cold rain bus\nwork late\ncold\n")
    bundle = Bundle(tmp_path, Manifest(name="test", lang="en", design=design))
    export(bundle, tmp_path / "exported")
    run = openvino.Core().compile_model(
        tmp_path / "exported" / MODEL, "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    for texts in (TEXTS[:1], TEXTS[:3], TEXTS):
        assert run(pad(texts))[0] == pytest.approx(logits(load_for_inference(bundle), texts), abs=0.01)


@pytest.mark.parametrize("gain", [True, False])
def test_no_gain_leaves_the_features_unweighted(gain):
    head = network("dual-channel", {"gain": gain})[1].head
    summaries = torch.rand(64, len(head.gain))
    head.freeze_statistics(summaries, (summaries[:, 0] > 0.5).long())
    assert bool(head.gain[0] > 2) == gain


def test_a_word_table_reads_chinese_with_or_without_spaces():
    tokenizer = WordTable(WORDS, np.zeros((len(WORDS), 1), np.float32)).tokenizer()
    assert tokenize(tokenizer, ["今天下雨，Rain!", "今天 下雨 rain", "hail", "?"]) == [
        [8, 6, 1],
        [8, 6, 1],
        [0],
        [0],
    ]


def test_a_schedule_slows_and_stops_when_the_held_out_loss_stalls():
    schedule = Schedule(9, 1.0, warmup=None, patience=2, plateau=0.5)
    losses = [0.5, 0.6, 0.4, 0.45, 0.41]
    assert [schedule.rate_at(0, losses[:n]) for n in range(6)] == [1, 1, 0.5, 0.5, 0.25, 0.125]
    assert [schedule.is_spent(losses[:n]) for n in range(6)] == [False] * 5 + [True]
