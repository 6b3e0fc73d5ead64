"""Where a bundle's int8 model is kept, and its export on first use."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from core.errors import HandrailError
from models.bundle import CALIBRATION_TEXT, EXIT_WEIGHTS, NETWORK_WEIGHTS, Bundle

MODEL = "model.xml"
# With an early exit, MODEL ends there, and this goes on from its states.
REMAINDER = "remainder.xml"
TOKENIZER = "tokenizer.json"
# Raise this when models/engines/export.py changes what it writes.
_EXPORT_VERSION = 5


def exported(bundle: Bundle, cache: Path) -> Path:
    """The folder of the int8 model. Once it is there, neither torch nor the network is needed."""
    facts = (bundle.manifest.design, _EXPORT_VERSION, version("openvino"))
    checksum = bundle.checksum(facts, NETWORK_WEIGHTS, CALIBRATION_TEXT)
    if early_exit := bundle.manifest.early_exit:
        checksum = bundle.checksum((checksum, early_exit.layer), EXIT_WEIGHTS)
    folder = cache / "models" / checksum[:24]
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                print(f"Preparing the {bundle.manifest.name} model, once.", file=sys.stderr)
                _export(bundle, folder)
    except OSError as error:
        raise HandrailError(
            f"Cannot write to {cache} ({error.strerror}): set HANDRAIL_CACHE to a writable folder."
        ) from None
    return folder


def _export(bundle: Bundle, folder: Path) -> None:
    # In a process of its own, so that the scorer never holds torch's memory.
    command = [sys.executable, "-P", "-m", "models.engines.export", str(bundle.folder), str(folder)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        said = result.stdout.strip().rpartition("\n")[2]
        raise HandrailError(said or f"Could not export the model in {bundle.folder}: see the error above.")
