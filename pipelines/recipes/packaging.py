"""Writing a trained pipeline as a package that pip installs."""

import json
import re
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import spacy
import srsly
from safetensors import safe_open
from spacy.language import Language
from spacy.tokens import Doc

from spacy_mdrnn import api
from spacy_mdrnn.defaults import LINKER
from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.model.saving import CARRIED
from spacy_mdrnn.training.run import BEST

from .table import Row

_VERSION = "0.1.2"
_REQUIREMENT = f"spacy-mdrnn>={_VERSION}"
_PROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "{name}"
version = "{version}"
description = {description}
readme = "README.md"
license = "{license}"
dependencies = ["{requirement}"]

[project.entry-points.spacy_models]
{name} = "{name}"

[tool.setuptools]
packages = ["{name}"]

[tool.setuptools.package-data]
{name} = ["meta.json", "{name}-*/**/*"]
"""
_MODULE = '''\
"""What `spacy.load("{name}")` calls."""

from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_init_py


def load(**overrides: Any) -> Language:
    return load_model_from_init_py(__file__, **overrides)
'''


def folder_of(row: Row, packages: Path) -> Path:
    """Where the pipeline lies inside its package."""
    return packages / row.name / row.name / f"{row.name}-{_VERSION}"


def write_package(nlp: Language, row: Row, packages: Path) -> None:
    """A card that the package has already stays."""
    nlp.meta.update(
        name=row.name.partition("_")[2],
        version=_VERSION,
        description=row.description,
        license=row.license,
        spacy_version=">=3.8.2,<3.9.0",
        requirements=[_REQUIREMENT],
        sources=[
            dict(zip(("name", "author", "license"), s, strict=True)) for s in row.sources
        ],
    )
    with atomic_folder(folder := folder_of(row, packages)) as partial:
        nlp.to_disk(partial)
        _halve(partial / "span_proposer" / "model.safetensors")
    shutil.copyfile(folder / "meta.json", folder.with_name("meta.json"))
    folder.with_name("__init__.py").write_text(_MODULE.format(name=row.name), "utf-8")
    project = _PROJECT.format(
        name=row.name,
        version=_VERSION,
        description=json.dumps(row.description, ensure_ascii=False),
        license=re.sub(r"(?<!AND|.OR) (?!AND |OR )", "-", row.license),  # as SPDX spells it
        requirement=_REQUIREMENT,
    )
    (packages / row.name / "pyproject.toml").write_text(project, "utf-8")
    if not (card := packages / row.name / "README.md").exists():
        card.write_text(f"# {row.name}\n\n{row.description}\n", "utf-8")
    print(f"Wrote the package. To use it: pip install {card.parent.resolve()}")


def add_linker(
    folder: Path, train: list[Doc], dev: list[Doc], output: Path, steps: int
) -> None:
    """Train a linker on a written package's own weights, which stay as they are."""
    nlp = spacy.load(folder)
    if LINKER in nlp.pipe_names:
        nlp.remove_pipe(LINKER)
    with atomic_folder(output / "source") as partial:
        nlp.to_disk(partial)
    trained = api.train(
        train,
        output / "trained",
        dev=dev,
        component=LINKER,
        base=output / "source",
        steps=steps,
    )
    print(*trained.summary, sep="\n")
    linker: Any = nlp.add_pipe(LINKER)
    linker.from_disk(output / "trained" / BEST / LINKER)
    with tempfile.TemporaryDirectory() as scratch:
        nlp.to_disk(scratch)
        shutil.copytree(Path(scratch, LINKER), folder / LINKER, dirs_exist_ok=True)
        for file in ("config.cfg", "meta.json"):
            shutil.copyfile(Path(scratch, file), folder / file)
    shutil.copyfile(folder / "meta.json", folder.with_name("meta.json"))


def _halve(path: Path) -> None:
    """Store the weights in float16. Loading makes them float32 again."""
    with safe_open(path, "np") as file:
        metadata = file.metadata()
    halved = {
        name: array if name.startswith(CARRIED) else array.astype(np.float16)
        for name, array in safetensors.numpy.load(path.read_bytes()).items()
    }
    path.write_bytes(safetensors.numpy.save(halved, metadata))
    description = srsly.read_json(path.with_name("model.json"))
    description["checksums"][path.name] = zlib.crc32(path.read_bytes())
    path.with_name("model.json").write_text(srsly.json_dumps(description), "utf-8")
