from pathlib import Path
from typing import Annotated

import typer

from core.errors import HandrailError
from handrail.file_options import EncodingOption, TextColumnOption
from handrail.label_options import LabelColumnOption, OwnLabelsOption
from handrail.page_paths import spares_other_files

app = typer.Typer()


@app.command()
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Labelled files, or folders of them.")],
    bundle: Annotated[
        Path | None, typer.Option(help="Measure this bundle, on the posts in its language.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    page: Annotated[
        Path | None,
        typer.Option(
            "--report",
            dir_okay=False,
            callback=spares_other_files,
            help="Also write an HTML page with plots.",
        ),
    ] = None,
    prevalence: Annotated[
        float, typer.Option(min=0, max=1, help="The share of your posts that are at risk.")
    ] = 0.001,
    cases_per_hour: Annotated[
        float | None, typer.Option(min=0, help="Propose a threshold for this many cases a language.")
    ] = None,
    posts_per_hour: Annotated[
        float, typer.Option(min=1, help="Your traffic a language, for --cases-per-hour.")
    ] = 100_000,
    raw: Annotated[bool, typer.Option("--raw", help="Skip a paper's text preparation.")] = False,
    shap: Annotated[
        Path | None, typer.Option(file_okay=False, help="Write SHAP force and summary plots to this folder.")
    ] = None,
    shap_posts: Annotated[int, typer.Option(min=1, help="How many posts the plots explain.")] = 30,
    encoding: EncodingOption = "utf-8",
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    own_labels: OwnLabelsOption = False,
) -> None:
    """Measure the models on labelled posts, through the path that scores live ones."""
    import msgspec

    from core.settings import load_settings
    from handrail.labelled_posts import read_labelled
    from ingest.files import FileOptions
    from models.bundle import Bundle
    from models.evaluation.measuring import measure_classifier, measure_pipeline
    from models.evaluation.tables import as_text
    from models.evaluation.workload import Traffic
    from models.papers.extra import need
    from models.training.rows import in_language

    if shap:
        need("shap")
    settings, opened = load_settings(), Bundle.open(bundle) if bundle else None
    classes = opened.manifest.classes if opened else []
    if classes and cases_per_hour is not None:
        raise HandrailError("--cases-per-hour needs a calibrated model: train it with `--preset pipeline`.")
    if raw and not classes:
        raise HandrailError("--raw is for a bundle with a paper's preset: leave it out.")
    options = FileOptions(encoding=encoding, text_column=text_column)
    rows = read_labelled(files, options, label_column, own_labels, classes)
    if opened:
        lang = opened.manifest.lang
        rows = in_language(rows, lang)
        settings.models = settings.models.model_copy(update={lang: bundle, f"{lang}_threshold": None})
    if opened and classes:
        measured = measure_classifier(rows, opened, raw=raw)
    else:
        measured = measure_pipeline(rows, settings, Traffic(prevalence, posts_per_hour, cases_per_hour))
    print(msgspec.json.encode(measured.figures).decode() if as_json else as_text(measured.tables))
    try:
        if page:
            from models.evaluation.page import as_page

            page.write_text(as_page(measured.tables, measured.truth, measured.scores), "utf-8")
        if shap:
            from models.papers.shap_plots import write_plots

            write_plots([row.text for row in rows], *measured.explainable(), shap, shap_posts)
    except OSError as error:
        raise HandrailError(
            f"Cannot write {error.filename} ({error.strerror}): choose another path."
        ) from None
