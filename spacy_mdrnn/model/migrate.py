"""Bringing a saved component to today's format. Nothing else knows of earlier versions."""

from typing import Any

from numpy.typing import NDArray

from ..defaults import default_settings
from ..errors import InputError

FORMAT_VERSION = 4

Description = dict[str, Any]
Weights = dict[str, NDArray[Any]]


def migrate(description: Description, weights: Weights) -> tuple[Description, Weights]:
    version: Any = description.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the model has format version {version}, and this spacy-mdrnn reads "
            f"up to version {FORMAT_VERSION}. Upgrade spacy-mdrnn."
        )
    # Version 2 only added fields, and `Spec` has defaults for them. Version 4 only moved the
    # word vectors to a file of their own, and the arrays of all files are read together.
    if version < 3:
        description, weights = _to_version_3(description, weights)
    return description | {"format_version": FORMAT_VERSION}, weights


def _to_version_3(
    description: Description, weights: Weights
) -> tuple[Description, Weights]:
    description = description | {"has_gaps": "gaps.weight" in weights}
    # The decoder was called the head.
    weights = {
        name.replace("head.", "decoder.", 1) if name.startswith("head.") else name: array
        for name, array in weights.items()
    }
    if base := description.get("base"):
        description["base_learn_rate"] = base["learn_rate_factor"]
        description["base"] = {
            "embed": base["embed"],
            "encode": base["encode"],
            "decode": base.get("head"),
        }
    is_proposer = "decoder.proposer" in " ".join(weights) and not base
    if is_proposer and not description["has_gaps"]:
        # Such a proposer had no agreement. Its config says null, or in version 1 nothing,
        # for which spaCy fills in the default.
        unset = None
        if description["format_version"] == 1:
            unset = default_settings("span_proposer")["agreement"]
        description["settings"] = {"agreement": {"configured": unset, "value": 0.0}}
    return description, weights
