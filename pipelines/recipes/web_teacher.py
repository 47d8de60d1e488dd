"""The teacher of en_mg_web: a transformer that is fine-tuned on the same gold."""

import shutil
import tempfile
from pathlib import Path

from spacy.cli.train import train
from spacy.util import load_config
from transformers import AutoModel, AutoTokenizer
from web_gold import read_ewt, read_tweets

from spacy_mdrnn.corpus.docbin import write_docbin
from spacy_mdrnn.training.configs import set_steps, shipped_configs

# The layers above these cost a quarter of the time in which the teacher labels text.
_LAYERS, _FROZEN_LAYERS = 9, 3
_BATCH_WORDS = 800


def train_teacher(
    data: Path, gold: Path, output: Path, *, transformer: str, steps: int, bfloat16: bool
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        shortened, corpus = Path(scratch, "transformer"), Path(scratch, "train")
        AutoTokenizer.from_pretrained(transformer).save_pretrained(shortened)
        model = AutoModel.from_pretrained(transformer, num_hidden_layers=_LAYERS)
        model.save_pretrained(shortened)
        _write_epoch(data, gold, corpus)

        config = load_config(shipped_configs()["span_proposer_trf"])
        default = load_config(shipped_configs()["span_proposer"])
        # The teacher reads the tokens and segments that its student will read.
        config["nlp"]["tokenizer"] = default["nlp"]["tokenizer"]
        component = config["components"]["span_proposer"]
        component["segmenter"] = default["components"]["span_proposer"]["segmenter"]
        component["model"] |= {
            "@architectures": "spacy-mdrnn.SpanProposer.v2",
            "head_weight": 0.3,
        }
        component["model"]["tok2vec"] |= {"frozen_layers": _FROZEN_LAYERS, "sentences": 12}
        for reader in config["corpora"].values():
            reader |= {"@readers": "spacy-mdrnn.Corpus.v2", "raw": True}
        config["corpora"]["train"]["sentences"] = 4
        config["corpora"]["dev"]["limit"] = 6
        config["training"]["batcher"].update(min_words=_BATCH_WORDS, max_words=_BATCH_WORDS)
        config["training"]["batcher"]["steps_per_epoch"] = steps
        set_steps(config, steps)
        config["system"]["bfloat16"] = bfloat16
        config["paths"].update(
            train=str(corpus), dev=str(gold / "dev/gum.spacy"), transformer=str(shortened)
        )
        config.to_disk(Path(scratch, "teacher.cfg"), interpolate=False)
        train(Path(scratch, "teacher.cfg"), output)


def _write_epoch(data: Path, gold: Path, folder: Path) -> None:
    """Names are learned sooner than whole mentions, so GUM gets most of the time."""
    pieces = enumerate(read_ewt(data, "train", sentences=3))
    write_docbin(folder / "ewt.spacy", (doc for n, doc in pieces if doc.ents or n % 3 == 0))
    write_docbin(folder / "tweets.spacy", list(read_tweets(data, "train"))[::2])
    for copy in ("gum-1", "gum-2"):
        shutil.copyfile(gold / "train/gum.spacy", folder / f"{copy}.spacy")
