import random

from models.batching import MAX_TOKENS
from models.engines.cpu import batches


def test_cpu_batches_hold_every_text_once_in_few_shapes():
    """Each size of batch keeps its kernels, so their number bounds a scorer's memory."""
    chance, shapes = random.Random(0), set()
    for _ in range(300):
        longest = chance.choice([8, 30, 100, MAX_TOKENS])
        lengths = [chance.randint(1, longest) for _ in range(chance.randint(0, 300))]
        made = list(batches(lengths))
        assert sorted(row for _, rows in made for row in rows) == list(range(len(lengths)))
        assert all(lengths[row] <= width for width, rows in made for row in rows)
        shapes |= {(width, len(rows)) for width, rows in made}
    assert (len(shapes), len({width * height for width, height in shapes})) == (46, 16)
