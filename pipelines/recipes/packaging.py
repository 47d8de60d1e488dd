"""Writing a trained pipeline as a package that pip installs."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .table import Row

_VERSION = "0.1.3"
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


def alone(trained: Language, settings: dict[str, Any]) -> Language:
    """Gives the span_proposer in half precision, without the paths and strings of its training."""
    nlp = spacy.blank(
        trained.vocab.lang,
        config={"nlp": {"tokenizer": trained.config["nlp"]["tokenizer"]}},
    )
    source: Any = trained.tokenizer
    tokenizer: Any = nlp.tokenizer
    tokenizer.from_bytes(source.to_bytes(exclude=["vocab"]))
    config = {**trained.get_pipe_config("span_proposer"), **settings}
    source = trained.get_pipe("span_proposer")
    pipe: Any = nlp.add_pipe(config.pop("factory"), config=config)
    pipe.from_bytes(source.to_bytes(exclude=["vocab", "cfg"]), exclude=["cfg"])
    pipe.round_weights()
    return nlp


def write_package(nlp: Language, row: Row, packages: Path) -> None:
    """Write the package in the place of any earlier one. A card that it has already stays."""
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
    nlp.meta["recipe"] = {"teacher": row.teacher, "base_commit": row.base_commit}
    module = packages / row.name / row.name
    shutil.rmtree(module, ignore_errors=True)
    module.mkdir(parents=True)
    nlp.to_disk(folder := module / f"{row.name}-{_VERSION}")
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
