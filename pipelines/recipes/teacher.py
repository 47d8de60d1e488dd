"""The teacher of a ready pipeline: a transformer that is fine-tuned on the same gold."""

from pathlib import Path
from typing import Any

import spacy

from .table import Row

# These are shares of its layers. Those above the kept ones would cost a quarter of its time.
_KEPT, _FROZEN = 0.75, 0.25
_BATCH_WORDS = 800
_TRAIN_SENTENCES, _DEV_SENTENCES, _DEV_PASSAGES = 4, 12, 60


def save_lower_layers(name: str, revision: str, folder: Path) -> int:
    """Save a transformer without its highest layers, and give the depth that it had."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    pinned: dict[str, Any] = {"revision": revision}
    depth = AutoConfig.from_pretrained(name, **pinned).num_hidden_layers
    AutoTokenizer.from_pretrained(name, **pinned).save_pretrained(folder)
    lower = AutoModel.from_pretrained(
        name, num_hidden_layers=round(_KEPT * depth), **pinned
    )
    lower.save_pretrained(folder)
    return depth


def teacher_settings(row: Row, shortened: Path, bfloat16: bool) -> dict[str, Any]:
    """Gives the overrides for span_proposer_trf.cfg, and saves the transformer's lower layers."""
    name = str(row.teacher)
    depth = save_lower_layers(name, row.teacher_revision, shortened)
    model = "components.span_proposer.model"
    settings = {
        "paths.transformer": str(shortened),
        "system.bfloat16": bfloat16,
        f"{model}.tok2vec.frozen_layers": int(_FROZEN * depth),
        f"{model}.tok2vec.sentences": _DEV_SENTENCES,
        "corpora.train.sentences": _TRAIN_SENTENCES,
        "corpora.dev.sentences": _DEV_SENTENCES,
        "corpora.dev.limit": _DEV_PASSAGES,
        "training.batcher.min_words": _BATCH_WORDS,
        "training.batcher.max_words": _BATCH_WORDS,
        "training.batcher.steps_per_epoch": row.teacher_steps,
        # This makes another transformer another job, though its folder is the same.
        "system.teacher": f"{name} {row.teacher_revision}",
    }
    if row.vectors and row.teacher_has_vectors:
        default = spacy.blank(row.lang).get_factory_meta("span_proposer").default_config
        assert default is not None
        # The transformer reads the words in their own case, whatever noise this stage adds.
        no_recasing = {"lower_case": 0.0, "upper_case": 0.0}
        settings[f"{model}.embed"] = default["model"]["embed"] | no_recasing
        settings["initialize.components"] = {"span_proposer": {"vectors": row.vectors}}
    return settings
