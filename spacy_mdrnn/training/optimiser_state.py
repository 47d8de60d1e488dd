"""Saving what Thinc's optimiser has learned, whose keys are ids that differ in each process."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from spacy.language import Language
from thinc.api import Model, Optimizer, get_current_ops, to_numpy

_TABLES = ("mom1", "mom2", "averages", "nr_update")


def save_optimiser(optimizer: Optimizer, nlp: Language, path: Path) -> None:
    numbers = {owner: number for number, owner in enumerate(_owners(nlp))}
    arrays = {
        f"{table} {numbers[owner]} {name}": np.ascontiguousarray(
            value if table == "nr_update" else to_numpy(value)
        )
        for table in _TABLES
        for (owner, name), value in (getattr(optimizer, table) or {}).items()
    }
    path.write_bytes(safetensors.numpy.save(arrays))


def load_optimiser(optimizer: Optimizer, nlp: Language, path: Path) -> None:
    owners, saved = _owners(nlp), safetensors.numpy.load_file(path)
    for key in saved:
        table, number, name = key.split(" ", 2)
        value: Any = saved[key]
        value = value.item() if table == "nr_update" else get_current_ops().asarray(value)
        getattr(optimizer, table)[owners[int(number)], name] = value


def _owners(nlp: Language) -> list[int]:
    """Gives the ids of all that has weights, in an order that depends only on the config."""
    models = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
    nodes = [node for model in models if isinstance(model, Model) for node in model.walk()]
    return [id for node in nodes for id in (node.id, *(shim.id for shim in node.shims))]
