import threading
from contextlib import closing

import pytest

from core.topics import Lane
from stream import steps
from stream.health import Progress
from stream.steps import Step
from tests.support.threads import eventually


@pytest.fixture
def held():
    """A step that is busy with its first item until released, and the calls that it made."""
    calls, release = [], threading.Event()

    def work(items):
        calls.append(items)
        release.wait()
        return items

    with closing(Step("test", work, limit=3)) as step:
        step.submit("first", Lane.BACKFILL, 1)
        eventually(lambda: calls)
        yield step, release, calls


def test_waiting_items_are_gathered_up_to_the_limit_and_live_ones_go_first(held, monkeypatch):
    monkeypatch.setattr(steps, "BACKFILL_PATIENCE_SECONDS", 3600)
    step, release, calls = held
    last = step.submit_all([(n, 1) for n in range(5)] + [("heavy", 9)], Lane.BACKFILL)[-1]
    step.submit("live", Lane.LIVE, 1)
    release.set()
    assert last.result(60) == "heavy"
    assert calls == [["first"], ["live"], [0, 1, 2], [3, 4], ["heavy"]]


def test_a_backfill_that_has_waited_too_long_gets_a_turn(held, monkeypatch):
    monkeypatch.setattr(steps, "BACKFILL_PATIENCE_SECONDS", 1e-9)
    step, release, calls = held
    step.submit("old", Lane.BACKFILL, 1)
    live = step.submit("live", Lane.LIVE, 1)
    release.set()
    live.result(60)
    assert calls == [["first"], ["old"], ["live"]]


def test_a_backfill_that_something_waits_for_goes_first(held, monkeypatch):
    monkeypatch.setattr(steps, "BACKFILL_PATIENCE_SECONDS", 3600)
    step, release, calls = held
    live = step.submit("live", Lane.LIVE, 1)
    step.submit_all([(n, 1) for n in range(4)], Lane.BACKFILL)
    step.backfill_first = True
    release.set()
    live.result(60)
    assert calls == [["first"], [0, 1, 2], [3], ["live"]]


@pytest.mark.parametrize(
    ("quiet_seconds", "sizes"), [(3600, [4, 4, 2, 2]), (-1, [4, 4, 4])], ids=["beside live", "quiet"]
)
def test_a_backfill_takes_smaller_calls_while_live_items_are_coming(monkeypatch, quiet_seconds, sizes):
    monkeypatch.setattr(steps, "QUIET_SECONDS", quiet_seconds)
    calls = []
    with closing(Step("test", lambda items: calls.append(items) or items, limit=4, beside_live=2)) as step:
        for lane in (Lane.BACKFILL, Lane.LIVE, Lane.BACKFILL):
            step.submit_all([(n, 1) for n in range(4)], lane)[-1].result(60)
            eventually(step.idle)
    assert [len(call) for call in calls] == sizes


def test_without_retry_a_failure_reaches_the_caller():
    with closing(Step("test", lambda items: [1 / item for item in items], limit=1)) as step:
        with pytest.raises(ZeroDivisionError):
            step.submit(0, Lane.LIVE, 1).result(60)
        assert step.submit(2, Lane.LIVE, 1).result(60) == 0.5


def test_progress_is_alive_only_while_it_advances():
    now = [0]
    progress = Progress(10, clock=lambda: now[0])
    now[0] = 11
    assert not progress.alive()
    progress.advance()
    assert progress.alive()
