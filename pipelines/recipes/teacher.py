"""The teacher of a ready pipeline: a transformer that is fine-tuned on the same gold."""

from pathlib import Path

from thinc.api import Config

from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.model.transformer.builders import require_transformers
from spacy_mdrnn.training.plan import load_template, set_steps

# As shares of its layers. Those above the kept ones would cost a quarter of its time.
_KEPT, _FROZEN = 0.75, 0.25
_BATCH_WORDS = 800
_TRAIN_SENTENCES, _DEV_SENTENCES, _DEV_PASSAGES = 4, 12, 60


def teacher_config(
    transformer: str,
    shortened: Path,
    *,
    student: Config,
    vectors: str | None,
    steps: int,
    bfloat16: bool,
) -> Config:
    """
    shortened: This folder gets the transformer, without its top layers.
    student: The teacher reads the segments that this config reads.
    vectors: With these, it also sees each word as the student does.
    """
    require_transformers()
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    depth = AutoConfig.from_pretrained(transformer).num_hidden_layers
    with atomic_folder(shortened) as partial:
        AutoTokenizer.from_pretrained(transformer).save_pretrained(partial)
        model = AutoModel.from_pretrained(
            transformer, num_hidden_layers=round(_KEPT * depth)
        )
        model.save_pretrained(partial)

    config = load_template("span_proposer_trf", student["nlp"]["lang"])
    config["paths"]["transformer"] = str(shortened)
    config["system"]["bfloat16"] = bfloat16
    component, students = (c["components"]["span_proposer"] for c in (config, student))
    component["segmenter"] = students["segmenter"]
    component["model"]["tok2vec"].update(
        frozen_layers=int(_FROZEN * depth), sentences=_DEV_SENTENCES
    )
    if vectors:
        # The transformer reads the words in their own case, whatever noise this stage adds.
        no_recasing = {"lower_case": 0.0, "upper_case": 0.0}
        component["model"]["embed"] = students["model"]["embed"] | no_recasing
        config["initialize"]["components"]["span_proposer"] = {"vectors": vectors}
    config["corpora"]["train"]["sentences"] = _TRAIN_SENTENCES
    config["corpora"]["dev"].update(sentences=_DEV_SENTENCES, limit=_DEV_PASSAGES)
    config["training"]["batcher"].update(
        min_words=_BATCH_WORDS, max_words=_BATCH_WORDS, steps_per_epoch=steps
    )
    set_steps(config, steps)
    return config
