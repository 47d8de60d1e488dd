"""The command that builds a pipeline."""

from pathlib import Path

from spacy_mdrnn.api.arguments import Several, Switch, check_least, several
from spacy_mdrnn.cli import make_app, run
from spacy_mdrnn.corpus.labels import listed
from spacy_mdrnn.errors import InputError
from spacy_mdrnn.progress import logger

from .literary import LiteraryRecipe
from .recipe import STEPS, Recipe
from .table import TABLE, read_row
from .web import WebRecipe

_RECIPES = {None: Recipe, "literary": LiteraryRecipe, "web": WebRecipe}


def build(
    name: str,
    data: Path,
    *,
    table: Path = TABLE,
    work: Path = Path("training"),
    packages: Path = Path("packages"),
    only: Several = None,
    share: float = 1.0,
    n_process: int = 1,
    bfloat16: Switch = False,
) -> None:
    """Build a pipeline from gold and plain text, by way of a transformer.

    name: Build the pipeline that has this section in the table.
    data: This folder holds the corpus and the plain text that the section names.
    table: Read the section from this file.
    work: This folder gets a subfolder with the gold, the teacher and the student.
    packages: This folder gets a subfolder with the package.
    only: Take only these of the steps gold, teacher, student, correct, package and link.
    share: For a trial, take this share of the text and of the training steps.
    n_process: Let the teacher read the text in so many processes.
    bfloat16: Compute in bfloat16, which is faster on a processor that has it.
    """
    steps = listed(several(only)) or STEPS
    if unknown := {*steps} - {*STEPS}:
        raise InputError(f"--only {min(unknown)}: is none of {', '.join(STEPS)}.")
    if not 0 < share <= 1:
        raise InputError(f"--share must be over 0 and at most 1, not {share}.")
    check_least(1, n_process=n_process)
    row = read_row(name, table).scaled(share)
    recipe = _RECIPES[row.particulars](
        row=row,
        data=data,
        work=work / (name if share == 1 else f"{name}-{share}"),
        packages=packages,
        share=share,
        n_process=n_process,
        bfloat16=bfloat16,
    )
    recipe.check()
    for step in filter(steps.__contains__, STEPS):
        logger.info(f"The step {step}")
        getattr(recipe, step)()


if __name__ == "__main__":
    run(make_app("", [build]), "python -m pipelines.recipes")
