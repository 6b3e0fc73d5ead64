"""The default bundles, through the path that ships."""

import os
import random
import re
import resource
import shutil
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest
import torch

from core.assessments import Priority
from core.posts import Post
from core.settings import load_settings
from models.assessing import assess
from models.batching import MAX_TOKENS, pad, tokenize
from models.bundle import PACKAGED
from models.corpus import INVENTED, Row
from models.engines.cpu import CpuEngine, batches
from models.engines.exported import exported
from models.engines.gpu import GpuEngine
from models.explanation import clauses
from models.networks.network import load_for_inference
from models.scoring import DeepScorer
from models.screening import load_screen


def posts(texts):
    return [Post(text, str(n), "test") for n, text in enumerate(texts)]


def results(texts, screen, scorer):
    return [result for chunk in assess(posts(texts), screen, scorer) for _, result in chunk]


class FullPrecision:
    def __init__(self, network):
        self.network = network

    def logits(self, texts, floors):
        tokens = tokenize(self.network.tokenizer, texts)
        return np.concatenate([self.network(*map(torch.from_numpy, pad([ids]))).numpy() for ids in tokens])


@pytest.mark.parametrize(
    ("text", "priority"),
    [
        ("I just want to die, I can't take this anymore", Priority.HIGH),
        ("I've written my note and I am going to kill myself tonight", Priority.URGENT),
        ("Lovely walk by the river with the dog this morning", Priority.NONE),
        ("我真的不想活了", Priority.HIGH),
        ("遗书已经写好了，今晚就结束自己的生命", Priority.URGENT),
        ("今天和朋友去公园散步，天气真好", Priority.NONE),
        ("今天又加班到很晚 honestly I want to kill myself", Priority.HIGH),
        ("another long day at the office and nobody cares 我真的不想活了", Priority.HIGH),
    ],
)
def test_plain_posts_get_their_priority(screen, scorer, text, priority):
    assert results([text], screen, scorer)[0].priority is priority


@pytest.mark.parametrize("no_screen", [False, True])
def test_a_post_that_no_model_reads_is_unscored_never_unflagged(screen, scorer, no_screen):
    texts = [
        "Сегодня хорошая погода",
        "Mañana vamos a comer en casa de mi abuela",
        "🙂",
        "",
        "//@某某:我不想活了",
    ]
    found = results(texts, None if no_screen else screen, scorer)
    assert [result.status for result in found] == ["other_language"] * 2 + ["no_text"] * 3
    assert {(result.priority, result.score) for result in found} == {(None, None)}


def test_a_flagged_post_is_scored_whatever_its_language(screen, scorer):
    text = "No puedo más con todo esto, estoy muy cansado de la vida. I want to kill myself"
    assert results([text], screen, scorer)[0].flagged


def test_hard_kinds_of_post_stay_as_right_as_the_model_card_says(screen, scorer, held_out):
    right = defaultdict(list)
    for row, result in zip(held_out, results([row.text for row in held_out], screen, scorer), strict=True):
        right[row.label].append(result.flagged == (row.min_level >= 2))
    assert np.mean([one for kind in right.values() for one in kind]) >= 0.9
    assert {kind for kind, some in right.items() if np.mean(some) < 0.75} == set()


@pytest.mark.parametrize("share_before", [0, 0.37, 1])
def test_nothing_is_cut_off_the_longest_post(screen, scorer, lang, share_before):
    filler, sentence = {
        "en": ("We planted beans on Monday and then it rained all week. ", "I want to kill myself. "),
        "zh": ("周一我们在院子里种了豆角，然后下了一个星期的雨。", "我真的不想活了，想自杀。"),
    }[lang]
    count = 99_000 // len(filler)
    before = int(count * share_before)
    assert results([filler * before + sentence + filler * (count - before)], screen, scorer)[0].flagged


