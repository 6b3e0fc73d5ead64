import threading
from contextlib import closing
from itertools import count

import pytest

from core.errors import HandrailError, IntakeFull
from core.keys import Keyring, new_key
from core.posts import Deletion
from core.settings.pipeline import Pipeline
from stream import machine as machine_module
from stream.canary import sending_canaries
from stream.dead import DeadFolder
from stream.machine import Machine
from stream.storing import Flood
from stream.threads import spawn
from tests.stream.support import RISKY, MemoryStore, batch, refuse_poison
from tests.support.doubles import KeywordScorer, KeywordScreen
from tests.support.threads import eventually


class GatedScorer(KeywordScorer):
    def __init__(self):
        super().__init__()
        self.gate, self.busy = threading.Event(), threading.Event()
        self.gate.set()

    def score(self, posts):
        self.busy.set()
        self.gate.wait()
        return super().score(posts)


@pytest.fixture
def memory():
    return MemoryStore()


@pytest.fixture
def scorer():
    return GatedScorer()


@pytest.fixture
def dead(tmp_path, memory):
    return DeadFolder(tmp_path, Keyring([new_key()], new_key()), memory)


@pytest.fixture
def machine(memory, scorer, dead):
    settings = Pipeline(stall_seconds=0.3, dead_letter_limit=3)
    with closing(Machine(KeywordScreen(), scorer, memory, dead, settings)) as running:
        yield running
        scorer.gate.set()


def away(results):
    raise HandrailError("The database is away.")


def test_submit_returns_once_cases_counts_and_cursor_are_stored_together(machine, memory):
    gone = Deletion("test", "old")
    machine.submit([batch("fine", "hopeless", RISKY, skipped={"malformed": 1}, deletions=[gone], cursor="7")])
    assert len(memory.calls) == 1
    assert (memory.flagged_texts(), memory.parts("deletions"), memory.cursors) == (
        [RISKY],
        [gone],
        {"test": "7"},
    )
    assert memory.counts() == {
        "read": 4,
        "screened_out": 1,
        "below_threshold": 1,
        "flagged": 1,
        "unscored:malformed": 1,
    }


def test_a_backfill_reads_only_so_far_ahead_and_a_live_post_overtakes_it(machine, memory, scorer):
    pulled = count()
    batches = (batch(*[RISKY] * 100, backfill=True, cursor=str(next(pulled))) for _ in range(300))
    scorer.gate.clear()
    fed = spawn("feed", lambda: machine.backfill(batches))
    eventually(lambda: not machine.alive())
    live = spawn("live", lambda: machine.submit([batch(f"live {RISKY}", source="live")]))
    eventually(lambda: machine._steps[1].oldest_seconds("live"))
    assert next(pulled) <= machine_module.BACKFILL_CAPACITY / 100 + 1
    scorer.gate.set()
    live.result(60), fed.result(60)
    assert scorer.calls[1][0].text.startswith("live")
    assert memory.counts() == {"read": 30_001, "flagged": 30_001}
    assert memory.cursors == {"test": "300"}
    assert machine.alive()


def test_posts_that_the_screen_has_settled_leave_room_for_more_of_a_backfill(machine, memory, scorer):
    count = 3 * machine_module.BACKFILL_CAPACITY // 100
    batches = (batch(RISKY, *["fine"] * 99, backfill=True) for _ in range(count))
    scorer.gate.clear()
    fed = spawn("feed", lambda: machine.backfill(batches))
    eventually(lambda: batches.gi_frame is None)
    assert memory.counts() == {}
    scorer.gate.set()
    fed.result(60)
    assert memory.counts() == {"read": 100 * count, "screened_out": 99 * count, "flagged": count}
    assert machine.idle()


def test_a_full_pipeline_refuses_more(machine, scorer, monkeypatch):
    monkeypatch.setattr(machine_module, "LIVE_CAPACITY", 3)
    scorer.gate.clear()
    first = spawn("first", lambda: machine.submit([batch(RISKY, RISKY)]))
    scorer.busy.wait()
    with pytest.raises(IntakeFull):
        machine.submit([batch("fine")])
    scorer.gate.set()
    first.result(60)


