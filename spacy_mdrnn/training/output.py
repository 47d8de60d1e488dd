"""The output folder of a training run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files.guard import guarded
from ..files.writing import replace_folder, scratch_beside

_MODELS = ("model-best", "model-last")


@contextmanager
def models_written_whole(output: Path, *, inputs: Iterable[Path]) -> Iterator[Path]:
    """Give a folder to train into. Its models replace those of `output` once training ends.

    spaCy deletes the models in its folder before the first step.
    """
    targets = [output / name for name in _MODELS]
    with guarded(inputs=inputs, folders=targets), scratch_beside(output) as partial:
        yield partial
        output.mkdir(exist_ok=True)
        for target in targets:
            if (partial / target.name).exists():
                replace_folder(partial / target.name, target)
    print(f"Wrote {targets[0]}")
