import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.errors import HandrailError
from handrail.file_options import EncodingOption, TextColumnOption
from handrail.label_options import LabelColumnOption, LiwcOption, OwnLabelsOption
from handrail.page_paths import spares_other_files

app = typer.Typer()


@app.command()
def analyze(
    file: Annotated[Path, typer.Argument(help="A labelled file, or a folder of them.")],
    out: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False, callback=spares_other_files, help="By default NAME-analysis.html, in this folder."
        ),
    ] = None,
    lang: Annotated[
        Literal["en", "zh"] | None, typer.Option(help="The posts to read. By default, the commoner language.")
    ] = None,
    liwc: LiwcOption = None,
    min_posts: Annotated[int, typer.Option(min=1, help="Show no word that fewer posts use.")] = 5,
    encoding: EncodingOption = "utf-8",
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    own_labels: OwnLabelsOption = False,
) -> None:
    """Write an HTML report on how the classes of a labelled file differ."""
    from handrail.labelled_posts import read_labelled
    from ingest.files import FileOptions
    from models.analysis.groups import by_class
    from models.analysis.lengths import length_shortcut
    from models.analysis.report import LENGTH_WARNING, as_page
    from models.bundle import LANGUAGES
    from models.papers.lexicons import load_lexicon

    options = FileOptions(encoding=encoding, text_column=text_column)
    rows = read_labelled([file], options, label_column, own_labels)
    commoner = max(LANGUAGES, key=lambda one: sum(row.lang == one for row in rows))
    language = lang or commoner
    if not (readable := [row for row in rows if row.lang == language]):
        raise HandrailError(f"{file} has no post in {lang or 'English or Chinese'}: name another file.")
    lexicon = load_lexicon(liwc) if liwc or language == "en" else None
    groups = by_class(readable, own_labels)
    shortcut = length_shortcut(groups)
    out = out or Path(f"{file.resolve().name.partition('.')[0]}-analysis.html")
    try:
        out.write_text(as_page(groups, language, lexicon, shortcut, min_posts), "utf-8", "replace")
    except OSError as error:
        raise HandrailError(f"Cannot write {out} ({error.strerror}): choose another --out.") from None
    if left_out := len(rows) - sum(len(group.texts) for group in groups):
        print(f"handrail: left out {left_out:,} posts of another language or of no class", file=sys.stderr)
    if shortcut and shortcut.warns:
        print("Warning:", LENGTH_WARNING.format(*shortcut), file=sys.stderr)
    print(f"Wrote {out}")
