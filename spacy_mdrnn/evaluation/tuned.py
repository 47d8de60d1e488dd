"""Saving a pipeline with the thresholds that score best."""

import shutil
from pathlib import Path

from spacy.language import Language

from ..annotations.outputs import thresholded_pipes
from ..errors import InputError
from ..files.writing import atomic_folder
from .scoring import Scores, tune_thresholds


def check_tuned_folder(model: str | Path | Language, folder: Path | None) -> None:
    is_taken = folder and (folder.is_file() or any(folder.glob("*")))
    model_folder = model.path if isinstance(model, Language) else Path(model)
    if (
        folder
        and is_taken
        and not (model_folder and folder.resolve() == model_folder.resolve())
    ):
        raise InputError(
            f"{folder}: exists already. Name a new folder, or the pipeline's own."
        )


def check_thresholds(nlp: Language, by_label: bool) -> None:
    if not (pipes := thresholded_pipes(nlp).values()):
        raise InputError(
            "--save-thresholds needs a pipeline with a component that has one."
        )
    if by_label and not all("label_thresholds" in pipe.cfg for pipe in pipes):
        raise InputError("--by-label: spaCy's own components have only one threshold.")


def save_tuned(nlp: Language, scored: Scores, folder: Path, by_label: bool) -> None:
    if not tune_thresholds(nlp, scored, by_label=by_label):
        raise InputError("The pipeline predicted nothing, so no threshold was saved.")
    with atomic_folder(folder) as partial:
        if folder.exists():  # the pipeline's own, with any file that the user keeps there
            shutil.copytree(folder, partial, dirs_exist_ok=True)
        nlp.to_disk(partial)
