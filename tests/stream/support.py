import threading
from collections import Counter
from itertools import count

from core.posts import Batch, Origin, Post

RISKY = "I am going to kill myself"
_ids = count()


def post(text="a fine day for a walk", **fields):
    number = next(_ids)
    return Post(text, **{"id": f"p{number}", "platform": "test", "author": f"author{number}", **fields})


def batch(*texts, source="test", backfill=False, **fields):
    return Batch(Origin(source, backfill), [post(text) for text in texts], **fields)


def refuse_poison(results):
    if any("POISON" in flagged.post.text for each in results for flagged in each.flagged):
        raise ValueError


class MemoryStore:
    """A ResultStore and a CursorStore that show what the runners sent, call by call."""

    def __init__(self):
        self.calls, self.cursors, self.results = [], {}, {}
        self.refuse = lambda results: None
        self._lock = threading.Lock()

    def record(self, results, cursors):
        self.refuse(results)
        with self._lock:
            self.calls.append(list(results))
            self.cursors |= cursors
            for each in results:
                self.results.setdefault((each.origin.batch_id, each.stage), each)

    def unexplained(self, limit):
        explained = {e.post_key for e in self.parts("explanations")}
        posts = {f.post.id.encode(): f.post for f in self.parts("flagged")}
        return dict([item for item in posts.items() if item[0] not in explained][:limit])

    def load(self, source):
        return self.cursors.get(source)

    def save(self, source, cursor):
        self.cursors[source] = cursor

    def parts(self, name):
        with self._lock:
            return [part for each in self.results.values() for part in getattr(each, name)]

    def counts(self):
        total = Counter()
        with self._lock:
            for each in self.results.values():
                total.update(each.counts)
        return {outcome: count for outcome, count in total.items() if count}

    def flagged_texts(self):
        return sorted(flagged.post.text for flagged in self.parts("flagged"))