def test_batches_wait_out_an_absent_database_and_new_ones_are_refused(machine, memory):
    memory.refuse = away
    first = spawn("first", lambda: machine.submit([batch(RISKY, cursor="1")]))
    eventually(machine.failure)
    with pytest.raises(IntakeFull):
        machine.submit([batch("fine", cursor="2")])
    memory.refuse = lambda results: None
    first.result(60)
    assert (memory.flagged_texts(), memory.cursors) == ([RISKY], {"test": "1"})


def test_a_post_that_the_database_refuses_is_kept_sealed_until_it_is_replayed(
    machine, memory, dead, tmp_path
):
    memory.refuse = refuse_poison
    machine.submit([batch(RISKY, f"POISON {RISKY}", "fine"), batch(RISKY, cursor="2")])
    assert memory.flagged_texts() == [RISKY, RISKY]
    assert memory.counts() == {"read": 4, "screened_out": 1, "flagged": 2, "dead": 1} == +machine.counts
    assert memory.cursors == {"test": "2"}
    [file] = (tmp_path / "dead").iterdir()
    assert b"POISON" not in file.read_bytes()
    assert [(letter.reason, letter.posts) for letter in dead.letters()] == [("not_storable", 1)]
    assert dead.replay() == (0, 1)
    assert DeadFolder(tmp_path, Keyring([new_key()], new_key()), memory).letters()[0].reason == "unknown_key"

    memory.refuse = lambda results: None
    assert dead.replay() == (1, 0)
    assert memory.flagged_texts() == [RISKY, RISKY, f"POISON {RISKY}"]
    assert memory.counts() == {"read": 4, "screened_out": 1, "flagged": 3}


def test_the_cursor_does_not_pass_a_refused_post_that_cannot_be_kept(machine, memory, dead, tmp_path):
    memory.refuse = refuse_poison
    (tmp_path / "dead").touch()
    submitted = spawn("submit", lambda: machine.submit([batch(f"POISON {RISKY}", cursor="1")]))
    assert "HANDRAIL_HOME" in str(eventually(machine.failure))
    assert memory.cursors == {}
    (tmp_path / "dead").unlink()
    submitted.result(60)
    assert (dead.discard(), dead.letters()) == (1, [])


def test_a_flood_of_refused_posts_stops_the_stage(machine, memory):
    memory.refuse = refuse_poison
    for _ in range(3):
        machine.submit([batch(f"POISON {RISKY}")])
    spawn("more", lambda: machine.submit([batch(f"POISON {RISKY}", cursor="4")]))
    assert isinstance(eventually(machine.failure), Flood)
    assert memory.cursors == {}


def test_a_file_that_fails_halfway_still_stores_what_was_read(machine, memory):
    def cut_short():
        yield batch(RISKY, backfill=True)
        raise HandrailError("cut short")

    with pytest.raises(HandrailError):
        machine.backfill(cut_short())
    assert memory.flagged_texts() == [RISKY]


def test_closing_stores_what_is_held(machine, memory, scorer):
    scorer.gate.clear()
    submitted = spawn("submit", lambda: machine.submit([batch(RISKY)]))
    scorer.busy.wait()
    closed = spawn("close", machine.close)
    scorer.gate.set()
    closed.result(60), submitted.result(60)
    assert memory.flagged_texts() == [RISKY]


def test_explanations_wait_until_no_post_does(machine, memory, scorer):
    machine.submit([batch(RISKY)])
    memory.refuse = away
    waiting = spawn("waiting", lambda: machine.submit([batch(f"also {RISKY}")]))
    eventually(machine.failure)
    with machine.explaining():
        eventually(lambda: not machine.alive())
        assert scorer.explained == []
        memory.refuse = lambda results: None
        waiting.result(60)
        eventually(lambda: len(memory.parts("explanations")) == 2)
    assert [e.spans[0].start for e in memory.parts("explanations")] == [14, 19]


def test_canaries_cross_again_and_again_and_are_not_counted(machine, memory):
    with sending_canaries(machine, 0.01):
        eventually(lambda: memory.parts("canary_languages")[:4] == ["en", "zh", "en", "zh"])
    assert (memory.counts(), memory.flagged_texts()) == ({}, [])
