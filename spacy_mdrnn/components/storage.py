"""A component's files: JSON, safetensors, and a tok2vec in Thinc's own format."""

import re
import zlib
from pathlib import Path
from typing import Any

import srsly
from spacy.util import load_config
from thinc.api import Model

from ..errors import InputError
from ..model.shim import get_shim

SETTINGS, DESCRIPTION, WEIGHTS, TOK2VEC = (
    "cfg",
    "model.json",
    "model.safetensors",
    "tok2vec",
)
FILES = (SETTINGS, DESCRIPTION, WEIGHTS, TOK2VEC)
# A config writes a dict as a section, whose keys cannot hold every character.
_CONFIG_KEY = re.compile(r"\w+([ -]\w+)*")


def save_model(model: Model) -> dict[str, bytes]:
    """The content of each file, by its name."""
    shim = get_shim(model)
    files = {WEIGHTS: shim.weights()}
    if model.has_ref("tok2vec"):
        files[TOK2VEC] = model.get_ref("tok2vec").to_bytes()
    return described(shim.describe(), files)


def described(about: dict[str, Any], files: dict[str, bytes]) -> dict[str, bytes]:
    """The files, and the one that describes them and has their checksums."""
    checksums = {name: zlib.crc32(content) for name, content in files.items()}
    return files | {
        DESCRIPTION: srsly.json_dumps(about | {"checksums": checksums}).encode()
    }


def description(files: dict[str, bytes]) -> dict[str, Any]:
    """The reverse of `described`."""
    about = srsly.json_loads(files[DESCRIPTION])
    for name, checksum in about.pop("checksums", {}).items():
        if zlib.crc32(files[name]) != checksum:
            raise InputError(
                f"the weights are damaged: {name} does not match the checksum in "
                f"{DESCRIPTION}. Copy or install the pipeline again."
            )
    return about


def load_model(model: Model, files: dict[str, bytes]) -> dict[str, Any]:
    """Gives the changes of settings that the weights imply."""
    implied = get_shim(model).restore(description(files), files[WEIGHTS])
    if model.has_ref("tok2vec"):
        model.get_ref("tok2vec").from_bytes(files[TOK2VEC])
    return implied


def update_section(section: dict[str, Any], changes: dict[str, Any]) -> None:
    """Write changed settings, and the changed parts of the `model`, into a config."""
    for name, value in changes.items():
        if name == "model":
            for stage, block in value.items():
                section[name][stage].update(block)
        else:
            section[name] = value


def update_saved_config(folder: Path, changes: dict[str, Any]) -> set[str]:
    """If the component's folder is part of a saved pipeline, make its config.cfg true.

    spaCy saves the config that a pipeline was made from, and does so before it saves the
    components. Gives the names of the changes that the config now holds.
    """
    path = folder.parent / "config.cfg"
    changes = {
        name: value
        for name, value in changes.items()
        if not isinstance(value, dict) or all(map(_CONFIG_KEY.fullmatch, value))
    }
    if not (changes and path.is_file() and path.with_name("meta.json").is_file()):
        return set()
    config = load_config(path, interpolate=False)
    if "factory" not in (section := config["components"].get(folder.name, {})):
        return set()
    update_section(section, changes)
    config.to_disk(path, interpolate=False)
    return set(changes)
