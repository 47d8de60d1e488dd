"""The default stages of the `.v1` architectures.

A config may name a `.v1` architecture and give only the settings that it changes. spaCy
fills in the rest only for a factory's own default, which is `.v2`, so they are filled here.
"""

from typing import Any

import spacy

from .recipe import Recipe, settings_of

# A stage's block that names no architecture: the settings that differ from its default.
Changes = dict[str, Any]
DEFAULT: Changes = {}

_EMBED = {"@architectures": "spacy-mdrnn.WordEmbed.v1"}
_ENCODE = {"@architectures": "spacy-mdrnn.BiLSTM.v1"}
DETECTOR: dict[str, Changes] = {
    "embed": _EMBED,
    "features": {"@architectures": "spacy-mdrnn.BinaryFeatures.v1"},
    "encode": {**_ENCODE, "hidden_width": 160, "depth": 1},
    "head": {"@architectures": "spacy-mdrnn.BiluoDecoder.v1"},
}
PROPOSER: dict[str, Changes] = {
    "embed": {**_EMBED, "vector_dropout": 0.05},
    "encode": {**_ENCODE, "hidden_width": 96, "depth": 2},
    "propose": {"@architectures": "spacy-mdrnn.BoundaryProposer.v1"},
    "classify": {"@architectures": "spacy-mdrnn.PooledClassifier.v1"},
}


def complete(defaults: dict[str, Changes], **stages: Any) -> dict[str, Any]:
    """The stages, with the defaults wherever the config is silent."""
    return {name: _complete(defaults[name], stage) for name, stage in stages.items()}


def _complete(block: Changes, stage: Any) -> Any:
    if isinstance(stage, dict):
        return spacy.registry.resolve({"stage": block | stage})["stage"]
    if isinstance(stage, Recipe):
        defaults = settings_of(_complete(block, DEFAULT), stage.name) or {}
        return Recipe(stage.name, **defaults | stage.settings)
    return stage
