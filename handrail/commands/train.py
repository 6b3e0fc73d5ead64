from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from core.errors import HandrailError
from handrail.file_options import EncodingOption, TextColumnOption
from handrail.label_options import LabelColumnOption, LiwcOption, OwnLabelsOption

app = typer.Typer()


def _list_architectures(asked: bool) -> None:
    if asked:
        from models.papers.presets import ARCHITECTURES

        print("\n".join(ARCHITECTURES))
        raise typer.Exit


@app.command()
def train(
    files: Annotated[list[Path], typer.Argument(help="Labelled files, or folders of them.")],
    arch: Annotated[str, typer.Option(help="The architecture: see --list.")],
    out: Annotated[Path, typer.Option(help="The folder to write. Give it again to resume.")],
    preset: Annotated[
        str | None,
        typer.Option(
            help="`pipeline` for a bundle that can serve; `paper`, a paper's name or `blend` for one to "
            "evaluate. By default `pipeline` for bert-cnn and dual-channel, else `paper`."
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Classical models have none, and no rate.")
    ] = None,
    rate: Annotated[float | None, typer.Option(min=1e-9, max=1, help="The learning rate.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1)] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=4, max=512, help="Train on no more of a post.")
    ] = None,
    dev: Annotated[
        list[Path] | None,
        typer.Option(help="Posts to calibrate or stop early on. By default, 15% of the files'."),
    ] = None,
    lang: Annotated[
        Literal["en", "zh"] | None, typer.Option(help="Posts in the other language are left out.")
    ] = None,
    start: Annotated[str | None, typer.Option("--from", help="A bundle to fine-tune, or `default`.")] = None,
    encoder: Annotated[str | None, typer.Option(help="A model on Hugging Face, or a folder.")] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="Use only the encoder's first layers.")] = None,
    adapter_rank: Annotated[
        int | None,
        typer.Option(min=0, help="The rank of a LoRA adapter. At 0, the whole encoder is trained."),
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(help="A file of word vectors, or `word2vec` or `fasttext` to train them.")
    ] = None,
    liwc: LiwcOption = None,
    serial: Annotated[bool, typer.Option("--serial", help="dual-channel: BiLSTM, then TextCNN.")] = False,
    no_gain: Annotated[bool, typer.Option("--no-gain", help="dual-channel: no information gain.")] = False,
    no_attention: Annotated[
        bool, typer.Option("--no-attention", help="dual-channel: max-pool instead.")
    ] = False,
    kernels: Annotated[str | None, typer.Option(help="dual-channel: kernel sizes, such as 5,7,3.")] = None,
    labels: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Levels, by digest, for posts and their sentences."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The name that cases record.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    encoding: EncodingOption = "utf-8",
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    own_labels: OwnLabelsOption = False,
    _list: Annotated[
        bool,
        typer.Option("--list", is_eager=True, callback=_list_architectures, help="Print the architectures."),
    ] = False,
) -> None:
    """Train a model on labelled posts, and write it as a bundle."""
    from core.settings import load_settings
    from handrail.labelled_posts import read_labelled
    from ingest.files import FileOptions
    from models.papers.classes import only_labels_part
    from models.papers.presets import ARCHITECTURES, find_preset
    from models.presets import PIPELINE, SERVED_BY_DEFAULT
    from models.training.model_labels import narrow, read_levels

    if arch not in ARCHITECTURES:
        raise HandrailError(f"There is no architecture {arch!r}: `handrail train --list` names them.")
    by_default = not (preset or start)
    preset = preset or ("pipeline" if start or (arch in SERVED_BY_DEFAULT and not own_labels) else "paper")
    serves = preset == "pipeline" and arch in PIPELINE
    if not serves:
        find_preset(arch, preset)
    if own_labels if serves else start:
        raise HandrailError(
            "--from is for the pipeline preset, and --own-labels for the others: leave it out."
        )
    ablations = {"serial": (serial, True), "gain": (no_gain, False), "attention": (no_attention, False)}
    head: dict[str, Any] = {option: value for option, (given, value) in ablations.items() if given}
    if kernels is not None:
        head["kernels"] = _sizes(kernels)
    request: dict[str, Any] = dict(  # noqa: C408
        architecture=arch, out=out, lang=lang, name=name, seed=seed, head=head,
        epochs=epochs, rate=rate, batch_size=batch_size, max_tokens=max_tokens,
        encoder=encoder, layers=layers, adapter_rank=adapter_rank, vectors=vectors, liwc=liwc,
    )  # fmt: skip
    options = FileOptions(encoding=encoding, text_column=text_column)
    rows, held_out = (read_labelled(some, options, label_column, own_labels) for some in (files, dev or []))
    levels = read_levels(labels) if labels else {}
    narrow(rows, levels)
    if serves and by_default and only_labels_part(rows):
        serves, preset = False, "paper"
        typer.echo("These labels do not say who wishes to die: training for `evaluate` only.", err=True)

    advice = f"Measure it with `handrail evaluate FILE --bundle {out}`"
    if serves:
        from models.training.request import train_to_serve

        bundle = train_to_serve(rows, held_out, levels, cache=load_settings().cache, start=start, **request)
        advice += f"; set HANDRAIL_MODELS__{bundle.manifest.lang.upper()} to use it"
    else:
        from models.papers.study import train_study

        train_study(rows, held_out, preset_name=preset, own_labels=own_labels, **request)
    print(f"Wrote {out}. {advice}.")


def _sizes(kernels: str) -> list[int]:
    sizes = [int(size) if size.isdecimal() else 0 for size in kernels.replace(",", " ").split()]
    if not sizes or not all(1 <= size <= 64 for size in sizes):
        raise HandrailError("--kernels takes sizes from 1 to 64, as in --kernels 5,7,3.")
    return sizes
