"""Hands the file readers to the models, for the corpus format and the papers' own files."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import HandrailError
from ingest.files import FileOptions, read_rows
from ingest.files.tables import column_name
from models.corpus import Row, labelled
from models.papers import originals


def read_labelled(
    paths: Sequence[Path],
    options: FileOptions,
    label_column: str | None = None,
    own_labels: bool = False,
    classes: Container[str] = (),
) -> list[Row]:
    """A folder stands for the files in it. With `own_labels`, or among `classes`, a label needs no level."""
    rows: list[Row] = []
    for path in paths:
        before = len(rows)
        for file in sorted(path.glob("[!.]*.*")) if path.is_dir() else [path]:
            rows += labelled(file.name, _records(file, options, label_column, own_labels, classes))
        if len(rows) == before:
            raise HandrailError(f"{path} holds no posts: name a labelled file, or a folder with some in it.")
    return rows


def _records(
    file: Path, options: FileOptions, label_column: str | None, own_labels: bool, classes: Container[str]
) -> Iterator[tuple[int, originals.Record]]:
    first = originals.first_line(file, options.encoding)
    options = replace(options, text_column=options.text_column or originals.text_column(first))
    column = label_column and column_name(label_column)
    for line, record in originals.headerless(file, first, options.encoding) or read_rows(file, options):
        if column:
            if column not in record:
                raise HandrailError(f"{file}, line {line}: no column {label_column!r}. Check --label-column.")
            # Levels would otherwise count before the column that was asked for.
            levels = dict.fromkeys(name for name in ("level", "min_level") if name != column)
            record = {**record, **levels, "label": record[column]}
        if (translated := originals.translate(record, own_labels, classes)) is None:
            raise HandrailError(
                f"{file}, line {line}: its label does not say whether there is a wish to die. Write 1 or 0, "
                "call a column of 0 to 3 `level`, or pass --own-labels to take each label as a class."
            )
        yield line, translated
