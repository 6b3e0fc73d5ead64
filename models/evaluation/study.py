"""The figures of a model that tells classes apart, as the papers report them."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.errors import HandrailError
from models.corpus import Row
from models.evaluation import figures
from models.evaluation.figures import Rate, rate
from models.evaluation.tables import Table, number
from models.linear import Floats
from models.papers.classes import classified
from models.papers.classifier import Classifier

Labels = NDArray[np.intp]

_RESAMPLES = 1000


class ClassFigures(Struct):
    precision: Rate
    recall: Rate


class Study(Struct):
    models: list[str]
    posts: int
    unlabelled: int
    """Posts that belong to none of the model's classes. They are in no figure."""
    accuracy: float
    f1: float | None
    """Of two classes, the graver one's. Of more, the mean weighted by their sizes."""
    macro_f1: float
    auc: float | None
    """Of more than two classes, the mean of each against the rest."""
    entropy: float | None
    intervals: dict[str, tuple[float, float]]
    """95%: Wilson's for accuracy, a bootstrap for F1."""
    by_class: dict[str, ClassFigures]
    confusion: list[list[int]]
    """A row for each true class."""
    flagged_by_set: dict[str, Rate]
    """The share put in the gravest class."""
    posts_per_cpu_second: float


def study(rows: Sequence[Row], model: Classifier) -> tuple[Study, Labels, Floats]:
    """The figures, with the labels and probabilities that they come from."""
    if not (known := classified(rows, model.classes, model.graver_is_known)):
        raise HandrailError(
            f"No post has one of the model's classes: label them {' or '.join(model.classes)}."
        )
    started = time.process_time()
    chances = model.probabilities([model.prepare(row.text) for row, _ in known])
    seconds = time.process_time() - started
    truth, said, count = np.array([label for _, label in known]), chances.argmax(1), len(model.classes)
    confusion = np.bincount(truth * count + said, minlength=count**2).reshape(count, count)
    accuracy, sets = rate(truth == said), np.array([row.set for row, _ in known])
    areas = [area for n in range(count) if (area := figures.auc(truth == n, chances[:, n])) is not None]
    intervals = {"accuracy": (accuracy.low or 0.0, accuracy.high or 0.0)}
    if has_f1 := count > 2 or confusion[0, 0] < len(truth):
        intervals["f1"] = _bootstrap(_f1, confusion)
    result = Study(
        models=[model.name],
        posts=len(rows),
        unlabelled=len(rows) - len(known),
        accuracy=accuracy.rate or 0.0,
        f1=float(_f1(confusion)) if has_f1 else None,
        macro_f1=float(_f1_by_class(confusion)[(confusion + confusion.T).any(0)].mean()),
        auc=float(np.mean(areas)) if areas else None,
        entropy=figures.entropy(chances),
        intervals=intervals,
        by_class={
            name: ClassFigures(rate(truth[said == n] == n), rate(said[truth == n] == n))
            for n, name in enumerate(model.classes)
        },
        confusion=confusion.tolist(),
        flagged_by_set={name: rate(said[sets == name] == count - 1) for name in np.unique(sets).tolist()},
        posts_per_cpu_second=len(known) / max(seconds, 1e-6),
    )
    return result, truth, chances


def _f1_by_class(confusion: NDArray[Any]) -> Floats:
    return np.asarray(2 * confusion.diagonal() / np.maximum(confusion.sum(0) + confusion.sum(1), 1))


def _f1(confusion: NDArray[Any]) -> float:
    each = _f1_by_class(confusion)
    return float(each[1] if len(each) == 2 else np.average(each, weights=confusion.sum(1)))


def _bootstrap(figure: Callable[[NDArray[Any]], float], confusion: NDArray[Any]) -> tuple[float, float]:
    # Drawing the matrix's cells is the same as drawing posts.
    draws = np.random.default_rng(0).multinomial(
        confusion.sum(), confusion.ravel() / confusion.sum(), _RESAMPLES
    )
    low, high = np.quantile([figure(draw.reshape(confusion.shape)) for draw in draws], [0.025, 0.975])
    return float(low), float(high)


def study_tables(result: Study) -> Iterator[Table]:
    def with_interval(name: str) -> str:
        interval = result.intervals.get(name)
        return number(getattr(result, name)) + (" ({:.4f} to {:.4f})".format(*interval) if interval else "")

    classes = list(result.by_class)
    overall = [
        ["Model", *result.models],
        ["Posts", f"{result.posts:,} ({result.unlabelled:,} in none of the classes)"],
        ["Accuracy", with_interval("accuracy")],
        [f"F1 of {classes[1]}" if len(classes) == 2 else "Weighted F1", with_interval("f1")],
        ["Macro F1", number(result.macro_f1)],
        ["AUC", number(result.auc)],
        ["Entropy measure", number(result.entropy)],
        ["Posts per CPU-second", f"{result.posts_per_cpu_second:,.0f}"],
    ]
    yield "Overall", overall
    each = [[name, str(one.precision), str(one.recall)] for name, one in result.by_class.items()]
    yield "By class", [["", "Precision", "Recall"], *each]
    counts = [[name, *map(str, row)] for name, row in zip(classes, result.confusion, strict=True)]
    yield "Confusion matrix", [["True \\ said", *classes], *counts]
    yield (
        f"Called {classes[-1]}, by set",
        [[name, str(share)] for name, share in result.flagged_by_set.items()],
    )