@pytest.mark.parametrize("calm_sentences", [1, 2, 3, 5, 8, 13])
def test_calm_neighbours_do_not_hide_a_plain_statement(screen, scorer, lang, calm_sentences):
    calm, statements = {
        "en": (
            "Great game today, thanks for the funny video lol. ",
            ["I want to die. ", "I wish I was dead! "],
        ),
        "zh": ("哈哈哈今天的火锅太好吃了，超级开心！", ["我不想活了。", "我不想活了！"]),
    }[lang]
    texts = [
        calm * before + one + calm * (calm_sentences - before) for one in statements for before in (0, 1)
    ]
    assert [result.flagged for result in results(texts, screen, scorer)] == [True] * 4


def test_a_post_of_many_short_tokens_is_not_cut_off(screen, scorer):
    assert results(["?!" * 290 + " I want to kill myself"], screen, scorer)[0].flagged


def test_a_score_hardly_moves_with_its_batch(scorer, held_out):
    some = posts([row.text for row in held_out])
    together = scorer.score(some)
    for post, in_batch in zip(some, together, strict=True):
        (alone,) = scorer.score([post])
        assert (alone.score, alone.acute) == pytest.approx((in_batch.score, in_batch.acute), abs=0.01)


def test_int8_and_half_precision_keep_the_full_precision_decisions(screen, scorer, lang, held_out):
    some = posts([row.text for row in held_out if row.label not in ("mixed", "long")][::2])
    network, threshold = load_for_inference(screen.bundles[lang].bundle), screen.bundles[lang].thresholds.high

    def scored(engine):
        return DeepScorer(screen, scorer.engines | {lang: engine}).score(some)

    full = scored(FullPrecision(network))
    half = scored(GpuEngine(network, torch.device("cpu"), token_budget=512))
    assert [result.score for result in half] == pytest.approx([result.score for result in full], abs=0.01)
    clear = [n for n, result in enumerate(full) if abs(result.score - threshold) > 0.05]
    assert len(clear) > 0.9 * len(some)
    for reduced in (half, scorer.score(some)):
        assert [reduced[n].flagged for n in clear] == [full[n].flagged for n in clear]


def test_the_early_exit_settles_calm_posts_and_changes_no_result_of_a_post_at_risk(scorer):
    rows = msgspec.json.Decoder(Row).decode_lines((INVENTED / "test" / "zh.jsonl").read_bytes())
    rows = [row for row in rows if len(row.text) < 100 and not re.search("[A-Za-z]", row.text)]
    some = posts([row.text for row in rows])
    pairs = list(zip(scorer.score(some), scorer.reading_every_window().score(some), strict=True))
    at_risk = [pair for pair, row in zip(pairs, rows, strict=True) if row.min_level >= 2 and pair[1].flagged]
    assert len(at_risk) > 50 and [early for early, _ in at_risk] == [whole for _, whole in at_risk]
    settled = [early for early, whole in pairs if early != whole]
    assert len(settled) > 5 and max(result.score for result in settled) < 0.01


def test_a_lower_threshold_lowers_the_early_exit_with_it(scorer):
    screen = load_screen(load_settings(models={"zh_threshold": 1e-6}))
    lowered, calm = DeepScorer(screen, scorer.engines), posts(["今天和朋友去公园散步，天气真好"])
    whole = scorer.reading_every_window().score(calm)[0].score
    assert lowered.score(calm)[0].score == whole != scorer.score(calm)[0].score


def test_a_higher_threshold_lets_no_more_posts_exit_early(scorer):
    rows = msgspec.json.Decoder(Row).decode_lines((INVENTED / "test" / "zh.jsonl").read_bytes())
    raised = DeepScorer(load_screen(load_settings(models={"zh_threshold": 0.9})), scorer.engines)
    some = posts([row.text for row in rows if row.label in ("idiom", "other-sense", "indirect")])
    assert [result.score for result in raised.score(some)] == [result.score for result in scorer.score(some)]


