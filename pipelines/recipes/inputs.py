"""Making sure that a recipe reads the inputs that its row pins."""

import subprocess
import tempfile
import zipfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from scripts.download import folder_checksum
from spacy_mdrnn import InputError

from .table import TABLE, Row


def check_inputs(row: Row, data: Path) -> None:
    for name, (origin, expected) in row.inputs.items():
        if not (folder := data / name).is_dir():
            raise InputError(f"{folder}: not found. It comes from {origin}.")
        if (found := folder_checksum(folder)[: len(expected)]) != expected:
            raise InputError(
                f"{folder}: has the checksum {found}, and [{row.name}] pins {expected}, for "
                f"{origin}. To build from other files, change that entry."
            )
    for package, pinned in row.requires.items():
        try:
            installed = version(package)
        except PackageNotFoundError:
            installed = "none"
        if installed != pinned:
            raise InputError(
                f"[{row.name}] needs {package} {pinned}. Installed is {installed}."
            )


def pipeline_at(commit: str, name: str, work: Path) -> Path:
    """Gives the folder of a ready pipeline as that commit of this repository has it."""
    if not (folder := work / f"{name}-{commit}").exists():
        work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            archive = Path(scratch, "archive.zip").resolve()
            command = [
                "git",
                "archive",
                "-o",
                str(archive),
                commit,
                f"pipelines/{name}/{name}",
            ]
            done = subprocess.run(
                command, cwd=TABLE.parent.parent, capture_output=True, text=True
            )
            if done.returncode:
                raise InputError(
                    f"The commit {commit} cannot be read: {done.stderr.strip()}"
                )
            with zipfile.ZipFile(archive) as files:
                files.extractall(scratch)
            [config] = Path(scratch).glob("pipelines/*/*/*/config.cfg")
            config.parent.rename(folder)
    return folder
