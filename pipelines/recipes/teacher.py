"""The teacher of a ready pipeline: a transformer that is fine-tuned on the same gold."""

import tempfile
from pathlib import Path

from spacy.cli.train import train as spacy_train
from spacy.util import load_config
from thinc.api import Config
from transformers import AutoModel, AutoTokenizer

from spacy_mdrnn.defaults import shipped_configs

# The layers above these cost a quarter of the time in which the teacher labels text.
_LAYERS, _FROZEN_LAYERS = 9, 3
_BATCH_WORDS = 800
_DEV_DOCUMENTS = 6


def train_teacher(
    train: Path,
    dev: Path,
    output: Path,
    *,
    student: Config,
    transformer: str,
    steps: int,
    bfloat16: bool,
) -> None:
    """student: The teacher reads the segments that this config reads."""
    config = load_config(shipped_configs()["span_proposer_trf"])
    component = config["components"]["span_proposer"]
    component["segmenter"] = student["components"]["span_proposer"]["segmenter"]
    component["model"]["tok2vec"] |= {"frozen_layers": _FROZEN_LAYERS, "sentences": 12}
    config["corpora"]["train"]["sentences"] = 4
    config["corpora"]["dev"]["limit"] = _DEV_DOCUMENTS
    config["training"]["batcher"].update(
        min_words=_BATCH_WORDS, max_words=_BATCH_WORDS, steps_per_epoch=steps
    )
    config["training"].update(max_steps=steps, eval_frequency=steps)
    config["system"]["bfloat16"] = bfloat16
    with tempfile.TemporaryDirectory() as scratch:
        AutoTokenizer.from_pretrained(transformer).save_pretrained(scratch)
        shortened = AutoModel.from_pretrained(transformer, num_hidden_layers=_LAYERS)
        shortened.save_pretrained(scratch)
        config["paths"].update(train=str(train), dev=str(dev), transformer=scratch)
        config.to_disk(Path(scratch, "teacher.cfg"), interpolate=False)
        spacy_train(Path(scratch, "teacher.cfg"), output)