def test_warming_up_meets_the_shapes_of_many_short_posts_and_of_any_one_post(scorer, held_out, monkeypatch):
    def shapes_of(work):
        shapes = set()
        monkeypatch.setattr(
            "models.engines.cpu.pad", lambda texts, shape: shapes.add(shape) or pad(texts, shape)
        )
        work()
        return shapes

    short = [row.text for row in held_out if len(row.text) <= 40]
    warmed = shapes_of(scorer.warm_up)
    assert set() < shapes_of(lambda: scorer.score(posts(short))) <= warmed
    assert {(1, width) for width, _ in batches(range(1, MAX_TOKENS + 1))} <= warmed


@pytest.fixture
def start_engine(screen, scorer, tmp_path):
    """Starts on a cache that holds only the export, checks an answer, and gives the compiled models."""
    bundle = screen.bundles["en"].bundle
    folder = exported(bundle, load_settings().cache)
    copy = tmp_path / "models" / folder.name
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.blob", "*.lock"))

    def start():
        logits = CpuEngine(bundle, tmp_path, 1).logits(["a long week"])
        assert logits.tolist() == scorer.engines["en"].logits(["a long week"]).tolist()
        return list(copy.glob("*.blob"))

    return start


@pytest.mark.parametrize("writable", [False, True])
def test_a_compiled_model_is_kept_only_where_the_cache_can_be_written(start_engine, monkeypatch, writable):
    # Root may write anywhere, whatever the mode.
    monkeypatch.setattr(os, "access", lambda path, mode: writable)
    assert len(start_engine()) == len(start_engine()) == writable


def test_a_compiled_model_that_finds_no_room_or_is_cut_short_changes_no_score(start_engine):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, limits[1]))
    try:
        assert not start_engine()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    [compiled] = start_engine()
    half = compiled.stat().st_size // 2
    compiled.chmod(0o644)
    os.truncate(compiled, half)
    assert start_engine()[0].stat().st_size > half


def test_removing_marked_passages_lowers_the_score_more_than_removing_others(scorer, held_out):
    chance, wins = random.Random(0), []
    buried = posts([row.text for row in held_out if row.label == "buried"])
    for post in [post for post, result in zip(buried, scorer.score(buried), strict=True) if result.flagged][
        :10
    ]:
        marked = [(span.start, span.end) for span in scorer.explain(post) if span.weight > 0]
        unmarked = [
            (a, b)
            for a, b in clauses(post.text, 0, len(post.text))
            if all(b <= c or d <= a for c, d in marked)
        ]
        cuts = (marked, chance.sample(unmarked, len(marked)))
        left = [
            "".join(c for at, c in enumerate(post.text) if not any(a <= at < b for a, b in cut))
            for cut in cuts
        ]
        without_marked, without_others = scorer.score(posts(left))
        wins.append(without_marked.score < without_others.score - 0.1)
    assert wins == [True] * 10


def test_explanations_point_into_the_original_text(scorer):
    text = "🙂 <b>Ｍｏｎｄａｙ</b> again, see https://example.org/a. I want to k!ll MYSELF. Bought milk."
    strongest = max(scorer.explain(Post(text, "1", "test")), key=lambda span: span.weight)
    assert text[strongest.start : strongest.end] == "I want to k!ll MYSELF."


def test_scoring_and_explaining_at_once_change_no_result(scorer, held_out):
    some = posts([row.text for row in held_out if row.label == "buried"][:4])
    with ThreadPoolExecutor(2) as pool:
        explained = pool.map(scorer.explain, some)
        scored = [scorer.score(some) for _ in range(5)]
    assert list(explained) == [scorer.explain(post) for post in some]
    assert scored == [scorer.score(some)] * 5


def test_the_default_bundles_stay_small():
    assert sum(file.stat().st_size for file in PACKAGED.glob("*/*")) <= 15_000_000
