"""The command that builds a pipeline."""

from pathlib import Path

from spacy_mdrnn import InputError
from spacy_mdrnn.cli import make_app, run

from .german import GermanRecipe
from .literary import LiteraryRecipe
from .recipe import STEPS, Recipe
from .table import TABLE, read_row
from .web import WebRecipe

_RECIPES = {
    None: Recipe,
    "german": GermanRecipe,
    "literary": LiteraryRecipe,
    "web": WebRecipe,
}


def build(
    name: str,
    data: Path,
    *,
    table: Path = TABLE,
    work: Path = Path("training"),
    packages: Path = Path("packages"),
    only: str = ",".join(STEPS),
    share: float = 1.0,
    n_process: int = 1,
    bfloat16: bool = False,
) -> None:
    """Build a pipeline from gold and plain text, by way of a transformer.

    name: Build the pipeline that has this section in the table.
    data: This folder holds the corpus and the plain text that the section names.
    table: Read the section from this file.
    work: This folder gets a subfolder with the gold, the teacher and the student.
    packages: This folder gets a subfolder with the package.
    only: Take only these steps.
    share: For a trial, take this share of the text and of the training steps.
    n_process: Let the teacher read the text in so many processes.
    bfloat16: Compute in bfloat16, which is faster on a processor that has it.
    """
    if unknown := (steps := set(only.split(","))) - {*STEPS}:
        raise InputError(f"--only {min(unknown)}: is none of {', '.join(STEPS)}.")
    if not 0 < share <= 1:
        raise InputError(f"--share must be over 0 and at most 1, not {share}.")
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
        print(f"The step {step}", flush=True)
        getattr(recipe, step)()


if __name__ == "__main__":
    run(make_app("", [build]), "python -m pipelines.recipes")
