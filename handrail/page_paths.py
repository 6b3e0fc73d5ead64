"""Where the commands may write a report."""

from pathlib import Path

import typer


def spares_other_files(path: Path | None) -> Path | None:
    """An option's callback. A slip such as `--report a.csv b.csv` must not cost a labelled file."""
    if path and path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter(f"{path} exists and is no HTML page: choose another path.")
    return path
