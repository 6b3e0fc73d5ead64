import typer

app = typer.Typer()


@app.command()
def models() -> None:
    """Fetch the encoders and export the models now, so that scorers start without the network."""
    from core.settings import load_settings
    from models.bundle import serving_bundles
    from models.engines.exported import exported

    settings = load_settings()
    for lang, serving in serving_bundles(settings.models).items():
        print(lang, serving.id, exported(serving.bundle, settings.cache))
